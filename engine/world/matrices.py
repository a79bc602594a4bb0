"""Where a hierarchy's world matrices are held."""

from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Floats, Ints, columns_of, grown

_MANY = 2000
"""Fewer are written to the table at once."""


class Columns(NamedTuple):
    """The world matrices of a family that has been worked out together."""

    rows: Ints
    matrices: Floats
    """(4, 3, n): the axes and origins of theirs, in some order, and then of some of their parents'."""
    column_of: Ints
    """By row; -1 for one that is not there."""
    sources: Ints
    """The other way round."""


class WorldMatrices:
    """A table of them by row, and the `Columns` that were last worked out.

    Many columns are mostly bones, which are only ever read as columns. So they reach the table when it is asked for.
    """

    def __init__(self) -> None:
        self._table: Floats = np.eye(4)[None]
        self._last: Columns | None = None
        self._is_written = True

    def take(self, rows: Ints) -> Floats:
        """A copy of these rows', as (n, 4, 4)."""
        if len(rows) >= _MANY:
            self._write_last()
        matrices = self._table.take(rows, axis=0)
        if self._last and not self._is_written:
            places = self._last.column_of.take(rows)
            newer = (places >= 0).nonzero()[0]
            matrices[newer, :3] = self._last.matrices.take(places.take(newer), axis=2).T
        return matrices

    def one(self, row: int) -> Floats:
        matrix: Floats = self._table[row].copy()
        if self._last and not self._is_written and (place := self._last.column_of.item(row)) >= 0:
            matrix[:3] = self._last.matrices[:, :, place].T
        return matrix

    def columns(self, rows: Ints) -> Floats:
        """A copy of these rows', as `columns_of` gives them."""
        if self._last and np.minimum.reduce(places := self._last.column_of.take(rows)) >= 0:
            return self._last.matrices.take(places, axis=2).swapaxes(0, 1)
        return columns_of(self.take(rows))

    def table(self) -> Floats:
        """To read or change. It has one more row at the end, the identity, which an index of -1 finds."""
        self._write_last()
        self._last = None
        return self._table

    def replace(self, family: Columns) -> None:
        if self._last and self._last.rows is not family.rows:  # Else all that is unwritten has been made anew.
            self._write_last()
        self._last, self._is_written = family, False
        if len(family.rows) < _MANY:
            self._write_last()

    def grow(self, rows: int) -> None:
        self._table = grown(self.table()[:-1], rows + 1, np.eye(4))

    def _write_last(self) -> None:
        if self._last and not self._is_written:
            count, self._is_written = len(self._last.rows), True
            numbers = self._last.matrices[:, :, :count].swapaxes(0, 1).reshape(12, -1)
            self._table.reshape(-1, 16)[self._last.sources[:count], :12] = numbers.T
