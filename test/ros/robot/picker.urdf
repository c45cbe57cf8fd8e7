<?xml version="1.0"?>
<!-- The default picker of a site file. The base rides three planar joints, and the fingertip starts at its front edge. -->
<robot name="picker">
  <link name="world"><inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <link name="x"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <link name="y"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <link name="chassis">
    <inertial><mass value="60"/><inertia ixx="3" iyy="3" izz="4" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0 0 0.05"/><geometry><box size="0.7 0.6 0.08"/></geometry></collision>
  </link>
  <link name="carriage"><inertial><mass value="0.5"/><inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <link name="finger">
    <inertial><mass value="0.5"/><inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="-0.025 0 0"/><geometry><box size="0.05 0.08 0.04"/></geometry></collision>
  </link>
  <joint name="x" type="prismatic">
    <parent link="world"/><child link="x"/><axis xyz="1 0 0"/><limit lower="-99" upper="99" effort="600" velocity="9"/>
  </joint>
  <joint name="y" type="prismatic">
    <parent link="x"/><child link="y"/><axis xyz="0 1 0"/><limit lower="-99" upper="99" effort="600" velocity="9"/>
  </joint>
  <joint name="yaw" type="continuous">
    <parent link="y"/><child link="chassis"/><axis xyz="0 0 1"/><limit effort="200" velocity="9"/>
  </joint>
  <joint name="lift" type="prismatic">
    <parent link="chassis"/><child link="carriage"/><origin xyz="0 0 0.08"/><axis xyz="0 0 1"/>
    <limit lower="-0.01" upper="1.51" effort="400" velocity="1"/>
  </joint>
  <joint name="extension" type="prismatic">
    <parent link="carriage"/><child link="finger"/><origin xyz="0.35 0 0"/><axis xyz="1 0 0"/>
    <limit lower="-0.61" upper="0.61" effort="400" velocity="1"/>
  </joint>
</robot>
