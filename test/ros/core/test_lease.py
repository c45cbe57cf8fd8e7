import random

import pytest

from pickbridge_guard.core import PERIOD
from support.bench import ARM, Bench


def test_an_idle_guard_is_quiet_and_can_be_found() -> None:
    bench = Bench()
    bench.wait(1, heartbeat=False)
    assert bench.velocities == []
    assert (bench.status["protocol"], bench.status["lease"], bench.status["stopped"]) == (1, None, None)


def test_nothing_moves_without_a_lease() -> None:
    bench = Bench()
    bench.drive()
    bench.move()
    bench.send("grip", opening=0, force=10)
    assert not bench.moved()
    assert bench.tick()["dropped"] == {"count": 3, "reason": "no-lease"}


def test_a_begin_that_came_late_can_be_sent_again() -> None:
    bench = Bench()
    bench.send("begin", beat=0)
    assert (bench.tick()["lease"], bench.status["stopped"]) == (None, None)
    bench.send("begin")
    assert bench.tick()["lease"] == "a"


def test_a_stop_needs_no_lease() -> None:
    bench = Bench()
    bench.send("stop")
    assert bench.velocities == [(0, 0)]
    assert bench.tick()["stopped"] == {"reason": "outside-stop", "lease": None}


def test_a_velocity_goes_out_at_once_and_is_repeated(bench: Bench) -> None:
    bench.drive(-0.4, turnRate=0.2)
    assert bench.velocities == [(-0.4, 0.2)]
    assert bench.tick()["driving"]
    assert bench.velocities == [(-0.4, 0.2)] * 2


def test_a_lost_heartbeat_stops_all_but_the_grip(bench: Bench) -> None:
    bench.drive()
    bench.move()
    bench.send("grip", opening=0, force=60)
    bench.wait(0.24, heartbeat=False)
    assert (bench.velocities[-1], bench.arm.canceled) == ((0.5, 0), [])
    bench.tick()
    assert (bench.velocities[-1], bench.arm.canceled) == ((0, 0), bench.arm.goals)
    assert len(bench.gripper.goals) == 1
    assert (bench.status["lease"], bench.status["stopped"]) == (None, {"reason": "expired", "lease": "a"})
    assert bench.goal(0) == ("halted", "expired")
    assert len(bench.warnings) == 1


def test_the_output_goes_quiet_half_a_second_after_a_stop(bench: Bench) -> None:
    bench.drive()
    bench.wait(5, heartbeat=False)
    assert 25 <= bench.velocities.count((0, 0)) <= 27


def test_a_lease_that_lapses_at_rest_leaves_the_output_quiet(bench: Bench) -> None:
    bench.wait(1, heartbeat=False)
    assert (bench.status["lease"], bench.velocities) == (None, [])


def test_a_backlog_moves_nothing_even_with_a_new_begin_in_it(bench: Bench) -> None:
    backlog = []
    for lease in ("a", "b"):
        bench.lease = lease
        backlog += [bench.text("begin"), bench.text("drive", speed=1, turnRate=0), bench.text("arm", **ARM)]
        backlog += [bench.text("grip", opening=0.06, force=10)]
    bench.wait(0.26, heartbeat=False)
    for text in backlog:
        bench.guard.on_command(text)
    assert bench.tick()["lease"] is None
    assert not bench.moved()


def test_an_ended_lease_stays_ended_and_a_new_one_works(bench: Bench) -> None:
    bench.wait(0.3, heartbeat=False)
    bench.send("begin")
    bench.drive()
    assert bench.tick()["dropped"] == {"count": 2, "reason": "spent"}
    assert not bench.moved()
    bench.lease = "b"
    bench.send("begin")
    bench.drive()
    assert bench.velocities == [(0.5, 0)]


def test_a_fresh_command_cannot_revive_a_lease_that_ran_out_between_ticks(bench: Bench) -> None:
    bench.wait(0.24, heartbeat=False)
    bench.now += 0.015
    bench.drive()
    assert not bench.moved()


def test_a_stale_command_is_dropped_under_a_live_lease(bench: Bench) -> None:
    old = bench.status["beat"]
    bench.wait(0.26)
    bench.drive(beat=old)
    bench.move(beat=old)
    bench.send("grip", opening=0, force=10, beat=old)
    assert (bench.goal(0), bench.goal(1)) == (("refused", "stale"),) * 2
    assert (bench.status["lease"], bench.status["dropped"]) == ("a", {"count": 3, "reason": "stale"})
    assert not bench.moved()


def test_a_beat_that_was_never_sent_is_stale(bench: Bench) -> None:
    bench.drive(beat=bench.status["beat"] + 1)
    assert not bench.moved()


