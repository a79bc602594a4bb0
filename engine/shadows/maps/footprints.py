"""Rubs moving casters out of the live atlas, by copying back only what they covered."""

import numpy as np

from engine.geometry.arrays import Floats
from engine.gpu.device import Device, Rect
from engine.gpu.objects import Framebuffer, VertexArray
from engine.gpu.state import State
from engine.shadows.maps.cache import Atlas
from engine.shadows.maps.draws import MapDraw
from engine.world.extraction import Drawables

_RESTORING = State(depth="ALWAYS", depth_write=True)
_TEXELS_A_FOOTPRINT = 6000  # About as many can be copied in one sweep for the cost of one scattered footprint.


class Footprints:
    def __init__(self, device: Device) -> None:
        self._device, self._array = device, VertexArray(device.names, 7)
        self.forget()

    def forget(self) -> None:
        self._instances: Floats = np.zeros((0, 28), np.float32)
        self._whole_tiles: list[Rect] = []

    def note(self, drawables: Drawables, draws: list[MapDraw], tiles: list[Rect]) -> None:
        """Keep what `maps/footprint.vert` reads of each: the start of its instance, and its box in its mesh's space.

        Where they crowd their `tiles`, keep those instead.
        """
        count, texels = sum(len(draw.rows) for draw in draws), sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in tiles)
        if count * _TEXELS_A_FOOTPRINT > texels:
            self._instances, self._whole_tiles = self._instances[:0], tiles
            return
        self._instances, self._whole_tiles, first = np.zeros((count, 28), np.float32), [], 0
        for *_, rows, instances in draws:
            own, first = self._instances[first : first + len(rows)], first + len(rows)
            own[:, :20], own[:, 20:27] = instances[:, :20], drawables.local_bounds.take(rows, axis=0)

    def restore(self, atlas: Atlas) -> None:
        """The live atlas must be the framebuffer in use."""
        if self._whole_tiles:
            self._device.copy(atlas.still, atlas.live, self._whole_tiles)
        elif len(self._instances):
            self._draw(atlas.still)

    def _draw(self, still: Framebuffer) -> None:
        device = self._device
        program = device.use("maps/footprint.vert", "maps/restore.frag", OWNERS=bool(still.colors))
        program.set(atlas_texel=(1 / still.size[0], 1 / still.size[1]))
        for name, image in zip(("still_depths", "still_owners"), (still.depth, *still.colors), strict=False):
            if image:
                device.bind(name, image)
        device.set_state(_RESTORING)
        device.draw_generated(self._array, 6, self._instances)
