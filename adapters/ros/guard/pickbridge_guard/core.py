"""The guard itself. It is not thread-safe: a shell calls it from one thread."""

from __future__ import annotations

import json
import math
from collections import deque
from typing import Iterable

from . import commands
from .arm import Arm
from .commands import Command, RefusalError, Stop
from .goals import Gripper, Outcome
from .lease import Leases
from .ports import Ports
from .servers import Servers
from .settings import Settings

PROTOCOL = 1
PERIOD = 0.02
# One zero may be lost on the way to the base. After these the output goes quiet, and a twist_mux moves on.
ZEROS_FOR = 0.5
GOALS_KEPT = 8


class Guard:
    def __init__(self, settings: Settings, ports: Ports, first_beat: int) -> None:
        self._settings, self._ports = settings, ports
        self._leases = Leases(settings.timeout, first_beat)
        self._arm = Arm(ports.arm, ports.clock, settings)
        self._gripper = Gripper(ports.gripper)
        self._servers = Servers(ports.servers)
        self._velocity: tuple[float, float] | None = None
        self._velocity_until = self._zeros_until = -math.inf
        self._goals: deque[Outcome] = deque(maxlen=GOALS_KEPT)
        self._stopped: dict[str, str | None] | None = None
        self._drops = 0
        self._drop_reason: str | None = None
        self._shut = self._alarmed = False

    def on_command(self, text: str) -> None:
        if self._shut:
            return
        now = self._ports.clock()
        # First, so that a command cannot revive what ran out since the last tick.
        self._expire(now)
        try:
            command = commands.parse(text)
            if isinstance(command, Stop):
                self._take_stop(command, now)
            else:
                self._leases.admit(command, now)
                self._take(command, now)
        except RefusalError as refusal:
            self._drops += 1
            self._drop_reason = refusal.reason

    def on_joints(self, positions: Iterable[tuple[str, float]], stamp: float) -> None:
        self._arm.joints.take(positions, stamp)

    def on_force(self, force: tuple[float, float, float], stamp: float) -> None:
        self._arm.push.take(_along(self._settings.push_axis, force), stamp)
        self._arm.pull.take(_along(self._settings.lift_axis, force), stamp)
        self._arm.watch()

    def tick(self) -> None:
        """Call every PERIOD."""
        now = self._ports.clock()
        self._expire(now)
        self._arm.watch()
        self._servers.watch(now)
        alarmed, self._alarmed = self._alarmed, self._arm.state() == "unconfirmed"
        if self._alarmed and not alarmed:
            self._ports.warn("The arm's halt is not confirmed. Check its controller, its joints and --other-joints.")
        if self._velocity:
            self._ports.publish_velocity(*self._velocity)
        elif now < self._zeros_until:
            self._ports.publish_velocity(0.0, 0.0)
        self._ports.publish_status(json.dumps(self._status(now), separators=(",", ":")))

    def shut_down(self) -> None:
        """Stops for good. Tick on while `halting`, and a little longer so that the stop leaves the process."""
        self._shut = True
        self._end_lease("shutdown", self._ports.clock())

    def halting(self) -> bool:
        return self._arm.state() == "halting"

    def _take(self, command: Command, now: float) -> None:
        if command.op == "end":
            self._end_lease("ended", now)
        elif command.op in ("arm", "grip"):
            self._take_goal(command, now)
        else:
            until = self._fresh_until(command, now)
            if command.op == "drive":
                self._velocity, self._velocity_until = commands.velocity(command.fields, self._settings), until
                self._ports.publish_velocity(*self._velocity)
            elif command.op == "admit":
                self._servers.admit(command.fields.get("action"))

    def _take_goal(self, command: Command, now: float) -> None:
        outcome = Outcome(command.lease, command.seq, command.op)
        self._goals.append(outcome)
        try:
            self._fresh_until(command, now)
            if command.op == "arm":
                self._arm.start(commands.arm_goal(command.fields, self._settings), outcome)
            else:
                self._gripper.start(commands.grip_goal(command.fields, self._settings), outcome)
        except RefusalError as refusal:
            outcome.settle("refused", refusal.reason)
            if command.op == "arm":
                # The bridge has given the old goal up.
                self._arm.halt("replaced")
            if refusal.reason in ("stale", "invalid"):
                raise

    def _take_stop(self, stop: Stop, now: float) -> None:
        live = self._leases.live
        self._brake(now)
        if live and stop.lease == live.id and stop.seq is not None:
            self._leases.renew(stop.beat, stop.seq)
            self._arm.halt("halted", "stop")
            self._servers.close(now)
            self._note_stop("stop")
        else:
            # The holder's next velocity would undo a stop that left its lease alone.
            self._end_lease("outside-stop", now)

    def _fresh_until(self, command: Command, now: float) -> float:
        until = self._leases.deadline(command.beat)
        if until <= now:
            raise RefusalError("stale")
        return until

    def _expire(self, now: float) -> None:
        if self._leases.live and self._leases.live.until <= now:
            self._end_lease("expired", now)
            self._ports.warn("The bridge's heartbeat ended. Nothing moves until it begins a new lease.")
        elif self._velocity and self._velocity_until <= now:
            self._brake(now)
            self._note_stop("velocity-expired")

    def _end_lease(self, reason: str, now: float) -> None:
        if self._velocity:
            self._brake(now)
        self._arm.halt("halted", reason)
        self._servers.close(now)
        self._note_stop(reason)
        self._leases.end()

    def _brake(self, now: float) -> None:
        self._velocity, self._zeros_until = None, now + ZEROS_FOR
        self._ports.publish_velocity(0.0, 0.0)

    def _note_stop(self, reason: str) -> None:
        self._stopped = {"reason": reason, "lease": self._leases.live.id if self._leases.live else None}

    def _status(self, now: float) -> dict[str, object]:
        live, settings = self._leases.live, self._settings
        return {
            "protocol": PROTOCOL,
            "beat": self._leases.issue_beat(now),
            "lease": live.id if live else None,
            "seq": live.seq if live else None,
            "driving": self._velocity is not None,
            "arm": self._arm.state(),
            "stopped": self._stopped,
            "goals": [vars(outcome) for outcome in self._goals],
            "dropped": {"count": self._drops, "reason": self._drop_reason},
            "ready": {
                "arm": self._arm.ready(),
                "gripper": self._gripper.ready(),
                "force": self._arm.forces() is not None,
                "joints": self._arm.joints.get() is not None,
            },
            "limits": {
                "timeout": settings.timeout,
                "speed": settings.max_speed,
                "turnRate": settings.max_turn_rate,
                "armSpeed": settings.max_arm_speed,
                "force": settings.max_force,
                "extension": settings.extension_range,
                "lift": settings.lift_range,
                "opening": settings.opening_range,
            },
            "output": settings.velocity_topic,
            "base": {"stamped": settings.stamped, "listeners": self._ports.listeners()},
            "controller": None if settings.base_only else {"action": settings.arm_action, "joints": settings.joints()},
            "setup": None if settings.base_only else settings.arm_setup(),
            "servers": self._servers.status(),
        }


def _along(axis: str, force: tuple[float, float, float]) -> float:
    value = force["xyz".index(axis[-1])]
    return -value if axis.startswith("-") else value
