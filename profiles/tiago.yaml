# The base and sensors of a PAL Robotics TIAGo, on ROS 2.
version: 1
name: tiago
notes:
  - The tiago profile has not been tried on hardware. Run doctor, then shadow mode, before a first move.
guard: false
frames: { base: base_footprint }
base:
  odometry: /mobile_base_controller/odom
  command: /cmd_vel # the navigation input of its twist_mux
  maxSpeed: 1.0
scan:
  topic: /scan_raw
armNote: TIAGo's arm has seven turning joints, and the authority checks only an arm that telescopes straight ahead
