"""Binds the lights and every technique's shadows for `lighting/lighting.glsl`, and draws with it."""

from typing import Any

import numpy as np

from engine.components.techniques import ShadowMaps, ShadowVolumes
from engine.gpu.program import Program, Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.light_table import DAYLIGHT, daylight_block, light_table, tile_lists
from engine.render.model_draws import MODEL_VERTEX, Defines, draw_batch, surface_defines, use_program
from engine.render.pictures import PicturedTable
from engine.render.records import Batch, DepthPrepass, GBuffer, SceneColor, VisibleSet
from engine.render.sky_inputs import sky_inputs
from engine.shadows.maps.records import ShadowAtlas, bind_atlas
from engine.shadows.maps.requests import COMPANION
from engine.shadows.masks import MASKS_A_SLICE, Mask, SoftMasks, StencilMasks
from engine.shadows.sky.records import SkyShadows, bind_sky
from engine.world.extraction import BACKLIT, CUTOUT, PROXIED, SHADED, TRANSLUCENT
from engine.world.layers import DEFAULT, EVERY_LAYER
from engine.world.lights import Kind

_DEFERRED = Shader("lighting/deferred.frag", "common/screen_rays.vert")
_FORWARD = Shader("lighting/forward.frag", MODEL_VERTEX)
_NOT_RECEIVING = dict.fromkeys(("MAPS", "TINTS", "HARD_MASKS", "SOFT_MASKS", "SKY_SHADOWS"), 0)


def color_defines(frame: Frame, scene: SceneColor, is_blended: bool = False) -> dict[str, int]:
    """How a shader is to write the scene's colour. What is blended is encoded as sRGB by the driver, or it would be
    blended wrongly; for the rest, a software driver's own encoding is slower than a shader's.
    """
    encodes = frame.device.is_software and not (is_blended or scene.is_linear or frame.shows_data)
    return {"LINEAR_LIGHT": scene.is_linear, "ENCODE_SRGB": encodes}


class LightingPass:
    """Lights opaque surfaces, or transparent ones. A mask knows only the opaque surface, so those use maps alone."""

    def __init__(self, frame: Frame) -> None:
        self._table = PicturedTable(frame)
        self._defines: dict[str, Any] = {}
        self._of_lights: tuple[object, dict[str, int]] = None, {}
        self._uniforms: dict[str, Any] = {}
        self._variant: frozenset[object] = frozenset()
        self._srgb = self._seals = False

    def bind(self, frame: Frame, scene: SceneColor, transparent: bool) -> None:
        """Call this before a system's lit draws."""
        device, visible, atlas = frame.device, frame[VisibleSet], frame.get(ShadowAtlas)
        masks, has_occlusion = ({}, False) if transparent else _bind_masks(frame)
        bind_atlas(device, atlas)
        frame[DepthPrepass].bind(device)
        sky, projects = sky_inputs(frame.graphics, frame.lights), self._table.gather(frame, frame.graphics.sky.panorama)
        table = light_table(frame, visible.lights, masks, atlas, self._table, transparent)
        device.set_block(DAYLIGHT.block_name, daylight_block(frame, sky, table))
        inputs = frame.lights.kinds, frame.drawables.any_flags, transparent, has_occlusion
        if inputs != self._of_lights[0]:
            self._of_lights = inputs, _light_defines(*inputs)
        self._defines = {
            **self._of_lights[1],
            **_view_defines(frame, visible),
            **color_defines(frame, scene, transparent),
            **sky.defines,
            "PROJECTS": projects,
        }
        self._srgb = not (self._defines["ENCODE_SRGB"] or frame.shows_data)
        occlusion, numbers = frame.graphics.ambient_occlusion, [light.number for light in visible.lights]
        self._uniforms = {
            "occlusion_strength": occlusion.strength if occlusion else 0.0,
            "shown_light": 0 if visible.shown_light is None else numbers.index(visible.shown_light),
            **sky.uniforms,
        }
        if shadows := frame.get(SkyShadows):
            self._defines |= bind_sky(device, shadows, not transparent)
            self._uniforms |= {"sky_levels": shadows.levels, "sky_floor": frame.graphics.sky.floor}
        if self._defines["LISTS"]:
            lists = tile_lists(frame, visible.lights)
            self._uniforms["light_lists"] = len(table), lists.shape[1]
            table = np.concatenate([table, lists.reshape(-1, 4)])
        self._table.write(table)
        if self._table.first_picture:
            self._uniforms["first_picture"] = self._table.first_picture
        device.bind("light_table", self._table.image)
        self._seals = atlas.has_thin_casters if atlas else self._seals  # So that looking away compiles nothing.
        self._defines["SEALS"] = self._defines["SEALS"] and (self._seals or transparent)
        if self._defines["SAMPLES"]:
            self._defines["SAMPLE_OFFSETS"] = frame[DepthPrepass].sample_offsets
        self._variant = frozenset(self._defines.items())
        if self._defines.get("USES_PCSS") or self._defines["TINTS"]:
            low, high = map(tuple, (visible.caster_box - frame.view.eye).tolist())
            self._uniforms |= {"casters_low": low, "casters_high": high}

    def use(self, frame: Frame, shader: Shader, user_code: str | None = None, /, **defines: int | str) -> Program:
        """Choose a shader that includes `lighting/lighting.glsl`."""
        program = frame.device.use(shader, user_code, **self._defines | defines)
        program.set(**self._uniforms)
        return program

    def draw_deferred(self, frame: Frame, resolves: bool) -> None:
        """Light what is in the G-buffer: into a picture with the same samples, or one that it `resolves` them to."""
        device, samples = frame.device, frame.targets.samples
        by_runs = samples > 1 and not resolves
        if frame.waits and samples > 1:  # Which of the two is needed changes with what is in view.
            self.use(frame, _DEFERRED, RECEIVES=1, ONE_RUN=resolves)
        program = self.use(frame, _DEFERRED, RECEIVES=1, ONE_RUN=by_runs)
        program.set(own_layers=DEFAULT)
        state = RenderState(depth=None if resolves else "GREATER", srgb=self._srgb)
        if not by_runs:
            return device.fill(state)
        for first in range(samples):
            device.only_samples((1 << samples) - (1 << first))
            program.set(first_sample=first)
            device.fill(state)
        device.only_samples(None)

    def draw_forward(self, frame: Frame, batch: Batch, state: RenderState) -> None:
        key = batch.key

        def variant() -> tuple[Shader, str | None, Defines]:
            defines = self._defines | surface_defines(key) | {"BY_SIDES": key.by_sides}
            return _FORWARD, key.shader, defines if key.receives else defines | _NOT_RECEIVING

        program = use_program(frame, batch, (self._variant, key.double_sided), variant)
        program.set(**self._uniforms)
        program.set(own_layers=key.layers)
        draw_batch(frame, batch, program, state._replace(srgb=True) if self._srgb else state)


