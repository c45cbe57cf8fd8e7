# A base with a lift, a telescoping arm that reaches straight ahead, a gripper, and the guard.
# Copy this file and change the names.
version: 1
name: generic-picker
guard: true
frames: { map: map, base: base_link }
base:
  odometry: /odom
  command: /cmd_vel
scan:
  topic: /scan
arm:
  jointStates: /joint_states
  extension: { joints: [extension_joint], offset: 0 } # 0 with the fingertip at the front edge
  lift: { joints: [lift_joint], offset: 0 } # 0 at the height for a carton on the floor
  gripper: { joints: [gripper_joint], scale: 1 } # the opening in metres
  otherJoints: [] # without the guard: further joints of the arm's controller, such as a wrist
  trajectoryAction: /arm_controller/follow_joint_trajectory
  gripperAction: /gripper_controller/gripper_cmd
force:
  topic: /wrist_force
  push: { axis: x, sign: 1, tare: 0 }
  lift: { axis: z, sign: 1, tare: 0 }
cartons:
  topic: /detections/cartons
  idPrefix: C-
people:
  topic: /detections/people
  optional: true
