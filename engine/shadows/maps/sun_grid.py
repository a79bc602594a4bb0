"""The grid of texels that a sun's cascades lie on, and how it follows a sun that turns."""

import math
from collections.abc import Iterable

from engine.shadows.maps.projections import Axes, Vector, along, axes_along

_JUMP = math.radians(1)
"""A sun that turns further in one frame has moved every shadow anyway, so its grid starts afresh."""
_UNTWISTING = 0.25
"""Radians that the grid's rows may turn back towards the world's x, for each radian that the sun turns."""
_RESTING_FRAMES = 12
"""A sun that has not turned for so many has stopped."""


class SunGrid:
    """Texels slide past a caster as fast as it is far from the point that the grid turns about, and sliding texels make
    its shadow's edge boil. So each cascade's grid turns about the middle of what that cascade shows.
    """

    def __init__(self, direction: Vector) -> None:
        self.axes: Axes = axes_along(direction)
        self.pace = 0.0
        """Radians that it turned in this frame."""
        self._frames_at_rest = _RESTING_FRAMES
        self._shifts: dict[int, tuple[Axes, tuple[float, float]]] = {}

    @property
    def may_lag(self) -> bool:
        """Once the sun has stopped, its cascades catch up."""
        return self._frames_at_rest < _RESTING_FRAMES

    def turn_to(self, direction: Vector) -> None:
        old_x, _, old_z = self.axes
        self.pace = angle = math.dist(direction, old_z)
        self._frames_at_rest = 0 if angle else self._frames_at_rest + 1
        if not angle:
            return
        x, y, _ = self.axes = axes_along(direction)
        if angle > _JUMP:
            return self._shifts.clear()
        twist = math.atan2(along(old_x, y), along(old_x, x))
        twist = math.copysign(max(abs(twist) - _UNTWISTING * angle, 0), twist)
        cos, sin = math.cos(twist), math.sin(twist)
        new_x, new_y = (tuple(a * p + b * q for p, q in zip(x, y, strict=True)) for a, b in ((cos, sin), (-sin, cos)))
        self.axes = new_x, new_y, direction

    def shift(self, split: int, pivot: Iterable[float]) -> tuple[float, float]:
        """What a cascade adds to map x and y, in world units, so that `pivot` keeps the place that it last had."""
        old, (across, up) = self._shifts.get(split) or self._shifts.setdefault(split, (self.axes, (0.0, 0.0)))
        if old is not self.axes:
            at = list(pivot)
            across += along(old[0], at) - along(self.axes[0], at)
            up += along(old[1], at) - along(self.axes[1], at)
            self._shifts[split] = self.axes, (across, up)
        return across, up
