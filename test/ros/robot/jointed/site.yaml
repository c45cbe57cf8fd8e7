# The world of the robot with the jointed arm, and the site that pickbridge is given.
version: 1
name: pybullet-hall
bounds: [[0, 0], [8, 4.4]]
obstacles:
  - { id: pillar, polygon: [[7.6, 1.9], [8, 1.9], [8, 2.5], [7.6, 2.5]] }
bays:
  - { id: bay-1, pose: [2.2, 3.7, 0], size: [2.8, 0.8] }
  - { id: bay-2, pose: [5.4, 3.7, 0], size: [2.8, 0.8] }
robots:
  - { id: picker-1, pose: [1.5, 2.4, 0.3] }
cartons:
  - { id: C-1, pose: [0.9, 0.9, 0], mass: 2 }
  - { id: C-2, pose: [1.55, 1.0, 1.5708], mass: 3 }
  - { id: C-3, pose: [2.2, 0.8, 0.1], mass: 1 }
  - { id: C-4, pose: [2.85, 0.9, 1.4], mass: 4 }
  - { id: C-5, pose: [3.5, 1.0, 0], mass: 2 }
  - { id: C-6, pose: [4.15, 0.9, -0.2], mass: 5 }
  - { id: C-7, pose: [4.8, 0.8, 1.5708], mass: 2 }
  - { id: C-8, pose: [5.45, 0.9, 0], mass: 3 }
  - { id: C-9, pose: [6.1, 1.0, 1.7], mass: 1.5 }
  - { id: C-10, pose: [6.75, 0.9, 0], mass: 4 }
