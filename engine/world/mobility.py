"""Tells static casters from dynamic ones by watching them, so that a game never has to say which are which."""

from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, grown
from engine.world.extraction import Drawables

SETTLING_FRAMES = 12
"""Frames that a row must rest to count as static. Rows become static only at this interval, to batch redraws."""

_NOTHING = np.array([[np.inf] * 3, [-np.inf] * 3])


class Mobility(NamedTuple):
    """Which casters have not changed for a while, so that what is cached of their shadows will be used again."""

    is_static: Bools
    """By row."""
    static_casters: Ints
    dynamic_casters: Ints
    version: int
    """Changes whenever a row joins or leaves the static ones."""
    arrivals: int
    """Changes only when one joins."""


class _Extent:
    """The box around some rows, for which only the dynamic ones are looked at again."""

    def __init__(self, drawables: Drawables, rows: Ints, is_static: Bools) -> None:
        resting = is_static.take(rows)
        self.static_rows, self.dynamic_rows = rows[resting], rows[~resting]
        self._static_box = drawables.bounds[self.static_rows].enclosure() if len(self.static_rows) else _NOTHING
        self._box, self._revision = self._static_box if len(rows) else np.zeros((2, 3)), -1

    def box(self, drawables: Drawables) -> Floats:
        if len(self.dynamic_rows) and drawables.revision != self._revision:
            self._revision, box = drawables.revision, drawables.bounds_of(self.dynamic_rows).enclosure()
            np.minimum(box[0], self._static_box[0], out=box[0])
            np.maximum(box[1], self._static_box[1], out=box[1])
            self._box = box
        return self._box


class MobilityTracker:
    def __init__(self) -> None:
        self._is_static: Bools = np.zeros(0, bool)
        self._frames = self._version = self._arrivals = self._settled_revision = 0
        self._revision = self._structure = -1
        self._receivers: dict[int, _Extent] = {}

    def update(self, drawables: Drawables) -> Mobility:
        """Call this once a frame."""
        if self._follow(drawables) or drawables.structure != self._structure:
            self._structure, self._receivers = drawables.structure, {}
            self._casters = _Extent(drawables, drawables.caster_rows, self._is_static)
        self._revision, casters = drawables.revision, self._casters
        return Mobility(self._is_static, casters.static_rows, casters.dynamic_rows, self._version, self._arrivals)

    def caster_box(self, drawables: Drawables) -> Floats:
        return self._casters.box(drawables)

    def receiver_box(self, drawables: Drawables, layers: int) -> Floats:
        """Around all that is drawn in these layers."""
        if layers not in self._receivers:
            rows = drawables.in_layers(drawables.drawn_rows, layers)
            are_casters = np.array_equal(rows, drawables.caster_rows)
            self._receivers[layers] = self._casters if are_casters else _Extent(drawables, rows, self._is_static)
        return self._receivers[layers].box(drawables)

    def _follow(self, drawables: Drawables) -> bool:
        """Returns whether the static rows have changed."""
        changed_at, is_static = drawables.changed_at, self._is_static
        if len(is_static) < len(changed_at):
            is_static = self._is_static = grown(is_static, len(changed_at))
        if self._frames % SETTLING_FRAMES == 0:
            rested = self._settled_revision if self._frames else drawables.revision
            is_static, self._settled_revision = (changed_at > 0) & (changed_at <= rested), drawables.revision
        elif drawables.revision != self._revision:
            is_static = is_static & (changed_at <= self._revision)
        self._frames += 1
        if is_static is self._is_static or is_static.tobytes() == self._is_static.tobytes():
            return False
        self._arrivals += bool((is_static > self._is_static).any())
        self._is_static, self._version = is_static, self._version + 1
        return True
