"""A generic picker on PyBullet, with the real guard and, on ROS 1, a rosmaster: python -m robot [GUARD OPTIONS]

For the by-hand suite it tells the truth on /test_robot/truth, and starts afresh on a message to /test_robot/reset.
"""

import json
import queue
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pybullet as pb
import yaml
from geometry_msgs.msg import Twist, WrenchStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from pickbridge_guard.settings import Settings
from robot import senses
from robot.loop import CYCLE, STEPS_A_CYCLE, run
from robot.world import EXTENSION, LIFT, World
from support.node import ROS_VERSION, Job, Node, trajectory_of
from support.trajectory import TrajectoryController

NAMES = Settings()
SITE = yaml.safe_load(Path(__file__).with_name("site.yaml").read_text())
JOINTS = {NAMES.extension_joint: EXTENSION, NAMES.lift_joint: LIFT}


class Robot:
    def __init__(self, node: Node, site: dict[str, Any] = SITE) -> None:
        self._node, self._site = node, site
        self._work: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._grip: Job | None = None
        self._peak_push = 0.0
        self._reset(String(data="{}"))
        self._force = node.publisher(NAMES.force_topic, WrenchStamped)
        # Each with the number of cycles between its messages.
        self._feeds: list[tuple[int, Callable[[Any], None], Callable[[World, Any], Any]]] = [
            (2, node.publisher(NAMES.joints_topic, JointState), senses.joints),
            *senses.base_feeds(node),
            (10, node.publisher("/test_robot/truth", String), self._truth),
        ]
        node.subscribe(NAMES.velocity_topic, Twist, self._later(self._on_velocity))
        node.subscribe("/test_robot/reset", String, self._later(self._reset))
        node.serve(NAMES.arm_action, "FollowJointTrajectory", self._accepts, self._later(self._on_stroke))
        node.serve(NAMES.gripper_action, "GripperCommand", lambda _: True, self._later(self._on_grip))

    def cycle(self, count: int, due: float) -> None:
        while not self._work.empty():
            self._work.get()()
        self._follow_goals()
        push = lift = 0.0
        for _ in range(STEPS_A_CYCLE):
            self._world.step()
            forces = self._world.forces()
            push, lift = push + forces[0] / STEPS_A_CYCLE, lift + forces[1] / STEPS_A_CYCLE
        self._peak_push = max(self._peak_push, push)
        # A late cycle is stamped with the time that it stands for, or the robot would seem to jump.
        stamp = self._node.stamp(age=time.monotonic() - due)
        self._force(senses.wrench(push, lift, stamp))
        for period, publish, measure in self._feeds:
            if count % period == 0:
                publish(measure(self._world, stamp))

    def _later(self, handle: Callable[[Any], None]) -> Callable[[Any], None]:
        """PyBullet is used from the main thread alone."""
        return lambda message: self._work.put(lambda: handle(message))

    def _reset(self, message: Any) -> None:
        wish = json.loads(message.data)
        self._world, self._epoch = World(self._site, wish.get("pose")), wish.get("epoch")
        self._braked_at = self._driven_at = self._peak_push = 0.0
        self._arm = TrajectoryController(ROS_VERSION, self._measure)

    def _measure(self) -> dict[str, float]:
        return {name: self._world.joint(index) for name, index in JOINTS.items()}

    def _on_velocity(self, twist: Any) -> None:
        command = (twist.linear.x, twist.angular.z)
        if any(command):
            self._driven_at = time.time()
        elif any(self._world.command):
            self._braked_at = time.time()
        self._world.command = command

    def _accepts(self, goal: Any) -> bool:
        return self._arm.accepts(trajectory_of(goal, self._node.stamp()))

    def _on_stroke(self, job: Job) -> None:
        trajectory = trajectory_of(job.goal, self._node.stamp())
        self._arm.start(replace(trajectory, finish=job.finish, cancel_asked=job.cancel_asked))

    def _on_grip(self, job: Job) -> None:
        if self._grip:
            self._grip.finish("aborted")
        self._grip, self._world.pads = job, (job.goal.command.position, job.goal.command.max_effort)

    def _follow_goals(self) -> None:
        world = self._world
        self._arm.update(CYCLE)
        targets, seconds = self._arm.destination()
        for name, slide in zip(JOINTS, (world.extension, world.lift), strict=True):
            slide.aim(targets[name], seconds)
        if self._grip and (world.opening == world.pads[0] or (world.grip_force() and world.pads[0] < world.opening)):
            self._grip.finish("succeeded")
            self._grip = None

    def _truth(self, world: World, _: Any) -> Any:
        truth = {
            "epoch": self._epoch,
            "time": time.time(),
            "pose": world.pose(),
            "velocity": world.velocity(),
            "extension": world.joint(EXTENSION),
            "lift": world.joint(LIFT),
            "armMoving": not (world.extension.arrived() and world.lift.arrived()),
            "gripForce": world.grip_force(),
            "peakPush": self._peak_push,
            "drivenAt": self._driven_at,
            "brakedAt": self._braked_at,
            "cartons": {name: pb.getAABB(body) for name, body in world.cartons.items()},
            "collisions": sorted(world.collisions),
        }
        return String(data=json.dumps(truth))


if __name__ == "__main__":
    run(Robot, *sys.argv[1:])
