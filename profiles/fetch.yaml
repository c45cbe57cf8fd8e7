# A Fetch, on ROS 1.
version: 1
name: fetch
notes:
  - The fetch profile has not been tried on hardware. Run doctor, then shadow mode, before a first move.
  - Its pick and place are servers that you supply. ownArm.area, reach and carry are estimates, so measure them.
guard: false
base:
  odometry: /odom
  command: /cmd_vel
  maxSpeed: 1.0
scan:
  topic: /base_scan
image:
  topic: /head_camera/rgb/image_raw
cartons: { optional: true } # without them it drives, and does not pick
ownArm:
  joints: # stowed is the tucked pose. Add `carrying` where a load is held otherwise.
    torso_lift_joint: { range: [-0.01, 0.4], stowed: [-0.01, 0.4] }
    shoulder_pan_joint: { range: [-1.6, 1.6], stowed: [1.22, 1.42] }
    shoulder_lift_joint: { range: [-1.22, 1.52], stowed: [1.3, 1.5] }
    upperarm_roll_joint: { range: [-3.15, 3.15], stowed: [-0.3, -0.1] }
    elbow_flex_joint: { range: [-2.25, 2.25], stowed: [1.62, 1.82] }
    forearm_roll_joint: { range: [-3.15, 3.15], stowed: [-0.1, 0.1] }
    wrist_flex_joint: { range: [-2.16, 2.16], stowed: [1.56, 1.76] }
  area: [[-0.1, -0.6], [1.15, -0.6], [1.15, 0.6], [-0.1, 0.6]]
  reach: { x: [0.6, 0.9], y: [-0.2, 0.2], z: [0, 1.3] }
  carry: [0.2, 0, 0.5]
  # The vendor ships no server that takes a named carton and ends stowed. Put the names and goals of yours here.
  pick:
    action: /picker/pick
    type: picker_msgs/Pick
    goal: &carton { carton: $carton, target: { header: { frame_id: $frame }, pose: $pose }, max_force: $maxForce }
  place: { action: /picker/place, type: picker_msgs/Place, goal: *carton }
  stow: { action: /picker/stow, type: picker_msgs/Stow }
  evidence: { detections: true }
