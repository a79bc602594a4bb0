"""The quads of the whole interface, in order and in one array that is kept between frames."""

from bisect import bisect_left
from collections.abc import Callable
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.assets.material import Texture
from engine.geometry.arrays import Floats, Ints
from engine.play.ui.quads import QUAD

Order: TypeAlias = tuple[float, ...]
"""Names a piece, and sorts it: greater ones cover lesser."""

_QUAD_BYTES = QUAD.dtype.itemsize


class Batch(NamedTuple):
    """One draw. Boxes and glyphs go with any picture, so only a change of picture starts another."""

    quads: NDArray[Any]
    texture: Texture | None


class DrawList:
    """It is made of pieces, each some quads with at most one picture, which may be pinned to an entity."""

    def __init__(self) -> None:
        self._orders: list[Order] = []
        self._pieces: list[bytes] = []
        self._textures: list[Texture | None] = []
        self._pins: list[int] = []
        self._is_assembled = False

    def put(self, order: Order, quads: bytes, texture: Texture | None = None, pin: int = 0) -> None:
        """Add a piece or replace it. `pin` is the entity that it follows, or 0."""
        index = bisect_left(self._orders, order)
        replaced = slice(index, index + (self._orders[index : index + 1] == [order]))
        if replaced.stop > index and self._textures[index] is texture and self._pins[index] == pin:
            self._is_assembled &= len(quads) == len(self._pieces[index])
            self._pieces[index] = quads
            if self._is_assembled:
                self._bytes[self._starts[index] : self._starts[index + 1]] = quads
        else:
            self._orders[replaced], self._pieces[replaced] = [order], [quads]
            self._textures[replaced], self._pins[replaced] = [texture], [pin]
            self._is_assembled = False

    def remove(self, order: Order) -> None:
        index = bisect_left(self._orders, order)
        del self._orders[index], self._pieces[index], self._textures[index], self._pins[index]
        self._is_assembled = False

    def batches(self, pixels_of: Callable[[Ints], Floats]) -> list[Batch]:
        """`pixels_of` says where entities are shown."""
        if not self._is_assembled:
            self._assemble()
        if len(self._pinned_entities):
            self._quad_pins[self._pinned_quads] = pixels_of(self._pinned_entities).repeat(self._pinned_counts, axis=0)
        return self._batches

    def _assemble(self) -> None:
        self._bytes = bytearray().join(self._pieces)
        quads = np.frombuffer(self._bytes, QUAD.dtype)
        counts = np.fromiter(map(len, self._pieces), np.intp, len(self._pieces)) // _QUAD_BYTES
        self._starts: list[int] = [0, *(counts.cumsum() * _QUAD_BYTES).tolist()]
        pins = np.array(self._pins, np.intp)
        is_pinned = pins != 0
        self._pinned_entities, self._pinned_counts = pins[is_pinned], counts[is_pinned]
        self._pinned_quads, self._quad_pins = is_pinned.repeat(counts).nonzero()[0], quads["pin"]
        self._batches: list[Batch] = []
        first, current = 0, None
        for texture, start in compress(zip(self._textures, self._starts, strict=False), self._textures):
            if current is not None and texture is not current:
                self._batches.append(Batch(quads[first : start // _QUAD_BYTES], current))
                first = start // _QUAD_BYTES
            current = texture
        if len(quads):
            self._batches.append(Batch(quads[first:], current))
        self._is_assembled = True
