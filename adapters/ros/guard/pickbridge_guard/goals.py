"""The arm and the gripper: each follows one goal at a time, and the arm halts at that goal's force caps."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Callable

from .commands import ArmGoal, RefusalError
from .ports import Controller, Grip, Stroke
from .settings import Settings

# A joint this near its target is held, so encoder noise does not count as a motion against a cap.
HELD = 0.0005
SHORTEST_STROKE = 0.02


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


class Reading:
    """One measured number, which turns to NaN when it is no longer recent."""

    def __init__(self, clock: Callable[[], float], timeout: float) -> None:
        self._clock, self._timeout = clock, timeout
        self._value, self._stamp, self._until = math.nan, 0.0, -math.inf

    def take(self, value: float, stamp: float) -> None:
        # A driver that repeats its stamp has measured nothing new. One that leaves it at 0 is judged by arrival.
        if stamp == 0 or stamp != self._stamp:
            self._until = self._clock() + self._timeout
        self._value, self._stamp = value, stamp

    def get(self) -> float:
        return self._value if self._clock() < self._until else math.nan


@dataclass(frozen=True)
class Motion:
    goal: ArmGoal
    outcome: Outcome
    # 1 extends, -1 draws back and 0 holds.
    direction: int
    rising: bool


class Arm:
    def __init__(self, controller: Controller[Stroke] | None, clock: Callable[[], float], settings: Settings) -> None:
        timeout, self._axes = settings.sensor_timeout, settings.axes()
        self.positions = {joint: Reading(clock, timeout) for axis in self._axes for joint in axis}
        self.push, self.pull = Reading(clock, timeout), Reading(clock, timeout)
        self._controller = controller
        self._motion: Motion | None = None

    def ready(self) -> bool:
        return self._controller is not None and self._controller.ready()

    def joints(self) -> tuple[float, float] | None:
        extension, lift = (sum(self.positions[joint].get() for joint in axis) for axis in self._axes)
        return _if_finite(extension, lift)

    def forces(self) -> tuple[float, float] | None:
        return _if_finite(self.push.get(), self.pull.get())

    def start(self, goal: ArmGoal, outcome: Outcome) -> None:
        if self._controller is None or not self.ready():
            raise RefusalError("no-controller")
        joints = self.joints()
        if joints is None:
            raise RefusalError("no-joints")
        extension, lift = joints
        out, up = _travel(extension, goal.extension), _travel(lift, goal.lift)
        motion = Motion(goal, outcome, direction=(out > 0) - (out < 0), rising=up > 0)
        obstacle = self._obstacle(motion)
        if obstacle == "no-force":
            raise RefusalError(obstacle)
        if obstacle:
            outcome.settle("capped", obstacle)
        elif not out and not up:
            outcome.settle("done")
        else:
            self._motion = motion
            seconds = max(abs(out) / goal.speed, abs(up) / goal.speed, SHORTEST_STROKE)
            stroke = Stroke(goal.extension if out else extension, goal.lift if up else lift, seconds)
            self._controller.send(stroke, outcome.on_end)

    def watch(self) -> None:
        if self._motion is None:
            return
        obstacle = self._obstacle(self._motion) if self.joints() else "no-joints"
        if obstacle:
            self.halt("capped" if obstacle in ("push", "lift") else "halted", obstacle)
        elif not self.ready():
            self.halt("halted", "no-controller")

    def halt(self, state: str, reason: str | None = None) -> None:
        motion, self._motion = self._motion, None
        if motion and self._controller and motion.outcome.state == "active":
            self._controller.cancel()
            motion.outcome.settle(state, reason)

    def _obstacle(self, motion: Motion) -> str | None:
        if not motion.direction and not motion.rising:
            return None
        forces = self.forces()
        if forces is None:
            return "no-force"
        push, pull = forces
        if motion.direction and push * motion.direction >= motion.goal.max_push:
            return "push"
        return "lift" if motion.rising and pull >= motion.goal.max_lift else None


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


def _travel(start: float, target: float) -> float:
    return target - start if abs(target - start) > HELD else 0


def _if_finite(first: float, second: float) -> tuple[float, float] | None:
    return (first, second) if math.isfinite(first) and math.isfinite(second) else None
