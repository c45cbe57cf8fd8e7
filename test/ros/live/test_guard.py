"""The guard as its own process, over real topics and actions of whichever ROS version is in the environment."""

import math
import signal
import subprocess
from typing import Any

import pytest
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import String

from support.bench import ARM
from support.node import ROS_VERSION, Job, seconds
from support.processes import PATIENCE, until
from support.rig import Rig


def start_stroke(rig: Rig, **fields: object) -> tuple[int, Job]:
    count = len(rig.strokes)
    seq = rig.send("arm", **{**ARM, **fields})
    until(lambda: len(rig.strokes) > count, "the arm's goal")
    return seq, rig.strokes[count]


def start_everything(rig: Rig) -> Job:
    rig.begin()
    rig.drive(0.5, -0.25)
    rig.send("grip", opening=0, force=60)
    until(lambda: rig.grips, "the gripper's goal")
    return start_stroke(rig)[1]


def await_stop(rig: Rig, stroke: Job, reason: str) -> None:
    until(lambda: rig.velocities[-1] == (0, 0), "a zero velocity")
    until(stroke.cancel_asked, "the arm's cancel")
    until(lambda: rig.status["stopped"] == {"reason": reason, "lease": rig.lease}, f"the reason {reason}")
    assert [grip.cancel_asked() for grip in rig.grips] == [False]


def test_a_stall_stops_the_robot_and_its_backlog_moves_nothing(rig: Rig) -> None:
    rig.await_beats(25)
    assert rig.velocities == [], "an idle guard is quiet"
    stroke = start_everything(rig)
    rig.each_tick = None
    backlog = [rig.command("drive", speed=1, turnRate=0), rig.command("arm", **ARM), rig.command("begin", lease="b")]
    backlog += [rig.command("drive", lease="b", speed=1, turnRate=0), rig.command("grip", opening=0.06, force=9)]
    rig.await_beats(110)
    await_stop(rig, stroke, "expired")
    dropped = rig.status["dropped"]["count"]
    for command in backlog:
        rig.publish(command)
    until(lambda: rig.status["dropped"]["count"] == dropped + len(backlog), "the backlog to be dropped")
    rig.await_beats(50)
    assert ((1, 0) in rig.velocities, len(rig.strokes), len(rig.grips), rig.status["lease"]) == (False, 1, 1, None)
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
    stroke = start_everything(rig)
    dropped = rig.status["dropped"]["count"]
    rig.publish(String(data="{ü"))
    rig.send("drive", speed=math.nan, turnRate=0)
    rig.send("drive", speed=1e30, turnRate=0)
    rig.send("begin", lease="second bridge")
    until(lambda: rig.status["dropped"] == {"count": dropped + 4, "reason": "busy"}, "four drops")
    assert set(rig.velocities) == {(0.5, -0.25)}
    rig.publish(String(data='{"op": "stop"}'))
    await_stop(rig, stroke, "outside-stop")


def test_goals_reach_their_controllers_and_their_ends_come_back(rig: Rig) -> None:
    rig.begin()
    seq, stroke = start_stroke(rig, extension=0.4, lift=0)
    (point,) = stroke.goal.trajectory.points
    assert (stroke.goal.trajectory.joint_names, list(point.positions)) == (["extension_joint", "lift_joint"], [0.4, 0])
    assert seconds(point.time_from_start) == pytest.approx(3)
    stroke.finish("succeeded")
    rig.await_goal(seq, "done")

    seq = rig.send("grip", opening=0.06, force=40)
    until(lambda: rig.grips, "the gripper's goal")
    assert (rig.grips[0].goal.command.position, rig.grips[0].goal.command.max_effort) == (0.06, 40)
    rig.grips[0].finish("aborted")
    rig.await_goal(seq, "failed", "aborted")

    rig.accepting = False
    rig.await_goal(rig.send("arm", **ARM), "failed", "rejected")


@pytest.mark.parametrize("guard", [("--extension-joint", "extension_joint,stage")], indirect=True)
def test_the_stages_of_a_telescope_share_a_goal(rig: Rig) -> None:
    rig.begin()
    trajectory = start_stroke(rig, extension=0.4, lift=0)[1].goal.trajectory
    goal = dict(zip(trajectory.joint_names, trajectory.points[0].positions, strict=True))
    assert goal == {"extension_joint": 0.2, "stage": 0.2, "lift_joint": 0}


def test_the_arm_halts_at_its_cap_and_backs_off(rig: Rig) -> None:
    rig.begin()
    seq, stroke = start_stroke(rig, speed=0.01)
    rig.push = 3.5
    until(stroke.cancel_asked, "the cancel")
    stroke.finish("canceled")
    rig.await_goal(seq, "capped", "push")
    seq, stroke = start_stroke(rig, extension=0)
    rig.await_beats(10)
    assert not stroke.cancel_asked()
    rig.push = None
    until(stroke.cancel_asked, "the cancel")
    rig.await_goal(seq, "halted", "no-force")


def test_a_stop_right_behind_its_goals_cancels_them_all(rig: Rig) -> None:
    rig.begin()
    for _ in range(5):
        rig.send("arm", **ARM)
    rig.send("stop")
    start_stroke(rig, extension=0.5)

    def running() -> list[float]:
        return [job.goal.trajectory.points[0].positions[0] for job in rig.strokes if not job.cancel_asked()]

    until(lambda: running() == [0.5], "only the goal after the stop to be left")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_stops_the_robot_on_its_way_out(rig: Rig, guard: subprocess.Popen[bytes], number: int) -> None:
    stroke = start_everything(rig)
    guard.send_signal(number)
    await_stop(rig, stroke, "shutdown")
    guard.wait(PATIENCE)


if ROS_VERSION == 1:

    def test_rosnode_kill_stops_the_robot_too(rig: Rig, guard: subprocess.Popen[bytes]) -> None:
        stroke = start_everything(rig)
        subprocess.run(["rosnode", "kill", "/pickbridge_guard"], check=True)
        await_stop(rig, stroke, "shutdown")
        guard.wait(PATIENCE)


@pytest.mark.parametrize("guard", [("--base-only", "--stamped", "--velocity-topic", "/mux/pickbridge")], indirect=True)
def test_a_bare_base_gets_stamped_velocities_on_its_own_topic(rig: Rig) -> None:
    seen: list[Any] = []
    rig.node.subscribe("/mux/pickbridge", TwistStamped, seen.append)
    until(lambda: rig.status.get("output") == "/mux/pickbridge", "the guard's status")
    rig.begin()
    rig.each_tick = {"op": "drive", "speed": 1, "turnRate": 0}
    until(lambda: seen, "a velocity")
    assert (seen[0].twist.linear.x, seen[0].header.frame_id) == (1, "base_link")
    assert seconds(seen[0].header.stamp) == pytest.approx(seconds(rig.node.stamp()), abs=PATIENCE)
    rig.await_goal(rig.send("arm", **ARM), "refused", "no-controller")
