"""Packs the glyphs of every font and size into one image, on shelves."""

from typing import NamedTuple

import numpy as np

from engine.components.widgets import Area
from engine.geometry.arrays import Pixels, grown

WIDTH = 2048
ROOMY_HEIGHT = 2048
"""Rows. An atlas that passes this is worth renewing, to be rid of glyphs that are no longer shown."""
_HEADROOM = 1.25
"""A new shelf is this much taller than its first glyph, so that the font's other glyphs fit it too."""


class Glyph(NamedTuple):
    area: Area
    """From the pen, which is on the baseline."""
    source: Area
    """In the atlas."""


class GlyphAtlas:
    """It only grows, downwards, so a glyph's texels never move. To be rid of old glyphs, start another."""

    def __init__(self) -> None:
        self.height = 0
        """The rows in use."""
        self.texels: Pixels = np.zeros((0, WIDTH, 4), np.uint8)
        """Premultiplied colours, as of the last `paint`."""
        self._shelves: list[tuple[int, int, int]] = []
        """Each one's height, and the left and top of its free part."""
        self._unpainted: list[tuple[int, int, Pixels]] = []

    def add(self, pixels: Pixels, left: float, top: float) -> Glyph | None:
        """Find room for a bitmap whose top left is that far from the pen. A blank one needs none."""
        rows, columns = (np.flatnonzero(pixels[..., 3].any(axis=axis)).tolist() for axis in (1, 0))
        if not rows:
            return None
        ink = pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        step = -(-ink.shape[1] // (WIDTH - 2))
        ink = ink[:, ::step]  # One that is wider than the atlas is squeezed in.
        height, width = ink.shape[0] + 2, ink.shape[1] + 2  # A clear border keeps filtering from its neighbours.
        x, y = self._allocate(width, height)
        self._unpainted.append((x + 1, y + 1, ink))
        return Glyph(Area(left + columns[0] - step, top + rows[0] - 1, width * step, height), Area(x, y, width, height))

    def _allocate(self, width: int, height: int) -> tuple[int, int]:
        """On the shortest shelf that has room, unless that would be mostly wasted."""
        fitting = [shelf for shelf in self._shelves if height <= shelf[0] <= 2 * height and shelf[1] + width <= WIDTH]
        if fitting:
            self._shelves.remove(shelf := min(fitting))
        else:
            shelf = int(_HEADROOM * height), 0, self.height
            self.height += shelf[0]
        room, x, y = shelf
        self._shelves.append((room, x + width, y))
        return x, y

    def paint(self) -> list[slice]:
        """Put the new glyphs in `texels`, which may grow, and return the bands of rows that changed."""
        if self.height > len(self.texels):
            self.texels = grown(self.texels, 1 << (self.height - 1).bit_length())
        ends: dict[int, int] = {}
        for x, y, ink in self._unpainted:
            self.texels[y : y + len(ink), x : x + ink.shape[1]] = ink
            ends[y] = max(ends.get(y, 0), y + len(ink))
        self._unpainted.clear()
        return [slice(*band) for band in ends.items()]