def test_a_restarted_guard_takes_nothing_meant_for_the_one_before(bench: Bench) -> None:
    restarted = Bench(first_beat=777_000)
    restarted.guard.on_command(bench.text("begin"))
    assert restarted.tick()["lease"] is None


def test_heartbeats_do_not_renew_a_velocity(bench: Bench) -> None:
    bench.drive()
    bench.wait(0.26)
    assert bench.velocities[-1] == (0, 0)
    assert (bench.status["lease"], bench.status["stopped"]["reason"]) == ("a", "velocity-expired")
    bench.drive(0.1)
    assert bench.velocities[-1] == (0.1, 0)


def test_a_second_bridge_waits_until_the_first_gives_the_lease_up(bench: Bench) -> None:
    for op in ("begin", "end", "drive"):
        bench.send(op, lease="b", speed=1, turnRate=0)
    assert (bench.tick()["lease"], bench.status["dropped"]) == ("a", {"count": 3, "reason": "busy"})
    assert not bench.moved()
    bench.send("end")
    bench.send("begin", lease="b")
    assert (bench.tick()["lease"], bench.status["stopped"]) == ("b", {"reason": "ended", "lease": "a"})


def test_a_second_bridge_does_not_keep_the_first_one_alive(bench: Bench) -> None:
    bench.lease = "b"
    bench.wait(0.26)
    assert bench.status["stopped"] == {"reason": "expired", "lease": "a"}


def test_a_repeated_command_is_taken_once(bench: Bench) -> None:
    text = bench.text("arm", **ARM)
    bench.guard.on_command(text)
    bench.guard.on_command(text)
    assert (len(bench.arm.goals), bench.arm.canceled) == (1, [])


def test_the_holders_stop_keeps_the_lease_and_outranks_what_it_overtook(bench: Bench) -> None:
    bench.drive()
    bench.move()
    overtaken = [bench.text("drive", speed=1, turnRate=0), bench.text("arm", **ARM)]
    bench.send("stop")
    for text in overtaken:
        bench.guard.on_command(text)
    assert bench.goal() == ("halted", "stop")
    assert (bench.velocities[-1], bench.arm.canceled, bench.status["lease"]) == ((0, 0), bench.arm.goals, "a")
    bench.drive(0.2)
    assert bench.velocities[-1] == (0.2, 0)


@pytest.mark.parametrize(
    ("fields", "lease"),
    [
        ({"beat": 0}, "a"),
        ({"beat": "soon"}, "a"),
        ({"seq": 0}, "a"),
        ({"seq": None}, None),
        ({"lease": "b"}, None),
        ({"lease": ["a"]}, None),
        ({"lease": None, "beat": None, "seq": None}, None),
    ],
)
def test_a_stop_is_always_taken(bench: Bench, fields: dict[str, object], lease: str | None) -> None:
    bench.drive()
    bench.move()
    bench.send("stop", **fields)
    assert (bench.velocities[-1], bench.arm.canceled) == ((0, 0), bench.arm.goals)
    assert (bench.tick()["lease"], bench.status["stopped"]["reason"]) == (lease, "stop" if lease else "outside-stop")


def test_an_old_stop_does_not_reopen_old_commands(bench: Bench) -> None:
    text = bench.text("drive", speed=1, turnRate=0)
    bench.send("heartbeat")
    bench.send("stop", seq=0)
    bench.guard.on_command(text)
    assert not bench.moved()


def test_nothing_is_taken_after_shutdown(bench: Bench) -> None:
    bench.drive()
    bench.move()
    bench.guard.shut_down()
    bench.lease = "b"
    bench.send("begin")
    bench.drive()
    assert bench.goal() == ("halted", "shutdown")
    assert (bench.velocities[-1], bench.status["lease"]) == ((0, 0), None)


@pytest.mark.parametrize("seed", range(50))
def test_jitter_never_trips_it_and_a_cut_brakes_within_300_ms(bench: Bench, seed: int) -> None:
    """The bridge ticks at 25 Hz, and pauses of up to 100 ms leave it with an old beat; the wire takes 20 ms."""
    chance = random.Random(seed)
    cut = bench.now + chance.uniform(2, 4)
    due, wire = bench.now, list[str]()
    while bench.now < cut:
        arriving, wire = wire, []
        if bench.now >= due:
            wire.append(bench.text("drive", speed=1, turnRate=0))
            due = bench.now + 0.039 + chance.choice([0, 0, chance.uniform(0, 0.1), 0.1])
        for text in arriving:
            bench.guard.on_command(text)
        bench.tick()
    assert set(bench.velocities) == {(1, 0)}
    while bench.velocities[-1] != (0, 0):
        bench.tick()
    assert bench.now - cut < 0.3 - PERIOD
