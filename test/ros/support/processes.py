"""Starting real programs, and waiting for what they do without assuming how fast the machine is."""

import contextlib
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator

from support.node import ROS_VERSION

PATIENCE = 60
# A loaded machine must not end a lease by accident. The default timing is tested in core/, and measured in byhand/.
SLOW = ("--timeout", "2", "--sensor-timeout", "2", "--halt-timeout", "30")


def until(condition: Callable[[], object], what: str, patience: float = PATIENCE) -> None:
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {patience} s for {what}")
        time.sleep(0.01)


def require_isolation() -> None:
    """ROS has no authentication and finds its peers by itself, so a test's commands could reach a real robot."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise SystemExit("Run this in a network namespace that has only loopback: .ci/ros isolate COMMAND")


@contextlib.contextmanager
def running(*command: str) -> Iterator[subprocess.Popen[bytes]]:
    process = subprocess.Popen(command)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(PATIENCE)
        finally:
            process.kill()


def guard(*options: str) -> contextlib.AbstractContextManager[subprocess.Popen[bytes]]:
    return running(sys.executable, "-m", f"pickbridge_guard.ros{ROS_VERSION}", *options)


@contextlib.contextmanager
def master() -> Iterator[None]:
    """Runs a rosmaster, if this is ROS 1."""
    if ROS_VERSION != 1:
        yield
        return
    import rosgraph  # noqa: PLC0415

    with running("rosmaster", "--core"):
        until(rosgraph.is_master_online, "rosmaster")
        yield
