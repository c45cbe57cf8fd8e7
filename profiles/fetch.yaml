# The base and sensors of a Fetch, on ROS 1.
version: 1
name: fetch
notes:
  - The fetch profile has not been tried on hardware. Run doctor, then shadow mode, before a first move.
guard: false
base:
  odometry: /odom
  command: /cmd_vel
  maxSpeed: 1.0
scan:
  topic: /base_scan
image:
  topic: /head_camera/rgb/image_raw
armNote: Fetch's arm has seven turning joints, and the authority checks only an arm that telescopes straight ahead
