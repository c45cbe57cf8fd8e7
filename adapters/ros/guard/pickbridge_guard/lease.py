"""Who may move the robot, and until when. Every time here is from the guard's own monotonic clock."""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass

from .commands import Command, RefusalError

SPENT_KEPT = 1024


@dataclass
class Lease:
    id: str
    seq: int
    until: float


class Leases:
    def __init__(self, timeout: float, first_beat: int) -> None:
        self.live: Lease | None = None
        self._timeout = timeout
        self._next_beat = first_beat
        self._deadlines: dict[int, float] = {}
        self._spent: deque[str] = deque(maxlen=SPENT_KEPT)

    def issue_beat(self, now: float) -> int:
        beat = self._next_beat
        self._next_beat += 1
        self._deadlines = {old: until for old, until in self._deadlines.items() if until > now}
        self._deadlines[beat] = now + self._timeout
        return beat

    def deadline(self, beat: int | None) -> float:
        """When a command that echoes this beat goes stale."""
        return -math.inf if beat is None else self._deadlines.get(beat, -math.inf)

    def admit(self, command: Command, now: float) -> None:
        """Lets a command through if it begins a lease, or is the next of the live one."""
        if command.lease in self._spent:
            raise RefusalError("spent")
        if self.live is None:
            if command.op != "begin":
                raise RefusalError("no-lease")
            if self.deadline(command.beat) <= now:
                raise RefusalError("stale")
            self.live = Lease(command.lease, command.seq, now)
        elif command.lease != self.live.id:
            raise RefusalError("busy")
        elif command.seq <= self.live.seq:
            raise RefusalError("order")
        self.renew(command.beat, command.seq)

    def renew(self, beat: int | None, seq: int) -> None:
        if self.live:
            self.live.seq = max(self.live.seq, seq)
            self.live.until = max(self.live.until, self.deadline(beat))

    def end(self) -> None:
        if self.live:
            self._spent.append(self.live.id)
        self.live = None
