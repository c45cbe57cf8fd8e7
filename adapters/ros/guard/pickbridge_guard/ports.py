"""What the core needs from a ROS shell."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Callable, Mapping, Protocol, TypeVar

Goal_contra = TypeVar("Goal_contra", contravariant=True)

# Takes "succeeded", "rejected", "aborted" or "canceled".
OnEnd = Callable[[str], None]
Positions = Mapping[str, float]


@dataclass(frozen=True)
class Stroke:
    """A straight line, for every joint of the arm's controller."""

    start: Positions
    target: Positions
    seconds: float

    def at(self, seconds: float) -> Positions:
        left = max(0, 1 - seconds / self.seconds)
        return {joint: end - left * (end - self.start[joint]) for joint, end in self.target.items()}


@dataclass(frozen=True)
class Grip:
    opening: float
    force: float


class Controller(Protocol[Goal_contra]):
    def ready(self) -> bool: ...

    def send(self, goal: Goal_contra, on_end: OnEnd) -> None: ...


class ArmController(Controller[Stroke], Protocol):
    def cancel(self) -> None:
        """Cancels the goal sent last, even if the controller has not accepted it yet."""

    def freeze(self, last_known: Positions | None) -> None:
        """Makes the controller hold the position that it measures itself."""


class Server(Protocol):
    """An action server of any type, whose goals come from others."""

    def ready(self) -> bool: ...

    def running(self) -> int:
        """How many of its goals have not ended."""

    def cancel_all(self) -> None: ...


@dataclass(frozen=True)
class Ports:
    clock: Callable[[], float]
    publish_velocity: Callable[[float, float], None]
    publish_status: Callable[[str], None]
    # How many subscribers of the velocity topic have its type.
    listeners: Callable[[], int]
    warn: Callable[[str], None]
    arm: ArmController | None
    gripper: Controller[Grip] | None
    servers: Mapping[str, Server] = field(default_factory=dict)
