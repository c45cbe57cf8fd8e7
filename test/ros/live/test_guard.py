"""The guard as its own process, over real topics and actions of whichever ROS version is in the environment."""

import math
import signal
import subprocess
from typing import Any

import pytest
from geometry_msgs.msg import TwistStamped
from rosgraph_msgs.msg import Clock  # type: ignore[import-untyped]
from std_msgs.msg import String

from support.bench import ARM
from support.node import ROS_VERSION, Job, seconds
from support.processes import PATIENCE, until
from support.rig import Rig


def start_everything(rig: Rig) -> None:
    rig.begin()
    rig.drive(0.5, -0.25)
    rig.send("grip", opening=0, force=60)
    until(lambda: rig.grips, "the gripper's goal")
    rig.start_stroke()


def await_stop(rig: Rig, reason: str) -> None:
    until(lambda: rig.velocities[-1] == (0, 0), "a zero velocity")
    until(rig.arm.is_held, "the arm to be held")
    until(lambda: rig.status["stopped"] == {"reason": reason, "lease": rig.lease}, f"the reason {reason}")
    assert [grip.cancel_asked() for grip in rig.grips] == [False]


def test_a_stall_stops_the_robot_and_its_backlog_moves_nothing(rig: Rig) -> None:
    rig.await_beats(25)
    assert rig.velocities == [], "an idle guard is quiet"
    start_everything(rig)
    rig.each_tick = None
    backlog = [rig.command("drive", speed=1, turnRate=0), rig.command("arm", **ARM), rig.command("begin", lease="b")]
    backlog += [rig.command("drive", lease="b", speed=1, turnRate=0), rig.command("grip", opening=0.06, force=9)]
    rig.await_beats(110)
    await_stop(rig, "expired")
    dropped = rig.status["dropped"]["count"]
    for command in backlog:
        rig.publish(command)
    until(lambda: rig.status["dropped"]["count"] == dropped + len(backlog), "the backlog to be dropped")
    rig.await_beats(50)
    assert ((1, 0) in rig.velocities, len(rig.grips), rig.status["lease"]) == (False, 1, None)
    assert (rig.arm.is_held(), rig.arm.target() < 0.29) == (True, True)
    rig.velocities.clear()
    rig.await_beats(25)
    assert rig.velocities == [], "it goes quiet again"
    rig.begin()
    rig.drive(0.1, 0)


def test_a_velocity_expires_under_a_live_lease(rig: Rig) -> None:
    rig.begin()
    rig.drive(0.5, 0)
    rig.each_tick = {"op": "heartbeat"}
    until(lambda: rig.velocities[-1] == (0, 0) and rig.status["stopped"], "the velocity to expire")
    assert (rig.status["lease"], rig.status["stopped"]["reason"]) == (rig.lease, "velocity-expired")


def test_bad_commands_are_dropped_and_a_bare_stop_is_taken(rig: Rig) -> None:
    start_everything(rig)
    dropped = rig.status["dropped"]["count"]
    rig.publish(String(data="{ü"))
    rig.send("drive", speed=math.nan, turnRate=0)
    rig.send("drive", speed=1e30, turnRate=0)
    rig.send("begin", lease="second bridge")
    until(lambda: rig.status["dropped"] == {"count": dropped + 4, "reason": "busy"}, "four drops")
    assert set(rig.velocities) == {(0.5, -0.25)}
    rig.publish(String(data='{"op": "stop"}'))
    await_stop(rig, "outside-stop")


def test_goals_reach_their_controllers_and_their_ends_come_back(rig: Rig) -> None:
    rig.begin()
    rig.await_goal(rig.start_stroke(extension=0.4, lift=0, speed=0.3), "done")
    stroke = rig.trajectories[-1]
    assert (stroke.joints, stroke.points[-1][1]) == (["extension_joint", "lift_joint"], [0.4, 0])
    assert stroke.points[-1][0] == pytest.approx(1)

    seq = rig.send("grip", opening=0.06, force=40)
    until(lambda: rig.grips, "the gripper's goal")
    assert (rig.grips[0].goal.command.position, rig.grips[0].goal.command.max_effort) == (0.06, 40)
    rig.grips[0].finish("aborted")
    rig.await_goal(seq, "failed", "aborted")

    rig.arm.controller.running = False
    rig.await_goal(rig.send("arm", **ARM), "failed", "rejected")
    rig.arm.controller.running = True


