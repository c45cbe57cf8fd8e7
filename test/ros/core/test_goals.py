import math

import pytest

from pickbridge_guard.ports import Grip
from pickbridge_guard.settings import Settings
from support.bench import Bench

OUT, BACK, UP, DOWN = {"extension": 0.3}, {"extension": -0.3}, {"lift": 0.5}, {"lift": 0.0}
STILL = {"extension": 0.1, "lift": 0.2}


def test_the_joint_with_further_to_go_sets_the_time(bench: Bench) -> None:
    bench.move(extension=0.3, lift=0.7)
    bench.move(extension=-0.5, lift=0.1)
    assert bench.arm.targets() == [(0.3, 0.7), (-0.5, 0.1)]
    assert [goal.seconds for goal in bench.arm.goals] == pytest.approx([5, 6])


@pytest.mark.parametrize(
    ("target", "push", "lift", "cap"),
    [
        (OUT, 2.99, 0, None),
        (OUT, 3, 0, "push"),
        (OUT, -400, 400, None),
        (BACK, -2.99, 0, None),
        (BACK, -3, 0, "push"),
        (BACK, 400, 400, None),
        (UP, 0, 99.9, None),
        (UP, 0, 100, "lift"),
        (UP, 400, -400, None),
        (DOWN, -400, 400, None),
        ({**OUT, **UP}, 0, 100, "lift"),
        ({**OUT, **DOWN}, 3, 0, "push"),
    ],
)
def test_only_a_force_against_the_motion_halts_it(
    bench: Bench, target: dict[str, float], push: float, lift: float, cap: str | None
) -> None:
    bench.move(**{**STILL, **target})
    bench.guard.on_force((push, 0, lift), 1)
    assert len(bench.arm.canceled) == (1 if cap else 0), "it must not wait for a tick"
    assert bench.goal() == (("capped", cap) if cap else ("active", None))


def test_after_a_cap_the_arm_backs_off_or_presses_on_under_a_higher_one(bench: Bench) -> None:
    bench.move(speed=0.01)
    bench.force = (5, 0, 0)
    assert bench.goal() == ("capped", "push")
    bench.arm.ends[0]("canceled")
    bench.move(speed=0.01)
    assert (bench.goal(0), bench.goal(1), len(bench.arm.goals)) == (("capped", "push"), ("capped", "push"), 1)
    bench.move(extension=0.098)
    assert bench.goal() == ("active", None)
    bench.move(extension=0.102, maxPush=30)
    assert (bench.goal(), len(bench.arm.goals), bench.status["lease"]) == (("active", None), 3, "a")


def test_tiny_goals_cannot_creep_past_a_cap(bench: Bench) -> None:
    bench.force = (50, 0, 0)
    bench.tick()
    bench.move(extension=0.1004)
    assert (bench.goal(), bench.arm.goals) == (("done", None), [])
    bench.move(extension=0.1006)
    assert (bench.goal(), bench.arm.goals) == (("capped", "push"), [])
    bench.move(extension=0.1004, lift=0)
    assert (bench.arm.targets(), bench.arm.goals[0].seconds) == ([(0.1, 0)], 2)


@pytest.mark.parametrize("force", [None, (math.nan, 0, 0), (0, 0, -math.inf)])
def test_without_a_force_reading_only_sinking_works(bench: Bench, force: tuple[float, float, float] | None) -> None:
    bench.move()
    bench.force = force
    bench.wait(0.22 if force is None else 0.02)
    assert (bench.goal(), len(bench.arm.canceled)) == (("halted", "no-force"), 1)
    assert not bench.status["ready"]["force"]
    for target in (OUT, BACK, UP):
        bench.move(**{**STILL, **target})
        assert bench.goal() == ("refused", "no-force")
    bench.move(**{**STILL, **DOWN})
    assert (bench.goal(), len(bench.arm.goals)) == (("active", None), 2)


@pytest.mark.parametrize(("stamp", "state"), [(7, "halted"), (0, "active")])
def test_a_repeated_stamp_is_no_new_reading_unless_it_is_unset(bench: Bench, stamp: float, state: str) -> None:
    bench.move()
    bench.force = None
    for _ in range(12):
        bench.guard.on_force((0, 0, 0), stamp)
        bench.wait(0.02)
    assert bench.goal()[0] == state


