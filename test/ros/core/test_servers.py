"""The action servers of --cancel-actions."""

from collections.abc import Callable
from dataclasses import dataclass

import pytest

from pickbridge_guard.settings import parse_settings
from support.bench import Bench


@dataclass
class Server:
    goals: int = 0
    cancels: int = 0

    def ready(self) -> bool:
        return True

    def running(self) -> int:
        return self.goals

    def cancel_all(self) -> None:
        self.cancels += 1


def admitted() -> tuple[Bench, Server, Server]:
    pick, other = Server(), Server()
    bench = Bench(servers={"/pick": pick, "/other": other})
    bench.send("begin")
    bench.send("admit", action="/pick")
    return bench, pick, other


def test_only_the_admitted_server_keeps_its_goal() -> None:
    bench, pick, other = admitted()
    pick.goals = other.goals = 1
    bench.wait(1)
    assert (pick.cancels, other.cancels > 0) == (0, True)
    assert bench.status["servers"] == [
        {"action": "/pick", "ready": True, "admitted": True, "goals": 1},
        {"action": "/other", "ready": True, "admitted": False, "goals": 1},
    ]


ENDS: dict[str, Callable[[Bench], None]] = {
    "expired": lambda bench: bench.wait(0.28, heartbeat=False),
    "stop": lambda bench: bench.send("stop"),
    "ended": lambda bench: bench.send("end"),
    "outside-stop": lambda bench: bench.guard.on_command('{"op": "stop"}'),
    "shutdown": lambda bench: bench.guard.shut_down(),
}


@pytest.mark.parametrize("reason", ENDS)
def test_every_stop_cancels_at_once_even_a_goal_that_no_status_has_shown(reason: str) -> None:
    bench, pick, other = admitted()
    ENDS[reason](bench)
    assert (pick.cancels, other.cancels) == (1, 0)
    assert (bench.tick()["stopped"]["reason"], bench.status["servers"][0]["admitted"]) == (reason, False)


def test_a_goal_that_arrives_after_the_lease_is_cancelled_until_it_ends() -> None:
    bench, pick, _ = admitted()
    bench.wait(5, heartbeat=False)
    pick.goals, pick.cancels = 1, 0
    bench.tick()
    assert pick.cancels == 1
    bench.wait(1, heartbeat=False)
    assert 8 <= pick.cancels <= 11
    pick.goals = pick.cancels = 0
    bench.wait(1, heartbeat=False)
    assert pick.cancels == 0


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"action": "/pick", "beat": 1}, "stale"),
        ({"action": "/pick", "lease": "b"}, "busy"),
        ({"action": "/unknown"}, "invalid"),
        ({"action": ["/pick"]}, "invalid"),
        ({}, "invalid"),
    ],
)
def test_a_bad_admission_admits_nothing(fields: dict[str, object], reason: str) -> None:
    bench = Bench(servers={"/pick": Server()})
    bench.send("begin")
    bench.send("admit", **fields)
    assert (bench.tick()["dropped"]["reason"], bench.status["servers"][0]["admitted"]) == (reason, False)


def test_the_option_takes_full_names() -> None:
    assert parse_settings(["--cancel-actions", "/move_base,/arm/pick"]).servers() == ["/move_base", "/arm/pick"]


@pytest.mark.parametrize("names", ["move_base", "/a,", "/a b", "/arm_controller/follow_joint_trajectory"])
def test_the_option_refuses_other_names(names: str, capsys: pytest.CaptureFixture[str]) -> None:
    with pytest.raises(SystemExit, match="2"):
        parse_settings(["--cancel-actions", names])
    assert "--cancel-actions:" in capsys.readouterr().err
