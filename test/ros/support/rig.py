"""Both of the guard's neighbours in one real ROS node: the bridge, and a robot with upstream's arm controller."""

import json
import queue
import threading
import uuid
from dataclasses import replace
from typing import Any

from geometry_msgs.msg import Twist, WrenchStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from pickbridge_guard.settings import Settings
from support.bench import ARM
from support.node import ROS_VERSION, Job, Node, trajectory_of
from support.processes import until
from support.spring_arm import SpringArm
from support.trajectory import Trajectory

NAMES = Settings()
# The arm's time passes by steps, so a loaded machine slows it down and nothing more.
STEP = 0.04


class Rig:
    def __init__(self, node: Node) -> None:
        self.node = node
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._seq = 0
        self._arriving: queue.SimpleQueue[Trajectory] = queue.SimpleQueue()
        self.reset()
        self.publish = node.publisher(NAMES.command_topic, String)
        self._joints = node.publisher(NAMES.joints_topic, JointState)
        self._force = node.publisher(NAMES.force_topic, WrenchStamped)
        node.subscribe(NAMES.status_topic, String, lambda message: self.status.update(json.loads(message.data)))
        node.subscribe(NAMES.velocity_topic, Twist, self._on_velocity)
        node.serve(NAMES.arm_action, "FollowJointTrajectory", self._accepts, self._on_trajectory)
        node.serve(NAMES.gripper_action, "GripperCommand", lambda _: True, self._on_grip)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def reset(self, **more_joints: float) -> None:
        with self._lock:
            self.status: dict[str, Any] = {}
            self.velocities: list[tuple[float, float]] = []
            self.arm = SpringArm(ROS_VERSION, **more_joints)
            self.trajectories: list[Trajectory] = []
            self.grips: list[Job] = []
            self.silent: set[str] = set()
            self.lease = ""
            # What the bridge sends on every tick, or None if it has fallen silent.
            self.each_tick: dict[str, object] | None = None

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def command(self, op: object, **fields: object) -> Any:
        with self._lock:
            self._seq += 1
            envelope = {"op": op, "lease": self.lease, "beat": self.status["beat"], "seq": self._seq}
        return String(data=json.dumps({**envelope, **fields}))

    def send(self, op: object, **fields: object) -> int:
        with self._lock:
            self.publish(self.command(op, **fields))
            return self._seq

    def await_guard(self) -> None:
        def ready() -> bool:
            status = self.status
            return (
                bool(status) and (status["stopped"], status["arm"]) == (None, "idle") and all(status["ready"].values())
            )

        until(ready, "a new guard to be ready")

    def begin(self) -> None:
        until(lambda: self.status, "the guard's status")
        self.lease, self.each_tick = uuid.uuid4().hex, {"op": "begin"}
        until(lambda: self.status["lease"] == self.lease, "the lease")
        self.each_tick = {"op": "heartbeat"}

    def drive(self, speed: float, turn_rate: float) -> None:
        self.each_tick = {"op": "drive", "speed": speed, "turnRate": turn_rate}
        until(lambda: self.velocities[-1:] == [(speed, turn_rate)], "the velocity")

    def await_goal(self, seq: int, state: str, reason: str | None = None) -> None:
        def outcome() -> list[tuple[str, str | None]]:
            return [(goal["state"], goal["reason"]) for goal in self.status["goals"] if goal["seq"] == seq]

        until(lambda: outcome() == [(state, reason)], f"goal {seq} to be {state} ({reason})")

    def start_stroke(self, **fields: float) -> int:
        """Sends an arm goal, by default one that takes 100 s, and waits until the controller has it."""
        goal = {**ARM, "speed": 0.002, **fields}
        count, seq = len(self.trajectories), self.send("arm", **goal)
        until(lambda: len(self.trajectories) > count, "the arm's goal")
        return seq

    def await_beats(self, count: int) -> None:
        """Waits by the guard's clock, so that "nothing happened" also holds on a loaded machine."""
        last = self.status["beat"] + count
        until(lambda: self.status["beat"] >= last, f"{count} beats")

    def _accepts(self, goal: Any) -> bool:
        return self.arm.controller.accepts(trajectory_of(goal, self.node.stamp()))

    def _on_trajectory(self, job: Job) -> None:
        trajectory = trajectory_of(job.goal, self.node.stamp())
        self._arriving.put(replace(trajectory, finish=job.finish, cancel_asked=job.cancel_asked))

    def _on_grip(self, job: Job) -> None:
        self.grips.append(job)

    def _on_velocity(self, twist: Any) -> None:
        self.velocities.append((twist.linear.x, twist.angular.z))

    def _run(self) -> None:
        while not self._closed.wait(STEP):
            with self._lock:
                self._step()
                if command := self.each_tick:
                    self.send(**command)

    def _step(self) -> None:
        while not self._arriving.empty():
            trajectory = self._arriving.get()
            self.arm.controller.start(trajectory)
            self.trajectories.append(trajectory)
        self.arm.step(STEP)
        joints = JointState(name=list(self.arm.positions), position=list(self.arm.positions.values()))
        force = WrenchStamped()
        force.wrench.force.x = self.arm.push()
        joints.header.stamp = force.header.stamp = self.node.stamp()
        if "joints" not in self.silent:
            self._joints(joints)
        if "force" not in self.silent:
            self._force(force)
