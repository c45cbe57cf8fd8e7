"""The guard as a rospy node: python3 -m pickbridge_guard.ros1"""

from __future__ import annotations

import math
import signal
import threading
import time
from collections import deque
from typing import Any, Callable, Generic, TypeVar

import actionlib
import rospy
from actionlib_msgs.msg import GoalID, GoalStatus, GoalStatusArray
from std_msgs.msg import String

from . import shell
from .inbox import Inbox, Work
from .ports import Grip, OnEnd, Ports, Positions, Stroke
from .settings import Settings, parse_settings

Goal = TypeVar("Goal")
Post = Callable[[Work], None]

RESULTS = {
    GoalStatus.SUCCEEDED: "succeeded",
    GoalStatus.REJECTED: "rejected",
    GoalStatus.PREEMPTED: "canceled",
    GoalStatus.RECALLED: "canceled",
}
SERVER_CHECK = 0.2
GOALS_FOLLOWED = 8
RUNNING = (GoalStatus.PENDING, GoalStatus.ACTIVE, GoalStatus.PREEMPTING, GoalStatus.RECALLING)
# actionlib publishes its status at 5 Hz by default.
SERVER_SILENCE = 2


class Action(Generic[Goal]):
    def __init__(self, name: str, kind: Any, build: Callable[[Goal], Any], post: Post) -> None:
        self._client = actionlib.ActionClient(name, kind)
        self._build, self._post = build, post
        # actionlib forgets a goal whose handle nobody keeps.
        self._handles: deque[Any] = deque(maxlen=GOALS_FOLLOWED)
        self._ready = False
        threading.Thread(target=self._watch_server, daemon=True).start()

    def ready(self) -> bool:
        return self._ready

    def send(self, goal: Goal, on_end: OnEnd) -> None:
        def on_transition(handle: Any) -> None:
            if handle.get_comm_state() == actionlib.CommState.DONE:
                result = RESULTS.get(handle.get_goal_status(), "aborted")
                self._post(lambda: on_end(result))

        self._handles.append(self._client.send_goal(self._build(goal), on_transition))

    def _watch_server(self) -> None:
        # actionlib can only wait for a server, and the main thread must never wait.
        while not rospy.is_shutdown():
            self._ready = self._client.wait_for_server(rospy.Duration(SERVER_CHECK))
            time.sleep(SERVER_CHECK)


class ArmAction(Action[Stroke]):
    def __init__(self, settings: Settings, kind: Any, new_goal: Callable[[], Any], post: Post) -> None:
        def build(stroke: Stroke) -> Any:
            return shell.fill_stroke(new_goal(), stroke, 1, rospy.Duration.from_sec)

        super().__init__(settings.arm_action, kind, build, post)
        self._empty = new_goal()
        self._empty.trajectory.joint_names = settings.joints()

    def cancel(self) -> None:
        self._handles[-1].cancel()

    def freeze(self, last_known: Positions | None) -> None:
        # On ROS 1 a trajectory without points means "hold".
        self._client.send_goal(self._empty)


class ForeignServer:
    def __init__(self, name: str, subscribe: shell.Subscribe) -> None:
        self._cancels = rospy.Publisher(f"{name}/cancel", GoalID, queue_size=1, tcp_nodelay=True)
        self._running, self._heard_at = 0, -math.inf
        subscribe(f"{name}/status", GoalStatusArray, self._on_status)

    def ready(self) -> bool:
        return time.monotonic() - self._heard_at < SERVER_SILENCE and self._cancels.get_num_connections() > 0

    def running(self) -> int:
        return self._running

    def cancel_all(self) -> None:
        # An empty id with a zero stamp names every goal.
        self._cancels.publish(GoalID())

    def _on_status(self, message: Any) -> None:
        self._running = sum(goal.status in RUNNING for goal in message.status_list)
        self._heard_at = time.monotonic()


def controllers(settings: Settings, post: Post) -> tuple[ArmAction, Action[Grip]]:
    # Imported here, since a base without an arm may lack the package.
    from control_msgs import msg  # noqa: PLC0415

    def grip(goal: Grip) -> Any:
        return shell.fill_grip(msg.GripperCommandGoal(), goal)

    return (
        ArmAction(settings, msg.FollowJointTrajectoryAction, msg.FollowJointTrajectoryGoal, post),
        Action(settings.gripper_action, msg.GripperCommandAction, grip, post),
    )


def main() -> None:
    settings = parse_settings(rospy.myargv()[1:])
    if settings.parallel_gripper:
        rospy.logwarn("--parallel-gripper is ignored: ROS 1 has no ParallelGripperCommand.")
    rospy.init_node("pickbridge_guard", disable_signals=True)
    # rospy calls back from a thread for each connection. This hands all of it to the main thread.
    inbox = Inbox()

    def subscribe(topic: str, kind: Any, callback: Callable[[Any], None]) -> None:
        # A stop must not be pushed out of the queue.
        post = inbox.source(None if kind is String else shell.SENSOR_DEPTH)
        rospy.Subscriber(topic, kind, lambda message: post(lambda: callback(message)), tcp_nodelay=True)

    velocities = shell.Velocities(settings, rospy.Time.now, subscribe)
    base = rospy.Publisher(settings.velocity_topic, velocities.kind, queue_size=1, tcp_nodelay=True)
    status = rospy.Publisher(settings.status_topic, String, queue_size=1, tcp_nodelay=True)
    arm, gripper = (None, None) if settings.base_only else controllers(settings, inbox.source())

    def publish_velocity(speed: float, turn_rate: float) -> None:
        base.publish(velocities.message(speed, turn_rate))

    def on_ros_shutdown() -> None:
        # `rosnode kill`, or a second guard with this name: stop while the publishers are still open.
        if threading.current_thread() is not threading.main_thread():
            signal.raise_signal(signal.SIGTERM)
            finished.wait(settings.halt_timeout + 2 * shell.LINGER)

    finished = threading.Event()
    rospy.on_shutdown(on_ros_shutdown)
    servers = {name: ForeignServer(name, subscribe) for name in settings.servers()}
    listeners = base.get_num_connections
    ports = Ports(time.monotonic, publish_velocity, status.publish, listeners, rospy.logwarn, arm, gripper, servers)
    try:
        shell.run(settings, ports, subscribe, inbox.run_one)
    finally:
        finished.set()


if __name__ == "__main__":
    main()
