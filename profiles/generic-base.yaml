# A differential-drive base with a laser scanner and localization. Copy this file and change the names.
version: 1
name: generic-base
guard: false # then only the base's own timeout stops it if the link dies
frames: { map: map, base: base_link }
base:
  odometry: /odom
  command: /cmd_vel # or an input of your twist_mux
  stamped: false # true for TwistStamped
scan:
  topic: /scan
armNote: this robot is a base without an arm
