# A PAL Robotics TIAGo, on ROS 2.
version: 1
name: tiago
notes:
  - The tiago profile has not been tried on hardware. Run doctor, then shadow mode, before a first move.
  - Its pick and place are servers that you supply. ownArm.area, reach and carry are estimates, so measure them.
guard: false
frames: { base: base_footprint }
base:
  odometry: /mobile_base_controller/odom
  command: /cmd_vel # the navigation input of its twist_mux
  maxSpeed: 1.0
scan:
  topic: /scan_raw
cartons: { optional: true } # without them it drives, and does not pick
ownArm:
  joints: # stowed is the motion "home". Add `carrying` where a load is held otherwise.
    torso_lift_joint: { range: [-0.01, 0.35], stowed: [-0.01, 0.35] }
    arm_1_joint: { range: [0, 2.75], stowed: [0.1, 0.6] }
    arm_2_joint: { range: [-1.57, 1.09], stowed: [-1.44, -1.24] }
    arm_3_joint: { range: [-3.53, 1.57], stowed: [-0.58, -0.1] }
    arm_4_joint: { range: [-0.39, 2.36], stowed: [1.84, 2.04] }
    arm_5_joint: { range: [-2.09, 2.09], stowed: [-1.67, -1.39] }
    arm_6_joint: { range: [-1.57, 1.57], stowed: [1.27, 1.47] }
  area: [[-0.1, -0.75], [1.1, -0.75], [1.1, 0.5], [-0.1, 0.5]]
  reach: { x: [0.6, 0.85], y: [-0.2, 0.2], z: [0, 1.3] }
  carry: [0.2, 0, 0.5]
  # wrench: a copy of /ft_sensor_controller/wrench, with the gripper's weight taken off
  # The vendor ships no server that takes a named carton and ends stowed. Put the names and goals of yours here.
  pick:
    action: /picker/pick
    type: picker_msgs/Pick
    goal: &carton { carton: $carton, target: { header: { frame_id: $frame }, pose: $pose }, max_force: $maxForce }
  place: { action: /picker/place, type: picker_msgs/Place, goal: *carton }
  stow: { action: /play_motion2, type: play_motion2_msgs/PlayMotion2, goal: { motion_name: home } }
  evidence: { detections: true }
