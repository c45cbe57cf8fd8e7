from collections.abc import Callable
from typing import Any

import actionlib
import rospy
from actionlib_msgs.msg import GoalStatus
from control_msgs import msg

from support.node import Job


class Ros1Node:
    def __init__(self, name: str) -> None:
        rospy.init_node(name, argv=[], disable_signals=True)

    def publisher(self, topic: str, kind: Any, *, latched: bool = False) -> Callable[[Any], None]:
        publish: Callable[[Any], None] = rospy.Publisher(
            topic, kind, queue_size=100, latch=latched, tcp_nodelay=True
        ).publish
        return publish

    def subscribe(self, topic: str, kind: Any, callback: Callable[[Any], None]) -> None:
        rospy.Subscriber(topic, kind, callback, tcp_nodelay=True)

    def serve(self, name: str, kind: str, accepts: Callable[[Any], bool], start: Callable[[Job], None]) -> None:
        def on_goal(handle: Any) -> None:
            if not accepts(handle.get_goal()):
                handle.set_rejected()
                return
            handle.set_accepted()
            ends = {"succeeded": handle.set_succeeded, "canceled": handle.set_canceled, "aborted": handle.set_aborted}
            status = handle.status_tracker.status
            start(Job(handle.get_goal(), lambda how: ends[how](), lambda: status.status == GoalStatus.PREEMPTING))

        actionlib.ActionServer(name, getattr(msg, f"{kind}Action"), on_goal, auto_start=False).start()

    def stamp(self, age: float = 0) -> Any:
        return rospy.Time.now() - rospy.Duration.from_sec(age)

    def close(self) -> None:
        rospy.signal_shutdown("done")
