"""The guard as a rospy node: python3 -m pickbridge_guard.ros1"""

from __future__ import annotations

import contextlib
import queue
import signal
import threading
import time
from typing import Any, Callable, Generic, TypeVar

import actionlib
import rospy
from actionlib_msgs.msg import GoalStatus
from std_msgs.msg import String

from . import shell
from .ports import Grip, OnEnd, Ports, Stroke
from .settings import Settings, parse_settings

Goal = TypeVar("Goal")
Post = Callable[[Callable[[], None]], None]

RESULTS = {
    GoalStatus.SUCCEEDED: "succeeded",
    GoalStatus.REJECTED: "rejected",
    GoalStatus.PREEMPTED: "canceled",
    GoalStatus.RECALLED: "canceled",
}
SERVER_CHECK = 0.2


class Action(Generic[Goal]):
    def __init__(self, name: str, kind: Any, build: Callable[[Goal], Any], post: Post) -> None:
        self._client = actionlib.ActionClient(name, kind)
        self._build, self._post = build, post
        self._handle: Any = None
        self._ready = False
        threading.Thread(target=self._watch_server, daemon=True).start()

    def ready(self) -> bool:
        return self._ready

    def send(self, goal: Goal, on_end: OnEnd) -> None:
        def on_transition(handle: Any) -> None:
            if handle.get_comm_state() == actionlib.CommState.DONE:
                result = RESULTS.get(handle.get_goal_status(), "aborted")
                self._post(lambda: on_end(result))

        self._handle = self._client.send_goal(self._build(goal), on_transition)

    def cancel(self) -> None:
        self._handle.cancel()

    def _watch_server(self) -> None:
        # actionlib can only wait for a server, and the main thread must never wait.
        while not rospy.is_shutdown():
            self._ready = self._client.wait_for_server(rospy.Duration(SERVER_CHECK))
            time.sleep(SERVER_CHECK)


def controllers(settings: Settings, post: Post) -> tuple[Action[Stroke], Action[Grip]]:
    # Imported here, since a base without an arm may lack the package.
    from control_msgs import msg  # noqa: PLC0415

    def stroke(goal: Stroke) -> Any:
        return shell.fill_stroke(msg.FollowJointTrajectoryGoal(), goal, settings, rospy.Duration.from_sec(goal.seconds))

    def grip(goal: Grip) -> Any:
        return shell.fill_grip(msg.GripperCommandGoal(), goal)

    return (
        Action(settings.arm_action, msg.FollowJointTrajectoryAction, stroke, post),
        Action(settings.gripper_action, msg.GripperCommandAction, grip, post),
    )


def main() -> None:
    settings = parse_settings(rospy.myargv()[1:])
    rospy.init_node("pickbridge_guard", disable_signals=True)
    # rospy calls back from a thread for each connection. This hands all of it to the main thread.
    work: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
    base = rospy.Publisher(settings.velocity_topic, shell.velocity_type(settings), queue_size=1, tcp_nodelay=True)
    status = rospy.Publisher(settings.status_topic, String, queue_size=1, tcp_nodelay=True)
    arm, gripper = (None, None) if settings.base_only else controllers(settings, work.put)

    def publish_velocity(speed: float, turn_rate: float) -> None:
        base.publish(shell.velocity_message(settings, speed, turn_rate, rospy.Time.now()))

    def subscribe(topic: str, kind: Any, callback: Callable[[Any], None]) -> None:
        rospy.Subscriber(topic, kind, lambda message: work.put(lambda: callback(message)), tcp_nodelay=True)

    def spin(timeout: float) -> None:
        with contextlib.suppress(queue.Empty):
            work.get(timeout=timeout)()

    def on_ros_shutdown() -> None:
        # `rosnode kill`, or a second guard with this name: stop while the publishers are still open.
        if threading.current_thread() is not threading.main_thread():
            signal.raise_signal(signal.SIGTERM)
            finished.wait(2 * shell.LINGER)

    finished = threading.Event()
    rospy.on_shutdown(on_ros_shutdown)
    ports = Ports(time.monotonic, publish_velocity, status.publish, rospy.logwarn, arm, gripper)
    try:
        shell.run(settings, ports, subscribe, lambda stamp: stamp.to_sec(), spin)
    finally:
        finished.set()


if __name__ == "__main__":
    main()
