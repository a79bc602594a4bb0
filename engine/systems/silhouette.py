"""Decides, for each volume light, which casters matter, how each is counted, and where its silhouette is found."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, groups
from engine.geometry.bounds import Bounds
from engine.render.caster_detail import by_detail, has_levels
from engine.render.cpu_silhouettes import KeptSilhouettes, find_pieces
from engine.render.frame import Frame, LightCasters, LightInView, Silhouettes
from engine.render.light_table import source_size
from engine.render.stage import DrawingSystem, Stage
from engine.scene.drawables import CUTOUT, DOUBLE_SIDED, NONE, PROXIED, TRANSLUCENT
from engine.shadows import reach
from engine.shadows.map_views import axes_along
from engine.shadows.settings import ShadowVolumes
from engine.shadows.silhouettes import BOTH_SIDES, FAR_SIDE, NEAR_SIDE

STENCIL_LIMIT = 256
_GPU_EXTRUSION = "vertex" if sys.platform == "darwin" else "geometry"  # Apple's GPUs emulate geometry shaders.

# A caster's style holds its look's number, above these bits.
_ZFAIL, _CAPPED, _FAR, _NEAR, _STYLE_BITS = 1, 2, 4, 8, 4


class _Casters:
    """The casters that volumes can show, and what is known of them until the world's structure changes."""

    def __init__(self, frame: Frame) -> None:
        drawables, savings = frame.drawables, frame.graphics.savings
        self.places = (drawables.flags[drawables.caster_rows] & (CUTOUT | TRANSLUCENT) == 0).nonzero()[0]
        self.rows = rows = drawables.caster_rows[self.places]
        numbers, flags = drawables.cast[rows], drawables.flags[rows]
        facts = np.zeros((3, drawables.looks.limit), int)
        for number in np.bincount(numbers).nonzero()[0].tolist():
            look = drawables.looks[number]
            solid = savings.solid_volumes and not look.posed and look.mesh.topology.solid
            facts[:, number] = solid, look.mesh.topology.layers, not (look.posed or has_levels(frame, look))
        solid, layers, keepable = facts.take(numbers, axis=1)
        # A z-pass volume needs no caps if its caster hides them, which it cannot if it is unseen or seen through.
        unseen = (drawables.look[rows] == NONE) | (flags & PROXIED != 0)
        self.whole_style: Ints = numbers << _STYLE_BITS | _CAPPED * (unseen | (flags & DOUBLE_SIDED == 0))
        # A solid casts from its far side, where no cap can fight with a lit surface. That leaves its inside lit, so
        # one that is unseen casts from its near side instead.
        half_style = numbers << _STYLE_BITS | np.where(unseen, _NEAR | _CAPPED, _FAR)
        self.style: Ints = np.where(solid, half_style, self.whole_style)
        self.layers: Floats = layers.astype(float)
        self.keepable: Bools = (keepable != 0) & (self.style & _CAPPED == 0)


@dataclass
class _Memory:
    """What is kept for one light while it stands still."""

    place: object
    frames: int = 0
    kept: KeptSilhouettes | None = None
    kept_version: int = -1
    still_overlap: tuple[int, float] = (-1, 0.0)


class _Shared:
    """What is worked out once a frame, for all its volume lights."""

    def __init__(self, frame: Frame, casters: _Casters) -> None:
        self._frame, every = frame, frame.extents.casters
        self.bounds: Bounds = every if len(casters.rows) == len(every.radius) else every[casters.places]
        self.outside: Floats = self.bounds.beyond(frame.view.planes)
        corners = frame.view.corners(np.array(frame.view.lens.near))
        self.near_box: Floats = np.array([corners.min(axis=0), corners.max(axis=0)])

    @cached_property
    def posed(self) -> tuple[Floats, Ints] | None:
        """The very vertices that were drawn, read back for the CPU."""
        posed = self._frame.posed
        return posed and (posed.target.read().reshape(-1, 4)[:, :3], posed.cast_start)


