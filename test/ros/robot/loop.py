"""Runs a test robot in real time, with the real guard and, on ROS 1, a rosmaster."""

import signal
import threading
import time
from collections.abc import Callable
from typing import Protocol

import pybullet as pb

from robot.world import STEP
from support import processes
from support.node import Node, start_node

STEPS_A_CYCLE = 2
CYCLE = STEPS_A_CYCLE * STEP


class Cycled(Protocol):
    def cycle(self, count: int, due: float) -> None: ...


def run(build: Callable[[Node], Cycled], *guard_options: str) -> None:
    processes.require_isolation()
    signalled = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: signalled.set())
    pb.connect(pb.DIRECT)
    with processes.master(), processes.guard(*guard_options):
        node = start_node("test_robot")
        robot, count, due = build(node), 0, time.monotonic()
        while not signalled.is_set():
            robot.cycle(count, due)
            # After a very long pause, lose the time instead of racing through it.
            count, due = count + 1, max(due + CYCLE, time.monotonic() - 1)
            time.sleep(max(0, due - time.monotonic()))
        node.close()
