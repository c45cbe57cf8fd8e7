"""What joint_trajectory_controller commands, after its source in ros_controllers (1) and ros2_controllers (2)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

Positions = dict[str, float]


@dataclass
class Trajectory:
    joints: list[str]
    # Each with its time from the start. A stamp in the past has been taken off those times.
    points: list[tuple[float, list[float]]]
    # Takes "succeeded", "canceled" or "aborted".
    finish: Callable[[str], None] = lambda _: None
    cancel_asked: Callable[[], bool] = lambda: False


@dataclass
class TrajectoryController:
    """The defaults are upstream's: no tolerance is checked, and a goal must name every joint."""

    version: int
    measure: Callable[[], Positions]
    path_tolerance: float = math.inf
    # False is ROS 2's `interpolation_method: none`.
    interpolates: bool = True
    # The action protocol lets a server refuse a cancel.
    takes_cancels: bool = True
    running: bool = True
    active: Trajectory | None = None
    setpoint: Positions = field(default_factory=dict)
    _path: list[tuple[float, Positions]] = field(default_factory=list)
    _time: float = 0

    def __post_init__(self) -> None:
        self._hold()

    def accepts(self, goal: Trajectory) -> bool:
        usable = goal.points[-1][0] > 0 if goal.points else self.version == 1
        return self.running and usable and sorted(goal.joints) == sorted(self.setpoint)

    def start(self, goal: Trajectory) -> None:
        self._end("canceled" if self.version == 1 else "aborted")
        self.active = goal
        if not goal.points:
            self._hold()
            return
        # ROS 1 goes on from its setpoint, however far that is from the joint.
        origin = self.setpoint if self.version == 1 else self.measure()
        points = [(time, dict(zip(goal.joints, values, strict=True))) for time, values in goal.points if time > 0]
        self._path, self._time = [(0, origin), *points], 0

    def update(self, seconds: float) -> None:
        # A goal that has ended is no longer active, so its cancel does nothing.
        if self.active and self.takes_cancels and self.active.cancel_asked():
            self._end("canceled")
            self._hold()
        self._time += seconds
        self.setpoint = self._sample()
        if self._time >= self._path[-1][0]:
            # The target stays commanded, whether or not the joints are there.
            self._end("succeeded")
        elif self.active and any(abs(at - self.setpoint[j]) > self.path_tolerance for j, at in self.measure().items()):
            self._end("aborted")
            # ROS 1 drives on along the trajectory that it has aborted.
            if self.version == 2:
                self._hold()

    def destination(self) -> tuple[Positions, float]:
        """Where the setpoint will end, and in how many seconds."""
        end, positions = self._path[-1]
        return positions, max(0, end - self._time)

    def _sample(self) -> Positions:
        for index, ((start, before), (end, after)) in enumerate(zip(self._path, self._path[1:], strict=False)):
            if self._time < end:
                share = (self._time - start) / (end - start) if self.interpolates else min(index, 1)
                return {joint: at + share * (after[joint] - at) for joint, at in before.items()}
        return self._path[-1][1]

    def _hold(self) -> None:
        self.setpoint = self.measure()
        self._path, self._time = [(0, self.setpoint)], 0

    def _end(self, how: str) -> None:
        goal, self.active = self.active, None
        if goal:
            goal.finish(how)
