"""Lights the scene: recorded surfaces, other opaque models, the sky, then transparent models from far to near."""

from typing import Any

import numpy as np

from engine.gpu.objects import R32F, Image, Table
from engine.gpu.state import NO_CHANNELS, Blend, State
from engine.render.frame import Batch, Frame
from engine.render.light_defines import light_defines
from engine.render.light_table import LIGHT_TEXELS, daylight_block, light_table
from engine.render.model_draws import draw_batch, draw_depth, surface_defines
from engine.render.sky import clear_to_ground, draw_sky
from engine.render.stage import DrawingSystem, Stage

_TILES = 24, 14
_DATA_VIEWS = ("visibility", "ao")
_DEPTH_ONLY = State(depth="LESS", depth_write=True, channels=NO_CHANNELS)
_THROUGH_GLASS = Blend("ONE", "SRC1_COLOR")
_RECEIVING = ("MAPS", "TINTS", "HARD_MASKS", "SOFT_MASKS")


class ShadingSystem(DrawingSystem):
    """Reads the batches, the lights in view, and their masks and maps. Draws the scene's picture."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._light_tables = Table(self.device.names), Table(self.device.names)
        self._lists: Image | None = None
        self._uniforms: dict[str, Any] = {}

    def process(self, frame: Frame) -> None:
        device, scene = self.device, frame.targets.scene
        is_data = frame.graphics.view in _DATA_VIEWS
        device.draw_to(scene.picture)
        is_blank = not (frame.has_depth or frame.deferred)
        if is_data:
            device.clear((1, 1, 1, 0), depth=is_blank)
        sky_row = scene.size[1] if is_data else clear_to_ground(device, frame, depth=is_blank)
        self._list_lights(frame)
        self._uniforms = _uniforms(frame)

        defines = self._load_lights(frame, for_transparent=False)
        if frame.deferred:
            device.use("screen_rays.vert", "deferred.frag", user_code=None, RECEIVES=1, **defines).set(**self._uniforms)
            device.fill(State(depth="GREATER"))
        for batch in frame.opaque:
            state = State(depth="LEQUAL", depth_write=not frame.has_depth)
            if batch.look.alpha == "cutout":
                # Holes are cut in depth alone, since a shader that can discard must run even where it is hidden.
                if not frame.has_depth:
                    draw_depth(self.stage, batch, _DEPTH_ONLY._replace(alpha_to_coverage=scene.samples > 1), False)
                state = state._replace(depth="EQUAL")
            self._shade(frame, batch, defines, state)
        draw_sky(device, frame, sky_row)
        if frame.transparent:
            self._blend(frame, State(depth="LEQUAL", blend=_THROUGH_GLASS, srgb=not is_data))

    def _blend(self, frame: Frame, state: State) -> None:
        defines = self._load_lights(frame, for_transparent=True)
        for batch in frame.transparent:
            if batch.look.has_holes:  # Leaves in one mesh cannot be sorted, so their solid parts hide each other.
                draw_depth(self.stage, batch, _DEPTH_ONLY, False)
        for batch in frame.transparent:
            if not batch.look.double_sided:
                self._shade(frame, batch, defines, state)
                continue
            # Far sides first. Flat panes have only one, so they can stay together and in order.
            is_flat = np.ptp(batch.look.mesh.bounds, axis=0).min() == 0
            for part in [batch] if is_flat else (batch._replace(instances=one[None]) for one in batch.instances):
                for cull in (None,) if is_flat else ("FRONT", "BACK"):
                    self._shade(frame, part, defines, state, cull)

    def _shade(
        self, frame: Frame, batch: Batch, defines: dict[str, int], state: State, cull: str | None = None
    ) -> None:
        look = batch.look
        defines = defines | surface_defines(look) | {"OWN_MATERIAL": not batch.material}
        if not look.receives:
            defines |= dict.fromkeys(_RECEIVING, 0)
        program = self.device.use("model.vert", "shade.frag", user_code=look.shader, **defines)
        program.set(**self._uniforms)
        draw_batch(self.stage, batch, program, state, cull)

    def _load_lights(self, frame: Frame, for_transparent: bool) -> dict[str, int]:
        """Upload the lights, and return what a shader must be able to do for them."""
        # A mask knows only the opaque surface, so transparent ones take all their shadows from maps.
        masks = {} if for_transparent else frame.soft_masks | frame.hard_masks
        texels = light_table(frame, frame.whole_maps if for_transparent else frame.maps, masks)
        table = self._light_tables[for_transparent]
        table.write(texels)
        self.device.bind("light_table", table.image)
        self.device.set_block("Daylight", daylight_block(frame, texels))
        return light_defines(frame, for_transparent)

    def _list_lights(self, frame: Frame) -> None:
        """List, for each tile of the screen, the lights that may reach it, but for the first sun."""
        first = min(frame.lights.sun_count, 1)
        if len(frame.lights) == first:
            return
        listed, (across, up) = frame.lights_in_view[first:], _TILES
        rects = [light.rect if frame.graphics.savings.light_tiles else frame.whole_screen for light in listed]
        left, bottom, right, top = (np.array(rects).reshape(-1, 4) / (frame.targets.size * 2) * (_TILES * 2)).T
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


def _uniforms(frame: Frame) -> dict[str, Any]:
    occlusion, numbers = frame.graphics.ambient_occlusion, [light.number for light in frame.lights_in_view]
    return {
        "atlas_texel": (1 / frame.atlas.size[0], 1 / frame.atlas.size[1]) if frame.atlas else (0.0, 0.0),
        "tile_grid": _TILES,
        "occlusion_strength": occlusion.strength if occlusion else 0.0,
        "shown_light": 0 if frame.shown_light is None else numbers.index(frame.shown_light),
        "eye_in_world": tuple(frame.view.eye.tolist()),
        "time": frame.time,
    }
