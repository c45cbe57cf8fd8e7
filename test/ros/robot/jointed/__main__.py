"""A robot whose own servers pick with a jointed arm: python -m robot.jointed [GUARD OPTION...]

Its goals are FollowJointTrajectory with one point in x, y and z, so that no message package has to be built. It tells
the truth on /test_robot/truth, and takes a fault of its pick server on /test_robot/fault.
"""

import json
import math
import queue
import sys
import time
from collections.abc import Callable, Generator
from functools import partial
from pathlib import Path
from typing import Any

import pybullet as pb
import yaml
from geometry_msgs.msg import Twist, WrenchStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, String
from tf2_msgs.msg import TFMessage

from robot import senses
from robot.jointed.world import HOME, JOINTS, JointedWorld
from robot.loop import CYCLE, STEPS_A_CYCLE, run
from robot.world import CARTON, Vector
from support.node import Job, Node

SITE = yaml.safe_load(Path(__file__).with_name("site.yaml").read_text())
ACTIONS = ("/arm/pick", "/arm/place", "/arm/stow")
SPEED, MIN_SECONDS = 0.25, 0.8
# The cup comes straight down from this high, and lets go this far above the floor.
ABOVE, LET_GO = 0.2, 0.004
LATE_CANCEL = 3.0

# Yields once in each cycle, and gives whether it got through.
Routine = Generator[None, None, bool]


class Robot:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._world = JointedWorld(SITE)
        self._work: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._running: tuple[Job, Routine] | None = None
        self._cancel_at = math.inf
        self._ended_at = 0.0
        self._fault = ""
        self._force = [0.0, 0.0, 0.0]
        self._feeds: list[tuple[int, Callable[[Any], None], Callable[[JointedWorld, Any], Any]]] = [
            *senses.base_feeds(node),
            (6, node.publisher("/joint_states", JointState), joints),
            (6, node.publisher("/tf", TFMessage), hand_frame),
            (6, node.publisher("/arm/wrench", WrenchStamped), self._wrench),
            (6, node.publisher("/arm/loaded", Bool), lambda world, _: Bool(data=world.held() is not None)),
            (20, node.publisher("/test_robot/truth", String), self._truth),
        ]
        node.subscribe("/cmd_vel", Twist, self._on_velocity)
        node.subscribe("/test_robot/fault", String, self._on_fault)
        routines: list[Callable[..., Routine]] = [self._pick, self._place, self._stow]
        for name, routine in zip(ACTIONS, routines, strict=True):
            node.serve(name, "FollowJointTrajectory", lambda _: True, partial(self._on_goal, routine))

    def cycle(self, count: int, due: float) -> None:
        while not self._work.empty():
            self._work.get()()
        self._follow_goal()
        for _ in range(STEPS_A_CYCLE):
            self._world.step()
            # A real sensor has a filter too.
            self._force = [0.9 * old + 0.1 * new for old, new in zip(self._force, self._world.force(), strict=True)]
        stamp = self._node.stamp(age=time.monotonic() - due)
        for period, publish, measure in self._feeds:
            if count % period == 0:
                publish(measure(self._world, stamp))

    def _on_velocity(self, twist: Any) -> None:
        self._world.command = (twist.linear.x, twist.angular.z)

    def _on_fault(self, message: Any) -> None:
        self._fault = message.data

    def _on_goal(self, routine: Callable[..., Routine], job: Job) -> None:
        def start() -> None:
            self._end("aborted")
            self._running = (
                job,
                routine(*(value for point in job.goal.trajectory.points for value in point.positions)),
            )

        self._work.put(start)

    def _follow_goal(self) -> None:
        if not self._running:
            return
        job, routine = self._running
        now = time.monotonic()
        if job.cancel_asked():
            self._cancel_at = min(self._cancel_at, now + (LATE_CANCEL if self._fault == "late-cancel" else 0))
        if now >= self._cancel_at:
            self._end("canceled")
        elif self._fault == "false-success":
            self._end("succeeded")
        else:
            try:
                next(routine)
            except StopIteration as end:
                self._end("succeeded" if end.value else "aborted")

    def _end(self, how: str) -> None:
        if self._running:
            self._running[0].finish(how)
            self._ended_at = time.time()
        self._running, self._cancel_at = None, math.inf

    def _pick(self, x: float, y: float, z: float) -> Routine:
        lid = z + CARTON[2]
        if not (yield from self._move((x, y, lid + ABOVE), (x, y, lid))):
            return False
        if self._fault != "empty-handed":
            self._world.suck()
        yield from self._move((x, y, lid + ABOVE))
        if self._fault == "drop":
            self._world.let_go()
        return (yield from self._stow())

    def _place(self, x: float, y: float, z: float) -> Routine:
        lid = z + CARTON[2]
        if not (yield from self._move((x, y, lid + ABOVE), (x, y, lid + LET_GO))):
            return False
        self._world.let_go()
        return (yield from self._stow())

    def _stow(self) -> Routine:
        x, y, z = self._world.cup
        return (yield from self._move((x, y, max(z, CARTON[2] + ABOVE)), HOME))

    def _move(self, *places: Vector) -> Routine:
        for place in places:
            start = self._world.cup
            cycles = round(max(math.dist(start, place) / SPEED, MIN_SECONDS) / CYCLE)
            for cycle in range(1, cycles + round(0.2 / CYCLE)):
                share = (1 - math.cos(math.pi * min(1, cycle / cycles))) / 2
                x, y, z = (a + share * (b - a) for a, b in zip(start, place, strict=True))
                if not self._world.aim((x, y, z)):
                    return False
                yield
        return True

    def _wrench(self, world: JointedWorld, stamp: Any) -> Any:
        in_hand, _ = senses.seen_from(((0, 0, 0), world.hand()[1]), (self._force, senses.NO_TURN))
        message = senses.stamped(WrenchStamped(), stamp, "hand")
        force = message.wrench.force
        force.x, force.y, force.z = (senses.noisy(value, 0.3) for value in in_hand)
        return message

    def _truth(self, world: JointedWorld, _: Any) -> Any:
        truth = {
            "time": time.time(),
            "pose": world.pose(),
            "hand": world.hand()[0],
            "busy": self._running is not None,
            "endedAt": self._ended_at,
            "held": world.held(),
            "fault": self._fault,
            "cartons": {name: pb.getAABB(body) for name, body in world.cartons.items()},
            "collisions": sorted(world.collisions),
        }
        return String(data=json.dumps(truth))


def joints(world: JointedWorld, stamp: Any) -> Any:
    positions = [senses.noisy(world.joint(index), 5e-5) for index in JOINTS.values()]
    return senses.stamped(JointState(name=list(JOINTS), position=positions), stamp, "")


def hand_frame(world: JointedWorld, stamp: Any) -> Any:
    frame = senses.seen_from(senses.planar(world.pose()), world.hand())
    return TFMessage(transforms=[senses.transform(stamp, "base_link", "hand", frame)])


if __name__ == "__main__":
    run(Robot, "--base-only", "--cancel-actions", ",".join(ACTIONS), *sys.argv[1:])
