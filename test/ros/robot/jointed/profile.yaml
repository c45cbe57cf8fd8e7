# The PyBullet robot with the jointed arm.
version: 1
name: pybullet-iiwa
guard: true
cartons: {}
people: {}
ownArm:
  joints:
    lbr_iiwa_joint_1: { range: [-0.3, 0.3], stowed: [-0.05, 0.05] }
    lbr_iiwa_joint_2: { range: [-0.3, 1.6], stowed: [-0.18, -0.08] }
    lbr_iiwa_joint_3: { range: [-0.1, 0.1], stowed: [-0.05, 0.05] }
    lbr_iiwa_joint_4: { range: [-2.09, -0.3], stowed: [-2.06, -1.96] }
    lbr_iiwa_joint_5: { range: [-0.1, 0.1], stowed: [-0.05, 0.05] }
    lbr_iiwa_joint_6: { range: [0.5, 1.8], stowed: [1.2, 1.3] }
    lbr_iiwa_joint_7: { range: [-0.3, 0.3], stowed: [-0.05, 0.05] }
  area: [[-0.25, -0.15], [0.83, -0.18], [0.83, 0.18], [-0.25, 0.15]]
  reach: { x: [0.6, 0.74], y: [-0.08, 0.08], z: [0, 0.3] }
  carry: [0.28, 0, 0.35]
  seconds: 30
  pick:
    action: /arm/pick
    type: control_msgs/FollowJointTrajectory
    goal: &place
      trajectory: { joint_names: [x, y, z], points: [{ positions: [$x, $y, $z] }] }
  place: { action: /arm/place, type: control_msgs/FollowJointTrajectory, goal: *place }
  stow: { action: /arm/stow, type: control_msgs/FollowJointTrajectory }
  wrench: /arm/wrench
  evidence: { detections: true, load: /arm/loaded, weight: 5 }
