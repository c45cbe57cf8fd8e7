"""Halts in every state of a goal, before controllers that act as upstream's do."""

import math
import random
from collections.abc import Callable

import pytest

from pickbridge_guard.core import PERIOD
from pickbridge_guard.settings import Settings
from support.arm_bench import ArmBench
from support.spring_arm import EXTENSION, LIFT, SpringArm

WALL = 0.15


@pytest.fixture(params=[1, 2], ids=["ros1", "ros2"])
def body(request: pytest.FixtureRequest) -> SpringArm:
    return SpringArm(request.param)


@pytest.fixture
def rig(body: SpringArm) -> ArmBench:
    made = ArmBench(body)
    made.await_halt()
    made.send("begin")
    made.wire.sent.clear()
    return made


def press(rig: ArmBench, state: str) -> None:
    """Leaves the arm against a soft wall, below its cap, with its goal in this state."""
    rig.body.wall, rig.body.stiffness = WALL, 10
    rig.body.controller.path_tolerance = 0.02 if state == "aborted" else math.inf
    rig.body.controller.takes_cancels = state != "uncancellable"
    rig.move()
    rig.wait(2.2 if state == "done" else 0.8)
    assert rig.status["goals"][0]["state"] == {"done": "done", "aborted": "failed"}.get(state, "active")


def stiffen(rig: ArmBench) -> None:
    rig.body.stiffness = 1000


CAUSES: dict[str, Callable[[ArmBench], None]] = {
    "stop": lambda rig: rig.send("stop"),
    "outside stop": lambda rig: rig.guard.on_command('{"op": "stop"}'),
    "end": lambda rig: rig.send("end"),
    "silence": lambda rig: rig.wait(0.3, heartbeat=False),
    "shutdown": lambda rig: rig.guard.shut_down(),
    "cap": stiffen,
    "refused goal": lambda rig: rig.move(speed=99),
    "goal at its cap": lambda rig: rig.move(maxPush=0),
    "goal to stay": lambda rig: rig.move(extension=WALL),
}


@pytest.mark.parametrize("cause", CAUSES)
@pytest.mark.parametrize("state", ["active", "uncancellable", "aborted", "done"])
def test_every_halt_holds_the_measured_position(rig: ArmBench, state: str, cause: str) -> None:
    press(rig, state)
    CAUSES[cause](rig)
    rig.wait(2 * PERIOD)
    assert rig.body.target() == WALL
    rig.await_halt()
    assert (rig.status["arm"], rig.body.push()) == ("idle", 0)


def test_an_abort_is_a_halt_of_its_own(rig: ArmBench) -> None:
    press(rig, "aborted")
    assert (rig.goal(), rig.body.is_held()) == (("failed", "aborted"), True)
    assert rig.peak_push < 0.3


def test_a_cap_outlasts_a_success(rig: ArmBench) -> None:
    press(rig, "done")
    rig.wait(60)
    assert (rig.status["arm"], rig.body.target()) == ("commanded", 0.3)
    stiffen(rig)
    assert (rig.goal(), rig.body.is_held()) == (("capped", "push"), True)


def test_a_goal_is_active_until_its_halt_is_confirmed(rig: ArmBench) -> None:
    press(rig, "active")
    rig.send("stop")
    rig.wait(0.25)
    assert (rig.status["arm"], rig.status["goals"][0]["state"]) == ("halting", "active")
    rig.wait(0.15)
    assert (rig.status["arm"], rig.status["goals"][0]["state"]) == ("idle", "halted")


@pytest.mark.parametrize("fault", ["rejects", "silent", "gone", "blind"])
def test_a_halt_that_cannot_be_confirmed_says_so_and_goes_on(rig: ArmBench, fault: str) -> None:
    press(rig, "uncancellable")

    def switch(*, on: bool) -> None:
        rig.body.controller.running = not (on and fault == "rejects")
        rig.wire.stalled, rig.wire.up = on and fault == "silent", not (on and fault == "gone")
        rig.encoders = (lambda _: None) if on and fault == "blind" else dict

    switch(on=True)
    rig.wait(0.22 if fault == "blind" else 0)
    rig.send("stop")
    assert (rig.goal(), rig.status["arm"]) == (("failed", "unconfirmed"), "unconfirmed")
    rig.move(extension=0)
    rig.wait(5)
    assert (rig.goal()[0], len(rig.warnings)) == ("refused", 1)
    switch(on=False)
    rig.wait(1.5)
    assert (rig.status["arm"], rig.body.is_held(), rig.goal(0)) == ("idle", True, ("failed", "unconfirmed"))


