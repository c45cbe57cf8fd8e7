"""The generic picker with wheel odometry that drifts, for a real localizer to correct: python -m robot.drifting

Its truth has a `worst`, with the extremes since it started.
"""

import json
import math
from pathlib import Path
from typing import Any

import pybullet as pb
import yaml
from nav_msgs.msg import Odometry
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from robot import senses
from robot.__main__ import Robot
from robot.loop import run
from robot.world import CARTON, CHASSIS, Base, World
from support.node import Node

SITE = yaml.safe_load(Path(__file__).with_name("site.yaml").read_text())
# Wheels that are 2% smaller than configured, a track that is 3% wider, and one wheel more worn, in rad/m.
LONGER, FURTHER_ROUND, VEER = 1.02, 1.03, 0.02
# The spread of a slip, for each root of a metre or radian.
SLIP = 0.01
REFEREE_PERIOD = 5


class Drifting(Robot):
    def __init__(self, node: Node) -> None:
        super().__init__(node, SITE)
        self._odometry = [0.0, 0.0, 0.0]
        self._map_to_odom: senses.Frame | None = None
        self._worst = dict.fromkeys(("speed", "turnRate", "lift", "grip", "localizer", "odometry"), 0.0)
        self._least_gap = math.inf
        self._publish_tf = next(publish for _, publish, measure in self._feeds if measure is senses.tf)
        self._feeds = [
            (period, publish, self._measure_odometry if measure is senses.odometry else measure)
            for period, publish, measure in self._feeds
            if measure is not senses.tf
        ]
        node.subscribe("/tf", TFMessage, self._on_tf)

    def cycle(self, count: int, due: float) -> None:
        (x, y, yaw), world = self._world.pose(), self._world
        super().cycle(count, due)
        now = world.pose()
        way = (now[0] - x) * math.cos(yaw) + (now[1] - y) * math.sin(yaw)
        self._count_wheels(way, now[2] - yaw)
        if count % REFEREE_PERIOD == 0:
            self._referee(world)

    def _count_wheels(self, way: float, turn: float) -> None:
        way = senses.noisy(LONGER * way, SLIP * math.sqrt(abs(way)))
        turn = senses.noisy(FURTHER_ROUND * turn + VEER * way, SLIP * math.sqrt(abs(turn) + abs(way)))
        x, y, yaw = self._odometry
        self._odometry = [x + way * math.cos(yaw + turn / 2), y + way * math.sin(yaw + turn / 2), yaw + turn]

    def _in_odom(self) -> senses.Frame:
        x, y, yaw = self._odometry
        return senses.planar((x, y, yaw))

    def _measure_odometry(self, world: Base, stamp: Any) -> Any:
        message = senses.stamped(Odometry(child_frame_id="base_link"), stamp, "odom")
        senses.fill(message.pose.pose.position, message.pose.pose.orientation, self._in_odom())
        speed, turn_rate = world.velocity()
        message.twist.twist.linear.x = LONGER * speed
        message.twist.twist.angular.z = FURTHER_ROUND * turn_rate + VEER * speed
        self._publish_tf(TFMessage(transforms=[senses.transform(stamp, "odom", "base_link", self._in_odom())]))
        return message

    def _on_tf(self, message: Any) -> None:
        for edge in message.transforms:
            if edge.child_frame_id == "odom":
                shift, turn = edge.transform.translation, edge.transform.rotation
                self._map_to_odom = (shift.x, shift.y, shift.z), (turn.x, turn.y, turn.z, turn.w)

    def _referee(self, world: World) -> None:
        def error(map_to_odom: senses.Frame) -> float:
            return math.dist(pb.multiplyTransforms(*map_to_odom, *self._in_odom())[0][:2], world.pose()[:2])

        speed, turn_rate = world.velocity()
        seen = {
            "speed": abs(speed),
            "turnRate": abs(turn_rate),
            "lift": world.forces()[1],
            "grip": world.grip_force(),
            "localizer": error(self._map_to_odom) if self._map_to_odom else 0,
            "odometry": error(senses.planar(world.start)),
        }
        self._worst = {key: max(self._worst[key], value) for key, value in seen.items()}
        for body in world.solids():
            # A carton that is off the floor is the robot's own load.
            if (
                body not in world.cartons.values()
                or pb.getBasePositionAndOrientation(body)[0][2] < CARTON[2] / 2 + 0.002
            ):
                gaps = [point[8] for point in pb.getClosestPoints(world.robot, body, 0.5, linkIndexA=CHASSIS)]
                self._least_gap = min([self._least_gap, *gaps])

    def _truth(self, world: World, stamp: Any) -> Any:
        truth = json.loads(super()._truth(world, stamp).data)
        return String(data=json.dumps({**truth, "worst": {**self._worst, "gap": min(self._least_gap, 0.5)}}))


if __name__ == "__main__":
    run(Drifting)
