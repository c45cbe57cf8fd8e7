# The robot that `pickbridge sim --own-arm` serves: the twin, with its arm behind pick, place and stow actions.
version: 1
name: twin-own-arm
guard: true
cartons: {}
people: { optional: true }
image: {}
ownArm:
  joints:
    extension_joint: { range: [-0.61, 0.61], stowed: [-0.01, 0.01], carrying: [-0.61, -0.25] }
    lift_joint: { range: [-0.01, 1.51], stowed: [0.09, 0.13] }
  area: [[0, -0.1], [0.96, -0.1], [0.96, 0.1], [0, 0.1]]
  reach: { x: [0.65, 0.95], y: [-0.03, 0.03], z: [0, 1.4] }
  carry: [0.1, 0, 0.12]
  seconds: 30
  stopsWithin: 0.3
  pick:
    action: /picker/pick
    type: pickbridge_sim/Pick
    goal: &carton
      target: { x: $x, z: $z, yaw: $yaw }
      size: [$length, $width]
      max_force: $maxForce
      grip_force: $gripForce
  place: { action: /picker/place, type: pickbridge_sim/Place, goal: *carton }
  stow: { action: /picker/stow, type: pickbridge_sim/Stow, goal: { max_force: $maxForce, grip_force: $gripForce } }
  wrench: /wrist_force
  evidence: { detections: true, barcode: /picker/barcode, load: /picker/loaded, weight: 3 }
