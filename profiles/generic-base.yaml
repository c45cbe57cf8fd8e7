# A differential-drive base with a laser scanner and localization. Copy this file and change the names.
version: 1
name: generic-base
guard: false
frames: { map: map, base: base_link }
base:
  odometry: /odom
  command: /cmd_vel # or an input of your twist_mux
  stamped: false # true for TwistStamped
  heartbeat: /pickbridge/heartbeat # make it a twist_mux lock with a timeout
scan:
  topic: /scan
armNote: this robot is a base without an arm
