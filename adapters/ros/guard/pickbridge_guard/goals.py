"""What became of each goal, and the gripper, which follows one at a time."""

from __future__ import annotations

from dataclasses import dataclass

from .commands import RefusalError
from .ports import Controller, Grip


@dataclass
class Outcome:
    """What became of a goal, as the status shows it."""

    lease: str
    seq: int
    op: str
    state: str = "active"
    reason: str | None = None

    def settle(self, state: str, reason: str | None = None) -> None:
        if self.state == "active":
            self.state, self.reason = state, reason

    def on_end(self, result: str) -> None:
        if result == "succeeded":
            self.settle("done")
        else:
            self.settle("failed", result)


class Gripper:
    """Never cancels a goal, since a controller may then let go of its load."""

    def __init__(self, controller: Controller[Grip] | None) -> None:
        self._controller = controller
        self._outcome: Outcome | None = None

    def ready(self) -> bool:
        return self._controller is not None and self._controller.ready()

    def start(self, goal: Grip, outcome: Outcome) -> None:
        if self._controller is None or not self.ready():
            raise RefusalError("no-controller")
        if self._outcome:
            self._outcome.settle("replaced")
        self._outcome = outcome
        self._controller.send(goal, outcome.on_end)
