"""Hands work from many threads to one. Sources take turns, so a flood on one topic holds no other back."""

from __future__ import annotations

import threading
from collections import deque
from typing import Callable

Work = Callable[[], None]


class Inbox:
    def __init__(self) -> None:
        self._queues: deque[deque[Work]] = deque()
        self._arrived = threading.Condition()

    def source(self, depth: int | None = None) -> Callable[[Work], None]:
        """Gives a way to post work. Beyond `depth`, the source's oldest work is dropped."""
        queue: deque[Work] = deque(maxlen=depth)

        def post(work: Work) -> None:
            with self._arrived:
                queue.append(work)
                self._arrived.notify()

        with self._arrived:
            self._queues.append(queue)
        return post

    def run_one(self, timeout: float) -> None:
        with self._arrived:
            if not self._arrived.wait_for(lambda: any(self._queues), timeout):
                return
            while not self._queues[0]:
                self._queues.rotate(-1)
            work = self._queues[0].popleft()
            self._queues.rotate(-1)
        work()
