# The PyBullet robot's world, and the site that pickbridge is given. Obstacles must be upright rectangles.
version: 1
name: pybullet-room
bounds: [[0, 0], [8, 6]]
obstacles:
  - { id: rack, polygon: [[5.6, 1], [6.4, 1], [6.4, 4], [5.6, 4]] }
bays:
  - { id: bay-4, pose: [2.5, 4.8, 0] }
robots:
  - { id: picker-1, pose: [1.5, 1.5, 0.3] }
cartons:
  - { id: C-104, pose: [5.2, 1.8, 1.5708], mass: 5 }
  - { id: C-102, pose: [5.2, 3.2, 1.5708], mass: 5, twin: { bolted: true } }
