"""The guard's core on a bench: a clock that the test moves, recording controllers, and the bridge's side by hand."""

import json
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pickbridge_guard.core import PERIOD, Guard
from pickbridge_guard.ports import ArmController, Grip, OnEnd, Ports, Positions, Server, Stroke
from pickbridge_guard.settings import Settings

Goal = TypeVar("Goal")

ARM = {"extension": 0.3, "lift": 0.2, "speed": 0.1, "maxPush": 3, "maxLift": 100}


@dataclass
class Recorder(Generic[Goal]):
    up: bool = True
    goals: list[Goal] = field(default_factory=list)
    ends: list[OnEnd] = field(default_factory=list)

    def ready(self) -> bool:
        return self.up

    def send(self, goal: Goal, on_end: OnEnd) -> None:
        self.goals.append(goal)
        self.ends.append(on_end)


@dataclass
class ArmRecorder(Recorder[Stroke]):
    """Holds are kept apart from goals, and succeed at once."""

    canceled: list[Stroke] = field(default_factory=list)
    holds: list[Stroke] = field(default_factory=list)

    def send(self, goal: Stroke, on_end: OnEnd) -> None:
        if goal.start == goal.target:
            self.holds.append(goal)
            on_end("succeeded")
        else:
            super().send(goal, on_end)

    def cancel(self) -> None:
        self.canceled.append(self.goals[-1])

    def freeze(self, last_known: Positions | None) -> None:
        pass

    def targets(self) -> list[tuple[float, ...]]:
        return [tuple(goal.target.values()) for goal in self.goals]


class Bench:
    def __init__(
        self,
        settings: Settings | None = None,
        first_beat: int = 1000,
        arm: ArmController | None = None,
        servers: dict[str, Server] | None = None,
    ) -> None:
        settings = settings or Settings()
        self.now = 50.0
        self.velocities: list[tuple[float, float]] = []
        self.warnings: list[str] = []
        self.status: dict[str, Any] = {}
        self.arm, self.gripper = ArmRecorder(), Recorder[Grip]()
        self.joints: dict[str, float] | None = {"extension_joint": 0.1, "lift_joint": 0.2}
        self.force: tuple[float, float, float] | None = (0, 0, 0)
        self.lease, self.seq = "a", 0
        ports = Ports(
            clock=lambda: self.now,
            publish_velocity=lambda *velocity: self.velocities.append(velocity),
            publish_status=lambda text: self.status.update(json.loads(text)),
            listeners=lambda: 1,
            warn=self.warnings.append,
            arm=None if settings.base_only else arm or self.arm,
            gripper=None if settings.base_only else self.gripper,
            servers=servers or {},
        )
        self.guard = Guard(settings, ports, first_beat)
        self.tick()

    def tick(self) -> dict[str, Any]:
        self.now += PERIOD
        if self.joints is not None:
            self.guard.on_joints(self.joints.items(), self.now)
        if self.force is not None:
            self.guard.on_force(self.force, self.now)
        self.guard.tick()
        return self.status

    def text(self, op: str, **fields: object) -> str:
        self.seq += 1
        return json.dumps({"op": op, "lease": self.lease, "beat": self.status["beat"], "seq": self.seq, **fields})

    def send(self, op: str, **fields: object) -> None:
        self.guard.on_command(self.text(op, **fields))

    def drive(self, speed: object = 0.5, **fields: object) -> None:
        self.send("drive", **{"speed": speed, "turnRate": 0, **fields})

    def move(self, **fields: object) -> None:
        self.send("arm", **{**ARM, **fields})

    def wait(self, seconds: float, *, heartbeat: bool = True) -> None:
        for _ in range(round(seconds / PERIOD)):
            if heartbeat:
                self.send("heartbeat")
            self.tick()

    def await_halt(self) -> None:
        while self.status["arm"] == "halting":
            self.wait(PERIOD, heartbeat=self.status["lease"] is not None)

    def goal(self, index: int = -1) -> tuple[str, str | None]:
        """Its state and reason after the next tick, or after the halt that is under way then."""
        self.tick()
        self.await_halt()
        goal = self.status["goals"][index]
        return goal["state"], goal["reason"]

    def moved(self) -> bool:
        return any(velocity != (0, 0) for velocity in self.velocities) or bool(self.arm.goals or self.gripper.goals)
