"""Brings the arm to rest, whatever became of its goal, and finds out whether that worked.

A cancel is not enough. It may be refused, and it does nothing to a goal that has ended: after a success the target
stays commanded, and after an abort ROS 1 drives on. So a halt is a new goal, to stay at the measured position.
"""

from __future__ import annotations

import math
from typing import Callable

from .ports import ArmController, Positions, Stroke
from .readings import Joints
from .settings import Settings

SHORTEST_HOLD = 0.05
ANSWER_WITHIN = 0.25
# The arm stands if it stays within this many metres for this many seconds.
STILL_WITHIN, STILL_FOR = 0.001, 0.25
# A loaded joint stands a little below its setpoint. Were it measured anew for each try, it would sink step by step.
SAG = 0.005


class Halt:
    def __init__(
        self,
        controller: ArmController,
        joints: Joints,
        clock: Callable[[], float],
        settings: Settings,
        setpoint: Positions | None,
    ) -> None:
        """`setpoint` is where the controller should have brought the arm by now, if that is known."""
        self._controller, self._joints, self._clock, self._settings = controller, joints, clock, settings
        self._setpoint = setpoint
        self._deadline = clock() + settings.halt_timeout
        self._retry_at = -math.inf
        self._hold: Positions | None = None
        self._frozen = False
        self._succeeded_at = math.inf
        self._still: tuple[Positions, float] | None = None

    def overdue(self) -> bool:
        return self._clock() >= self._deadline

    def pursue(self) -> Positions | None:
        """Call often. Gives the arm's position once the halt is confirmed."""
        positions = self._joints.get()
        if not self._controller.ready():
            self._succeeded_at = math.inf
        elif positions is None:
            self._freeze()
        elif self._has_stood(positions):
            return positions
        elif self._frozen or self._clock() >= self._retry_at:
            self._send_hold(positions)
        return None

    def _has_stood(self, positions: Positions) -> bool:
        taken_at = self._joints.taken_at()
        if self._still is None or distance(positions, self._still[0], self._settings) > STILL_WITHIN:
            self._still = positions, taken_at
        # A blocked arm stands still however hard it pushes, so only the time since the hold succeeded counts.
        return taken_at - max(self._still[1], self._succeeded_at) >= STILL_FOR

    def _send_hold(self, positions: Positions) -> None:
        if self._hold is None or distance(positions, self._hold, self._settings) > SAG:
            self._hold = positions
        # If an encoder has stuck, the arm is at its setpoint and must not leap from there.
        way = distance(self._hold, self._setpoint or self._hold, self._settings)
        seconds = max(SHORTEST_HOLD, way / self._settings.max_arm_speed)
        self._frozen, self._succeeded_at = False, math.inf
        self._retry_at = self._clock() + seconds + ANSWER_WITHIN
        self._controller.send(Stroke(self._hold, self._hold, seconds), self._on_end)

    def _on_end(self, result: str) -> None:
        if result == "succeeded" and not self._frozen:
            self._succeeded_at = self._clock()
            self._retry_at = self._succeeded_at + STILL_FOR + ANSWER_WITHIN

    def _freeze(self) -> None:
        """An old reading would send the arm back to where it was. The tries end, since each may let it sag."""
        if not self._frozen or (self._clock() >= self._retry_at and not self.overdue()):
            self._frozen, self._succeeded_at = True, math.inf
            self._retry_at = self._clock() + ANSWER_WITHIN
            self._controller.freeze(self._joints.last_known)


def distance(first: Positions, second: Positions, settings: Settings) -> float:
    """How far the extension or the lift is from one to the other, whichever is more."""
    return max(abs(sum(first[joint] - second[joint] for joint in axis)) for axis in settings.axes())