class SilhouetteSystem(DrawingSystem):
    """Reads the volume lights in view, and casters with their proxies and poses. Writes `silhouettes`.

    By default, still casters' silhouettes are found on the CPU and kept, and moving ones are left to the GPU.
    """

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._casters: _Casters
        self._casters_key: object = None
        self._memories: dict[int, _Memory] = {}

    def process(self, frame: Frame) -> None:
        lights, savings = frame.lights, frame.graphics.savings
        old, self._memories, shared = self._memories, {}, None
        for light in frame.lights_in_view:
            settings = lights.sources[light.number].shadows
            if not isinstance(settings, ShadowVolumes):
                continue
            if (key := (frame.drawables.structure, savings.solid_volumes, savings.detail_levels)) != self._casters_key:
                self._casters, self._casters_key = _Casters(frame), key
            shared = shared or _Shared(frame, self._casters)
            entity = lights.entities[light.number]
            place = light.vector.tobytes(), lights.range[light.number], key[1:]
            memory = self._memories[entity] = (
                old[entity] if entity in old and old[entity].place == place else _Memory(place)
            )
            memory.frames += 1
            frame.silhouettes.append(self._for_light(frame, shared, light, settings, memory))

    def _for_light(
        self, frame: Frame, shared: _Shared, light: LightInView, settings: ShadowVolumes, memory: _Memory
    ) -> LightCasters:
        casters, savings = self._casters, frame.graphics.savings
        end = reach.end_plane(frame.extents.receiver_box, light.vector)
        spread = source_size(frame, light.number) if settings.softening == "wedge" else 0.0
        reached = np.ones(len(casters.rows), bool)
        if light.vector[3] and frame.lights.range[light.number] < np.inf:
            reached = reach.in_range(shared.bounds, light.vector[:3], frame.lights.range[light.number])
        matters = reached
        if savings.culling:
            in_view = reach.shadows_in_view(shared.bounds, shared.outside, frame.view.planes, light.vector, end, spread)
            matters = reached & in_view
        chosen = matters.nonzero()[0]
        rows, bounds = casters.rows.take(chosen), shared.bounds[chosen]
        styles = self._styles(frame, shared, light, settings, chosen, bounds)
        frame.casters_drawn += len(rows)
        may_overflow = self._deepest_overlap(frame, shared, light, memory, reached, chosen) >= STENCIL_LIMIT

        found = []
        if savings.cached_silhouettes and settings.extrusion in ("auto", "cpu") and memory.frames > 1:
            kept = self._kept(frame, light, memory, reached)
            is_kept = kept.holds(frame, rows) & (styles == casters.style.take(chosen))
            if len(kept_rows := rows[is_kept]):
                ranges = kept.ranges(kept_rows)
                found.append(Silhouettes(kept_rows, None, 0, False, False, False, False, kept.edges, None, ranges))
                rows, styles = rows[~is_kept], styles[~is_kept]
        for style, alike in groups(styles, rows):
            found += self._find(frame, shared, light, settings, end, style, alike)
        extrusion = _GPU_EXTRUSION if settings.extrusion == "auto" else settings.extrusion
        return LightCasters(light, settings, extrusion, end * savings.short_volumes, found, may_overflow)

    def _styles(
        self, frame: Frame, shared: _Shared, light: LightInView, settings: ShadowVolumes, chosen: Ints, bounds: Bounds
    ) -> Ints:
        styles = self._casters.style.take(chosen)
        suspects = reach.may_shade_eye(bounds, frame.view, shared.near_box, light.vector)
        if len(suspects):
            # With the eye inside a solid, its inside is seen, and must be dark.
            inside = suspects[reach.touching(bounds[suspects], shared.near_box)]
            styles[inside] = self._casters.whole_style[chosen[inside]]
        if light.vector[3] and len(from_near_side := (styles & _NEAR).nonzero()[0]):
            # With the lamp inside one, it has no near side.
            inside = from_near_side[reach.in_range(bounds[from_near_side], light.vector[:3], 0)]
            styles[inside] = self._casters.whole_style[chosen[inside]]
        if settings.counting != "zpass":
            styles[slice(None) if settings.counting == "zfail" else suspects] |= _ZFAIL | _CAPPED
        return styles

    def _find(
        self,
        frame: Frame,
        shared: _Shared,
        light: LightInView,
        settings: ShadowVolumes,
        end: Floats,
        style: int,
        rows: Ints,
    ) -> Iterator[Silhouettes]:
        look, side = frame.drawables.looks[style >> _STYLE_BITS], _side(style)
        zfail, capped = bool(style & _ZFAIL), bool(style & _CAPPED)

        def tolerance() -> Floats:
            light_range = frame.lights.range[light.number]
            return reach.pixel_at_shadow(frame.drawables.bounds[rows], frame.view, light.vector, end, light_range)

        for mesh, places in by_detail(frame, look, rows, tolerance):
            if not len(mesh.topology.triangles):
                continue
            if settings.extrusion == "cpu":
                posed = shared.posed if look.posed else None
                edges, caps = find_pieces(frame, light.vector, mesh, rows[places], side, capped, posed)
                yield Silhouettes(rows[places], None, side, zfail, capped, False, look.proxied, edges, caps)
            else:
                yield Silhouettes(rows[places], mesh, side, zfail, capped, look.posed, look.proxied)

    def _kept(self, frame: Frame, light: LightInView, memory: _Memory, reached: Bools) -> KeptSilhouettes:
        """The light's kept silhouettes, found again if more casters have come to rest."""
        casters, (still, version) = self._casters, frame.stillness
        if memory.kept is None or memory.kept_version != version:
            wanted = (reached & casters.keepable & still[casters.rows]).nonzero()[0]
            if memory.kept is None or not memory.kept.holds(frame, casters.rows[wanted]).all():
                alike = groups(casters.style[wanted], casters.rows[wanted])
                meshes = [(frame.drawables.looks[s >> _STYLE_BITS].mesh, rows, _side(s)) for s, rows in alike]
                memory.kept = KeptSilhouettes(frame, light.vector, meshes)
            memory.kept_version = version
        return memory.kept

    def _deepest_overlap(
        self, frame: Frame, shared: _Shared, light: LightInView, memory: _Memory, reached: Bools, chosen: Ints
    ) -> float:
        """A bound on the count at any pixel: as rough as will do to show that the stencil cannot wrap."""
        layers, (still, version) = self._casters.layers, frame.stillness
        if (total := float(layers.take(chosen).sum())) < STENCIL_LIMIT:
            return total
        across = np.zeros(0) if light.vector[3] else axes_along(tuple((-light.vector[:3]).tolist()))[:2]

        def overlap(places: Ints) -> float:
            return reach.deepest_overlap(shared.bounds[places], layers.take(places), light.vector, across)

        is_still = still.take(self._casters.rows)
        if memory.still_overlap[0] != version:
            memory.still_overlap = version, overlap((reached & is_still).nonzero()[0])
        moving = chosen[~is_still.take(chosen)]
        total = memory.still_overlap[1] + float(layers.take(moving).sum())
        return total if total < STENCIL_LIMIT else memory.still_overlap[1] + overlap(moving)


def _side(style: int) -> int:
    return FAR_SIDE if style & _FAR else NEAR_SIDE if style & _NEAR else BOTH_SIDES
