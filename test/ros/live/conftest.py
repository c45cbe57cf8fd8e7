import subprocess
from collections.abc import Iterator

import pytest

from support import processes
from support.node import start_node
from support.rig import Rig

# A loaded machine must not end a lease by accident. The default timing is tested in core/, and measured in byhand/.
TIMEOUTS = ("--timeout", "2", "--sensor-timeout", "2")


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
def guard(request: pytest.FixtureRequest, shared_rig: Rig) -> Iterator[subprocess.Popen[bytes]]:
    """A new guard process, with the test's parameter as further options."""
    with processes.guard(*TIMEOUTS, *getattr(request, "param", ())) as process:
        yield process
    shared_rig.each_tick = None
    assert process.returncode == 0


@pytest.fixture
def rig(shared_rig: Rig, guard: subprocess.Popen[bytes]) -> Rig:
    """The rig, once the new guard has all that it needs."""
    shared_rig.reset()

    def ready() -> bool:
        status = shared_rig.status
        return bool(status) and status["stopped"] is None and all(status["ready"].values())

    if "--base-only" not in str(guard.args):
        processes.until(ready, "the guard to be ready")
    shared_rig.velocities.clear()
    return shared_rig
