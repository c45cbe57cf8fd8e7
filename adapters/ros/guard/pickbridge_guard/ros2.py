"""The guard as an rclpy node: python3 -m pickbridge_guard.ros2"""

from __future__ import annotations

import math
import time
from typing import Any, Callable, Generic, TypeVar

import rclpy
from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_action_status_default
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args
from std_msgs.msg import String

from . import shell
from .ports import Grip, OnEnd, Ports, Positions, Stroke
from .settings import Settings, parse_settings

Goal = TypeVar("Goal")

RESULTS = {GoalStatus.STATUS_SUCCEEDED: "succeeded", GoalStatus.STATUS_CANCELED: "canceled"}
# A stop must not be lost or pushed out of the queue.
COMMANDS = QoSProfile(depth=100)
# Best effort matches every publisher.
SENSORS = QoSProfile(depth=shell.SENSOR_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
# With `interpolation_method: none` a controller jumps from point to point, so a stroke has one for each step.
STEP, MAX_STEPS = 0.04, 250
# A goal that takes this many seconds moves nothing before it is cancelled.
CREEP = 3600
RUNNING = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)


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


class ArmAction(Action[Stroke]):
    def __init__(self, node: Any, name: str, kind: Any) -> None:
        def build(stroke: Stroke) -> Any:
            steps = 1 if stroke.start == stroke.target else min(math.ceil(stroke.seconds / STEP), MAX_STEPS)
            return shell.fill_stroke(kind.Goal(), stroke, steps, lambda at: Duration(seconds=at).to_msg())

        super().__init__(node, name, kind, build)
        self._canceller = node.create_client(CancelGoal, f"{name}/_action/cancel_goal")

    def freeze(self, last_known: Positions | None) -> None:
        if last_known is None:
            # An empty request names every goal.
            self._canceller.call_async(CancelGoal.Request())
        else:
            # ROS 2 rejects a trajectory without points, and holds on a cancel only while a goal is active.
            self.send(Stroke(last_known, last_known, CREEP), lambda _: None)
            self.cancel()

    def cancel(self) -> None:
        def cancel_accepted(answer: Any) -> None:
            if answer.result().accepted:
                answer.result().cancel_goal_async()

        # A cancel that arrives before its goal is lost, so it waits for the answer.
        if self._answer.done():
            cancel_accepted(self._answer)
        else:
            self._answer.add_done_callback(cancel_accepted)


class ForeignServer:
    def __init__(self, node: Any, name: str) -> None:
        self._canceller = node.create_client(CancelGoal, f"{name}/_action/cancel_goal")
        self._goals: list[Any] = []
        self._calls: list[Any] = []
        topic = f"{name}/_action/status"
        node.create_subscription(GoalStatusArray, topic, self._on_status, qos_profile_action_status_default)

    def ready(self) -> bool:
        return bool(self._canceller.service_is_ready())

    def running(self) -> int:
        return len(self._goals)

    def cancel_all(self) -> None:
        # rclpy keeps an unanswered call for ever.
        for call in self._calls:
            self._canceller.remove_pending_request(call)
        # An empty request names every goal.
        self._calls = [self._canceller.call_async(CancelGoal.Request()), *map(self._ask_after, self._goals)]

    def _ask_after(self, goal: Any) -> Any:
        """A server that was restarted publishes no status until its first goal, but says that it knows no old one."""

        def on_answer(answer: Any) -> None:
            if answer.result().return_code == CancelGoal.Response.ERROR_UNKNOWN_GOAL_ID:
                self._goals = [other for other in self._goals if other is not goal]

        request = CancelGoal.Request()
        request.goal_info.goal_id = goal
        call = self._canceller.call_async(request)
        call.add_done_callback(on_answer)
        return call

    def _on_status(self, message: Any) -> None:
        self._goals = [goal.goal_info.goal_id for goal in message.status_list if goal.status in RUNNING]


def controllers(node: Any, settings: Settings) -> tuple[ArmAction, Action[Grip]]:
    # Imported here, since a base without an arm may lack the package.
    from control_msgs import action  # noqa: PLC0415

    joint = settings.parallel_gripper
    kind = action.ParallelGripperCommand if joint else action.GripperCommand

    def grip(wish: Grip) -> Any:
        goal = kind.Goal()
        if not joint:
            return shell.fill_grip(goal, wish)
        goal.command.name, goal.command.position, goal.command.effort = [joint], [wish.opening], [wish.force]
        return goal

    return (
        ArmAction(node, settings.arm_action, action.FollowJointTrajectory),
        Action(node, settings.gripper_action, kind, grip),
    )


def main() -> None:
    settings = parse_settings(remove_ros_args()[1:])
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("pickbridge_guard")
    executor = SingleThreadedExecutor()
    executor.add_node(node)

    def subscribe(topic: str, kind: Any, callback: Callable[[Any], None]) -> None:
        node.create_subscription(kind, topic, callback, COMMANDS if kind is String else SENSORS)

    velocities = shell.Velocities(settings, lambda: node.get_clock().now().to_msg(), subscribe)
    base = node.create_publisher(velocities.kind, settings.velocity_topic, 1)
    status = node.create_publisher(String, settings.status_topic, 1)
    arm, gripper = (None, None) if settings.base_only else controllers(node, settings)

    def publish_velocity(speed: float, turn_rate: float) -> None:
        base.publish(velocities.message(speed, turn_rate))

    def publish_status(text: str) -> None:
        status.publish(String(data=text))

    servers = {name: ForeignServer(node, name) for name in settings.servers()}
    listeners, warn = base.get_subscription_count, node.get_logger().warning
    ports = Ports(time.monotonic, publish_velocity, publish_status, listeners, warn, arm, gripper, servers)
    try:
        shell.run(settings, ports, subscribe, executor.spin_once)
    finally:
        rclpy.try_shutdown()


if __name__ == "__main__":
    main()
