"""Watches which rows rest and which move, and keeps the world's extents by looking only at those that move."""

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, grown
from engine.render.frame import Extents, Stillness
from engine.world.extraction import Drawables

SETTLING_FRAMES = 12
"""How long a row must rest before it counts as still. Those that have are let in together, this often."""

_NOTHING = np.array([[np.inf] * 3, [-np.inf] * 3])


class _Extent:
    """The box around some rows."""

    def __init__(self, drawables: Drawables, rows: Ints, still: Bools) -> None:
        is_still = still.take(rows)
        self.still_rows, self.moving_rows = rows[is_still], rows[~is_still]
        self._still_box = drawables.bounds[self.still_rows].enclosure() if len(self.still_rows) else _NOTHING

    def box(self, drawables: Drawables) -> Floats:
        if not len(self.moving_rows):
            return self._still_box if len(self.still_rows) else np.zeros((2, 3))
        box = drawables.bounds[self.moving_rows].enclosure()
        np.minimum(box[0], self._still_box[0], out=box[0])
        np.maximum(box[1], self._still_box[1], out=box[1])
        return box


class Watcher:
    def __init__(self) -> None:
        self._still: Bools = np.zeros(0, bool)
        self._frames = self._version = self._arrivals = self._settled_revision = 0
        self._revision = self._structure = -1

    def look(self, drawables: Drawables) -> tuple[Stillness, Extents]:
        """Call this once a frame."""
        has_changed = self._follow(drawables)
        if has_changed or drawables.structure != self._structure:
            self._structure, self._seen = drawables.structure, _Extent(drawables, drawables.seen_rows, self._still)
            are_same = np.array_equal(drawables.seen_rows, drawables.caster_rows)
            self._casters = self._seen if are_same else _Extent(drawables, drawables.caster_rows, self._still)
        if drawables.revision != self._revision:
            self._revision, box = drawables.revision, self._seen.box(drawables)
            self._extents = Extents(box, box if self._casters is self._seen else self._casters.box(drawables))
        return Stillness(
            self._still, self._casters.still_rows, self._casters.moving_rows, self._version, self._arrivals
        ), self._extents

    def _follow(self, drawables: Drawables) -> bool:
        """Returns whether the still rows have changed."""
        changed_at, still = drawables.changed_at, self._still
        if len(still) < len(changed_at):
            still = self._still = grown(still, len(changed_at))
        if self._frames % SETTLING_FRAMES == 0:
            rested = self._settled_revision if self._frames else drawables.revision
            still, self._settled_revision = (changed_at > 0) & (changed_at <= rested), drawables.revision
        elif drawables.revision != self._revision:
            still = still & (changed_at <= self._revision)
        self._frames += 1
        if still is self._still or still.tobytes() == self._still.tobytes():
            return False
        self._arrivals += bool((still > self._still).any())
        self._still, self._version = still, self._version + 1
        return True
