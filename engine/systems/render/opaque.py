"""Lights all that is opaque: recorded surfaces, other models, and then the sky."""

import numpy as np

from engine.gpu.objects import R32F, Image
from engine.gpu.state import DEPTH_ONLY, State
from engine.render.frame import Batch, Frame
from engine.render.light_table import LIGHT_TEXELS
from engine.render.lighting import TILES, LitDraws
from engine.render.model_draws import draw_depth
from engine.render.sky import clear_to_ground, draw_sky
from engine.render.systems import DrawingSystem, Stage


class ShadingSystem(DrawingSystem):
    """Reads the opaque batches, the lights in view, and their masks and maps. Draws the scene's picture."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._lit = LitDraws(stage, transparent=False)
        self._lists: Image | None = None

    def process(self, frame: Frame) -> None:
        device, scene = self.device, frame.targets.scene
        device.draw_to(scene.picture)
        is_blank = not (frame.has_depth or frame.deferred)
        if frame.shows_data:
            device.clear((1, 1, 1, 0), depth=is_blank)
        sky_row = scene.size[1] if frame.shows_data else clear_to_ground(device, frame, depth=is_blank)
        self._list_lights(frame)
        self._lit.load_lights(frame)
        if frame.deferred:
            self._shade_recorded(frame)
        for batch in frame.opaque:
            if batch.look.alpha == "cutout":
                self._shade_cutouts(frame, batch)
            else:
                self._lit.forward(batch, State(depth="LEQUAL", depth_write=not frame.has_depth))
        draw_sky(device, frame, sky_row)

    def _shade_recorded(self, frame: Frame) -> None:
        picture = frame.targets.scene.picture
        if frame.graphics.savings.culling:
            self.device.draw_to(picture, (0, 0, picture.size[0], frame.view.rows_below_top(frame.extents.receiver_box)))
        self._lit.deferred()
        self.device.draw_to(picture)

    def _shade_cutouts(self, frame: Frame, batch: Batch) -> None:
        """Depth goes first, since a shader that both discards and writes depth must run even where it is hidden."""
        is_soft = frame.targets.samples > 1
        if not frame.has_depth:
            draw_depth(self.stage, batch, DEPTH_ONLY._replace(alpha_to_coverage=is_soft))
        self._lit.forward(batch, State(depth="EQUAL"), soft_cut=is_soft)

    def _list_lights(self, frame: Frame) -> None:
        """List, for each tile of the screen, the lights that may reach it, but for the first sun."""
        first = min(frame.lights.sun_count, 1)
        if len(frame.lights) == first:
            return
        listed, (across, up) = frame.lights_in_view[first:], TILES
        rects = [light.rect if frame.graphics.savings.light_tiles else frame.whole_screen for light in listed]
        left, bottom, right, top = (np.array(rects).reshape(-1, 4) / (frame.targets.size * 2) * (TILES * 2)).T
        columns, rows = np.arange(across)[:, None], np.arange(up)[:, None, None]
        reaches = ((columns + 1 >= left) & (columns <= right) & (rows + 1 >= bottom) & (rows <= top)).reshape(
            across * up, -1
        )
        tile, light = reaches.nonzero()
        entry = reaches.cumsum(axis=1)[tile, light] - 1
        lists = np.full((across * up, int(entry.max(initial=-1)) + 2, 1), -1, np.float32)
        lists[tile, entry, 0] = (light + first) * LIGHT_TEXELS
        if self._lists is None or self._lists.size[0] < lists.shape[1]:
            self._lists = Image(self.device.names, (lists.shape[1] + 8, across * up), R32F)
        self._lists.write(lists)
        self.device.bind("light_lists", self._lists)
