"""The guard as its own process, before an arm controller that acts as upstream's does on this ROS version."""

import subprocess

import pytest

from support import processes
from support.node import ROS_VERSION
from support.processes import PATIENCE, until
from support.rig import Rig

WALL = 0.12


def block(rig: Rig, stiffness: float) -> None:
    rig.arm.wall, rig.arm.stiffness = WALL, stiffness
    rig.begin()


def test_the_arm_halts_at_its_cap_and_backs_off(rig: Rig) -> None:
    block(rig, 1000)
    rig.await_goal(rig.start_stroke(speed=0.01), "capped", "push")
    assert (rig.arm.target(), rig.status["arm"]) == (WALL, "idle")
    seq = rig.start_stroke(extension=-0.5)
    until(lambda: rig.arm.positions["extension_joint"] < WALL - 0.001, "the arm to back off")
    rig.silent.add("force")
    rig.await_goal(seq, "halted", "no-force")
    assert rig.arm.is_held()


def test_an_aborted_goal_does_not_push_on(rig: Rig) -> None:
    block(rig, 1)
    rig.arm.controller.path_tolerance = 0.01
    rig.await_goal(rig.start_stroke(speed=0.05), "failed", "aborted")
    until(rig.arm.is_held, "the arm to be held")
    until(lambda: rig.status["arm"] == "idle", "the halt to be confirmed")


@pytest.mark.parametrize("cause", ["stop", "silence", "cap"])
def test_a_blocked_goal_that_succeeded_is_still_halted(rig: Rig, cause: str) -> None:
    block(rig, 1)
    seq = rig.start_stroke(speed=0.5)
    rig.await_goal(seq, "done")
    assert rig.arm.target() == 0.3
    if cause == "stop":
        rig.send("stop")
    elif cause == "silence":
        rig.each_tick = None
    else:
        rig.arm.stiffness = 1000
        rig.await_goal(seq, "capped", "push")
    until(rig.arm.is_held, "the arm to be held")


def test_a_refused_cancel_does_not_keep_the_arm_going(rig: Rig) -> None:
    rig.arm.controller.takes_cancels = False
    rig.begin()
    seq = rig.start_stroke()
    rig.send("stop")
    rig.await_goal(seq, "halted", "stop")
    assert rig.arm.is_held()


def test_a_stop_right_behind_its_goals_halts_them_all_and_spares_the_next(rig: Rig) -> None:
    rig.begin()
    for _ in range(5):
        rig.send("arm", extension=-0.5, lift=0.2, speed=0.002, maxPush=3, maxLift=100)
    rig.send("stop")
    rig.await_goal(rig.start_stroke(speed=0.2), "done")
    until(lambda: rig.arm.positions["extension_joint"] == 0.3, "the arm to arrive")


def test_without_joint_readings_the_controller_is_made_to_hold_by_its_own(rig: Rig) -> None:
    block(rig, 1)
    rig.await_goal(rig.start_stroke(speed=0.5), "done")
    rig.silent.add("joints")
    until(rig.arm.is_held, "the arm to be held")
    assert rig.status["arm"] != "idle"
    rig.silent.clear()
    until(lambda: rig.status["arm"] == "idle", "the halt to be confirmed")


def test_a_new_guard_halts_the_goal_of_one_that_was_killed(shared_rig: Rig) -> None:
    rig = shared_rig
    rig.reset()
    with processes.guard(*processes.SLOW) as first:
        rig.await_guard()
        rig.begin()
        rig.start_stroke(extension=0.6, speed=0.001)
        first.kill()
        first.wait(PATIENCE)
    rig.each_tick = None
    assert rig.arm.target() == 0.6
    with processes.guard(*processes.SLOW):
        until(rig.arm.is_held, "the arm to be held")
    assert rig.arm.target() < 0.5


def test_it_stays_until_its_last_halt_is_confirmed(rig: Rig, guard: subprocess.Popen[bytes]) -> None:
    rig.begin()
    rig.start_stroke()
    rig.arm.controller.takes_cancels = rig.arm.controller.running = False
    guard.terminate()
    until(lambda: rig.status["stopped"], "the shutdown")
    rig.await_beats(50)
    rig.arm.controller.running = True
    guard.wait(PATIENCE)
    assert rig.arm.is_held()


@pytest.mark.parametrize("guard", [("--extension-joint", "extension_joint,stage")], indirect=True)
@pytest.mark.parametrize("more_joints", [{"stage": 0.05}])
def test_the_stages_of_a_telescope_share_a_goal(rig: Rig) -> None:
    rig.begin()
    rig.await_goal(rig.start_stroke(extension=0.4, lift=0, speed=0.5), "done")
    assert rig.arm.controller.setpoint == {"extension_joint": 0.2, "stage": 0.2, "lift_joint": 0}


@pytest.mark.parametrize("guard", [("--other-joints", "wrist")], indirect=True)
@pytest.mark.parametrize("more_joints", [{"wrist": 1.25}])
def test_the_controllers_other_joints_are_named_and_stay(rig: Rig) -> None:
    rig.begin()
    rig.await_goal(rig.start_stroke(speed=0.5), "done")
    assert rig.arm.controller.setpoint == {"extension_joint": 0.3, "lift_joint": 0.2, "wrist": 1.25}


if ROS_VERSION == 2:

    def test_a_controller_that_does_not_interpolate_gets_small_steps(rig: Rig) -> None:
        rig.arm.controller.interpolates = False
        rig.begin()
        rig.await_goal(rig.start_stroke(speed=0.1), "done")
        until(lambda: rig.arm.positions["extension_joint"] == 0.3, "the arm to arrive")
        assert rig.arm.longest_step < 0.0081
