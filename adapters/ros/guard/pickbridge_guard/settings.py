"""What differs from robot to robot. Each field is a command-line option, the same on ROS 1 and ROS 2."""

from __future__ import annotations

import argparse
import math
import re
from dataclasses import dataclass, fields
from typing import Sequence

AXES = ("x", "y", "z", "-x", "-y", "-z")
FULL_NAME = re.compile(r"(/[A-Za-z_]\w*)+", re.ASCII)


@dataclass(frozen=True)
class Settings:
    command_topic: str = "/pickbridge/command"
    status_topic: str = "/pickbridge/status"
    velocity_topic: str = "/cmd_vel"
    stamped: bool = False
    base_frame: str = "base_link"
    base_only: bool = False
    arm_action: str = "/arm_controller/follow_joint_trajectory"
    gripper_action: str = "/gripper_controller/gripper_cmd"
    parallel_gripper: str = ""
    cancel_actions: str = ""
    joints_topic: str = "/joint_states"
    force_topic: str = "/wrist_force"
    extension_joint: str = "extension_joint"
    lift_joint: str = "lift_joint"
    other_joints: str = ""
    push_axis: str = "x"
    lift_axis: str = "z"
    timeout: float = 0.25
    sensor_timeout: float = 0.2
    halt_timeout: float = 2
    max_speed: float = 2
    max_turn_rate: float = 2
    max_arm_speed: float = 0.5
    max_force: float = 500
    extension_range: tuple[float, float] = (-0.6, 0.6)
    lift_range: tuple[float, float] = (0, 1.5)
    opening_range: tuple[float, float] = (0, 0.1)

    def axes(self) -> tuple[list[str], list[str]]:
        """The joints of the extension and of the lift. Several are the stages of a telescope."""
        return self.extension_joint.split(","), self.lift_joint.split(",")

    def joints(self) -> list[str]:
        """Every joint that a goal names. A controller rejects a goal that leaves one of its own out."""
        extension, lift = self.axes()
        return extension + lift + (self.other_joints.split(",") if self.other_joints else [])

    def arm_setup(self) -> dict[str, object]:
        """What a profile must agree with."""
        extension, lift = self.axes()
        return {
            "jointStates": self.joints_topic,
            "extension": extension,
            "lift": lift,
            "gripperAction": self.gripper_action,
            "force": self.force_topic,
            "pushAxis": self.push_axis,
            "liftAxis": self.lift_axis,
        }

    def servers(self) -> list[str]:
        """The action servers whose goals run only while the bridge admits them."""
        return list(dict.fromkeys(self.cancel_actions.split(","))) if self.cancel_actions else []


def finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(text)
    return float(text)


def positive(text: str) -> float:
    if finite(text) <= 0:
        raise ValueError(text)
    return float(text)


def parse_settings(arguments: Sequence[str]) -> Settings:
    """Exits with status 2 and a message if an option is unknown or unusable."""
    parser = argparse.ArgumentParser(prog="pickbridge-guard", allow_abbrev=False)
    for field in fields(Settings):
        flag, shown = "--" + field.name.replace("_", "-"), f"default: {field.default}"
        if field.type == "bool":
            parser.add_argument(flag, action="store_true")
        elif field.type == "float":
            parser.add_argument(flag, type=positive, default=field.default, metavar="N", help=shown)
        elif field.name.endswith("_range"):
            parser.add_argument(flag, type=finite, nargs=2, default=field.default, metavar=("LOW", "HIGH"), help=shown)
        elif field.name.endswith("_axis"):
            parser.add_argument(flag, choices=AXES, default=field.default, help=shown)
        else:
            parser.add_argument(flag, default=field.default, metavar="NAME", help=shown)
    values = vars(parser.parse_args(arguments))
    for name in [name for name in values if name.endswith("_range")]:
        low, high = values[name] = tuple(values[name])
        if low >= high:
            parser.error(f"--{name.replace('_', '-')}: {low} is not below {high}")
    settings = Settings(**values)
    check_names(settings, parser)
    return settings


def check_names(settings: Settings, parser: argparse.ArgumentParser) -> None:
    joints = settings.joints()
    if "" in joints or len(set(joints)) < len(joints):
        parser.error("--extension-joint, --lift-joint and --other-joints: each joint must be named once")
    for action in settings.servers():
        if not FULL_NAME.fullmatch(action):
            parser.error(f"--cancel-actions: {action!r} is not a full ROS name, such as /move_base")
        if not settings.base_only and action in (settings.arm_action, settings.gripper_action):
            parser.error(f"--cancel-actions: the guard sends its own goals to {action}, and halts them itself")
