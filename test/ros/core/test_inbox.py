from functools import partial

from pickbridge_guard.inbox import Inbox


def test_a_flood_holds_nothing_back_and_no_command_is_dropped() -> None:
    inbox, done = Inbox(), list[str]()
    joints, force, commands = inbox.source(2), inbox.source(2), inbox.source()
    for count in range(1000):
        joints(partial(done.append, f"joints {count}"))
    force(partial(done.append, "force"))
    for op in ("drive", "arm", "stop"):
        commands(partial(done.append, op))
    for _ in range(10):
        inbox.run_one(0)
    assert done == ["joints 998", "force", "drive", "joints 999", "arm", "stop"]
