# The drifting robot's world. pickbridge gets only its bays and cartons, and finds the rest with init --connect.
version: 1
name: pybullet-amcl
bounds: [[0, 0], [8, 6]]
obstacles:
  - { id: rack, polygon: [[5.6, 1], [6.4, 1], [6.4, 4], [5.6, 4]] }
bays:
  - { id: bay-1, pose: [2.9, 0.8, 0] }
  - { id: bay-2, pose: [1.2, 2, 0] }
  - { id: bay-3, pose: [1.4, 4.2, 0] }
  - { id: bay-4, pose: [3.4, 4.8, 0] }
robots:
  - { id: picker-1, pose: [3.3, 2.6, 0.3] }
cartons:
  - { id: C-101, pose: [5.4, 1.6, 1.5708], mass: 3 }
  - { id: C-102, pose: [5.4, 2.5, 1.5708], mass: 5 }
  - { id: C-103, pose: [5.4, 3.4, 1.5708], mass: 7 }
