"""Action servers that the bridge sends goals to itself. A goal outlives its client, so the guard cancels it."""

from __future__ import annotations

import math
from typing import Mapping

from .commands import RefusalError
from .ports import Server

# A cancel may be lost, or overtake its goal.
CANCEL_AGAIN_AFTER = 0.1


class Servers:
    def __init__(self, servers: Mapping[str, Server]) -> None:
        self._servers = servers
        self._admitted: set[str] = set()
        self._canceled_at = dict.fromkeys(servers, -math.inf)

    def admit(self, action: object) -> None:
        """Lets the server's goals run until the next `close`."""
        if not isinstance(action, str) or action not in self._servers:
            raise RefusalError("invalid")
        self._admitted.add(action)

    def close(self, now: float) -> None:
        while self._admitted:
            self._cancel(self._admitted.pop(), now)

    def watch(self, now: float) -> None:
        """Also ends a goal that a stalled link delivers after its lease is over."""
        for action, server in self._servers.items():
            is_due = now - self._canceled_at[action] >= CANCEL_AGAIN_AFTER
            if is_due and action not in self._admitted and server.running():
                self._cancel(action, now)

    def status(self) -> list[dict[str, object]]:
        return [
            {"action": action, "ready": server.ready(), "admitted": action in self._admitted, "goals": server.running()}
            for action, server in self._servers.items()
        ]

    def _cancel(self, action: str, now: float) -> None:
        self._canceled_at[action] = now
        self._servers[action].cancel_all()
