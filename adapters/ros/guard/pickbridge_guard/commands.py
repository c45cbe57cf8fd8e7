"""Turns the bridge's JSON into typed commands, and refuses whatever is malformed or absurd."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Mapping

from .ports import Grip
from .settings import Settings

OPS = ("begin", "heartbeat", "drive", "arm", "grip", "admit", "stop", "end")
MAX_TEXT = 4096
MAX_LEASE = 64
MAX_INTEGER = 2**53
MIN_ARM_SPEED = 1e-4
# A target taken from a noisy encoder may lie just outside the joint's range.
RANGE_SLACK = 0.005

Fields = Mapping[str, object]


class RefusalError(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True)
class Command:
    op: str
    lease: str
    beat: int
    seq: int
    fields: Fields


@dataclass(frozen=True)
class Stop:
    """A stop is taken whatever else is wrong with it, so each of its parts may be missing."""

    lease: object
    beat: int | None
    seq: int | None


@dataclass(frozen=True)
class ArmGoal:
    extension: float
    lift: float
    speed: float
    max_push: float
    max_lift: float


def parse(text: str) -> Command | Stop:
    try:
        fields = json.loads(text) if len(text) <= MAX_TEXT else None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict) or fields.get("op") not in OPS:
        raise RefusalError("malformed")
    lease, beat, seq = fields.get("lease"), _counter(fields.get("beat")), _counter(fields.get("seq"))
    if fields["op"] == "stop":
        return Stop(lease, beat, seq)
    if not isinstance(lease, str) or not 0 < len(lease) <= MAX_LEASE or beat is None or seq is None:
        raise RefusalError("malformed")
    return Command(fields["op"], lease, beat, seq, fields)


def velocity(fields: Fields, settings: Settings) -> tuple[float, float]:
    return (
        _number(fields.get("speed"), -settings.max_speed, settings.max_speed),
        _number(fields.get("turnRate"), -settings.max_turn_rate, settings.max_turn_rate),
    )


def arm_goal(fields: Fields, settings: Settings) -> ArmGoal:
    return ArmGoal(
        extension=_position(fields.get("extension"), *settings.extension_range),
        lift=_position(fields.get("lift"), *settings.lift_range),
        speed=_number(fields.get("speed"), MIN_ARM_SPEED, settings.max_arm_speed),
        max_push=_number(fields.get("maxPush"), 0, settings.max_force),
        max_lift=_number(fields.get("maxLift"), 0, settings.max_force),
    )


def grip_goal(fields: Fields, settings: Settings) -> Grip:
    force = _number(fields.get("force"), 0, settings.max_force)
    if force == 0:
        # Gripper controllers take a max_effort of 0 to mean no limit.
        raise RefusalError("invalid")
    return Grip(_position(fields.get("opening"), *settings.opening_range), force)


def _counter(value: object) -> int | None:
    return value if type(value) is int and 0 <= value <= MAX_INTEGER else None


def _number(value: object, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not low <= value <= high:
        raise RefusalError("invalid")
    return float(value)


def _position(value: object, low: float, high: float) -> float:
    return float(min(max(_number(value, low - RANGE_SLACK, high + RANGE_SLACK), low), high))