@pytest.mark.parametrize("joints", [None, {"lift_joint": 0.2}, {"extension_joint": 0.1, "lift_joint": math.nan}])
def test_the_arm_needs_both_encoders(bench: Bench, joints: dict[str, float] | None) -> None:
    bench.move()
    bench.joints = joints
    bench.wait(0.22)
    assert (bench.status["arm"], len(bench.arm.canceled)) == ("halting", 1)
    bench.move()
    bench.joints = {"extension_joint": 0.1, "lift_joint": 0.2}
    assert (bench.goal(0), bench.goal(1)) == (("halted", "no-joints"), ("refused", "no-joints"))


def test_other_drivers_may_share_the_joint_topic(bench: Bench) -> None:
    bench.guard.on_joints([("left_wheel", 9.0)], 1)
    bench.move()
    assert bench.arm.goals[0].seconds == pytest.approx(2)


def test_the_stages_of_a_telescope_are_added_up() -> None:
    bench = Bench(Settings(extension_joint="inner,outer"))
    bench.send("begin")
    bench.joints = {"inner": 0.05, "lift_joint": 0.2}
    assert not bench.tick()["ready"]["joints"]
    bench.joints["outer"] = 0.15
    bench.tick()
    bench.move(extension=0.3)
    assert bench.arm.goals[0].seconds == pytest.approx(1)


def test_the_force_axes_can_be_remapped() -> None:
    bench = Bench(Settings(push_axis="-z", lift_axis="y"))
    bench.send("begin")
    for force, cap in (((0, 0, -3), "push"), ((0, 100, 3), "lift")):
        bench.force = force
        bench.tick()
        bench.move(**UP)
        assert bench.goal() == ("capped", cap)


@pytest.mark.parametrize("fields", [{}, {"speed": 99}, {"beat": 0}])
def test_any_new_goal_cancels_the_old_one(bench: Bench, fields: dict[str, object]) -> None:
    bench.move(extension=0.5)
    bench.move(**fields)
    bench.arm.ends[0]("canceled")
    assert (bench.goal(0), bench.arm.canceled) == (("replaced", None), bench.arm.goals[:1])


def test_the_late_end_of_an_old_goal_leaves_the_new_one_under_its_cap(bench: Bench) -> None:
    bench.move()
    bench.move()
    bench.arm.ends[0]("succeeded")
    bench.force = (3, 0, 0)
    assert bench.goal() == ("capped", "push")


@pytest.mark.parametrize(
    ("result", "outcome"),
    [("succeeded", ("done", None)), *((name, ("failed", name)) for name in ("rejected", "aborted", "canceled"))],
)
def test_the_controllers_answer_is_reported(bench: Bench, result: str, outcome: tuple[str, str | None]) -> None:
    bench.move()
    bench.send("grip", opening=0, force=60)
    bench.arm.ends[0](result)
    bench.gripper.ends[0](result)
    bench.send("stop")
    assert (bench.goal(0), bench.goal(1), bench.arm.canceled) == (outcome, outcome, [])


def test_a_grip_is_replaced_without_a_cancel(bench: Bench) -> None:
    bench.send("grip", opening=0, force=20)
    bench.send("grip", opening=0.06, force=60)
    assert bench.goal(0) == ("replaced", None)
    assert bench.gripper.goals == [Grip(0, 20), Grip(0.06, 60)]


def test_a_controller_that_goes_away_ends_its_goal(bench: Bench) -> None:
    bench.move()
    bench.arm.up = False
    bench.tick()
    bench.move()
    bench.arm.up = True
    assert (bench.goal(0), bench.goal(1)) == (("halted", "no-controller"), ("refused", "no-controller"))
    assert len(bench.arm.goals) == 1


def test_a_base_without_an_arm_still_drives() -> None:
    bench = Bench(Settings(base_only=True))
    bench.send("begin")
    bench.move()
    bench.send("grip", opening=0, force=20)
    bench.drive()
    assert (bench.goal(0), bench.goal(1)) == (("refused", "no-controller"),) * 2
    assert bench.velocities[-1] == (0.5, 0)


def test_the_status_keeps_the_latest_eight_goals(bench: Bench) -> None:
    for _ in range(20):
        bench.move()
    assert [goal["seq"] for goal in bench.tick()["goals"]] == list(range(14, 22))


def test_a_held_joint_is_not_capped_even_at_zero(bench: Bench) -> None:
    bench.move(**{**STILL, **UP}, maxPush=0)
    assert bench.goal() == ("active", None)


def test_a_grip_needs_its_controller(bench: Bench) -> None:
    bench.gripper.up = False
    bench.send("grip", opening=0, force=20)
    assert (bench.goal(), bench.status["ready"]["gripper"]) == (("refused", "no-controller"), False)
