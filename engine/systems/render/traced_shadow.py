"""Shadows and ambient occlusion from rays on the CPU."""

import numpy as np

from engine.components.graphics import AmbientOcclusion
from engine.components.techniques import TracedShadows
from engine.geometry.arrays import Floats, length
from engine.gpu.program import Shader
from engine.render.frame import Frame
from engine.render.records import GBuffer, LightInView, VisibleSet
from engine.render.surfaces import Surfaces, visible_surfaces
from engine.render.systems import RenderSystem
from engine.shadows.masks import Mask, SoftMasks, fill_mask
from engine.shadows.traced.rays import Rays
from engine.shadows.traced.sampling import Discs
from engine.world.extraction import SHADED

_COPY = Shader("common/copy.frag")
_OCCLUSION_RAYS = 48


def _rays(frame: Frame) -> Rays:
    return Rays(frame.world)


class TracedShadowSystem(RenderSystem):
    """Casts rays on the CPU from the G-buffer's surfaces, for traced lights and traced ambient occlusion."""

    reads, may_read, writes = (VisibleSet, SoftMasks), (GBuffer,), (SoftMasks,)

    def process(self, frame: Frame) -> None:
        masks, techniques = frame[SoftMasks], [light.shadows for light in frame.lights.sources]
        traced = [
            (one, how) for one in frame[VisibleSet].lights if isinstance(how := techniques[one.number], TracedShadows)
        ]
        occlusion = masks.occlusion if masks.traces_occlusion else None
        if not (traced or occlusion):
            return
        rays, points = frame.shared_cache(_rays), visible_surfaces(frame)
        for light, settings in traced:
            _store(frame, masks.lights[light.number], points, _visibility(frame, rays, points, light, settings))
        if occlusion:
            radius = (frame.graphics.ambient_occlusion or AmbientOcclusion()).radius
            _store(frame, occlusion, points, _openness(frame, rays, points, radius))


def _store(frame: Frame, mask: Mask, points: Surfaces, values: Floats) -> None:
    image, (width, height) = frame.targets.single.count.color, frame.size
    texels = np.ones(width * height, np.float32)
    texels[points.pixels] = values
    image.write(texels.reshape(height, width, 1))
    frame.device.use(_COPY)
    frame.device.bind("source", image)
    fill_mask(frame, mask)


def _visibility(frame: Frame, rays: Rays, points: Surfaces, light: LightInView, settings: TracedShadows) -> Floats:
    is_lamp, size = light.vector[3], frame.lights.size[light.number]
    to_light = light.vector[:3] - points.origins * is_lamp
    distance = np.maximum(length(to_light), 1e-30)
    to_light = to_light / distance[:, None]
    sine = np.minimum(size / distance, 1)
    tangent = sine / np.sqrt(np.maximum(1 - sine**2, 1e-4)) if is_lamp else np.full(len(distance), size)
    lit = (distance < frame.lights.range[light.number]).nonzero()[0]

    count, discs, total = settings.rays if size else 1, Discs(to_light[lit]), np.zeros(len(lit))
    origins, own_rows, axes, spread = points.origins[lit], points.own_rows[lit], to_light[lit], tangent[lit, None]
    layers, shaded = frame.lights.caster_layers[light.number], (frame.drawables.flags & SHADED).nonzero()[0].tolist()
    for index in range(count):
        frame.progress(index / count, f"tracing light {light.number + 1} of {len(frame.lights)}")
        directions = axes + discs.point(index, count)[0] * spread
        stretch = length(directions)
        distances = distance[lit] / stretch if is_lamp else np.full(len(lit), np.inf)
        # Glass tints through a map, as it does under volumes. So does what a material's GLSL shapes.
        directions /= stretch[:, None]
        total += rays.transmittance(
            origins, directions, distances, own_rows=own_rows, glass=False, ignored_rows=shaded, layers=layers
        )[:, 0]
    visibility = np.ones(len(distance))
    visibility[lit] = total / count
    return visibility


def _openness(frame: Frame, rays: Rays, points: Surfaces, radius: float) -> Floats:
    """Even points on a disc, raised to the hemisphere above it, are weighted by their cosine."""
    discs, distances, total = Discs(points.normals), np.full(len(points.pixels), radius), np.zeros(len(points.pixels))
    for index in range(_OCCLUSION_RAYS):
        frame.progress(index / _OCCLUSION_RAYS, "tracing ambient occlusion")
        offset, squared = discs.point(index, _OCCLUSION_RAYS)
        directions = offset + points.normals * np.sqrt(1 - squared)
        total += rays.transmittance(points.origins, directions, distances, own_rows=points.own_rows, glass=False)[:, 0]
    return total / _OCCLUSION_RAYS
