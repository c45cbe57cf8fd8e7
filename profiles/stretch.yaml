# The base and sensors of a Hello Robot Stretch, on ROS 2. Its driver must run with mode:=navigation.
version: 1
name: stretch
notes:
  - The stretch profile has not been tried on hardware. Run doctor, then shadow mode, before a first move.
guard: false
base:
  odometry: /odom
  command: /stretch/cmd_vel
  stopService: /stop_the_robot
  maxSpeed: 0.3
scan:
  topic: /scan_filtered
armNote: Stretch's arm telescopes to the side, and the authority checks only an arm that telescopes straight ahead