def _bind_masks(frame: Frame) -> tuple[dict[int, Mask], bool]:
    """Returns each light's mask, and whether there is one of ambient occlusion."""
    device, hard, soft, gbuffer = frame.device, frame.get(StencilMasks), frame.get(SoftMasks), frame.get(GBuffer)
    device.bind("hard_masks" if frame.targets.samples == 1 else "hard_sample_masks", hard and hard.image)
    device.bind("soft_masks", soft and soft.slices[0].color)
    device.bind("gbuffer", gbuffer and gbuffer.target.color)
    return (hard.lights if hard else {}) | (soft.lights if soft else {}), bool(soft and soft.occlusion)


def _light_defines(kinds: list[Kind], flags: int, transparent: bool, has_occlusion: bool) -> dict[str, int]:
    """They go by the lights that there are, rather than by those in view, so that walking about compiles nothing."""
    techniques, suns = [how for _, how, _ in kinds if how], sum(kind == "sun" for kind, _, _ in kinds)
    maps = {how for how in techniques if isinstance(how, ShadowMaps)}
    masked = [how for how in techniques if not isinstance(how, ShadowMaps)]
    if masked and (transparent or flags & (CUTOUT | SHADED | PROXIED | BACKLIT)):
        maps.add(COMPANION)
    masked = [] if transparent else masked
    hard = sum(isinstance(how, ShadowVolumes) and how.softening == "none" for how in masked)
    kernels = {how.kernel for how in maps}
    return {
        "SUN": suns > 0,
        "LISTS": len(kinds) > min(suns, 1),
        "SPOTS": any(kind == "spot" for kind, _, _ in kinds),
        "LAYERS": any(layers != EVERY_LAYER for _, _, layers in kinds),
        "MAPS": bool(maps),
        **{f"USES_{name.upper()}": 1 for name in sorted({how.filter for how in maps})},
        # Volumes cast walls' shadows themselves, and leak at none, but only on what is opaque.
        "SEALS": bool(maps) and (transparent or not all(isinstance(how, ShadowVolumes) for how in techniques)),
        "ONLY_KERNEL": min(kernels) if len(kernels) == 1 else 0,
        "TINTS": bool(techniques and flags & TRANSLUCENT),
        "HARD_MASKS": min(-(-hard // MASKS_A_SLICE), 2),
        "SOFT_MASKS": len(masked) > hard or has_occlusion,
        "OCCLUSION": has_occlusion,
    }


def _view_defines(frame: Frame, visible: VisibleSet) -> dict[str, int]:
    view, shows_light = frame.graphics.view, visible.shown_light is not None
    return {
        "MORE_SUNS": frame.lights.sun_count > 1 or shows_light,
        "SAMPLES": frame.targets.samples if frame.targets.samples > 1 else 0,
        "FOG": frame.graphics.fog is not None,
        "SHOW_VISIBILITY": view == "visibility" and shows_light,
        "SHOW_OCCLUSION": view == "ao" or (view == "visibility" and not shows_light),
        "SHOW_SKY": view == "sky",
        "SHOW_CASCADES": view == "cascades" and shows_light,
    }
