"""Shadows and ambient occlusion from rays on the CPU."""

from typing import NamedTuple

import numpy as np

from engine.components.graphics import AmbientOcclusion
from engine.components.techniques import TracedShadows
from engine.geometry.arrays import Floats, Ints, length
from engine.render.frame import Frame, LightInView, Mask
from engine.render.light_table import source_size
from engine.render.row_table import owners
from engine.render.systems import DrawingSystem, Stage
from engine.shadows.soft_masks import fill_mask
from engine.shadows.traced.rays import Rays
from engine.shadows.traced.sampling import Discs, unpacked_normals
from engine.world.extraction import PROXIED

_OCCLUSION_RAYS = 48
_LIFT = 0.02  # Pixels. The rasteriser snaps vertices, so what it saw is not quite on the true surface.


class _Points(NamedTuple):
    """The surfaces that pixels show."""

    pixels: Ints
    origins: Floats
    normals: Floats
    own_rows: Ints


class TracedShadowSystem(DrawingSystem):
    """Reads the single-sample surface, and the world's casters. Fills the `soft_masks` of what is traced."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._rays: Rays | None = None

    def process(self, frame: Frame) -> None:
        sources = frame.lights.sources
        traced = [
            (one, how) for one in frame.lights_in_view if isinstance(how := sources[one.number].shadows, TracedShadows)
        ]
        occlusion = None in frame.soft_masks and frame.traces_occlusion
        if not (traced or occlusion):
            return
        rays = self._rays = self._rays or Rays(frame.world)
        points = _visible_points(frame)
        for light, settings in traced:
            self._store(
                frame, frame.soft_masks[light.number], points, _visibility(frame, rays, points, light, settings)
            )
        if occlusion:
            radius = (frame.graphics.ambient_occlusion or AmbientOcclusion()).radius
            self._store(frame, frame.soft_masks[None], points, _openness(frame, rays, points, radius))

    def _store(self, frame: Frame, mask: Mask, points: _Points, values: Floats) -> None:
        image, (width, height) = frame.targets.single.scratch.colors[0], frame.targets.size
        texels = np.ones(width * height, np.float32)
        texels[points.pixels] = values
        image.write(texels.reshape(height, width, 1))
        self.device.use("common/screen.vert", "common/copy.frag")
        self.device.bind("source", image)
        fill_mask(self.device, frame, mask)


def _visible_points(frame: Frame) -> _Points:
    width, height = frame.targets.size
    surface = frame.targets.single.surface.read().reshape(-1, 4)
    pixels = (surface.view(np.float32)[:, 0] >= 0).nonzero()[0]
    words = surface[pixels]
    depths, owner = words.view(np.float32)[:, 0].astype(float), np.where(words[:, 2] == 0, words[:, 3], 0)
    screen = (np.column_stack([pixels % width, pixels // width]) + 0.5) / (width, height) * 2 - 1
    normals = unpacked_normals(words[:, 1])
    origins = frame.view.points(screen, depths) + normals * (_LIFT * frame.view.pixel_size(depths[:, None]))
    proxied, row_of = (frame.drawables.flags & PROXIED).nonzero()[0], np.full(1 << 16, -1)
    row_of[owners(proxied)] = proxied
    return _Points(pixels, origins, normals, row_of[owner])


def _visibility(frame: Frame, rays: Rays, points: _Points, light: LightInView, settings: TracedShadows) -> Floats:
    is_lamp, size = light.vector[3], source_size(frame, light.number)
    to_light = light.vector[:3] - points.origins * is_lamp
    distance = np.maximum(length(to_light), 1e-30)
    to_light = to_light / distance[:, None]
    sine = np.minimum(size / distance, 1)
    tangent = sine / np.sqrt(np.maximum(1 - sine**2, 1e-4)) if is_lamp else np.full(len(distance), size)
    lit = (distance < frame.lights.range[light.number]).nonzero()[0]

    count, discs, total = settings.rays if size else 1, Discs(to_light[lit]), np.zeros(len(lit))
    origins, own_rows, axes, spread = points.origins[lit], points.own_rows[lit], to_light[lit], tangent[lit, None]
    for index in range(count):
        frame.progress(index / count, f"tracing light {light.number + 1} of {len(frame.lights)}")
        directions = axes + discs.point(index, count)[0] * spread
        stretch = length(directions)
        reach = distance[lit] / stretch if is_lamp else np.full(len(lit), np.inf)
        # Glass tints through a map, as it does under volumes.
        total += rays.transmittance(origins, directions / stretch[:, None], reach, own_rows=own_rows, glass=False)[:, 0]
    visibility = np.ones(len(distance))
    visibility[lit] = total / count
    return visibility


def _openness(frame: Frame, rays: Rays, points: _Points, radius: float) -> Floats:
    """Even points on a disc, raised to the hemisphere above it, are weighted by their cosine."""
    discs, reach, total = Discs(points.normals), np.full(len(points.pixels), radius), np.zeros(len(points.pixels))
    for index in range(_OCCLUSION_RAYS):
        frame.progress(index / _OCCLUSION_RAYS, "tracing ambient occlusion")
        offset, squared = discs.point(index, _OCCLUSION_RAYS)
        directions = offset + points.normals * np.sqrt(1 - squared)
        total += rays.transmittance(points.origins, directions, reach, own_rows=points.own_rows, glass=False)[:, 0]
    return total / _OCCLUSION_RAYS
