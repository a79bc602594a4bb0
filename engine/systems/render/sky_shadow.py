"""Keeps probes of the sky's light round each camera."""

import warnings

import numpy as np

from engine.core.errors import GnomonError, GnomonWarning
from engine.gpu.objects import R32F, Framebuffer, Image
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.records import DepthPrepass, GBuffer, VisibleSet
from engine.render.surfaces import visible_surfaces
from engine.render.systems import RenderSystem
from engine.shadows.embree import require_embree
from engine.shadows.sky.blockers import Blockers
from engine.shadows.sky.following import Follower
from engine.shadows.sky.level_table import LevelTable
from engine.shadows.sky.paths import traced_shares
from engine.shadows.sky.records import SkyShadows

_AT_EYE, _ON_SCREEN = Shader("sky/eye.frag"), Shader("sky/screen.frag")
_TRACED_PATHS = 96


class SkyShadowSystem(RenderSystem):
    """Traces probes of the sky's light on a thread, and hands on the latest. A frame that waits gets the final ones."""

    reads, may_read, writes = (VisibleSet, DepthPrepass), (GBuffer,), (SkyShadows,)

    def process(self, frame: Frame) -> None:
        sky, view = frame.graphics.sky, frame.graphics.view
        is_wanted = view == "sky" or (not frame.shows_data and (sky.ambient or frame.graphics.fog))
        if not (sky.shadows and is_wanted and (shared := frame.shared_cache(_Shared)).has_embree):
            return
        # An overlay stands where the camera under it does.
        probes = shared.of_base = shared.of_base if frame.is_overlay and shared.of_base else frame.cache(_Probes)
        if not frame.is_overlay:
            probes.follow(frame)
        frame.put(probes.record(frame))


class _Shared:
    def __init__(self, frame: Frame) -> None:
        self.of_base: _Probes | None = None
        self.has_embree = True
        try:
            require_embree()
        except GnomonError as error:
            self.has_embree = False
            warnings.warn(f"the sky is left unshadowed: {error}", GnomonWarning, stacklevel=1)


class _Probes:
    def __init__(self, frame: Frame) -> None:
        objects = frame.device.objects
        self._follower, self._levels = Follower(), LevelTable(objects)
        self._at_eye = Framebuffer(objects, Image(objects, (1, 1), R32F))
        self._at_eye_for: object = None

    def follow(self, frame: Frame) -> None:
        self._follower.follow(frame, frame[VisibleSet].receiver_box)
        self._levels.show(self._follower.blocks)

    def record(self, frame: Frame) -> SkyShadows:
        device, table, follower = frame.device, self._levels.table.image, self._follower
        levels = self._levels.levels(frame.view.eye, follower.has_ground)
        if not self._levels.has_had_blocks:
            return SkyShadows(None, levels, None)
        device.bind("sky_table", table)
        if (key := (levels, self._levels.version)) != self._at_eye_for or frame.waits:
            self._at_eye_for = key
            device.use(_AT_EYE).set(sky_levels=levels)
            device.draw_to(self._at_eye)
            device.fill(RenderState())
        device.bind("sky_at_eye", self._at_eye.color)
        on_screen = _read_for_screen(frame, levels)
        traced = _traced(frame, follower.blockers()) if frame.graphics.sky.traced else None
        return SkyShadows(table, levels, self._at_eye.color, on_screen, traced)


def _traced(frame: Frame, blockers: Blockers) -> Image:
    seen, (width, height) = visible_surfaces(frame), frame.size
    frame.progress(0, "tracing the sky's light at each pixel")
    roots = np.ones(width * height, np.float32)
    roots[seen.pixels] = np.sqrt(traced_shares(blockers, seen.origins, seen.normals, _TRACED_PATHS))
    image = Image(frame.device.objects, frame.size, R32F)
    image.write(roots.reshape(height, width, 1))
    return image


def _read_for_screen(frame: Frame, levels: bytes) -> Image | None:
    device, prepass, samples = frame.device, frame[DepthPrepass], frame.targets.samples
    if not prepass.deferred:
        return None
    device.use(_ON_SCREEN, SAMPLES=samples * (samples > 1), SAMPLE_OFFSETS=prepass.sample_offsets).set(
        sky_levels=levels
    )
    prepass.bind(device)
    device.draw_to(frame.targets.single.half_size)
    device.fill(RenderState())
    return frame.targets.single.half_size.color
