# The robot that `pickbridge sim --ros 1` serves, with its navigation server steering.
version: 1
name: twin-move-base
guard: true
arm: {}
force: {}
cartons: {}
people: { optional: true }
image: {}
navigation: { stack: move_base }
