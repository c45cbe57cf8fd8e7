"""What the two ROS shells share: the messages that look alike in both, and the main loop."""

from __future__ import annotations

import secrets
import signal
import threading
import time
from typing import Any, Callable

from geometry_msgs.msg import Twist, TwistStamped, WrenchStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectoryPoint

from .core import PERIOD, Guard
from .ports import Grip, Ports, Stroke
from .settings import Settings

LINGER = 0.3


def velocity_type(settings: Settings) -> Any:
    return TwistStamped if settings.stamped else Twist


def velocity_message(settings: Settings, speed: float, turn_rate: float, stamp: Any) -> Any:
    twist = Twist()
    twist.linear.x, twist.angular.z = speed, turn_rate
    if not settings.stamped:
        return twist
    stamped = TwistStamped(twist=twist)
    stamped.header.stamp, stamped.header.frame_id = stamp, settings.base_frame
    return stamped


def fill_stroke(goal: Any, stroke: Stroke, settings: Settings, duration: Any) -> Any:
    axes = zip(settings.axes(), (stroke.extension, stroke.lift))
    shares = {joint: total / len(axis) for axis, total in axes for joint in axis}
    # With no velocities a controller interpolates in a straight line, so it never exceeds the goal's speed.
    point = JointTrajectoryPoint(positions=list(shares.values()), time_from_start=duration)
    goal.trajectory.joint_names = list(shares)
    goal.trajectory.points = [point]
    return goal


def fill_grip(goal: Any, grip: Grip) -> Any:
    goal.command.position, goal.command.max_effort = grip.opening, grip.force
    return goal


def run(
    settings: Settings,
    ports: Ports,
    subscribe: Callable[[str, Any, Callable[[Any], None]], None],
    seconds: Callable[[Any], float],
    spin: Callable[[float], None],
) -> None:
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
        _loop(guard, spin, signalled.is_set)
    finally:
        guard.shut_down()
        end = time.monotonic() + LINGER
        _loop(guard, spin, lambda: time.monotonic() >= end)


def _loop(guard: Guard, spin: Callable[[float], None], finished: Callable[[], bool]) -> None:
    # Not a ROS timer: simulated time can stand still, and a flood of messages must not hold a tick back.
    while not finished():
        due = time.monotonic() + PERIOD
        guard.tick()
        while (left := due - time.monotonic()) > 0:
            spin(left)
