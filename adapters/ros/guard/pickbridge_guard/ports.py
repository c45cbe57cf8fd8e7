"""What the core needs from a ROS shell."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable, Protocol, TypeVar

Goal_contra = TypeVar("Goal_contra", contravariant=True)

# Takes "succeeded", "rejected", "aborted" or "canceled".
OnEnd = Callable[[str], None]


@dataclass(frozen=True)
class Stroke:
    extension: float
    lift: float
    seconds: float


@dataclass(frozen=True)
class Grip:
    opening: float
    force: float


class Controller(Protocol[Goal_contra]):
    def ready(self) -> bool: ...

    def send(self, goal: Goal_contra, on_end: OnEnd) -> None: ...

    def cancel(self) -> None:
        """Cancels the goal sent last, even if the controller has not accepted it yet."""


@dataclass(frozen=True)
class Ports:
    clock: Callable[[], float]
    publish_velocity: Callable[[float, float], None]
    publish_status: Callable[[str], None]
    warn: Callable[[str], None]
    arm: Controller[Stroke] | None
    gripper: Controller[Grip] | None
