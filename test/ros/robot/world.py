"""The room and the picker in PyBullet. It shares nothing with the twin, and no drive here knows of a force cap."""

import math
from pathlib import Path
from typing import Any

import pybullet as pb

PICKER = Path(__file__).with_name("picker.urdf")
STEP = 0.005
GRAVITY = 9.81
CARTON = (0.4, 0.3, 0.25)
X, Y, YAW, LIFT, EXTENSION = range(5)
CHASSIS, FINGER = YAW, EXTENSION
ARM_MASS = 1.0
# In N/m, at each of four contact points. Cardboard gives a little, which leaves the guard time to halt the arm.
STIFFNESS = 10_000
OPEN, WALL = 0.06, 0.02
PAD_SPEED, PAD_REACH, PAD_FRICTION = 0.15, 0.015, 0.8
# The pads lose a wall that has slid this far between them.
PAD_SLIP = 0.015
# Collision groups. Rays see only the scenery.
SCENERY, ROBOT = 1, 2

Vector = tuple[float, float, float]


def toward(value: float, target: float, step: float) -> float:
    return min(max(target, value - step), value + step)


class Slide:
    """A position servo whose setpoint ramps to the target. It never gives a target up by itself."""

    def __init__(self, position: float) -> None:
        self.setpoint = self._target = position
        self.rate = self._speed = 0.0

    def aim(self, target: float, seconds: float) -> None:
        if target != self._target:
            self._target, self._speed = target, abs(target - self.setpoint) / seconds if seconds else math.inf

    def advance(self) -> None:
        left = self._target - self.setpoint
        wanted = math.copysign(min(self._speed, math.sqrt(abs(left)), abs(left) / STEP), left)
        # In m/s². It brakes harder once the target is behind it.
        ramp = 4 if wanted * self.rate < 0 or not wanted else 1
        self.rate = toward(self.rate, wanted, ramp * STEP)
        self.setpoint += self.rate * STEP

    def arrived(self) -> bool:
        return abs(self._target - self.setpoint) < 1e-5 and abs(self.rate) < 0.01


def add_box(centre: Vector, size: Vector, yaw: float = 0, mass: float = 0) -> int:
    shape = pb.createCollisionShape(pb.GEOM_BOX, halfExtents=[side / 2 for side in size])
    body: int = pb.createMultiBody(mass, shape, -1, centre, pb.getQuaternionFromEuler([0, 0, yaw]))
    # Bullet multiplies the friction of two bodies, which makes 0.4.
    pb.changeDynamics(body, -1, lateralFriction=math.sqrt(0.4), linearDamping=0, angularDamping=0)
    pb.setCollisionFilterGroupMask(body, -1, SCENERY, SCENERY | ROBOT)
    return body


def add_block(left: float, bottom: float, right: float, top: float) -> int:
    return add_box(((left + right) / 2, (bottom + top) / 2, 1), (right - left, top - bottom, 2))


class Base:
    """The room, and a robot whose first three joints are its base."""

    def __init__(self, site: dict[str, Any], pose: Vector | None, urdf: Path) -> None:
        pb.resetSimulation()
        pb.setGravity(0, 0, -GRAVITY)
        pb.setTimeStep(STEP)
        # Bullet would stop iterating early, and a slow pull on a fixed carton would then read almost no force.
        pb.setPhysicsEngineParameter(solverResidualThreshold=0)
        self._build_room(site)
        self.start: Vector = pose or site["robots"][0]["pose"]
        self.robot = pb.loadURDF(str(urdf), useFixedBase=True)
        for joint, position in enumerate(self.start):
            pb.resetJointState(self.robot, joint, position)
        for joint in range(pb.getNumJoints(self.robot)):
            pb.setCollisionFilterGroupMask(self.robot, joint, ROBOT, SCENERY)
            pb.changeDynamics(self.robot, joint, linearDamping=0, angularDamping=0)
        # The base keeps its last command for ever, so only the guard can stop it.
        self.command = (0.0, 0.0)
        self._speed = self._turn_rate = 0.0
        self.collisions: set[str] = set()

    def _build_room(self, site: dict[str, Any]) -> None:
        (left, bottom), (right, top) = site["bounds"]
        add_box((0, 0, -0.5), (100, 100, 1))
        self._names = {
            add_block(left - 1, bottom, left, top): "wall",
            add_block(right, bottom, right + 1, top): "wall",
            add_block(left, bottom - 1, right, bottom): "wall",
            add_block(left, top, right, top + 1): "wall",
        }
        for obstacle in site["obstacles"]:
            xs, ys = zip(*obstacle["polygon"], strict=True)
            self._names[add_block(min(xs), min(ys), max(xs), max(ys))] = obstacle["id"]
        self.cartons: dict[str, int] = {}
        for carton in site["cartons"]:
            x, y, yaw = carton["pose"]
            mass = 0 if carton.get("twin", {}).get("bolted") else carton["mass"]
            body = self.cartons[carton["id"]] = add_box((x, y, CARTON[2] / 2), CARTON, yaw, mass)
            self._names[body] = carton["id"]

    def solids(self) -> list[int]:
        return list(self._names)

    def joint(self, index: int) -> float:
        return float(pb.getJointState(self.robot, index)[0])

    def pose(self) -> Vector:
        return self.joint(X), self.joint(Y), self.joint(YAW)

    def velocity(self) -> tuple[float, float]:
        x, y, turn_rate = (state[1] for state in pb.getJointStates(self.robot, [X, Y, YAW]))
        return x * math.cos(self.joint(YAW)) + y * math.sin(self.joint(YAW)), turn_rate

    def step(self) -> None:
        self._drive()
        pb.stepSimulation()
        for contact in pb.getContactPoints(bodyA=self.robot, linkIndexA=CHASSIS):
            if contact[9] > 0:
                self.collisions.add(self._names.get(contact[2], "floor"))

    def _drive(self) -> None:
        speed, turn_rate = self.command
        self._speed = toward(self._speed, speed, 1.2 * STEP)
        self._turn_rate = toward(self._turn_rate, turn_rate, 2.5 * STEP)
        yaw = self.joint(YAW)
        rates = [self._speed * math.cos(yaw), self._speed * math.sin(yaw), self._turn_rate]
        pb.setJointMotorControlArray(
            self.robot, [X, Y, YAW], pb.VELOCITY_CONTROL, targetVelocities=rates, forces=[600, 600, 200]
        )


