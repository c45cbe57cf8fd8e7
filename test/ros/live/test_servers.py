"""The guard cancels the goals of a real action server, which another client has sent."""

from collections.abc import Callable
from typing import Any

import pytest

from support.node import ROS_VERSION, Job
from support.processes import until
from support.rig import Rig

ACTION = "/robot/pick"


def goal_sender(rig: Rig) -> Callable[[], object]:
    if ROS_VERSION == 1:
        import actionlib  # noqa: PLC0415
        from control_msgs import msg  # noqa: PLC0415

        first = actionlib.ActionClient(ACTION, msg.GripperCommandAction)
        first.wait_for_server()
        return lambda: first.send_goal(msg.GripperCommandGoal())
    from control_msgs.action import GripperCommand  # noqa: PLC0415
    from rclpy.action import ActionClient  # noqa: PLC0415

    node: Any = rig.node
    second = ActionClient(node._node, GripperCommand, ACTION)
    second.wait_for_server()
    return lambda: second.send_goal_async(GripperCommand.Goal())


@pytest.mark.parametrize("guard", [("--cancel-actions", ACTION)], indirect=True)
def test_a_goal_runs_only_while_it_is_admitted(rig: Rig) -> None:
    jobs: list[Job] = []

    def await_server(*, admitted: bool, goals: int) -> None:
        wanted = [{"action": ACTION, "ready": True, "admitted": admitted, "goals": goals}]
        until(lambda: rig.status["servers"] == wanted, f"the status {wanted}")

    def await_cancel() -> None:
        until(lambda: jobs, "the goal")
        until(jobs[0].cancel_asked, "the cancel")
        await_server(admitted=False, goals=1)
        jobs.pop().finish("canceled")
        await_server(admitted=False, goals=0)

    assert rig.status["servers"][0]["ready"] is False
    rig.node.serve(ACTION, "GripperCommand", lambda _: True, jobs.append)
    send_goal = goal_sender(rig)
    await_server(admitted=False, goals=0)
    rig.begin()
    for ends_by_stop in (True, False):
        rig.send("admit", action=ACTION)
        await_server(admitted=True, goals=0)
        send_goal()
        await_server(admitted=True, goals=1)
        rig.await_beats(25)
        assert not jobs[0].cancel_asked()
        if ends_by_stop:
            rig.send("stop")
        else:
            rig.each_tick = None
        await_cancel()
    assert rig.status["stopped"]["reason"] == "expired"
    send_goal()
    await_cancel()
