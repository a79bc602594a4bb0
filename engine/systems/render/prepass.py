"""The depth prepass, and the G-buffer that it records."""

from engine.components.techniques import TracedShadows
from engine.gpu.objects import Framebuffer
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.model_draws import bind_poses, draw_depth, draw_gbuffer
from engine.render.records import Batch, DepthPrepass, DrawLists, GBuffer, PosedVertices, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows.masks import Mask, SoftMasks
from engine.shadows.volumes.records import ExtrudedVolumes
from engine.world.draw_keys import DrawKey
from engine.world.extraction import PROXIED

_SKY = (-1.0, 0.0, 0.0, 0.0)
_FIRST_SAMPLE = Shader("common/gbuffer_first.frag")
_HEAVY_TRIANGLES = 30_000
_MOST_DEFERRED_SAMPLES = 10_000_000
"""A little over 1920 x 1080 with four a pixel. Beyond it, the G-buffer's 16 bytes a sample are too many."""


class PrepassSystem(RenderSystem):
    """Records the nearest opaque surface at each sample, and gives out the soft masks.

    Plain materials are recorded whole, so that they are not drawn again. Soft effects need one surface for each
    pixel, which under anti-aliasing is another pass.
    """

    reads, may_read = (VisibleSet, DrawLists), (ExtrudedVolumes, PosedVertices)
    writes = (DepthPrepass, GBuffer, SoftMasks)

    def process(self, frame: Frame) -> None:
        targets, opaque, (width, height) = frame.targets, frame[DrawLists].opaque, frame.size
        defers = targets.samples == 1 or width * height * targets.samples <= _MOST_DEFERRED_SAMPLES
        deferred: list[Batch] = []
        forward: list[Batch] = []
        for batch in opaque:
            (deferred if defers and batch.key.fits_gbuffer else forward).append(batch)
        is_whole = defers or frame.drawables.any_flags & PROXIED
        samples = targets.scene.gbuffer if is_whole else targets.scene.facets

        bind_poses(frame)
        _record(frame, samples, targets.samples, deferred, forward)
        offsets = frame.device.sample_offsets(samples) if targets.samples > 1 else ""
        frame.put(prepass := DepthPrepass(deferred, forward, samples.color, offsets))
        masks = _give_out_soft_masks(frame)
        if targets.samples == 1:
            return frame.put(GBuffer(samples))
        if _needs_pixel_centers(frame, masks):
            _record(frame, targets.single.gbuffer, 1, [], opaque)
        elif masks:
            frame.device.use(_FIRST_SAMPLE, SAMPLES=targets.samples)
            prepass.bind(frame.device)
            frame.device.draw_to(targets.single.gbuffer)
            frame.device.fill(RenderState())
        else:
            return
        frame.put(GBuffer(targets.single.gbuffer))


def _needs_pixel_centers(frame: Frame, masks: SoftMasks | None) -> bool:
    """Rays start from there, and volumes are tested against the depth there. For SSAO any sample will do."""
    if masks and (masks.lights or masks.traces_occlusion):
        return True
    return GBuffer in frame.wanted or frame.graphics.sky.traced or frame.graphics.view in ("stencil", "overdraw")


def _give_out_soft_masks(frame: Frame) -> SoftMasks | None:
    occlusion, techniques = frame.graphics.ambient_occlusion, [light.shadows for light in frame.lights.sources]
    has_occlusion, extruded = occlusion is not None or frame.graphics.view == "ao", frame.get(ExtrudedVolumes)
    lights = [one.light.number for one in extruded.lights if one.settings.softening != "none"] if extruded else []
    lights += [
        light.number for light in frame[VisibleSet].lights if isinstance(techniques[light.number], TracedShadows)
    ]
    if not (count := has_occlusion + len(lights)):
        return None
    masks = [Mask(*divmod(place, 4), -1) for place in range(count)]
    slices = frame.targets.single.masks("soft", -(-count // 4))
    for target in slices:
        frame.device.draw_to(target)
        frame.device.clear((1, 1, 1, 1))
    # Occlusion that is only being viewed is traced if any light is.
    is_traced = occlusion.traced if occlusion else any(isinstance(how, TracedShadows) for how in techniques)
    by_light = dict(zip(lights, masks[has_occlusion:], strict=True))
    frame.put(record := SoftMasks(slices, by_light, masks[0] if has_occlusion else None, is_traced))
    return record


def _is_heavy(batch: Batch) -> bool:
    return len(batch.instances) * len(batch.mesh.triangles) > _HEAVY_TRIANGLES


def _needs_depth_first(frame: Frame, key: DrawKey, samples: int) -> bool:
    """Foliage is many layers deep, so any material is read only for the nearest leaf. But a second pass would save
    nothing where the texel that says what is solid is all that there is to read.
    """
    is_one_texel = key.cutoff is not None and not (key.paints_holes or any(key.textures[1:]))
    return not (is_one_texel and (samples == 1 or frame.device.has_sample_masks))


def _record(frame: Frame, target: Framebuffer, samples: int, deferred: list[Batch], forward: list[Batch]) -> None:
    device, batches = frame.device, [(batch, False) for batch in forward] + [(batch, True) for batch in deferred]
    solid = [pair for pair in batches if pair[0].key.alpha != "cutout"]
    cutouts = [
        (*pair, _needs_depth_first(frame, pair[0].key, samples)) for pair in batches if pair[0].key.alpha == "cutout"
    ]
    device.draw_to(target)
    device.clear(_SKY, depth=True)
    # A software driver fills each heavy batch while the next is sent. Light ones go first: floors and walls hide most.
    follows_heavy = False
    for batch, is_deferred in sorted(solid, key=lambda pair: _is_heavy(pair[0])) if device.is_software else solid:
        if follows_heavy:
            device.flush()
        draw_gbuffer(frame, batch, is_deferred, samples)
        follows_heavy = device.is_software and _is_heavy(batch)
    for batch, _, has_depth in cutouts:
        if has_depth:
            draw_depth(frame, batch, samples)
    for batch, is_deferred, has_depth in cutouts:
        draw_gbuffer(frame, batch, is_deferred, samples, has_depth)
