# The robot that `pickbridge sim --no-guard` serves.
version: 1
name: twin-no-guard
guard: false
arm: {}
force: {}
cartons: {}
people: { optional: true }
image: {}
