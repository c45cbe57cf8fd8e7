# The robot that `pickbridge sim` serves, with its navigation server steering.
version: 1
name: twin-nav2
guard: true
arm: {}
force: {}
cartons: {}
people: { optional: true }
image: {}
navigation: { stack: nav2, distro: jazzy }
