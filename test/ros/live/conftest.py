import subprocess
from collections.abc import Iterator

import pytest

from support import processes
from support.node import start_node
from support.rig import Rig


@pytest.fixture(scope="session")
def shared_rig() -> Iterator[Rig]:
    processes.require_isolation()
    with processes.master():
        node = start_node("rig")
        made = Rig(node)
        yield made
        made.close()
        node.close()


@pytest.fixture
def more_joints() -> dict[str, float]:
    return {}


@pytest.fixture
def guard(
    request: pytest.FixtureRequest, shared_rig: Rig, more_joints: dict[str, float]
) -> Iterator[subprocess.Popen[bytes]]:
    """A new guard process, with the test's parameter as further options."""
    shared_rig.reset(**more_joints)
    with processes.guard(*processes.SLOW, *getattr(request, "param", ())) as process:
        yield process
    shared_rig.each_tick = None
    assert process.returncode == 0


@pytest.fixture
def rig(shared_rig: Rig, guard: subprocess.Popen[bytes]) -> Rig:
    """The rig, once the new guard has all that it needs."""
    if "--base-only" not in str(guard.args):
        shared_rig.await_guard()
    shared_rig.velocities.clear()
    return shared_rig
