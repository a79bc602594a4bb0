"""The table that holds every transform's numbers, one row each."""

import ctypes
import heapq
import struct
from functools import partial
from typing import Any

import numpy as np

from engine.core.errors import UsageError
from engine.geometry.arrays import Floats

CAPACITY = (1 << 20) + 1
WIDTH = 10
POSITION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)

# The table never grows, so a view of a row stays good; the system only backs the pages that get written.
TABLE: Floats = np.zeros((CAPACITY, WIDTH))
IDENTITY_ROW = 0
"""It belongs to no transform, and never changes."""
TABLE[IDENTITY_ROW] = (0, 0, 0, 0, 0, 0, 1, 1, 1, 1)
CELLS = TABLE.data.cast("B").cast("d")
"""The same numbers, flat. Reading or writing one through this is several times faster than through numpy."""

MEMORY: Any = (ctypes.c_char * TABLE.nbytes).from_buffer(TABLE.data)
"""The same again, but not as an array: numpy keeps an array made on this alive for as long as any view of it lives."""

ROW_BYTES = WIDTH * TABLE.itemsize
_ROW = struct.Struct(f"{WIDTH}d")
read_row, write_row = partial(_ROW.unpack_from, CELLS), partial(_ROW.pack_into, CELLS)
"""Each takes an offset in bytes, and the second then takes the numbers."""

_free: list[int] = []
_unused = iter(range(1, CAPACITY))


def take_row() -> int:
    """The lowest free row, which keeps the part in use short."""
    row = heapq.heappop(_free) if _free else next(_unused, None)
    if row is None:
        raise UsageError(f"there can be at most {CAPACITY - 1:,} transforms at once")
    return row


free_row = partial(heapq.heappush, _free)
"""It needs no globals, so it still works while Python is exiting."""
