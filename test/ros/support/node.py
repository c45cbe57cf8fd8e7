"""One face over rospy and rclpy, so that a test or a test robot is written once. Callbacks come on other threads."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from support.trajectory import Trajectory

ROS_VERSION = int(os.environ.get("ROS_VERSION", "0"))


@dataclass
class Job:
    """A goal that an action server has accepted."""

    goal: Any
    # Takes "succeeded", "canceled" or "aborted". Call it once.
    finish: Callable[[str], None]
    cancel_asked: Callable[[], bool]


class Node(Protocol):
    def publisher(self, topic: str, kind: Any, *, latched: bool = False) -> Callable[[Any], None]: ...

    def subscribe(self, topic: str, kind: Any, callback: Callable[[Any], None]) -> None: ...

    def serve(self, name: str, kind: str, accepts: Callable[[Any], bool], start: Callable[[Job], None]) -> None:
        """Serves the control_msgs action called `kind`."""

    def stamp(self, age: float = 0) -> Any:
        """The ROS time of `age` seconds ago."""

    def close(self) -> None: ...


def seconds(duration: Any) -> float:
    return float(duration.to_sec() if ROS_VERSION == 1 else duration.sec + duration.nanosec / 1e9)


def trajectory_of(goal: Any, now: Any) -> Trajectory:
    """A FollowJointTrajectory goal that arrives at the ROS time `now`. A zero stamp means that it starts then."""
    stamp = seconds(goal.trajectory.header.stamp)
    late = seconds(now) - stamp if stamp else 0
    points = [(seconds(point.time_from_start) - late, list(point.positions)) for point in goal.trajectory.points]
    return Trajectory(list(goal.trajectory.joint_names), points)


def start_node(name: str) -> Node:
    if ROS_VERSION == 1:
        from support.node_ros1 import Ros1Node  # noqa: PLC0415

        return Ros1Node(name)
    from support.node_ros2 import Ros2Node  # noqa: PLC0415

    return Ros2Node(name)
