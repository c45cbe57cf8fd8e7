"""An arm whose joints follow their setpoints, unless a wall stops the extension. It then presses like a spring."""

import math

from support.trajectory import TrajectoryController

EXTENSION, LIFT = "extension_joint", "lift_joint"


class SpringArm:
    def __init__(self, version: int, **more_joints: float) -> None:
        self.positions = {EXTENSION: 0.1, LIFT: 0.2, **more_joints}
        self.controller = TrajectoryController(version, lambda: dict(self.positions))
        self.wall = math.inf
        # In N/m.
        self.stiffness = 1000.0
        # The furthest that any joint has moved in one step.
        self.longest_step = 0.0

    def step(self, seconds: float) -> None:
        self.controller.update(seconds)
        after = dict(self.controller.setpoint)
        after[EXTENSION] = min(after[EXTENSION], self.wall)
        self.longest_step = max(self.longest_step, *(abs(at - self.positions[joint]) for joint, at in after.items()))
        self.positions = after

    def push(self) -> float:
        return self.stiffness * max(0, self.controller.setpoint[EXTENSION] - self.wall)

    def target(self) -> float:
        """The extension that the controller is left to reach."""
        return self.controller.destination()[0][EXTENSION]

    def is_held(self) -> bool:
        """Nothing is commanded but to stay where it is."""
        return all(abs(at - self.positions[joint]) < 1e-6 for joint, at in self.controller.destination()[0].items())
