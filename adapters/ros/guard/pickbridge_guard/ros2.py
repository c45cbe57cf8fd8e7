"""The guard as an rclpy node: python3 -m pickbridge_guard.ros2"""

from __future__ import annotations

import time
from typing import Any, Callable, Generic, TypeVar

import rclpy
from action_msgs.msg import GoalStatus
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args
from std_msgs.msg import String

from . import shell
from .ports import Grip, OnEnd, Ports, Stroke
from .settings import Settings, parse_settings

Goal = TypeVar("Goal")

RESULTS = {GoalStatus.STATUS_SUCCEEDED: "succeeded", GoalStatus.STATUS_CANCELED: "canceled"}
# A stop must not be lost or pushed out of the queue.
COMMANDS = QoSProfile(depth=100)
# Best effort matches every publisher, and a short queue keeps a force reading recent.
SENSORS = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)


class Action(Generic[Goal]):
    def __init__(self, node: Any, name: str, kind: Any, build: Callable[[Goal], Any]) -> None:
        self._client = ActionClient(node, kind, name)
        self._build = build
        self._answer: Any = None

    def ready(self) -> bool:
        return bool(self._client.server_is_ready())

    def send(self, goal: Goal, on_end: OnEnd) -> None:
        def on_result(result: Any) -> None:
            on_end(RESULTS.get(result.result().status, "aborted"))

        def on_answer(answer: Any) -> None:
            if answer.result().accepted:
                answer.result().get_result_async().add_done_callback(on_result)
            else:
                on_end("rejected")

        self._answer = self._client.send_goal_async(self._build(goal))
        self._answer.add_done_callback(on_answer)

    def cancel(self) -> None:
        def cancel_accepted(answer: Any) -> None:
            if answer.result().accepted:
                answer.result().cancel_goal_async()

        # A cancel that arrives before its goal is lost, so it waits for the answer.
        if self._answer.done():
            cancel_accepted(self._answer)
        else:
            self._answer.add_done_callback(cancel_accepted)


def controllers(node: Any, settings: Settings) -> tuple[Action[Stroke], Action[Grip]]:
    # Imported here, since a base without an arm may lack the package.
    from control_msgs.action import FollowJointTrajectory, GripperCommand  # noqa: PLC0415

    def stroke(goal: Stroke) -> Any:
        return shell.fill_stroke(FollowJointTrajectory.Goal(), goal, settings, Duration(seconds=goal.seconds).to_msg())

    def grip(goal: Grip) -> Any:
        return shell.fill_grip(GripperCommand.Goal(), goal)

    return (
        Action(node, settings.arm_action, FollowJointTrajectory, stroke),
        Action(node, settings.gripper_action, GripperCommand, grip),
    )


def main() -> None:
    settings = parse_settings(remove_ros_args()[1:])
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("pickbridge_guard")
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    base = node.create_publisher(shell.velocity_type(settings), settings.velocity_topic, 1)
    status = node.create_publisher(String, settings.status_topic, 1)
    arm, gripper = (None, None) if settings.base_only else controllers(node, settings)

    def publish_velocity(speed: float, turn_rate: float) -> None:
        base.publish(shell.velocity_message(settings, speed, turn_rate, node.get_clock().now().to_msg()))

    def publish_status(text: str) -> None:
        status.publish(String(data=text))

    def subscribe(topic: str, kind: Any, callback: Callable[[Any], None]) -> None:
        node.create_subscription(kind, topic, callback, COMMANDS if kind is String else SENSORS)

    ports = Ports(time.monotonic, publish_velocity, publish_status, node.get_logger().warning, arm, gripper)
    try:
        shell.run(settings, ports, subscribe, lambda stamp: stamp.sec + stamp.nanosec / 1e9, executor.spin_once)
    finally:
        rclpy.try_shutdown()


if __name__ == "__main__":
    main()
