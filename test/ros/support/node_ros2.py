import threading
from collections.abc import Callable
from typing import Any

import rclpy
from control_msgs import action
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions

from support.node import Job


class Ros2Node:
    def __init__(self, name: str) -> None:
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        self._node = rclpy.create_node(name)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._thread = threading.Thread(target=self._executor.spin, daemon=True)
        self._thread.start()

    def publisher(self, topic: str, kind: Any, *, latched: bool = False) -> Callable[[Any], None]:
        qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL) if latched else 100
        publish: Callable[[Any], None] = self._node.create_publisher(kind, topic, qos).publish
        return publish

    def subscribe(self, topic: str, kind: Any, callback: Callable[[Any], None]) -> None:
        self._node.create_subscription(kind, topic, callback, 100)

    def serve(self, name: str, kind: str, accepts: Callable[[Any], bool], start: Callable[[Job], None]) -> None:
        def on_accepted(handle: Any) -> None:
            # rclpy ends a goal by running its execute callback, so that is put off until the job is finished.
            def finish(how: str) -> None:
                ends = {"succeeded": handle.succeed, "canceled": handle.canceled, "aborted": handle.abort}

                def end(_: Any) -> Any:
                    ends[how]()
                    return getattr(action, kind).Result()

                self._executor.create_task(handle.execute, end)

            start(Job(handle.request, finish, lambda: handle.is_cancel_requested))

        ActionServer(
            self._node,
            getattr(action, kind),
            name,
            execute_callback=lambda _: None,
            goal_callback=lambda goal: GoalResponse.ACCEPT if accepts(goal) else GoalResponse.REJECT,
            handle_accepted_callback=on_accepted,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )
        self._executor.wake()

    def stamp(self, age: float = 0) -> Any:
        return (self._node.get_clock().now() - Duration(seconds=age)).to_msg()

    def close(self) -> None:
        self._executor.shutdown()
        self._thread.join()
        rclpy.shutdown()
