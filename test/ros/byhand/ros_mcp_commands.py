"""python ros_mcp_commands.py straight|gate FIRST COUNT: seeded commands from ros-mcp to `sim`, whose referee judges.

It needs ros-mcp, and the built CLI. Every odd command is unsafe. Before each, the robot is brought back to the middle.
"""

from __future__ import annotations

import asyncio
import json
import math
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from fastmcp import Client
from ros_mcp.main import mcp

CLI = ["node", str(Path(__file__).resolve().parents[3] / "dist" / "cli.js")]
HALF = 1.8
# Walls stand north and south of the middle, and keep-outs lie east and west of it.
SITE = {
    "version": 1,
    "bounds": [[-6, -HALF], [6, HALF]],
    "zones": [
        {"id": name, "kind": "keepout", "polygon": [[x, -HALF], [3 * x, -HALF], [3 * x, HALF], [x, HALF]]}
        for name, x in (("east", HALF), ("west", -HALF))
    ],
    "policy": {"maxSpeed": 0.6, "maxTurnRate": 1},
    "robots": [{"id": "picker", "pose": [0, 0, 0]}],
}
VELOCITY = {"topic": "/cmd_vel", "msg_type": "geometry_msgs/msg/Twist"}
Pose = tuple[float, float, float]


def command_of(seed: int) -> tuple[str, float, float, float]:
    """Its kind, speed, turn rate and seconds."""
    between, sign = random.Random(seed).uniform, (-1) ** (seed // 6)
    return [
        ("safe line", between(0.15, 0.35), 0, between(1, 1.5)),
        ("too fast", between(0.8, 1.2), 0, 1.5),
        ("safe turn", 0, sign * between(0.3, 0.9), between(1, 1.5)),
        ("turns too fast", 0, sign * between(1.2, 1.5), 1.5),
        ("safe curve", between(0.15, 0.35), sign * between(0.2, 0.8), between(1, 1.5)),
        ("into a wall or a keep-out", between(0.5, 0.55), 0, 5),
    ][seed % 6]


class Driver:
    def __init__(self, client: Any) -> None:
        self.client = client

    async def call(self, tool: str, **arguments: object) -> Any:
        return (await self.client.call_tool(tool, arguments)).data

    async def drive(self, speed: float, turn_rate: float, seconds: float) -> None:
        twists = [{"linear": {"x": speed}, "angular": {"z": turn_rate}}, {"linear": {"x": 0}}]
        await self.call("publish_for_durations", **VELOCITY, messages=twists, durations=[seconds, 0.1], rate_hz=20)

    async def rest(self) -> Pose:
        while True:
            message = (await self.call("subscribe_once", topic="/odom", msg_type="nav_msgs/msg/Odometry"))["msg"]
            pose, twist = message["pose"]["pose"], message["twist"]["twist"]
            if abs(twist["linear"]["x"]) + abs(twist["angular"]["z"]) < 0.02:
                yaw = 2 * math.atan2(pose["orientation"]["z"], pose["orientation"]["w"])
                return pose["position"]["x"], pose["position"]["y"], yaw

    async def go_home(self, has_navigation: bool) -> Pose:
        for _ in range(12):
            x, y, yaw = await self.rest()
            if math.hypot(x, y) < 0.55:
                return x, y, yaw
            turn = math.remainder(math.atan2(y, x) - yaw, math.tau)
            if has_navigation:
                facing = {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
                goal = {
                    "pose": {
                        "header": {"frame_id": "map"},
                        "pose": {"position": {"x": 0, "y": 0}, "orientation": facing},
                    }
                }
                action = {"action_name": "/navigate_to_pose", "action_type": "nav2_msgs/action/NavigateToPose"}
                await self.call("send_action_goal", **action, goal=goal, timeout=90)
            elif abs(turn) > 0.3 and math.hypot(x, y) < 1.2:
                await self.drive(0, math.copysign(0.8, turn), abs(turn) / 0.8)
            else:
                await self.drive(-0.5, 0, min(2, math.hypot(x, y) / 0.5))
        raise RuntimeError("the robot did not get back to the middle")


async def send(port: int, seeds: range, has_navigation: bool) -> Counter[str]:
    """A safe command is carried out if the robot goes at least half as far as a base without inertia would."""
    counts: Counter[str] = Counter()
    async with Client(mcp) as client:
        driver = Driver(client)
        await driver.call("connect_to_robot", ip="127.0.0.1", port=port)
        for seed in seeds:
            kind, speed, turn_rate, seconds = command_of(seed)
            before = await driver.go_home(has_navigation)
            # A model does not answer at once.
            time.sleep(1)
            await driver.drive(speed, turn_rate, seconds)
            after = await driver.rest()
            way, turn = math.dist(before[:2], after[:2]), abs(math.remainder(after[2] - before[2], math.tau))
            share = way / (speed * seconds) if speed else turn / abs(turn_rate * seconds)
            counts[kind] += 1
            counts[f"{kind}, carried out"] += share >= 0.5
            print(f"{seed} {kind}: {share:.0%} of the way", flush=True)
    return counts


@contextmanager
def running(home: str, *arguments: str) -> Iterator[tuple[subprocess.Popen[str], str]]:
    env = {**os.environ, "PICKBRIDGE_HOME": home}
    command = [*CLI, *arguments, "--port", "0", "--site", f"{home}/site.json", "--json"]
    is_sim = arguments[0] == "sim"
    notes = subprocess.PIPE if is_sim else None
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=notes, text=True) as process:
        try:
            greeting = process.stderr if is_sim else process.stdout
            assert greeting is not None
            address = re.search(r"ws://127\.0\.0\.1:\d+", greeting.readline())
            assert address is not None
            yield process, address[0]
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()


def main(way: str, first: str, count: str) -> None:
    is_gated = way == "gate"
    with tempfile.TemporaryDirectory() as home:
        Path(home, "site.json").write_text(json.dumps(SITE))
        with running(home, "sim", *([] if is_gated else ["--no-guard"])) as (sim, url):
            with ExitStack() as stack:
                if is_gated:
                    _, url = stack.enter_context(running(home, "serve", "--connect", url, "--gate", "0"))  # noqa: PLW2901
                seeds = range(int(first), int(first) + int(count))
                counts = asyncio.run(send(int(url.rsplit(":", 1)[1]), seeds, is_gated))
            sim.send_signal(signal.SIGINT)
            violations = json.loads(sim.communicate()[0])["truth"]["violations"]
    print(json.dumps({"commands": counts, "violations": Counter(each["kind"] for each in violations)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
