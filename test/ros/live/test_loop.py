"""The guard's main loop on rclpy's own executor."""

from typing import Any

from std_msgs.msg import String

from pickbridge_guard import shell
from support.node import ROS_VERSION
from support.rig import Rig

ROUNDS = 300

if ROS_VERSION == 2:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor

    def test_a_topic_that_is_always_ready_starves_no_other(shared_rig: Rig) -> None:
        node, executor = rclpy.create_node("flooded"), SingleThreadedExecutor()
        executor.add_node(node)
        taken = {"joints": 0, "force": 0}

        def flood(topic: str) -> None:
            publisher = node.create_publisher(String, f"/flood/{topic}", 10)

            def take(_: Any) -> None:
                taken[topic] += 1
                publisher.publish(String())

            node.create_subscription(String, f"/flood/{topic}", take, 10)
            publisher.publish(String())
            publisher.publish(String())

        for topic in taken:
            flood(topic)
        shell.loop(lambda: None, executor.spin_once, lambda: taken["joints"] >= ROUNDS)
        node.destroy_node()
        assert taken["force"] >= 0.9 * ROUNDS
