"""The arm follows one goal at a time. That goal's caps hold until a halt or the next goal, however it has ended."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Callable

from .commands import ArmGoal, RefusalError
from .goals import Outcome
from .halt import STILL_WITHIN, Halt, distance
from .ports import ArmController, Positions, Stroke
from .readings import Joints, Reading
from .settings import Settings

# A joint this near its target is held, so encoder noise does not count as a motion against a cap.
HELD = 0.0005
SHORTEST_STROKE = 0.02


@dataclass(frozen=True)
class Motion:
    goal: ArmGoal
    outcome: Outcome
    stroke: Stroke
    started_at: float
    # 1 extends, -1 draws back and 0 holds.
    direction: int
    rising: bool


class Arm:
    def __init__(self, controller: ArmController | None, clock: Callable[[], float], settings: Settings) -> None:
        self.joints = Joints(settings.joints(), clock, settings.sensor_timeout)
        self.push, self.pull = Reading(clock, settings.sensor_timeout), Reading(clock, settings.sensor_timeout)
        self._controller, self._clock, self._settings = controller, clock, settings
        # An earlier guard's goal may still be running.
        self._unknown = controller is not None
        self._motion: Motion | None = None
        self._halt: Halt | None = None
        # The halted goal, with the state and reason that it gets once the halt is confirmed.
        self._verdict: tuple[Outcome, str, str | None] | None = None
        self._rest: Positions | None = None

    def ready(self) -> bool:
        return self._controller is not None and self._controller.ready()

    def forces(self) -> tuple[float, float] | None:
        push, pull = self.push.get(), self.pull.get()
        return (push, pull) if math.isfinite(push) and math.isfinite(pull) else None

    def state(self) -> str:
        if self._halt:
            return "unconfirmed" if self._halt.overdue() else "halting"
        if self._motion:
            return "commanded"
        return "unknown" if self._unknown else "idle"

    def start(self, goal: ArmGoal, outcome: Outcome) -> None:
        """After a refusal, the goal before it is still commanded."""
        if self._controller is None or not self.ready():
            raise RefusalError("no-controller")
        positions = self.joints.get()
        if positions is None:
            raise RefusalError("no-joints")
        if self.state() == "unconfirmed":
            raise RefusalError("unconfirmed")
        motion = self._plan(goal, outcome, positions)
        obstacle = self._obstacle(motion)
        if obstacle == "no-force":
            raise RefusalError(obstacle)
        if obstacle or motion.stroke.target == positions:
            self.halt("replaced")
            outcome.settle("capped" if obstacle else "done", obstacle)
            return
        self._drop_motion("replaced", None)
        if self._verdict:
            self._verdict[0].settle("replaced")
        self._motion, self._halt, self._verdict, self._unknown = motion, None, None, False
        self._controller.send(motion.stroke, lambda result: self._on_end(motion, result))

    def watch(self) -> None:
        if self._motion:
            obstacle = self._obstacle(self._motion) if self.joints.get() else "no-joints"
            if obstacle:
                self.halt("capped" if obstacle in ("push", "lift") else "halted", obstacle)
            elif not self.ready():
                self.halt("halted", "no-controller")
        elif self._halt:
            self._pursue(self._halt)
        elif self._unknown and self.ready():
            self.halt("halted")

    def halt(self, state: str, reason: str | None = None) -> None:
        motion = self._motion
        if self._controller is None or self._halt or (motion is None and not self._may_be_moving()):
            return
        setpoint = motion.stroke.at(self._clock() - motion.started_at) if motion else None
        self._drop_motion(state, reason)
        self._halt, self._unknown = Halt(self._controller, self.joints, self._clock, self._settings, setpoint), False
        self._pursue(self._halt)

    def _may_be_moving(self) -> bool:
        """A second stop sends nothing, unless something else has moved the arm since the first."""
        if self._rest is None:
            return self.ready()
        positions = self.joints.get()
        return positions is not None and distance(positions, self._rest, self._settings) > STILL_WITHIN

    def _drop_motion(self, state: str, reason: str | None) -> None:
        motion, self._motion = self._motion, None
        if motion is None or self._controller is None:
            return
        if motion.outcome.state == "active":
            # A controller that takes the cancel holds by its own reading, which is newer than ours.
            self._controller.cancel()
        elif (motion.outcome.state, state) == ("done", "capped"):
            motion.outcome.state = "active"
        self._verdict = motion.outcome, state, reason

    def _pursue(self, halt: Halt) -> None:
        rest = halt.pursue()
        if self._verdict and (rest or halt.overdue()):
            outcome, state, reason = self._verdict
            outcome.settle(*((state, reason) if rest else ("failed", "unconfirmed")))
            self._verdict = None
        if rest:
            self._halt, self._rest = None, rest

    def _on_end(self, motion: Motion, result: str) -> None:
        if motion is self._motion:
            motion.outcome.on_end(result)
            if result != "succeeded":
                self.halt("failed", result)

    def _plan(self, goal: ArmGoal, outcome: Outcome, positions: Positions) -> Motion:
        target, travels = dict(positions), []
        for axis, wanted in zip(self._settings.axes(), (goal.extension, goal.lift)):
            travel = wanted - sum(positions[joint] for joint in axis)
            travels.append(travel if abs(travel) > HELD else 0)
            if travels[-1]:
                target.update(dict.fromkeys(axis, wanted / len(axis)))
        out, up = travels
        stroke = Stroke(positions, target, max(abs(out) / goal.speed, abs(up) / goal.speed, SHORTEST_STROKE))
        return Motion(goal, outcome, stroke, self._clock(), direction=(out > 0) - (out < 0), rising=up > 0)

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
