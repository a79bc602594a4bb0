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

Locator: TypeAlias = Callable[[Ints], Floats]
"""`Pins.locate` or `Pins.depths`, for one camera."""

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
        self.occluded: set[Order] = set()
        """The pinned pieces that hide behind the scene."""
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

    def occlude(self, order: Order, is_occluded: bool) -> None:
        if is_occluded != (order in self.occluded):
            self.occluded ^= {order}
            self._is_assembled = False

    def remove(self, order: Order) -> None:
        index = bisect_left(self._orders, order)
        del self._orders[index], self._pieces[index], self._textures[index], self._pins[index]
        self.occluded.discard(order)
        self._is_assembled = False

    def batches(self, pixels_of: Locator, depths_of: Locator) -> list[Batch]:
        if not self._is_assembled:
            self._assemble()
        if len(self._pinned_entities):
            pixels = pixels_of(self._pinned_entities)
            self._quad_pins[self._pinned_quads] = pixels.repeat(self._pinned_counts, axis=0)
            if self.occluded:
                hiding = depths_of(self._pinned_entities) * self._is_occluded
                self._quad_depths[self._pinned_quads] = hiding.repeat(self._pinned_counts)
        return self._batches

    def _assemble(self) -> None:
        self._bytes = bytearray().join(self._pieces)
        quads = np.frombuffer(self._bytes, QUAD.dtype)
        counts = np.fromiter(map(len, self._pieces), np.intp, len(self._pieces)) // _QUAD_BYTES
        self._starts: list[int] = [0, *(counts.cumsum() * _QUAD_BYTES).tolist()]
        pins = np.array(self._pins, np.intp)
        is_pinned = pins != 0
        self._pinned_entities, self._pinned_counts = pins[is_pinned], counts[is_pinned]
        self._pinned_quads = is_pinned.repeat(counts).nonzero()[0]
        self._quad_pins, self._quad_depths = quads["pin"][:, :2], quads["pin"][:, 2]
        if self.occluded:
            self._is_occluded = np.fromiter(map(self.occluded.__contains__, self._orders), bool)[is_pinned]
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
