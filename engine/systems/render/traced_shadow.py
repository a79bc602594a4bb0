"""Shadows and ambient occlusion from rays on the CPU."""

from typing import NamedTuple

import numpy as np

from engine.components.graphics import AmbientOcclusion
from engine.components.techniques import TracedShadows
from engine.geometry.arrays import Floats, Ints, length, normalized
from engine.gpu.objects import RGBA32F, Framebuffer, Image
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.model_draws import MOST_OWNERS, owners
from engine.render.records import GBuffer, LightInView, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows.masks import Mask, SoftMasks, fill_mask
from engine.shadows.traced.rays import Rays
from engine.shadows.traced.sampling import Discs
from engine.world.extraction import PROXIED

_COPY, _UNPACK = Shader("common/copy.frag"), Shader("common/gbuffer_unpack.frag")
_OCCLUSION_RAYS = 48
_LIFT = 0.02  # Pixels. The rasteriser snaps vertices, so what it saw is not quite on the true surface.


class _Points(NamedTuple):
    """The surfaces that pixels show."""

    pixels: Ints
    origins: Floats
    normals: Floats
    own_rows: Ints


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
        rays, points = frame.shared_cache(_rays), _visible_points(frame)
        for light, settings in traced:
            _store(frame, masks.lights[light.number], points, _visibility(frame, rays, points, light, settings))
        if occlusion:
            radius = (frame.graphics.ambient_occlusion or AmbientOcclusion()).radius
            _store(frame, occlusion, points, _openness(frame, rays, points, radius))


def _store(frame: Frame, mask: Mask, points: _Points, values: Floats) -> None:
    image, (width, height) = frame.targets.single.count.color, frame.size
    texels = np.ones(width * height, np.float32)
    texels[points.pixels] = values
    image.write(texels.reshape(height, width, 1))
    frame.device.use(_COPY)
    frame.device.bind("source", image)
    fill_mask(frame, mask)


def _visible_points(frame: Frame) -> _Points:
    device, (width, height) = frame.device, frame.size
    unpacked = Framebuffer(device.objects, Image(device.objects, frame.size, RGBA32F))
    device.bind("gbuffer", frame[GBuffer].target.color)
    device.draw_to(unpacked)
    device.use(_UNPACK)
    device.fill(RenderState())
    surfaces = unpacked.read().reshape(-1, 4)
    pixels = (surfaces[:, 3] >= 0).nonzero()[0]
    depths, scaled = surfaces[pixels, 3].astype(float), surfaces[pixels, :3].astype(float)
    screen = (np.column_stack([pixels % width, pixels // width]) + 0.5) / (width, height) * 2 - 1
    normals = normalized(scaled)
    origins = frame.view.points(screen, depths) + normals * (_LIFT * frame.view.pixel_size(depths[:, None]))
    proxied, row_of = (frame.drawables.flags & PROXIED).nonzero()[0], np.full(MOST_OWNERS + 1, -1)
    row_of[owners(proxied)] = proxied
    return _Points(pixels, origins, normals, row_of[np.rint(length(scaled)).astype(int) - 1])


def _visibility(frame: Frame, rays: Rays, points: _Points, light: LightInView, settings: TracedShadows) -> Floats:
    is_lamp, size = light.vector[3], frame.lights.size[light.number]
    to_light = light.vector[:3] - points.origins * is_lamp
    distance = np.maximum(length(to_light), 1e-30)
    to_light = to_light / distance[:, None]
    sine = np.minimum(size / distance, 1)
    tangent = sine / np.sqrt(np.maximum(1 - sine**2, 1e-4)) if is_lamp else np.full(len(distance), size)
    lit = (distance < frame.lights.range[light.number]).nonzero()[0]

    count, discs, total = settings.rays if size else 1, Discs(to_light[lit]), np.zeros(len(lit))
    origins, own_rows, axes, spread = points.origins[lit], points.own_rows[lit], to_light[lit], tangent[lit, None]
    layers = frame.lights.caster_layers[light.number]
    for index in range(count):
        frame.progress(index / count, f"tracing light {light.number + 1} of {len(frame.lights)}")
        directions = axes + discs.point(index, count)[0] * spread
        stretch = length(directions)
        distances = distance[lit] / stretch if is_lamp else np.full(len(lit), np.inf)
        # Glass tints through a map, as it does under volumes.
        directions /= stretch[:, None]
        total += rays.transmittance(origins, directions, distances, own_rows=own_rows, glass=False, layers=layers)[:, 0]
    visibility = np.ones(len(distance))
    visibility[lit] = total / count
    return visibility


def _openness(frame: Frame, rays: Rays, points: _Points, radius: float) -> Floats:
    """Even points on a disc, raised to the hemisphere above it, are weighted by their cosine."""
    discs, distances, total = Discs(points.normals), np.full(len(points.pixels), radius), np.zeros(len(points.pixels))
    for index in range(_OCCLUSION_RAYS):
        frame.progress(index / _OCCLUSION_RAYS, "tracing ambient occlusion")
        offset, squared = discs.point(index, _OCCLUSION_RAYS)
        directions = offset + points.normals * np.sqrt(1 - squared)
        total += rays.transmittance(points.origins, directions, distances, own_rows=points.own_rows, glass=False)[:, 0]
    return total / _OCCLUSION_RAYS
