"""Decides, for each volume light, which casters matter, how each is counted, and where its silhouette is found."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engine.components.techniques import ShadowVolumes
from engine.geometry.arrays import Bools, Floats, Ints, groups
from engine.render.frame import Frame, LightCasters, LightInView, Silhouettes
from engine.render.light_table import source_size
from engine.render.systems import DrawingSystem, Stage
from engine.shadows import culling
from engine.shadows.lod import by_detail
from engine.shadows.maps.projections import axes_along
from engine.shadows.volumes.cache import KeptSilhouettes, find_pieces
from engine.shadows.volumes.selection import CAPPED, STYLE_BITS, ZFAIL, VolumeStyles, side_of

STENCIL_LIMIT = 256
_PAIRS_AT_ONCE = 1 << 16


class _Selection(NamedTuple):
    """One light's casters. Each array is by row."""

    light: LightInView
    settings: ShadowVolumes
    end: Floats
    reached: Bools
    matters: Bools
    """Reached, with a shadow that may be seen."""
    styles: Ints


@dataclass
class _Memory:
    """What is kept for one light while it stands still."""

    place: object
    frames: int = 0
    kept: KeptSilhouettes | None = None
    kept_version: int = -1
    still_overlap: tuple[int, float] = (-1, 0.0)


class SilhouetteSystem(DrawingSystem):
    """Reads the volume lights in view, and casters with their proxies and poses. Writes `silhouettes`.

    By default, still casters' silhouettes are found on the CPU and kept, and moving ones are left to the GPU.
    """

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._styles: VolumeStyles
        self._styles_key: object = None
        self._memories: dict[int, _Memory] = {}
        self._posed_vertices: Floats | None = None

    def process(self, frame: Frame) -> None:
        lights, drawables, savings = frame.lights, frame.drawables, frame.graphics.savings
        old, self._memories, self._posed_vertices = self._memories, {}, None
        wanted = [
            (one, how)
            for one in frame.lights_in_view
            if isinstance(how := lights.sources[one.number].shadows, ShadowVolumes)
        ]
        if not wanted:
            return
        options = savings.solids, savings.detail_levels
        if (key := (drawables.structure, len(drawables), options)) != self._styles_key:
            self._styles, self._styles_key = VolumeStyles(frame), key
        step = max(1, _PAIRS_AT_ONCE // len(drawables))
        for alike in ([pair for pair in wanted if pair[0].vector[3] == is_lamp] for is_lamp in (0, 1)):
            for first in range(0, len(alike), step):
                for selection in self._select(frame, alike[first : first + step]):
                    number = selection.light.number
                    entity, place = (
                        lights.entities[number],
                        (selection.light.vector.tobytes(), lights.range[number], options),
                    )
                    memory = self._memories[entity] = (
                        old[entity] if entity in old and old[entity].place == place else _Memory(place)
                    )
                    frame.silhouettes.append(self._for_light(frame, selection, memory))

    def _select(self, frame: Frame, wanted: list[tuple[LightInView, ShadowVolumes]]) -> Iterator[_Selection]:
        """Test some suns, or some lamps, against every caster at once."""
        bounds, view, known = frame.drawables.bounds, frame.view, self._styles
        vectors = np.array([light.vector for light, _ in wanted])
        ranges = frame.lights.range.take([light.number for light, _ in wanted])
        ends = np.array([culling.end_plane(frame.extents.receiver_box, vector) for vector in vectors.tolist()], float)
        reached = matters = known.casts & culling.in_range(bounds, vectors, ranges)
        if frame.graphics.savings.culling:
            spreads = [source_size(frame, light.number) * (how.softening == "wedge") for light, how in wanted]
            matters = reached & culling.shadows_in_view(bounds, view, vectors, ends, spreads)

        styles = known.usual[None].repeat(len(wanted), axis=0)
        if vectors[0, 3] and len(rows := known.from_near_side):  # With a lamp inside it, a solid has no near side.
            inside = culling.in_range(bounds[rows], vectors, np.zeros(len(vectors)))
            styles[:, rows] = np.where(inside, known.whole[rows], known.usual[rows])
        lights, rows = culling.may_shade_eye(bounds, frame.extents.caster_box, matters, view, vectors)
        if len(rows):  # With the eye inside a solid, its inside is seen, and must be dark.
            styles[lights, rows] = np.where(
                culling.touching(bounds[rows], view.near_box), known.whole[rows], styles[lights, rows]
            )
        for place, (light, settings) in enumerate(wanted):
            if settings.counting == "zfail":
                styles[place] |= ZFAIL | CAPPED
            elif settings.counting != "zpass" and len(rows):
                styles[place, rows[lights == place]] |= ZFAIL | CAPPED
            yield _Selection(light, settings, ends[place], reached[place], matters[place], styles[place])

    def _for_light(self, frame: Frame, selection: _Selection, memory: _Memory) -> LightCasters:
        light, settings, end, _, loose, styles = selection
        savings, found = frame.graphics.savings, []
        memory.frames += 1
        if savings.cached_silhouettes and settings.extrusion in ("auto", "cpu") and memory.frames > 1:
            kept = self._kept(frame, selection, memory)
            is_kept = loose & (styles == kept.styles)
            if len(rows := is_kept.nonzero()[0]):
                found.append(
                    Silhouettes(rows, None, 0, False, False, False, False, kept.edges, None, kept.ranges(rows))
                )
                loose = loose ^ is_kept
        rows = loose.nonzero()[0]
        for style, alike in groups(styles.take(rows), rows):
            found += self._find(frame, selection, style, alike)
        frame.casters_drawn += sum(len(group.rows) for group in found)
        # A geometry shader's vertices round otherwise than the kept ones, so edges would twitch as casters settle.
        extrusion = "vertex" if settings.extrusion == "auto" else settings.extrusion
        may_overflow = self._deepest_overlap(frame, selection, memory) >= STENCIL_LIMIT
        return LightCasters(light, settings, extrusion, end if savings.short_volumes else end * 0, found, may_overflow)

    def _find(self, frame: Frame, selection: _Selection, style: int, rows: Ints) -> Iterator[Silhouettes]:
        light, look, side = selection.light, frame.drawables.looks[style >> STYLE_BITS], side_of(style)
        zfail, capped = bool(style & ZFAIL), bool(style & CAPPED)

        def tolerance() -> Floats:
            bounds, light_range = frame.drawables.bounds[rows], frame.lights.range[light.number]
            return culling.pixel_at_shadow(bounds, frame.view, light.vector, selection.end, light_range)

        for mesh, places in by_detail(frame, look, rows, tolerance):
            if not len(mesh.topology.triangles):
                continue
            if selection.settings.extrusion == "cpu":
                posed = self._read_back(frame) if look.posed else None
                edges, caps = find_pieces(frame, light.vector, mesh, rows[places], side, capped, posed)
                yield Silhouettes(rows[places], None, side, zfail, capped, False, look.proxied, edges, caps)
            else:
                yield Silhouettes(rows[places], mesh, side, zfail, capped, look.posed, look.proxied)

    def _read_back(self, frame: Frame) -> tuple[Floats, Ints]:
        """The very vertices that were posed for the picture, and where each row's start."""
        assert frame.posed is not None
        if self._posed_vertices is None:
            self._posed_vertices = frame.posed.target.read().reshape(-1, 4)[:, :3]
        return self._posed_vertices, frame.posed.cast_start

    def _kept(self, frame: Frame, selection: _Selection, memory: _Memory) -> KeptSilhouettes:
        """The light's kept silhouettes: less those that have changed, and found again if more have come to rest."""
        stillness, kept = frame.stillness, memory.kept
        if kept is None or memory.kept_version != stillness.version or len(kept.styles) != len(stillness.still):
            wanted = selection.reached & self._styles.keepable & stillness.still
            if kept:
                kept.drop_changed(frame)
            if kept is None or (wanted & (kept.styles != self._styles.usual)).any():
                kept = KeptSilhouettes(frame, selection.light.vector, wanted.nonzero()[0], self._styles.usual)
            memory.kept, memory.kept_version = kept, stillness.version
        return kept

    def _deepest_overlap(self, frame: Frame, selection: _Selection, memory: _Memory) -> float:
        """A bound on the count at any pixel: as rough as will do to show that the stencil cannot wrap."""
        layers, stillness, vector = self._styles.layers, frame.stillness, selection.light.vector
        if memory.still_overlap[0] != stillness.arrivals and (total := layers @ selection.matters) < STENCIL_LIMIT:
            return float(total)

        def overlap(rows: Ints) -> float:
            across = np.zeros(0) if vector[3] else axes_along(tuple((-vector[:3]).tolist()))[:2]
            return culling.deepest_overlap(frame.drawables.bounds[rows], layers.take(rows), vector, across)

        if memory.still_overlap[0] != stillness.arrivals:
            memory.still_overlap = stillness.arrivals, overlap((selection.reached & stillness.still).nonzero()[0])
        moving = stillness.moving_casters[selection.matters.take(stillness.moving_casters)]
        total = memory.still_overlap[1] + layers.take(moving).sum()
        return float(total) if total < STENCIL_LIMIT else memory.still_overlap[1] + overlap(moving)