class World(Base):
    """The picker with a lift and a telescoping arm."""

    def __init__(self, site: dict[str, Any], pose: Vector | None) -> None:
        super().__init__(site, pose, PICKER)
        self.lift, self.extension = Slide(0.1), Slide(0)
        pb.resetJointState(self.robot, LIFT, self.lift.setpoint)
        pb.changeDynamics(self.robot, FINGER, contactStiffness=STIFFNESS, contactDamping=50, lateralFriction=0.3)
        self.opening, self.pads = OPEN, (OPEN, 0.0)
        self._grasp: tuple[int, int] | None = None

    def forces(self) -> tuple[float, float]:
        """The push and the lift, from what the two motors gave in the last step."""
        extension, lift = pb.getJointStates(self.robot, [EXTENSION, LIFT])
        return extension[3], lift[3] - ARM_MASS * GRAVITY

    def grip_force(self) -> float:
        return self.pads[1] if self._grasp else 0.0

    def step(self) -> None:
        for joint, slide in ((LIFT, self.lift), (EXTENSION, self.extension)):
            slide.advance()
            pb.setJointMotorControl2(self.robot, joint, pb.POSITION_CONTROL, slide.setpoint, slide.rate, force=400)
        self._move_pads()
        super().step()

    def _move_pads(self) -> None:
        """The pinch is a joint that gives way at the pads' friction."""
        target, force = self.pads
        if self._grasp and (target > WALL or self._slip(*self._grasp) > PAD_SLIP):
            pb.removeConstraint(self._grasp[0])
            pb.setCollisionFilterPair(self.robot, self._grasp[1], FINGER, -1, 1)
            self._grasp = None
        if not self._grasp:
            before, self.opening = self.opening, toward(self.opening, target, PAD_SPEED * STEP)
            if before > WALL >= self.opening:
                self._pinch()
        if self._grasp:
            pb.changeConstraint(self._grasp[0], maxForce=2 * PAD_FRICTION * force)

    def _slip(self, joint: int, body: int) -> float:
        held_at = pb.getConstraintInfo(joint)[7]
        spot = pb.multiplyTransforms(*pb.getBasePositionAndOrientation(body), held_at, (0, 0, 0, 1))[0]
        return math.dist(spot, pb.getLinkState(self.robot, FINGER)[0])

    def _pinch(self) -> None:
        for body in self.cartons.values():
            if pb.getClosestPoints(self.robot, body, PAD_REACH, linkIndexA=FINGER):
                carton = pb.invertTransform(*pb.getBasePositionAndOrientation(body))
                place, turn = pb.multiplyTransforms(*carton, *pb.getLinkState(self.robot, FINGER)[:2])
                joint = pb.createConstraint(
                    self.robot, FINGER, body, -1, pb.JOINT_FIXED, (0, 0, 0), (0, 0, 0), place, (0, 0, 0, 1), turn
                )
                pb.setCollisionFilterPair(self.robot, body, FINGER, -1, 0)
                self._grasp, self.opening = (joint, body), WALL
                return
