"""What the guard measures. A reading that is no longer recent is no reading."""

from __future__ import annotations

import math
from typing import Callable, Iterable

from .ports import Positions


class Reading:
    """One measured number, which turns to NaN when it is no longer recent."""

    def __init__(self, clock: Callable[[], float], timeout: float) -> None:
        self._clock, self._timeout = clock, timeout
        self._value, self._stamp = math.nan, 0.0
        self.taken_at = -math.inf

    def take(self, value: float, stamp: float) -> None:
        # A driver that repeats its stamp has measured nothing new. One that leaves it at 0 is judged by arrival.
        if stamp == 0 or stamp != self._stamp:
            self.taken_at = self._clock()
        self._value, self._stamp = value, stamp

    def get(self) -> float:
        return self._value if self._clock() < self.taken_at + self._timeout else math.nan


class Joints:
    """Every joint of the arm's controller."""

    def __init__(self, names: Iterable[str], clock: Callable[[], float], timeout: float) -> None:
        self._readings = {name: Reading(clock, timeout) for name in names}
        self.last_known: Positions | None = None

    def take(self, positions: Iterable[tuple[str, float]], stamp: float) -> None:
        """Takes any subset of the joints, since several drivers may share the topic."""
        for name, position in positions:
            if name in self._readings:
                self._readings[name].take(position, stamp)
        self.last_known = self.get() or self.last_known

    def get(self) -> Positions | None:
        positions = {name: reading.get() for name, reading in self._readings.items()}
        return positions if all(map(math.isfinite, positions.values())) else None

    def taken_at(self) -> float:
        """When the oldest of them was read."""
        return min(reading.taken_at for reading in self._readings.values())
