"""A copy of some transforms' numbers, to find out which have changed."""

from collections.abc import Callable, Collection
from itertools import chain

import numpy as np

from engine.components.transform_journal import FEW, Journal
from engine.components.transform_table import IDENTITY_ROW, ROW_BYTES, TABLE, WIDTH
from engine.geometry.arrays import Floats, Ints, grown

NO_SLOTS: Ints = np.zeros(0, np.intp)
_NO_SLOT = -1
_WHOLE_ROW = np.dtype(f"V{ROW_BYTES}")  # numpy scatters these faster than rows of numbers.


class Snapshot:
    """Each slot follows one row of the table. It compares the rows that the journal lists, or else all."""

    def __init__(self) -> None:
        self.table_rows: Ints = NO_SLOTS
        self.numbers: Floats = np.zeros((0, WIDTH))
        """By slot, as they were last accepted."""
        self._slots: Ints = np.full(1, _NO_SLOT)
        """By row of the table. The last stands for all beyond it."""
        self._journal = Journal()
        self._compared: Floats | None = None
        """All the numbers that `changed` last read, if it read all."""

    def grow(self, slots: int) -> None:
        self.table_rows = grown(self.table_rows, slots, IDENTITY_ROW)
        self.numbers = grown(self.numbers, slots, TABLE[IDENTITY_ROW])

    def follow(self, slot: int, table_row: int) -> None:
        """The slot's numbers are left as they are, until they are accepted."""
        if table_row + 1 >= len(self._slots):
            self._slots = grown(self._slots, 2 * (table_row + 1), _NO_SLOT)
        self.table_rows[slot], self._slots[table_row] = table_row, slot

    def release(self, slot: int) -> None:
        self._slots[self.table_rows.item(slot)] = _NO_SLOT
        self.table_rows[slot] = IDENTITY_ROW

    def changed(self) -> Ints:
        """The slots that differ from the table, in order. They go on differing until `accept`."""
        self._compared = None
        if (groups := self._journal.unread()) == []:
            return NO_SLOTS
        if groups is None or (count := sum(map(len, groups))) > max(len(self.numbers) // 2, FEW):
            self._compared = TABLE.take(self.table_rows, axis=0)
            changed = differing_rows(self._compared, self.numbers)
        else:
            changed = self._changed_of_few(groups) if count <= FEW else self._changed_of_many(groups)
        if not len(changed):
            self._journal.clear()
        return changed

    def _changed_of_few(self, groups: list[Collection[int]]) -> Ints:
        last, found = len(self._slots) - 1, set[int]()
        for row in chain.from_iterable(groups):
            slot = self._slots.item(row if row < last else last)
            if slot != _NO_SLOT and TABLE[row].tobytes() != self.numbers[slot].tobytes():
                found.add(slot)
        return np.array(sorted(found)) if found else NO_SLOTS

    def _changed_of_many(self, groups: list[Collection[int]]) -> Ints:
        is_listed = np.zeros(len(self.numbers) + 1, bool)
        for rows in groups:
            is_listed[self._slots.take(np.asarray(rows, np.intp), mode="clip")] = True
        slots = is_listed[:_NO_SLOT].nonzero()[0]
        now = TABLE.take(self.table_rows.take(slots), axis=0)
        return slots.take(differing_rows(now, self.numbers.take(slots, axis=0)))

    def accept(self, slots: Ints, check: Callable[[Ints, Floats], None] = lambda *_: None) -> None:
        """Straight after `changed`: take in what the table holds for these slots, which must include all those.

        First `check` is shown slots and their numbers, and may raise.
        """
        whole, self._compared = self._compared, None
        if whole is not None and 2 * len(slots) > len(whole):  # Swapping it in is quicker than scattering most rows.
            check(np.arange(len(whole)), whole)
            self.numbers = whole
        else:
            check(slots, numbers := TABLE.take(self.table_rows.take(slots), axis=0))
            self.numbers.view(_WHOLE_ROW)[slots] = numbers.view(_WHOLE_ROW)
        self._journal.clear()


def differing_rows(first: Floats, second: Floats) -> Ints:
    """Of two (n, 10) arrays, bit for bit."""
    differs = first.view(np.int64) != second.view(np.int64)
    if not (count := np.count_nonzero(differs)):
        return NO_SLOTS
    if count * 50 < len(first):
        return np.array(sorted({cell // WIDTH for cell in differs.ravel().nonzero()[0].tolist()}))
    # Ten flags are ten bytes: two overlapping words of eight cover them, several times quicker than `any`.
    head, tail = (differs[:, part].view(np.int64)[:, 0] for part in (slice(8), slice(-8, None)))
    rows: Ints = (head | tail).astype(bool).nonzero()[0]
    return rows
