# A Hello Robot Stretch, on ROS 2. Its driver must run with mode:=navigation.
version: 1
name: stretch
notes:
  - The stretch profile has not been tried on hardware. Run doctor, then shadow mode, before a first move.
  - Its pick and place are servers that you supply. ownArm.area, reach and carry are estimates, so measure them.
guard: false
base:
  odometry: /odom
  command: /stretch/cmd_vel
  stopService: /stop_the_robot
  maxSpeed: 0.3
scan:
  topic: /scan_filtered
cartons: { optional: true } # without them it drives, and does not pick
ownArm:
  jointStates: /stretch/joint_states
  joints:
    joint_lift: { range: [0, 1.1], stowed: [0.15, 0.3], carrying: [0.3, 0.7] }
    wrist_extension: { range: [-0.01, 0.52], stowed: [-0.01, 0.02] }
    joint_wrist_yaw: { range: [-1.4, 4], stowed: [2.9, 3.5] }
  area: [[-0.35, -1.05], [0.3, -1.05], [0.3, 0.15], [-0.35, 0.15]] # the arm telescopes to the right
  reach: { x: [-0.08, 0.04], y: [-0.9, -0.6], z: [0, 1] }
  carry: [0, 0, 0.35]
  # The vendor ships no server that takes a named carton and ends stowed. Put the names and goals of yours here.
  pick:
    action: /picker/pick
    type: picker_msgs/Pick
    goal: &carton { carton: $carton, target: { header: { frame_id: $frame }, pose: $pose }, max_force: $maxForce }
  place: { action: /picker/place, type: picker_msgs/Place, goal: *carton }
  stow: { action: /picker/stow, type: picker_msgs/Stow }
  evidence: { detections: true }