@pytest.mark.parametrize("speed", [0.005, -0.1])
def test_a_controllers_word_does_not_confirm_an_arm_that_moves(rig: ArmBench, speed: float) -> None:
    rig.move()
    start = rig.now
    rig.encoders = lambda positions: {**positions, LIFT: 0.2 + speed * (rig.now - start)}
    rig.send("stop")
    assert rig.goal() == ("failed", "unconfirmed")


def test_encoder_noise_does_not_keep_a_halt_unconfirmed(rig: ArmBench) -> None:
    chance = random.Random(1)
    rig.encoders = lambda positions: {joint: at + chance.uniform(-4e-4, 4e-4) for joint, at in positions.items()}
    press(rig, "active")
    rig.send("stop")
    assert (rig.goal(), len(rig.wire.sent)) == (("halted", "stop"), 2)


def test_a_lost_hold_is_sent_again(rig: ArmBench) -> None:
    press(rig, "done")
    rig.wire.goals_to_lose = 1
    rig.send("stop")
    rig.tick()
    rig.await_halt()
    assert (rig.status["arm"], rig.body.is_held()) == ("idle", True)


def test_stops_and_tries_do_not_walk_a_sagging_lift_down(rig: ArmBench) -> None:
    rig.encoders = lambda positions: {**positions, LIFT: positions[LIFT] - 0.002}
    rig.body.controller.path_tolerance = -1
    rig.tick()
    for _ in range(50):
        rig.send("stop")
        rig.wait(0.1)
        if rig.status["arm"] == "unconfirmed":
            rig.body.controller.path_tolerance = math.inf
    assert (rig.status["arm"], len(rig.wire.sent) > 3) == ("idle", True)
    assert rig.body.positions[LIFT] == pytest.approx(0.198)


def test_a_stop_reaches_an_arm_that_something_else_has_moved(rig: ArmBench) -> None:
    rig.send("stop")
    assert rig.wire.sent == []
    other = ArmBench(rig.body)
    other.send("begin")
    other.move()
    other.wait(0.1)
    rig.tick()
    rig.send("stop")
    rig.wait(0.1)
    assert rig.body.is_held()


def test_an_old_reading_is_never_held(rig: ArmBench) -> None:
    rig.body.controller.takes_cancels = False
    rig.move()
    rig.encoders = lambda _: None
    rig.wait(10)
    assert (rig.body.is_held(), len(rig.wire.sent)) == (True, 1)
    assert rig.body.positions[EXTENSION] == pytest.approx(0.12, abs=0.005)
    assert 1 < rig.wire.freezes < 10


def test_a_stuck_encoder_does_not_make_the_arm_leap(rig: ArmBench) -> None:
    rig.encoders = lambda _: {EXTENSION: 0.1, LIFT: 0.2}
    rig.move()
    rig.wait(1.8)
    rig.send("stop")
    rig.wait(1)
    assert rig.body.longest_step <= Settings().max_arm_speed * PERIOD + 1e-9


def test_the_next_goal_ends_a_halt_and_is_not_hit_by_its_tries(rig: ArmBench) -> None:
    press(rig, "active")
    rig.send("stop")
    rig.move(extension=0)
    rig.wait(2)
    assert (rig.goal(0), rig.goal(1), rig.body.positions[EXTENSION]) == (("replaced", None), ("done", None), 0)


def test_a_rejected_goal_halts_the_one_that_it_did_not_replace(rig: ArmBench) -> None:
    press(rig, "done")
    rig.body.controller.running = False
    rig.move(extension=0)
    rig.tick()
    rig.body.controller.running = True
    assert (rig.goal(), rig.body.is_held()) == (("failed", "rejected"), True)


@pytest.mark.parametrize("state", ["active", "uncancellable", "done"])
def test_a_new_guard_halts_what_the_one_before_left(rig: ArmBench, state: str) -> None:
    press(rig, state)
    successor = ArmBench(rig.body)
    successor.await_halt()
    assert (successor.status["arm"], rig.body.push(), rig.body.target()) == ("idle", 0, WALL)


@pytest.mark.parametrize(("others", "state"), [("", "unconfirmed"), ("wrist", "idle")])
def test_a_controller_with_more_joints_is_found_out_before_any_goal(others: str, state: str) -> None:
    rig = ArmBench(SpringArm(2, wrist=1.25), Settings(other_joints=others))
    rig.await_halt()
    assert (rig.status["arm"], rig.body.positions["wrist"]) == (state, 1.25)
