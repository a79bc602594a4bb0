"""Lights the scene: recorded surfaces, other opaque models, the sky, then transparent models from far to near."""

from typing import Any

import numpy as np

from engine.gpu.objects import R32F, Image, Table
from engine.gpu.state import NO_CHANNELS, Blend, State
from engine.render.frame import Batch, FittedMap, Frame, Mask
from engine.render.light_table import LIGHT_TEXELS, daylight_block, light_table
from engine.render.model_draws import draw_batch, draw_depth, surface_defines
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

    def process(self, frame: Frame) -> None:
        device, scene = self.device, frame.targets.scene
        is_data = frame.graphics.view in _DATA_VIEWS
        device.draw_to(scene.picture)
        is_blank = not (frame.has_depth or frame.deferred)
        if is_data or is_blank:
            device.clear((1, 1, 1, 0) if is_data else None, depth=is_blank)
        self._list_lights(frame)

        defines = self._load_lights(frame, self._light_tables[0], frame.maps, frame.hard_masks | frame.soft_masks)
        if frame.deferred:
            device.use("screen_rays.vert", "deferred.frag", user_code=None, RECEIVES=1, **defines).set(**self._uniforms)
            device.set_state(State(depth="GREATER", srgb=not is_data))
            device.fill()
        for batch in frame.opaque:
            state = State(depth="LEQUAL", depth_write=not frame.has_depth, srgb=not is_data)
            if batch.look.alpha == "cutout":
                # Holes are cut in depth alone, since a shader that can discard must run even where it is hidden.
                if not frame.has_depth:
                    draw_depth(self.stage, batch, _DEPTH_ONLY._replace(alpha_to_coverage=scene.samples > 1), False)
                state = state._replace(depth="EQUAL")
            self._shade(frame, batch, defines, state)
        if not is_data:
            device.use("screen_rays.vert", "sky.frag", SKY=1, FOG=defines["FOG"])
            device.set_state(State(depth="LEQUAL", srgb=True))
            device.fill()
        if frame.transparent:
            self._blend(frame, State(depth="LEQUAL", blend=_THROUGH_GLASS, srgb=not is_data))

    def _blend(self, frame: Frame, state: State) -> None:
        # A mask knows only the opaque surface behind, so these take all their shadows from maps.
        defines = self._load_lights(frame, self._light_tables[1], frame.whole_maps, {})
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

    def _load_lights(
        self, frame: Frame, table: Table, maps: dict[int, FittedMap], masks: dict[Any, Mask]
    ) -> dict[str, int]:
        """Upload the lights, and return what a shader must be able to do for them."""
        graphics, lights, in_view = frame.graphics, frame.lights, frame.lights_in_view
        texels = light_table(frame, maps, masks)
        table.write(texels)
        self.device.bind("light_table", table.image)
        self.device.set_block("Daylight", daylight_block(frame, texels))
        shown = next((place for place, light in enumerate(in_view) if light.number == frame.shown_light), None)
        occlusion = graphics.ambient_occlusion
        self._uniforms: dict[str, Any] = {
            "atlas_texel": (1 / frame.atlas.size[0], 1 / frame.atlas.size[1]) if frame.atlas else (0.0, 0.0),
            "tile_grid": _TILES,
            "occlusion_strength": occlusion.strength if occlusion else 0.0,
            "shown_light": shown or 0,
            "eye_in_world": tuple(frame.view.eye.tolist()),
            "time": frame.time,
        }
        filters = {fitted.settings.filter for fitted in maps.values()}
        kernels = {fitted.settings.kernel for fitted in maps.values()}
        hard_layers = max((mask.layer + 1 for mask in masks.values() if mask.bit > 0), default=0)
        # What lights there are decides this, rather than which are in view, so that turning round compiles nothing.
        return {
            "SUN": lights.sun_count > 0,
            "LISTS": len(lights) > min(lights.sun_count, 1),
            "MORE_SUNS": lights.sun_count > 1 or shown is not None,
            "SPOTS": any(light.kind == "spot" for light in lights.sources),
            "MAPS": bool(maps),
            **{f"USES_{name.upper()}": name in filters for name in ("hard", "vsm", "pcss")},
            "ONLY_KERNEL": min(kernels) if len(kernels) == 1 else 0,
            "TINTS": any(fitted.tinted for fitted in frame.whole_maps.values()),
            "HARD_MASKS": min(hard_layers, 2),
            "SOFT_MASKS": any(mask.bit < 0 for mask in masks.values()),
            "OCCLUSION": None in masks,
            "SAMPLES": frame.targets.samples if masks and frame.targets.samples > 1 else 0,
            "FOG": graphics.fog is not None,
            "SHOW_VISIBILITY": graphics.view == "visibility" and shown is not None,
            "SHOW_OCCLUSION": graphics.view == "ao" or (graphics.view == "visibility" and shown is None),
            "SHOW_CASCADES": graphics.view == "cascades" and shown is not None,
        }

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
