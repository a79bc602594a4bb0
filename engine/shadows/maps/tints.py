"""Draws what glass lets through, in layers, so that a surface between two panes gets only the nearer one's colour.

Layer 0 holds the tint of all the glass at a texel, and the depth of the nearest pane. Each later one is peeled from
the one before: it holds the depth of the next pane, and the tint of those in front of that.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from engine.geometry.arrays import Bools, Ints
from engine.gpu.device import Rect
from engine.gpu.objects import RGBA32F, Framebuffer, Image
from engine.render.frame import Frame
from engine.shadows.maps.draws import MapDraw, map_draws, submit
from engine.shadows.maps.packing import halved
from engine.shadows.maps.tiles import Tile, Tiles
from engine.world.extraction import TRANSLUCENT

_MOST_LAYERS, _MOST_TEXELS = 4, 10_000_000
_CLEAR = (1, 1, 1, 1)


class TintLayers:
    def __init__(self, size: tuple[int, int]) -> None:
        """At half the resolution of an atlas of that size."""
        self._size = size[0] // 2, size[1] // 2
        self._layers: list[Framebuffer] = []
        self._holds_for: object = None
        self._drawn: dict[Rect, tuple[Tile, Ints]] = {}
        """Each tile that is up to date, with the glass in it."""
        self._nearer: Framebuffer | None = None
        """A copy of the layer before, kept for as long as each draw peels."""

    @property
    def image(self) -> Image:
        return self._layers[0].color

    def draw(self, frame: Frame, tiles: Tiles, changed: Bools) -> None:
        """Only the first layer heeds solid casters, so the others last until a tile or some glass moves."""
        device, drawables = frame.device, frame.drawables
        glass = (drawables.flags & TRANSLUCENT).nonzero()[0]
        if len(self._layers) != (count := self._layer_count(frame, glass)):
            image = Image(device.objects, self._size, RGBA32F, layers=count)
            self._layers = [Framebuffer(device.objects, image, layer=layer) for layer in range(count)]
        holds_for = self.image.serial, glass.tobytes(), drawables.changed_at.take(glass).tobytes()
        old = self._drawn if holds_for == self._holds_for and not frame.waits else {}
        self._holds_for = holds_for
        tinted = [(place, tile) for place, tile in enumerate(tiles.all) if tile.tinted]
        new = [place for place, tile in tinted if tile.rect not in old or old[tile.rect][0] != tile]
        places, rows = tiles.pairs(frame, np.array(new, np.intp), glass)
        self._drawn = {
            tile.rect: (tile, rows[places == place]) if place in new else old[tile.rect] for place, tile in tinted
        }
        glazed = [place for place in new if place in places]
        if new:  # Where the first layer shows no glass, no other is read.
            self._clear(frame, self._layers[0], _halved(tiles, new))
        self._peel(frame, _halved(tiles, glazed), map_draws(frame, tiles, (places, rows), tints=True))
        kept = {place: self._drawn[tile.rect][1] for place, tile in tinted if place not in new}
        if stale := {place: own for place, own in kept.items() if changed[place] and len(own)}:
            pairs = np.repeat([*stale], [*map(len, stale.values())]), np.concatenate([*stale.values()])
            self._clear(frame, self._layers[0], _halved(tiles, stale))
            submit(frame, map_draws(frame, tiles, pairs, tints=True))

    def _peel(self, frame: Frame, rects: list[Rect], draws: list[MapDraw]) -> None:
        """Draw every layer of some tiles. The first must be clear, and be the one that is drawn to."""
        submit(frame, draws)
        device, nearer = frame.device, None
        for before, layer in pairwise(self._layers if draws else ()):
            # OpenGL cannot read one layer while it draws to another.
            nearer = nearer or self._nearer or Framebuffer(device.objects, Image(device.objects, self._size, RGBA32F))
            device.copy(before, nearer, rects)
            device.bind("source", nearer.color)
            self._clear(frame, layer, rects)
            submit(frame, draws, peels=True)
        self._nearer = None if frame.waits else nearer

    def _clear(self, frame: Frame, layer: Framebuffer, rects: list[Rect]) -> None:
        for rect in rects:
            frame.device.draw_to(layer, rect)
            frame.device.clear(_CLEAR)
        frame.device.draw_to(layer)

    def _layer_count(self, frame: Frame, glass: Ints) -> int:
        half_size = frame.drawables.local_bounds[glass[0], 3:6]
        if len(glass) == 1 and half_size.min() < 0.02 * half_size.max():  # One thin pane.
            return 1
        return min(max(_MOST_TEXELS // (self._size[0] * self._size[1]), 2), _MOST_LAYERS)


def _halved(tiles: Tiles, places: Iterable[int]) -> list[Rect]:
    return list(map(halved, tiles.rects(places)))
