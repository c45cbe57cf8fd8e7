"""The test robot's base with PyBullet's own KUKA iiwa on it, and a suction cup on that."""

import math
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path
from typing import Any

import pybullet as pb
import pybullet_data

from robot.world import CARTON, CHASSIS, PICKER, Base, Vector

IIWA = Path(pybullet_data.getDataPath(), "kuka_iiwa", "model.urdf")
MOUNT: Vector = (-0.05, 0.0, 0.09)
# After the base's three joints and the mount.
JOINTS = {f"lbr_iiwa_joint_{number}": CHASSIS + 1 + number for number in range(1, 8)}
HAND = max(JOINTS.values())
SHOULDER_HEIGHT, UPPER_ARM, FOREARM, WRIST_TO_CUP = 0.36, 0.42, 0.4, 0.14
# The cup takes a lid that is this near to the hand, and holds this many newtons.
CUP_REACH, CUP_FORCE = 0.03, 120
# Where the cup is while the arm is stowed, in the base frame.
HOME: Vector = (0.28, 0.0, 0.35 + CARTON[2])


def write_model(path: Path) -> None:
    model = ET.parse(PICKER).getroot()
    for part in list(model):
        if part.get("name") in {"carriage", "finger", "lift", "extension"}:
            model.remove(part)
    mount = ET.SubElement(model, "joint", name="mount", type="fixed")
    ET.SubElement(mount, "parent", link="chassis")
    ET.SubElement(mount, "child", link="lbr_iiwa_link_0")
    ET.SubElement(mount, "origin", xyz=" ".join(map(str, MOUNT)))
    arm = ET.parse(IIWA).getroot()
    for mesh in arm.iter("mesh"):
        mesh.set("filename", str(IIWA.parent / mesh.attrib["filename"]))
    model.extend(arm)
    ET.ElementTree(model).write(path)


def angles_for(cup: Vector) -> list[float] | None:
    """The joints that hold the cup there, facing down and not turned against the base."""
    x, y, z = cup[0] - MOUNT[0], cup[1] - MOUNT[1], cup[2] + WRIST_TO_CUP - MOUNT[2] - SHOULDER_HEIGHT
    out, pan = math.hypot(x, y), math.atan2(y, x)
    bend = (out * out + z * z - UPPER_ARM * UPPER_ARM - FOREARM * FOREARM) / (2 * UPPER_ARM * FOREARM)
    if abs(bend) > 1:
        return None
    elbow = math.acos(bend)
    shoulder = math.atan2(out, z) - math.atan2(FOREARM * math.sin(elbow), UPPER_ARM + FOREARM * bend)
    return [pan, shoulder, 0, -elbow, 0, math.pi - shoulder - elbow, pan]


class JointedWorld(Base):
    def __init__(self, site: dict[str, Any]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            write_model(Path(folder, "robot.urdf"))
            super().__init__(site, None, Path(folder, "robot.urdf"))
        self.cup = HOME
        self._grasp: tuple[int, str] | None = None
        for joint, angle in zip(JOINTS.values(), angles_for(HOME) or [], strict=True):
            pb.resetJointState(self.robot, joint, angle)
        self.aim(HOME)

    def aim(self, cup: Vector) -> bool:
        angles = angles_for(cup)
        if angles:
            self.cup = cup
            pb.setJointMotorControlArray(
                self.robot, list(JOINTS.values()), pb.POSITION_CONTROL, angles, forces=[300] * 7
            )
        return angles is not None

    def hand(self) -> tuple[Any, Any]:
        position, orientation = pb.getLinkState(self.robot, HAND)[:2]
        return position, orientation

    def held(self) -> str | None:
        return self._grasp[1] if self._grasp else None

    def suck(self) -> None:
        for name, body in self.cartons.items():
            if not self._grasp and pb.getClosestPoints(self.robot, body, CUP_REACH, linkIndexA=HAND):
                carton = pb.invertTransform(*pb.getBasePositionAndOrientation(body))
                place, turn = pb.multiplyTransforms(*carton, *self.hand())
                joint = pb.createConstraint(
                    self.robot, HAND, body, -1, pb.JOINT_FIXED, (0, 0, 0), (0, 0, 0), place, (0, 0, 0, 1), turn
                )
                pb.changeConstraint(joint, maxForce=CUP_FORCE)
                self._grasp = (joint, name)

    def let_go(self) -> None:
        if self._grasp:
            pb.removeConstraint(self._grasp[0])
        self._grasp = None

    def force(self) -> list[float]:
        """What hangs on the cup or presses on the hand, in the world's frame."""
        force = list(pb.getConstraintState(self._grasp[0])[:3]) if self._grasp else [0.0, 0.0, 0.0]
        for contact in pb.getContactPoints(bodyA=self.robot, linkIndexA=HAND):
            force = [sum_ + contact[9] * along for sum_, along in zip(force, contact[7], strict=True)]
        return force

    def step(self) -> None:
        super().step()
        for contact in pb.getContactPoints(bodyA=self.robot):
            if contact[3] > CHASSIS and contact[9] > 0:
                self.collisions.add(f"arm: {self._names.get(contact[2], 'floor')}")
