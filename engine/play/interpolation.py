"""Shows what moves in fixed steps at the moment between two of them."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from engine.components.transform_journal import note_writes
from engine.components.transform_table import POSITION, ROTATION, SCALE, TABLE, WIDTH
from engine.geometry.arrays import Floats, Ints
from engine.geometry.rotations import slerp
from engine.world.hierarchy import Hierarchy
from engine.world.snapshot import differing_rows


class Interpolation:
    """Finds what a fixed step moved by comparing the transforms before and after it."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        self._rows: Ints = np.zeros(0, np.intp)
        self._entities: Ints = self._rows
        self._before: Floats = np.zeros((0, WIDTH))
        self._after: Floats = self._before

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Goes round a frame's last fixed step."""
        entities, table_rows = self._hierarchy.entity.copy(), self._hierarchy.table_rows.copy()
        before = TABLE.take(table_rows, axis=0)
        yield
        after = TABLE.take(table_rows, axis=0)
        self._rows = rows = differing_rows(after, before)
        self._entities, self._before, self._after = entities[rows], before[rows], after[rows]

    def forget(self) -> None:
        if len(self._rows):
            self._rows = self._rows[:0]

    @contextmanager
    def showing(self, blend: float) -> Iterator[None]:
        """Put the transforms part of the way through that step, and afterwards back."""
        if blend == 1 or not len(self._rows):
            yield
            return
        alive = self._hierarchy.entity[self._rows] == self._entities
        rows, before, after = self._hierarchy.table_rows[self._rows[alive]], self._before[alive], self._after[alive]
        true, shown = TABLE[rows], before + (after - before) * blend
        if len(turned := (before[:, ROTATION] != after[:, ROTATION]).any(axis=1).nonzero()[0]):
            shown[turned, ROTATION] = slerp(before[turned, ROTATION], after[turned, ROTATION], blend)
        if true.tobytes() != after.tobytes():  # What a per-frame system has set since is shown as it is.
            for part in (POSITION, ROTATION, SCALE):
                since = (true[:, part] != after[:, part]).any(axis=1)
                shown[since, part] = true[since, part]
        TABLE[rows] = shown
        note_writes(rows)
        try:
            yield
        finally:
            TABLE[rows] = np.where(TABLE[rows] == shown, true, TABLE[rows])
            note_writes(rows)
