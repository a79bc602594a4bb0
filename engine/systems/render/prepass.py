"""The depth prepass, and what it records for the passes that work on the screen."""

import struct

from engine.components.techniques import TracedShadows
from engine.gpu.objects import Image
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.model_draws import bind_poses, draw_depth, draw_gbuffer
from engine.render.records import Batch, DepthPrepass, DrawLists, GBuffer, PosedVertices, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows.masks import Mask, SoftMasks
from engine.shadows.volumes.records import ExtrudedVolumes, LightVolumes
from engine.world.extraction import PROXIED

_SKY_DEPTH = -1.0
(_SKY_WORD,) = struct.unpack("I", struct.pack("f", _SKY_DEPTH))
_RECORDING = RenderState(depth="LESS", depth_write=True)
_HEAVY_TRIANGLES = 30_000


class PrepassSystem(RenderSystem):
    """Draws depth and the G-buffer, if anything needs them, and gives out the soft masks.

    Hard volumes need the scene's own depths, sample by sample, and soft effects need one surface for each pixel.
    Without anti-aliasing those are one pass, which records plain materials too, so that they are not drawn again.
    """

    reads, may_read = (VisibleSet, DrawLists), (ExtrudedVolumes, PosedVertices)
    writes = (DepthPrepass, GBuffer, SoftMasks)

    def process(self, frame: Frame) -> None:
        extruded, forward, deferred = frame.get(ExtrudedVolumes), frame[DrawLists].opaque, list[Batch]()
        volumes = extruded.lights if extruded else []
        has_soft = _give_out_soft_masks(frame, volumes)
        has_hard = any(light.settings.softening == "none" for light in volumes)
        needs_gbuffer = has_soft or GBuffer in frame.wanted or frame.graphics.view in ("stencil", "overdraw")
        is_multisampled, samples = frame.targets.samples > 1, None
        has_depth = has_hard or (needs_gbuffer and not is_multisampled)

        bind_poses(frame)
        if not is_multisampled:
            deferred = [batch for batch in forward if batch.key.fits_gbuffer]
            forward = [batch for batch in forward if not batch.key.fits_gbuffer]
        is_whole = needs_gbuffer or (has_hard and not is_multisampled)
        if deferred or is_whole:
            _draw_gbuffer(frame, deferred, forward if is_whole else [], marks_sky=needs_gbuffer)
        if has_hard and is_multisampled:
            samples = _draw_samples(frame, forward)
        frame.put(DepthPrepass(deferred, forward, has_depth, samples))


def _give_out_soft_masks(frame: Frame, volumes: list[LightVolumes]) -> bool:
    """Returns whether there are any."""
    occlusion, techniques = frame.graphics.ambient_occlusion, [light.shadows for light in frame.lights.sources]
    has_occlusion = occlusion is not None or frame.graphics.view == "ao"
    lights = [one.light.number for one in volumes if one.settings.softening != "none"]
    lights += [
        light.number for light in frame[VisibleSet].lights if isinstance(techniques[light.number], TracedShadows)
    ]
    if not (count := has_occlusion + len(lights)):
        return False
    masks = [Mask(*divmod(place, 4), -1) for place in range(count)]
    slices = frame.targets.single.masks("soft", -(-count // 4))
    for target in slices:
        frame.device.draw_to(target)
        frame.device.clear((1, 1, 1, 1))
    # Occlusion that is only being viewed is traced if any light is.
    is_traced = occlusion.traced if occlusion else any(isinstance(how, TracedShadows) for how in techniques)
    by_light = dict(zip(lights, masks[has_occlusion:], strict=True))
    frame.put(SoftMasks(slices, by_light, masks[0] if has_occlusion else None, is_traced))
    return True


def _is_heavy(batch: Batch) -> bool:
    return len(batch.instances) * len(batch.key.mesh.triangles) > _HEAVY_TRIANGLES


def _draw_gbuffer(frame: Frame, deferred: list[Batch], forward: list[Batch], marks_sky: bool) -> None:
    device, target = frame.device, frame.targets.single.gbuffer
    device.draw_to(target)
    device.clear(depth=True)
    if marks_sky or frame.drawables.any_flags & PROXIED:
        device.clear_words((_SKY_WORD, 0, 0, 0))
    for batch in forward:
        draw_gbuffer(frame, batch, _RECORDING, deferred=False)
    # A software driver fills each heavy batch while the next is sent. Light ones go first: floors and walls hide most.
    follows_heavy = False
    for batch in sorted(deferred, key=_is_heavy) if device.is_software else deferred:
        if follows_heavy:
            device.flush()
        draw_gbuffer(frame, batch, _RECORDING, deferred=True)
        follows_heavy = device.is_software and _is_heavy(batch)
    frame.put(GBuffer(target))


def _draw_samples(frame: Frame, batches: list[Batch]) -> Image:
    target = frame.targets.scene.gbuffer
    frame.device.draw_to(target)
    frame.device.clear((_SKY_DEPTH, 0, 0, 0), depth=True)
    for batch in batches:
        draw_depth(frame, batch, _RECORDING._replace(alpha_to_coverage=batch.key.alpha == "cutout"), record=True)
    return target.color
