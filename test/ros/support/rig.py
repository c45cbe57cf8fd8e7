"""Both of the guard's neighbours in one real ROS node: the bridge, and a robot that does what the test says."""

import json
import threading
import uuid
from typing import Any

from geometry_msgs.msg import Twist, WrenchStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from pickbridge_guard.settings import Settings
from support.node import Job, Node
from support.processes import until

NAMES = Settings()


class Rig:
    def __init__(self, node: Node) -> None:
        self.node = node
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._seq = 0
        self.reset()
        self.publish = node.publisher(NAMES.command_topic, String)
        self._joints = node.publisher(NAMES.joints_topic, JointState)
        self._force = node.publisher(NAMES.force_topic, WrenchStamped)
        node.subscribe(NAMES.status_topic, String, lambda message: self.status.update(json.loads(message.data)))
        node.subscribe(NAMES.velocity_topic, Twist, self._on_velocity)
        node.serve(NAMES.arm_action, "FollowJointTrajectory", self._accepts, self._on_stroke)
        node.serve(NAMES.gripper_action, "GripperCommand", self._accepts, self._on_grip)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def reset(self) -> None:
        with self._lock:
            self.status: dict[str, Any] = {}
            self.velocities: list[tuple[float, float]] = []
            self.strokes: list[Job] = []
            self.grips: list[Job] = []
            self.push: float | None = 0.0
            self.accepting = True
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

        until(lambda: outcome() and outcome()[0][0] != "active", f"the end of goal {seq}")
        assert outcome() == [(state, reason)]

    def await_beats(self, count: int) -> None:
        """Waits by the guard's clock, so that "nothing happened" also holds on a loaded machine."""
        last = self.status["beat"] + count
        until(lambda: self.status["beat"] >= last, f"{count} beats")

    def _accepts(self, _: Any) -> bool:
        return self.accepting

    def _on_stroke(self, job: Job) -> None:
        self.strokes.append(job)

    def _on_grip(self, job: Job) -> None:
        self.grips.append(job)

    def _on_velocity(self, twist: Any) -> None:
        self.velocities.append((twist.linear.x, twist.angular.z))

    def _run(self) -> None:
        while not self._closed.wait(0.04):
            joints = JointState(name=["lift_joint", "stage", "extension_joint"], position=[0.2, 0.05, 0.1])
            force = WrenchStamped()
            joints.header.stamp = force.header.stamp = self.node.stamp()
            self._joints(joints)
            if (push := self.push) is not None:
                force.wrench.force.x = push
                self._force(force)
            with self._lock:
                if command := self.each_tick:
                    self.send(**command)
