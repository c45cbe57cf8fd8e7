"""`pickbridge sim` as a client that is not ours sees it."""

from __future__ import annotations

import json
import queue
import re
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

import roslibpy  # type: ignore[import-untyped, import-not-found, unused-ignore]

ROOT = Path(__file__).resolve().parents[3]
PATIENCE = 30.0
SITE = {"version": 1, "bounds": [[0, 0], [60, 6]], "robots": [{"id": "picker", "pose": [3, 3, 0]}]}

Message = dict[str, Any]


@dataclass
class Robot:
    ros: Any
    version: int

    def type_of(self, name: str) -> str:
        return name if self.version == 1 else name.replace("/", "/msg/")

    def topic(self, name: str, kind: str) -> Any:
        return roslibpy.Topic(self.ros, name, self.type_of(kind))

    def first(
        self,
        name: str,
        kind: str,
        wanted: Callable[[Message], bool] = bool,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Message:
        """The first message that is wanted. `meanwhile` is called before each one."""
        inbox: queue.Queue[Message] = queue.Queue()
        topic = self.topic(name, kind)
        topic.subscribe(inbox.put)
        deadline = time.monotonic() + PATIENCE
        try:
            while time.monotonic() < deadline:
                meanwhile()
                message = inbox.get(timeout=PATIENCE)
                if wanted(message):
                    return message
        finally:
            topic.unsubscribe()
        raise TimeoutError(name)


@pytest.fixture(scope="module", params=[1, 2], ids=["ros1", "ros2"])
def robot(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Robot]:
    site = tmp_path_factory.mktemp("site") / "site.json"
    site.write_text(json.dumps(SITE))
    command = ["node", "--import", "tsx", "src/cli/main.ts", "sim", "--port", "0", "--site", str(site)]
    with subprocess.Popen([*command, "--ros", str(request.param)], cwd=ROOT, stdout=subprocess.PIPE, text=True) as sim:
        try:
            assert sim.stdout is not None
            port = re.search(r"ws://127\.0\.0\.1:(\d+)", sim.stdout.readline())
            assert port is not None
            ros = roslibpy.Ros("127.0.0.1", int(port[1]))
            ros.run(timeout=PATIENCE)
            yield Robot(ros, request.param)
            ros.close()
        finally:
            sim.send_signal(signal.SIGINT)
        assert "0 violations" in sim.communicate(timeout=PATIENCE)[0]


def speed_of(odometry: Message) -> float:
    return float(odometry["twist"]["twist"]["linear"]["x"])


def test_rosapi_lists_the_topics(robot: Robot) -> None:
    assert {"/cmd_vel", "/odom", "/scan", "/joint_states"} <= set(robot.ros.get_topics())
    assert robot.ros.get_topic_type("/scan") == robot.type_of("sensor_msgs/LaserScan")


def test_stamps_are_in_the_dialect(robot: Robot) -> None:
    header = robot.first("/odom", "nav_msgs/Odometry")["header"]
    seconds, fraction = ("secs", "nsecs") if robot.version == 1 else ("sec", "nanosec")
    assert set(header["stamp"]) == {seconds, fraction}
    assert abs(header["stamp"][seconds] - time.time()) < PATIENCE
    assert header["frame_id"] == "map"


def test_a_beam_without_a_return_is_null(robot: Robot) -> None:
    ranges = robot.first("/scan", "sensor_msgs/LaserScan")["ranges"]
    assert None in ranges
    assert 2 < min(beam for beam in ranges if beam is not None) < 3.5


def test_a_twist_drives_the_base_until_it_expires(robot: Robot) -> None:
    velocity = robot.topic("/cmd_vel", "geometry_msgs/Twist")
    robot.first(
        "/odom",
        "nav_msgs/Odometry",
        lambda odometry: odometry["pose"]["pose"]["position"]["x"] > 3.2 and speed_of(odometry) > 0.25,
        lambda: velocity.publish(roslibpy.Message({"linear": {"x": 0.3}})),
    )
    stopped = robot.first("/odom", "nav_msgs/Odometry", lambda odometry: abs(speed_of(odometry)) < 0.01)
    assert stopped["pose"]["pose"]["position"]["y"] == pytest.approx(3, abs=0.03)


def test_a_gripper_goal_succeeds(robot: Robot) -> None:
    name, goal = "/gripper_controller/gripper_cmd", {"command": {"position": 0.03, "max_effort": 20}}
    results: queue.Queue[Any] = queue.Queue()
    if robot.version == 1:
        robot.topic(f"{name}/result", "control_msgs/GripperCommandActionResult").subscribe(results.put)
        goals = robot.topic(f"{name}/goal", "control_msgs/GripperCommandActionGoal")
        goals.publish(roslibpy.Message({"goal_id": {"id": "mine"}, "goal": goal}))
        assert results.get(timeout=PATIENCE)["status"]["status"] == 3
    else:
        client = roslibpy.ActionClient(robot.ros, name, "control_msgs/action/GripperCommand")
        client.send_goal(roslibpy.Goal(goal), results.put, lambda _feedback: None, results.put)
        assert results.get(timeout=PATIENCE)["values"]["reached_goal"] is True
    joints = robot.first("/joint_states", "sensor_msgs/JointState")
    assert joints["position"][joints["name"].index("gripper_joint")] == pytest.approx(0.03, abs=0.002)
