# Three robots in two aisles of one lane, with two bays and a charger. Run it with --fleet.
version: 1
name: fleet
bounds: [[0, 0], [14, 9]]

racks:
  - { id: A, pose: [9, 0.25, 0], size: [4.2, 0.5], slots: 6, levels: [0.1, 0.6] }
  - { id: B, pose: [9, 2.75, 0], size: [4.2, 0.5], slots: 6, levels: [0.1, 0.6] }
  - { id: C, pose: [9, 5.25, 0], size: [4.2, 0.5], slots: 6, levels: [0.1, 0.6] }

bays:
  - { id: bay-1, pose: [0.9, 2, 0] }
  - { id: bay-2, pose: [0.9, 5, 0] }

places:
  - { id: charger-1, pose: [13, 8, 0], charger: true }

robots:
  - { id: picker-1, pose: [3, 8, 0], battery: &battery { runtime: 14400, chargeTime: 3600 } }
  - { id: picker-2, pose: [5, 8, 0], battery: *battery }
  - { id: picker-3, pose: [7, 8, 0], battery: *battery }

cartons:
  - { id: C-1, location: A-02-1, mass: 3 }
  - { id: C-2, location: A-05-2, mass: 2 }
  - { id: C-3, location: B-02-2, mass: 4 }
  - { id: C-4, location: B-04-1, mass: 5 }
  - { id: C-5, location: C-03-1, mass: 2 }
  - { id: C-6, location: C-05-2, mass: 3 }
