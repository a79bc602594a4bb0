"""Which rows of the table of transforms a game may have written, so that they need not all be compared.

A `Transform` notes each assignment. A view such as `position` can be written in ways that nothing hears of, so its row
counts as written for as long as the view lives. What writes straight to the table calls `note_writes` afterwards.
"""

from collections import deque
from collections.abc import Callable, Collection
from itertools import islice

import numpy as np

FEW = 48
"""More rows than this are handled as an array."""

_written: set[int] = set()
"""Since the last entry of the log."""
_lent: dict[int, int] = {}
"""The row of each living `Loan`, by its id."""
_log: deque[Collection[int]] = deque(maxlen=64)

note_write = _written.add


def note_writes(rows: Collection[int]) -> None:
    """The log keeps them, so they must not change."""
    _log.append(rows)
    Journal.entries += 1


class Loan:
    """Held by a view of a row. It keeps the row's owner alive, so that the row goes to no other."""

    __slots__ = ("_owner",)

    def __init__(self, owner: object, row: int) -> None:
        self._owner, _lent[id(self)] = owner, row

    def __del__(self, note: Callable[[int], None] = note_write, end: Callable[[int], int] = _lent.pop) -> None:
        note(end(id(self)))


class Journal:
    """One reader's place in the log."""

    entries = 0
    """Counts all that there have been."""

    def __init__(self) -> None:
        self._read: int | None = None

    def unread(self) -> list[Collection[int]] | None:
        """Groups of the rows that may have been written since `clear`; None if any may have been."""
        lent = [[*_lent.values()]] if _lent else []  # First, as a loan that ends meanwhile moves to the written.
        if _written:
            _log_written()
        if self._read == Journal.entries:
            return [*lent]
        if self._read is None or Journal.entries - self._read > len(_log):
            return None
        return [*lent, *islice(reversed(_log), Journal.entries - self._read)]

    def clear(self) -> None:
        """The reader has seen the table as it stands."""
        if _written:
            _log_written()
        self._read = Journal.entries


def _log_written() -> None:
    rows = [*_written]
    _written.difference_update(rows)
    note_writes(rows if len(rows) <= FEW else np.fromiter(rows, np.intp, len(rows)))