@pytest.mark.skipif(ROS_VERSION == 1, reason="ROS 1 has no ParallelGripperCommand")
@pytest.mark.parametrize("guard", [("--gripper-action", "/parallel", "--parallel-gripper", "finger")], indirect=True)
@pytest.mark.usefixtures("guard")
def test_a_parallel_gripper_gets_goals_of_its_own_type(shared_rig: Rig) -> None:
    jobs: list[Job] = []
    shared_rig.node.serve("/parallel", "ParallelGripperCommand", lambda _: True, jobs.append)
    shared_rig.await_guard()
    shared_rig.begin()
    seq = shared_rig.send("grip", opening=0.06, force=40)
    until(lambda: jobs, "the gripper's goal")
    command = jobs[0].goal.command
    assert (command.name, list(command.position), list(command.effort)) == (["finger"], [0.06], [40])
    jobs[0].finish("succeeded")
    shared_rig.await_goal(seq, "done")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_the_robot_on_its_way_out(rig: Rig, guard: subprocess.Popen[bytes], number: int) -> None:
    start_everything(rig)
    guard.send_signal(number)
    await_stop(rig, "shutdown")
    guard.wait(PATIENCE)


if ROS_VERSION == 1:

    def test_rosnode_kill_stops_the_robot_too(rig: Rig, guard: subprocess.Popen[bytes]) -> None:
        start_everything(rig)
        subprocess.run(["rosnode", "kill", "/pickbridge_guard"], check=True)
        await_stop(rig, "shutdown")
        guard.wait(PATIENCE)


@pytest.mark.parametrize("guard", [("--base-only", "--stamped", "--velocity-topic", "/mux/pickbridge")], indirect=True)
def test_a_bare_base_gets_stamped_velocities_on_its_own_topic(rig: Rig) -> None:
    seen: list[Any] = []
    rig.node.subscribe("/mux/pickbridge", TwistStamped, seen.append)
    until(lambda: rig.status.get("output") == "/mux/pickbridge", "the guard's status")
    until(lambda: rig.status["base"] == {"stamped": True, "listeners": 1}, "the subscriber to be counted")
    rig.begin()
    rig.each_tick = {"op": "drive", "speed": 1, "turnRate": 0}
    until(lambda: seen, "a velocity")
    assert (seen[0].twist.linear.x, seen[0].header.frame_id) == (1, "base_link")
    assert seconds(seen[0].header.stamp) == pytest.approx(seconds(rig.node.stamp()), abs=PATIENCE)
    rig.await_goal(rig.send("arm", **ARM), "refused", "no-controller")


@pytest.mark.parametrize("guard", [("--base-only", "--velocity-topic", "/diff_drive/cmd_vel")], indirect=True)
def test_a_base_that_takes_only_stamped_velocities_is_no_listener(rig: Rig) -> None:
    seen: list[Any] = []
    rig.node.subscribe("/diff_drive/cmd_vel", TwistStamped, seen.append)
    until(lambda: rig.status.get("output") == "/diff_drive/cmd_vel", "the guard's status")
    rig.begin()
    rig.each_tick = {"op": "drive", "speed": 1, "turnRate": 0}
    first = rig.status["beat"]
    until(lambda: rig.status["beat"] > first + 100, "two seconds of driving")
    assert (rig.status["base"], seen) == ({"stamped": False, "listeners": 0}, [])


@pytest.mark.parametrize("guard", [("--base-only", "--stamped", "--velocity-topic", "/mux/simulated")], indirect=True)
def test_in_a_simulation_a_velocity_is_stamped_with_its_time_even_when_that_stands_still(rig: Rig) -> None:
    """diff_drive_controller times a command out by its stamp, so one from the wall clock would last for decades."""
    stamps: list[float] = []
    rig.node.subscribe("/mux/simulated", TwistStamped, lambda message: stamps.append(seconds(message.header.stamp)))
    publish = rig.node.publisher("/clock", Clock)
    clock = Clock(clock=type(rig.node.stamp())(**{"secs" if ROS_VERSION == 1 else "sec": 42}))

    def follows() -> bool:
        publish(clock)
        return stamps[-1:] == [42]

    rig.begin()
    rig.each_tick = {"op": "drive", "speed": 1, "turnRate": 0}
    until(follows, "a stamp in simulated time")
    stamps.clear()
    until(lambda: len(stamps) > 50, "more velocities")
    assert set(stamps) == {42}
