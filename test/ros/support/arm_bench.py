"""The bench, with an arm that really moves behind a model of upstream's controller."""

from collections.abc import Callable
from typing import Any

from pickbridge_guard.core import PERIOD
from pickbridge_guard.ports import OnEnd, Positions, Stroke
from pickbridge_guard.settings import Settings
from support.bench import Bench
from support.spring_arm import SpringArm
from support.trajectory import Trajectory


class Wire:
    """In place of a ROS shell. Whatever it is given arrives at the next delivery."""

    def __init__(self, arm: SpringArm) -> None:
        self._arm = arm
        self._pending: list[Callable[[], None]] = []
        self._canceled: list[Stroke] = []
        self.sent: list[Stroke] = []
        self.freezes = 0
        self.up = True
        self.goals_to_lose = 0
        self.stalled = False

    def ready(self) -> bool:
        return self.up

    def send(self, goal: Stroke, on_end: OnEnd) -> None:
        self.sent.append(goal)
        trajectory = Trajectory(
            list(goal.target),
            [(goal.seconds, list(goal.target.values()))],
            lambda how: self._pending.append(lambda: on_end(how)),
            lambda: any(goal is other for other in self._canceled),
        )
        controller = self._arm.controller
        if self.goals_to_lose:
            self.goals_to_lose -= 1
        else:
            self._pending.append(
                lambda: controller.start(trajectory) if controller.accepts(trajectory) else on_end("rejected")
            )

    def cancel(self) -> None:
        goal = self.sent[-1]
        self._pending.append(lambda: self._canceled.append(goal))

    def freeze(self, last_known: Positions | None) -> None:
        self.freezes += 1
        self._pending.append(lambda: self._arm.controller.start(Trajectory([], [])))

    def deliver(self) -> None:
        while self._pending and not self.stalled:
            self._pending.pop(0)()


class ArmBench(Bench):
    def __init__(self, body: SpringArm, settings: Settings | None = None) -> None:
        self.body, self.wire = body, Wire(body)
        self.encoders: Callable[[dict[str, float]], dict[str, float] | None] = dict
        self.peak_push = 0.0
        super().__init__(settings, arm=self.wire)

    def tick(self) -> dict[str, Any]:
        self.wire.deliver()
        self.body.step(PERIOD)
        self.joints, self.force = self.encoders(self.body.positions), (self.body.push(), 0, 0)
        self.peak_push = max(self.peak_push, self.body.push())
        return super().tick()
