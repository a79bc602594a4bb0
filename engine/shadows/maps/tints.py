"""Draws what glass lets through, in layers, so that a surface between two panes gets only the nearer one's colour.

Layer 0 holds the tint of all the glass at a texel, and the depth of the nearest pane. Each later one is peeled from
the one before: it holds the depth of the next pane, and the tint of those in front of that.
"""

import numpy as np

from engine.geometry.arrays import Ints
from engine.gpu.objects import RGBA32F, Framebuffer, Image
from engine.render.frame import Frame
from engine.shadows.maps.draws import map_draws, submit
from engine.shadows.maps.records import FittedMap
from engine.shadows.maps.tiles import Tiles
from engine.world.extraction import TRANSLUCENT

_MOST_LAYERS, _MOST_TEXELS = 4, 10_000_000
_CLEAR = (1, 1, 1, 1)


class TintLayers:
    def __init__(self, size: tuple[int, int]) -> None:
        """At half the resolution of an atlas of that size."""
        self._size = size[0] // 2, size[1] // 2
        self._layers: list[Framebuffer] = []
        self._peeled_for: object = None
        self._nearer: Framebuffer | None = None
        """A copy of the layer before, kept for as long as each draw peels."""

    @property
    def image(self) -> Image:
        return self._layers[0].color

    def draw(self, frame: Frame, tiles: Tiles, maps: list[FittedMap]) -> None:
        device, drawables, tinted = frame.device, frame.drawables, {r for one in maps if one.tinted for r in one.rects}
        places = np.array([place for place, tile in enumerate(tiles.all) if tile.rect in tinted], np.intp)
        glass = (drawables.flags & TRANSLUCENT).nonzero()[0]
        if len(self._layers) != (count := self._layer_count(frame, glass)):
            image = Image(device.objects, self._size, RGBA32F, layers=count)
            self._layers = [Framebuffer(device.objects, image, layer=layer) for layer in range(count)]
        draws = map_draws(frame, tiles, tiles.pairs(frame, places, glass), tints=True)
        device.draw_to(self._layers[0])
        device.clear(_CLEAR)
        submit(frame, draws)
        # Only the first layer heeds solid casters, so the others last until glass moves.
        key = self.image.serial, tiles, glass.tobytes(), drawables.changed_at[glass].max()
        if key == self._peeled_for or count == 1:
            self._nearer = None
            return
        nearer = self._nearer or Framebuffer(device.objects, Image(device.objects, self._size, RGBA32F))
        self._peeled_for, self._nearer, whole = key, None if frame.waits else nearer, [(0, 0, *self._size)]
        device.bind("source", nearer.color)
        for last, layer in zip(self._layers, self._layers[1:], strict=False):
            device.copy(last, nearer, whole)  # OpenGL cannot read one layer while it draws to another.
            device.draw_to(layer)
            device.clear(_CLEAR)
            submit(frame, draws, peels=True)

    def _layer_count(self, frame: Frame, glass: Ints) -> int:
        half_size = frame.drawables.local_bounds[glass[0], 3:6]
        if len(glass) == 1 and half_size.min() < 0.02 * half_size.max():  # One thin pane.
            return 1
        return min(max(_MOST_TEXELS // (self._size[0] * self._size[1]), 2), _MOST_LAYERS)
