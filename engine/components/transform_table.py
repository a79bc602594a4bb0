"""The table that holds every transform's numbers, one row each."""

import heapq
import struct
from functools import partial

import numpy as np

from engine.core.errors import UsageError
from engine.geometry.arrays import Floats

CAPACITY = 1 << 20
WIDTH = 10
POSITION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)

# The table never grows, so a view of a row stays good; the system only backs the pages that get written.
TABLE: Floats = np.zeros((CAPACITY, WIDTH))
CELLS = TABLE.data.cast("B").cast("d")
"""The same numbers, flat. Reading or writing one through this is several times faster than through numpy."""

write_row = partial(struct.Struct(f"{WIDTH}d").pack_into, CELLS)
"""Takes a byte offset and the numbers."""

_free: list[int] = []
_unused = iter(range(CAPACITY))


def take_row() -> int:
    """The lowest free row, which keeps the part in use short."""
    row = heapq.heappop(_free) if _free else next(_unused, None)
    if row is None:
        raise UsageError(f"there can be at most {CAPACITY:,} transforms at once")
    return row


def free_row(row: int) -> None:
    heapq.heappush(_free, row)
