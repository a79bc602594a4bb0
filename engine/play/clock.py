"""The game's time: `App.time`."""

import math
from typing import ClassVar

from engine.core import checks
from engine.core.watched import Checked

_ROUNDING = 1e-6
"""The share of a fixed step that sums of frame times may be off by."""
_CATCHING_UP = 1 / 30
"""Real seconds of each frame that fixed steps may always take."""


class Clock(Checked):
    """How time passes for the game."""

    paused: bool
    """Stops everything but the interface, music, orbit and fly cameras, and what was made with `when_paused`."""
    scale: float
    """Game seconds for each real second."""
    fixed_dt: float
    """Seconds in a fixed step."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "paused": checks.flag,
        "scale": checks.number(0, 100),
        "fixed_dt": checks.number(1e-4, 1),
    }

    def __init__(self) -> None:
        self.paused, self.scale, self.fixed_dt = False, 1.0, 1 / 60
        self._count = _Count()

    @property
    def now(self) -> float:
        """Game seconds since the start."""
        return self._count.seconds

    @property
    def frame(self) -> int:
        """How many steps have begun, paused or not."""
        return self._count.frames

    @property
    def blend(self) -> float:
        """Where `now` lies in the latest fixed step, from 0 at its start to 1 at its end."""
        ahead = self._count.fixed_ahead / self.fixed_dt
        return 1.0 if ahead < _ROUNDING else max(1 - ahead, 0.0)

    def advance(self, real_dt: float) -> tuple[float, int]:
        """Begin a frame, and return its game seconds and its number of fixed steps.

        Fixed steps run until they have passed `now`, so that the picture can show `now` and not a step ago.
        """
        count, dt = self._count, 0.0 if self.paused else real_dt * self.scale
        steps = max(math.ceil((dt - count.fixed_ahead) / self.fixed_dt - _ROUNDING), 0)
        count.fixed_ahead += steps * self.fixed_dt - dt
        count.seconds += dt
        count.frames += 1
        return dt, steps


class Pace:
    """Slows a game whose fixed steps cannot keep up, or each slow frame would owe more steps than the last."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._steps, self._seconds = clock, 0, 0.0

    def note(self, steps: int, seconds: float) -> None:
        """The last frame's fixed steps took so many real seconds."""
        self._steps, self._seconds = steps, seconds

    def affordable(self, elapsed: float) -> float:
        """How much of the real seconds that the last frame took the next should advance by.

        Its fixed steps may take as long as all else does, so a frame that is slow to draw is still caught up with.
        """
        clock = self._clock
        if not (self._steps and self._seconds and clock.scale) or clock.paused:
            return elapsed
        steps = max(math.floor(max(_CATCHING_UP, elapsed - self._seconds) * self._steps / self._seconds), 1)
        return min(elapsed, steps * clock.fixed_dt / clock.scale)


class _Count:
    """What changes in every frame, kept clear of the cost of checked fields."""

    seconds = fixed_ahead = 0.0
    frames = 0
