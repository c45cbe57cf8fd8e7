"""What the two ROS shells share: the messages that look alike in both, and the main loop."""

from __future__ import annotations

import secrets
import signal
import threading
import time
from typing import Any, Callable

from geometry_msgs.msg import Twist, TwistStamped, WrenchStamped
from rosgraph_msgs.msg import Clock  # type: ignore[import-untyped]
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectoryPoint

from .core import PERIOD, Guard
from .ports import Grip, Ports, Stroke
from .settings import Settings

LINGER = 0.3
# The longest wait for a message.
SLICE = PERIOD / 2
# A short queue keeps a reading recent.
SENSOR_DEPTH = 5

Subscribe = Callable[[str, Any, Callable[[Any], None]], None]


class Velocities:
    """Builds the base's commands. The base times them out by their stamps, so none may be ahead of its clock."""

    def __init__(self, settings: Settings, now: Callable[[], Any], subscribe: Subscribe) -> None:
        self.kind = TwistStamped if settings.stamped else Twist
        self._settings, self._now = settings, now
        # Kept for good, because a paused simulator is silent.
        self._simulated: Any = None
        if settings.stamped:
            subscribe("/clock", Clock, self._on_clock)

    def message(self, speed: float, turn_rate: float) -> Any:
        twist = Twist()
        twist.linear.x, twist.angular.z = speed, turn_rate
        if not self._settings.stamped:
            return twist
        stamped, now = TwistStamped(twist=twist), self._now()
        stamped.header.stamp = now if self._simulated is None else min(now, self._simulated, key=seconds)
        stamped.header.frame_id = self._settings.base_frame
        return stamped

    def _on_clock(self, message: Any) -> None:
        self._simulated = message.clock


def seconds(stamp: Any) -> float:
    return float(stamp.to_sec() if hasattr(stamp, "to_sec") else stamp.sec + stamp.nanosec / 1e9)


def fill_stroke(goal: Any, stroke: Stroke, steps: int, duration: Callable[[float], Any]) -> Any:
    times = [stroke.seconds * (step / steps) for step in range(1, steps + 1)]
    goal.trajectory.joint_names = list(stroke.target)
    # With no velocities a controller interpolates in a straight line, so it never exceeds the goal's speed.
    goal.trajectory.points = [
        JointTrajectoryPoint(positions=list(stroke.at(at).values()), time_from_start=duration(at)) for at in times
    ]
    return goal


def fill_grip(goal: Any, grip: Grip) -> Any:
    goal.command.position, goal.command.max_effort = grip.opening, grip.force
    return goal


def run(settings: Settings, ports: Ports, subscribe: Subscribe, spin: Callable[[float], None]) -> None:
    """Runs until a signal or an error, and stops the robot on the way out. `spin` runs at most one callback."""
    # A random start keeps commands meant for an earlier run of the guard from looking fresh.
    guard = Guard(settings, ports, first_beat=secrets.randbits(48))

    def on_joints(message: Any) -> None:
        guard.on_joints(zip(message.name, message.position), seconds(message.header.stamp))

    def on_force(message: Any) -> None:
        force = message.wrench.force
        guard.on_force((force.x, force.y, force.z), seconds(message.header.stamp))

    subscribe(settings.command_topic, String, lambda message: guard.on_command(message.data))
    if not settings.base_only:
        subscribe(settings.joints_topic, JointState, on_joints)
        subscribe(settings.force_topic, WrenchStamped, on_force)

    # ROS's own handlers would close the publishers before the stop got out.
    signalled = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: signalled.set())
    try:
        loop(guard.tick, spin, signalled.is_set)
    finally:
        guard.shut_down()
        end = time.monotonic() + LINGER
        loop(guard.tick, spin, lambda: time.monotonic() >= end and not guard.halting())


def loop(tick: Callable[[], None], spin: Callable[[float], None], finished: Callable[[], bool]) -> None:
    # Not a ROS timer: simulated time can stand still, and a flood of messages must not hold a tick back.
    due = time.monotonic()
    while not finished():
        tick()
        due = max(due + PERIOD, time.monotonic() + PERIOD / 2)
        while time.monotonic() < due:
            # Given another timeout than before, rclpy begins its round anew, and a busy topic starves the later ones.
            spin(SLICE)
