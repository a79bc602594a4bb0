"""Gives `lighting/lighting.glsl` its lights, and draws with it."""

from typing import Any

from engine.gpu.objects import Table
from engine.gpu.state import State
from engine.render.frame import Batch, Frame
from engine.render.light_defines import light_defines
from engine.render.light_table import daylight_block, light_table
from engine.render.model_draws import draw_batch, surface_defines
from engine.render.systems import Stage

TILES = 24, 14
"""Across and up the screen. Each has its own list of lights."""

_RECEIVING = ("MAPS", "TINTS", "HARD_MASKS", "SOFT_MASKS")


class LitDraws:
    """For opaque surfaces, or for transparent ones."""

    def __init__(self, stage: Stage, transparent: bool) -> None:
        self._stage, self._transparent = stage, transparent
        self._table = Table(stage.device.names)
        self._defines: dict[str, int] = {}
        self._uniforms: dict[str, Any] = {}

    def load_lights(self, frame: Frame) -> None:
        """Call this before a frame's draws."""
        # A mask knows only the opaque surface, so transparent ones take all their shadows from maps.
        masks = {} if self._transparent else frame.soft_masks | frame.hard_masks
        texels = light_table(frame, frame.whole_maps if self._transparent else frame.maps, masks)
        self._table.write(texels)
        self._stage.device.bind("light_table", self._table.image)
        self._stage.device.set_block("Daylight", daylight_block(frame, texels))
        self._defines, self._uniforms = light_defines(frame, self._transparent), _uniforms(frame)

    def deferred(self) -> None:
        """Light what the depth pass recorded."""
        device = self._stage.device
        program = device.use("common/screen_rays.vert", "lighting/deferred.frag", user_code=None, RECEIVES=1, **self._defines)
        program.set(**self._uniforms)
        device.fill(State(depth="GREATER"))

    def forward(self, batch: Batch, state: State, soft_cut: bool = False) -> None:
        look = batch.look
        defines = self._defines | surface_defines(look)
        defines |= {"OWN_MATERIAL": not batch.material, "BY_SIDES": look.by_sides, "SOFT_CUT": soft_cut}
        if not look.receives:
            defines |= dict.fromkeys(_RECEIVING, 0)
        program = self._stage.device.use("common/model.vert", "lighting/forward.frag", user_code=look.shader, **defines)
        program.set(**self._uniforms)
        draw_batch(self._stage, batch, program, state)


def _uniforms(frame: Frame) -> dict[str, Any]:
    occlusion, numbers = frame.graphics.ambient_occlusion, [light.number for light in frame.lights_in_view]
    return {
        "tile_grid": TILES,
        "occlusion_strength": occlusion.strength if occlusion else 0.0,
        "shown_light": 0 if frame.shown_light is None else numbers.index(frame.shown_light),
    }
