"""The test robot's sensors, as ROS messages. Its odometry frame starts where the robot does, so TF is needed."""

import math
import random
from collections.abc import Callable
from typing import Any

import pybullet as pb
from geometry_msgs.msg import TransformStamped, WrenchStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState, LaserScan
from tf2_msgs.msg import TFMessage
from vision_msgs.msg import Detection3D, Detection3DArray, ObjectHypothesisWithPose

from robot.world import CARTON, EXTENSION, LIFT, SCENERY, Base, Vector, World
from support.node import ROS_VERSION, Node

BEAMS, SCAN_RANGE = 360, 6.0
# Below the deck, so a stowed load is out of its sight.
LASER: Vector = (0.2, 0.0, 0.05)
# On a mast at the back, so it sees the deck.
CAMERA: Vector = (-0.35, 0.0, 1.2)
CAMERA_RANGE, CAMERA_HALF_ANGLE = 4.0, 1.0
NO_TURN = (0.0, 0.0, 0.0, 1.0)

Frame = tuple[Any, Any]


def planar(pose: Vector) -> Frame:
    return (pose[0], pose[1], 0.0), pb.getQuaternionFromEuler([0, 0, pose[2]])


def seen_from(origin: Frame, frame: Frame) -> Frame:
    position, orientation = pb.multiplyTransforms(*pb.invertTransform(*origin), *frame)
    return position, orientation


def fill(position: Any, orientation: Any, frame: Frame) -> None:
    position.x, position.y, position.z = frame[0]
    orientation.x, orientation.y, orientation.z, orientation.w = frame[1]


def stamped(message: Any, stamp: Any, frame: str) -> Any:
    message.header.stamp, message.header.frame_id = stamp, frame
    return message


def transform(stamp: Any, parent: str, child: str, frame: Frame) -> Any:
    message = stamped(TransformStamped(child_frame_id=child), stamp, parent)
    fill(message.transform.translation, message.transform.rotation, frame)
    return message


def noisy(value: float, sigma: float) -> float:
    return random.gauss(value, sigma)


def base_in_odom(world: Base) -> Frame:
    return seen_from(planar(world.start), planar(world.pose()))


def static_tf(stamp: Any) -> Any:
    return TFMessage(transforms=[transform(stamp, "base_link", "laser", (LASER, NO_TURN))])


def tf(world: Base, stamp: Any) -> Any:
    x, y, yaw = world.start
    localized = planar((noisy(x, 0.002), noisy(y, 0.002), noisy(yaw, 0.0003)))
    frames = [transform(stamp, "map", "odom", localized), transform(stamp, "odom", "base_link", base_in_odom(world))]
    return TFMessage(transforms=frames)


def odometry(world: Base, stamp: Any) -> Any:
    message = stamped(Odometry(child_frame_id="base_link"), stamp, "odom")
    fill(message.pose.pose.position, message.pose.pose.orientation, base_in_odom(world))
    message.twist.twist.linear.x, message.twist.twist.angular.z = world.velocity()
    return message


def joints(world: World, stamp: Any) -> Any:
    message = JointState(
        name=["lift_joint", "extension_joint", "gripper_joint"],
        position=[noisy(value, 5e-5) for value in (world.joint(LIFT), world.joint(EXTENSION), world.opening)],
        effort=[0.0, 0.0, world.grip_force()],
    )
    return stamped(message, stamp, "")


def wrench(push: float, lift: float, stamp: Any) -> Any:
    message = stamped(WrenchStamped(), stamp, "base_link")
    message.wrench.force.x, message.wrench.force.z = noisy(push, 0.3), noisy(lift, 0.3)
    return message


def scan(world: Base, stamp: Any) -> Any:
    pose, step = world.pose(), 2 * math.pi / BEAMS
    x, y, z = pb.multiplyTransforms(*planar(pose), LASER, NO_TURN)[0]
    angles = [pose[2] - math.pi + beam * step for beam in range(BEAMS)]
    ends = [(x + SCAN_RANGE * math.cos(angle), y + SCAN_RANGE * math.sin(angle), z) for angle in angles]
    hits = pb.rayTestBatch([(x, y, z)] * BEAMS, ends, collisionFilterMask=SCENERY)
    message = LaserScan(
        angle_min=-math.pi,
        angle_max=math.pi - step,
        angle_increment=step,
        range_min=0.05,
        range_max=SCAN_RANGE,
        ranges=[math.inf if hit[0] < 0 else noisy(hit[2] * SCAN_RANGE, 0.005) for hit in hits],
    )
    return stamped(message, stamp, "laser")


def cartons(world: Base, stamp: Any) -> Any:
    base = planar(world.pose())
    eye = pb.multiplyTransforms(*base, CAMERA, NO_TURN)[0]
    message = stamped(Detection3DArray(), stamp, "base_link")
    for name, body in world.cartons.items():
        frame = pb.getBasePositionAndOrientation(body)
        (x, y, z), orientation = seen_from(base, frame)
        distance = math.hypot(x, y)
        in_view = distance < CAMERA_RANGE and abs(math.atan2(y, x - CAMERA[0])) < CAMERA_HALF_ANGLE
        if in_view and pb.rayTest(eye, frame[0], collisionFilterMask=SCENERY)[0][0] == body:
            sigma = 0.003 * max(distance, 0.3)
            message.detections.append(detection(name, ((noisy(x, sigma), noisy(y, sigma), z), orientation)))
    return message


def detection(name: str, frame: Frame) -> Any:
    message, result = Detection3D(), ObjectHypothesisWithPose()
    if ROS_VERSION == 1:
        result.id, result.score = int(name.removeprefix("C-")), 0.9
    else:
        message.id, result.hypothesis.class_id, result.hypothesis.score = name, "carton", 0.9
    message.results = [result]
    fill(message.bbox.center.position, message.bbox.center.orientation, frame)
    message.bbox.size.x, message.bbox.size.y, message.bbox.size.z = CARTON
    return message


def people(_: Base, stamp: Any) -> Any:
    return stamped(Detection3DArray(), stamp, "base_link")


def base_feeds(node: Node) -> list[tuple[int, Callable[[Any], None], Callable[[Base, Any], Any]]]:
    """What either robot publishes, each with the number of cycles between its messages."""
    node.publisher("/tf_static", TFMessage, latched=True)(static_tf(node.stamp()))
    return [
        (3, node.publisher("/odom", Odometry), odometry),
        (10, node.publisher("/tf", TFMessage), tf),
        (5, node.publisher("/scan", LaserScan), scan),
        (7, node.publisher("/detections/cartons", Detection3DArray), cartons),
        (7, node.publisher("/detections/people", Detection3DArray), people),
    ]
