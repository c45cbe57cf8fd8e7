"""The examples, run as their first lines say, against the gate and the API of `pickbridge serve`."""

from __future__ import annotations

import json
import os
import secrets
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ROOT = Path(__file__).resolve().parents[3]
CLI = ["node", "--import", "tsx", "src/cli/main.ts"]
# A Python that has ros-mcp.
ROS_MCP = os.environ.get("ROS_MCP_PYTHON", "")

Run = Callable[[str, str], str]


@pytest.fixture
def run(tmp_path: Path) -> Iterator[Run]:
    env = {**os.environ, "PICKBRIDGE_HOME": str(tmp_path), "PICKBRIDGE_TOKEN": secrets.token_hex(16)}
    log = str(tmp_path / "log")
    command = [*CLI, "serve", "--port", "0", "--gate", "0", "--json", "--log", log]
    with subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True) as serve:
        try:
            assert serve.stdout is not None
            welcome = json.loads(serve.stdout.readline())

            def run_example(python: str, name: str) -> str:
                port = urlsplit(welcome["gates"][0] if name.startswith("gate") else welcome["url"]).port
                example = [python, str(ROOT / "examples" / name), str(port)]
                return subprocess.check_output(example, env=env, text=True, timeout=240)

            yield run_example
        finally:
            serve.send_signal(signal.SIGTERM)
    subprocess.run([*CLI, "audit", log], cwd=ROOT, env=env, check=True)


def test_roslibpy_reads_drives_and_reaches_a_goal_through_the_gate(run: Run) -> None:
    said = run(sys.executable, "gate_roslibpy.py")
    assert " /scan " in said
    assert "0.2 m/s: verified" in said
    assert "3 m/s: refused: speed 3 m/s is above the limit" in said
    assert "'error_code': 0" in said


@pytest.mark.skipif(not ROS_MCP, reason="ROS_MCP_PYTHON is not set")
def test_ros_mcp_does_the_same(run: Run) -> None:
    said = run(ROS_MCP, "gate_ros_mcp.py")
    assert "'child_frame_id': 'base_link'" in said
    assert "Publish failed: pickbridge: refused cmd_vel 3 m/s" in said
    assert "'error_code': 0" in said


def test_plain_python_uses_the_api(run: Run) -> None:
    said = run(sys.executable, "api.py")
    assert "3 m/s: deny" in said
    assert "go to: verified" in said
