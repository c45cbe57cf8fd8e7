# The robot that `pickbridge sim` serves.
version: 1
name: twin
guard: true
arm: {}
force: {}
cartons: {}
people: { optional: true }
image: {}
