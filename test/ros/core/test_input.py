import json
import math
import re
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path

import pytest

from pickbridge_guard.settings import Settings, parse_settings
from support.bench import ARM, Bench

DOCS = Path(__file__).parents[3] / "docs"
MANUAL = (DOCS / "ros.md").read_text() + (DOCS / "navigation.md").read_text()
GOOD: dict[str, Mapping[str, float]] = {
    "drive": {"speed": 0.5, "turnRate": 0},
    "arm": ARM,
    "grip": {"opening": 0, "force": 60},
}
NOT_NUMBERS = [math.nan, math.inf, -math.inf, 1e30, -1e30, 10**400, "0.1", None, True, [0.1], {}]


@pytest.mark.parametrize("text", ["", "{", "null", "[]", "7", "{}", '{"op": []}', '{"op": "fly"}', "[" * 4000, "\0"])
def test_what_is_no_command_is_counted_and_the_lease_lives(bench: Bench, text: str) -> None:
    bench.guard.on_command(text)
    assert (bench.tick()["dropped"], bench.status["lease"]) == ({"count": 1, "reason": "malformed"}, "a")


@pytest.mark.parametrize(
    "envelope",
    [
        *({"lease": value} for value in ("", "x" * 65, 1, None)),
        *({key: value} for key in ("beat", "seq") for value in (-1, 1.5, True, "3", None, 2**60)),
        {"padding": "x" * 5000},
    ],
)
def test_a_bad_envelope_is_malformed(bench: Bench, envelope: dict[str, object]) -> None:
    bench.drive(**envelope)
    assert (bench.tick()["dropped"]["reason"], bench.moved()) == ("malformed", False)


@pytest.mark.parametrize(("op", "key"), [(op, key) for op, good in GOOD.items() for key in good])
def test_every_number_is_checked(bench: Bench, op: str, key: str) -> None:
    for value in NOT_NUMBERS:
        bench.send(op, **{**GOOD[op], key: value})
    assert (bench.tick()["dropped"], bench.moved()) == ({"count": len(NOT_NUMBERS), "reason": "invalid"}, False)


@pytest.mark.parametrize(
    ("op", "key", "inside", "outside"),
    [
        ("drive", "speed", 2, 2.01),
        ("drive", "speed", -2, -2.01),
        ("drive", "turnRate", 2, 2.01),
        ("drive", "turnRate", -2, -2.01),
        ("arm", "extension", 0.604, 0.606),
        ("arm", "extension", -0.604, -0.606),
        ("arm", "lift", 1.504, 1.506),
        ("arm", "lift", -0.004, -0.006),
        ("arm", "speed", 0.5, 0.51),
        ("arm", "speed", 0.0001, 0),
        ("arm", "maxPush", 500, 501),
        ("arm", "maxLift", 500, 501),
        ("arm", "maxLift", 0, -1),
        ("grip", "opening", 0.104, 0.106),
        ("grip", "force", 500, 501),
        ("grip", "force", 0.1, 0),
    ],
)
def test_each_limit_from_both_sides(bench: Bench, op: str, key: str, inside: float, outside: float) -> None:
    bench.send(op, **{**GOOD[op], key: outside})
    assert not bench.moved()
    bench.send(op, **{**GOOD[op], key: inside})
    assert bench.moved()


def test_a_target_just_outside_its_range_is_moved_onto_it(bench: Bench) -> None:
    bench.move(extension=0.603, lift=-0.001)
    assert bench.arm.targets() == [(0.6, 0)]


def test_options_become_settings() -> None:
    assert parse_settings([]) == Settings()
    line = "--stamped --velocity-topic /mux/in --timeout 0.4 --extension-range -0.2 0.5 --push-axis=-z"
    assert parse_settings(line.split()) == Settings(
        stamped=True, velocity_topic="/mux/in", timeout=0.4, extension_range=(-0.2, 0.5), push_axis="-z"
    )


@pytest.mark.parametrize(
    "line",
    [
        "--timeout 0",
        "--timeout inf",
        "--max-force nan",
        "--lift-range 1 0",
        "--push-axis w",
        "--max-sped 1",
        "--lift-joint a,a",
        "--lift-joint a,",
        "--other-joints lift_joint",
        "--other-joints a,",
    ],
)
def test_a_bad_option_is_named(line: str, capsys: pytest.CaptureFixture[str]) -> None:
    with pytest.raises(SystemExit, match="2"):
        parse_settings(line.split())
    assert line.split(maxsplit=1)[0] in capsys.readouterr().err.splitlines()[-1]


def test_the_manual_names_every_option() -> None:
    assert [field.name for field in fields(Settings) if f"--{field.name.replace('_', '-')}" not in MANUAL] == []


def test_the_manuals_commands_work_and_its_status_has_the_real_shape() -> None:
    commands, status, servers = re.findall(r"```json\n(.*?)```", MANUAL, re.DOTALL)
    bench = Bench(first_beat=81234)
    for line in commands.splitlines():
        bench.guard.on_command(line)
        bench.wait(0.04, heartbeat=False)
    shown = json.loads(status) | json.loads(servers)
    assert (bench.status["dropped"]["count"], bench.status["stopped"]["reason"]) == (0, "ended")
    assert (bench.status.keys(), bench.status["goals"][0].keys()) == (shown.keys(), shown["goals"][0].keys())
    assert (bench.status["limits"], bench.status["ready"]) == (shown["limits"], shown["ready"])
