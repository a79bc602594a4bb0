"""Which rows of the table of transforms a game may have written, so that they need not all be compared.

A `Transform` notes each assignment. A view such as `position` can be written in ways that nothing hears of, so its row
counts as written for as long as the view lives. What writes straight to the table calls `note_writes` afterwards.
"""

from collections.abc import Callable
from weakref import WeakSet

from engine.geometry.arrays import Ints

FEW = 48
"""Looking at more rows than this one by one is no quicker than comparing thousands at once."""

_written: set[int] = set()
_lent: dict[int, int] = {}
"""The row of each living `Loan`, by its id."""

note_write = _written.add


def note_writes(rows: Ints) -> None:
    if len(rows) > FEW:
        Journal.era += 1
        _written.clear()
    else:
        _written.update(rows.data)


class Loan:
    """Held by a view of a row. It keeps the row's owner alive, so that the row goes to no other."""

    __slots__ = ("_owner",)

    def __init__(self, owner: object, row: int) -> None:
        self._owner, _lent[id(self)] = owner, row

    def __del__(self, note: Callable[[int], None] = note_write, end: Callable[[int], int] = _lent.pop) -> None:
        note(end(id(self)))


class Journal:
    """One reader's account of the writes."""

    era = 0
    """Counts the writes of too many rows to list."""

    def __init__(self) -> None:
        self._rows: set[int] = set()
        self._era = -1
        _journals.add(self)

    def rows(self) -> set[int] | None:
        """All that may have been written since `clear`; None if they are many, or not known."""
        if len(_lent) > FEW:
            return None
        lent = set(_lent.values())  # First, as a loan that ends meanwhile moves to the written.
        if _written:
            written = _written.copy()
            _written.difference_update(written)
            for journal in _journals:
                journal._add(written)
        return None if self._era != Journal.era else self._rows | lent

    def _add(self, rows: set[int]) -> None:
        if len(self._rows) + len(rows) > FEW:
            self._era = -1
        else:
            self._rows |= rows

    def clear(self) -> None:
        """The reader has seen the table as it stands."""
        if _written:
            self.rows()
        self._rows.clear()
        self._era = Journal.era


_journals: WeakSet[Journal] = WeakSet()
