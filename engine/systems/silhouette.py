"""The first of the three volume systems: which casters matter, and where their silhouettes are found."""

import numpy as np

from engine.components.techniques import ShadowVolumes
from engine.geometry.arrays import Bools, Floats, Ints, groups
from engine.render.frame import Frame
from engine.render.lod import levels_within
from engine.render.records import PosedVertices, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows import culling
from engine.shadows.volumes.cache import LightCache
from engine.shadows.volumes.records import FoundPieces, LightSilhouettes, Silhouettes
from engine.shadows.volumes.selection import (
    BENT,
    CAPPED,
    KEY_SHIFT,
    MESH_SHIFT,
    ZFAIL,
    Selection,
    Styles,
    select,
    side_of,
)
from engine.shadows.volumes.silhouettes import find_pieces


class _Kept:
    def __init__(self, frame: Frame) -> None:
        self.styles: Styles
        self.styles_key: object = None
        self.lights: dict[int, LightCache] = {}
        """By entity."""
        self.posed_vertices: Floats | None = None
        """This frame's, once they have been read back."""


class SilhouetteSystem(RenderSystem):
    """Selects each volume light's casters, chooses z-pass or z-fail for each, and finds static silhouettes.

    By default, static casters' silhouettes are found here and cached, and dynamic ones are left to the GPU.
    """

    reads, may_read, writes = (VisibleSet,), (PosedVertices,), (Silhouettes,)

    def process(self, frame: Frame) -> None:
        lights, drawables, savings, kept = frame.lights, frame.drawables, frame.graphics.savings, frame.cache(_Kept)
        old, kept.lights, kept.posed_vertices = kept.lights, {}, None
        techniques = ((light, lights.sources[light.number].shadows) for light in frame[VisibleSet].lights)
        wanted = [(light, how) for light, how in techniques if isinstance(how, ShadowVolumes)]
        if not wanted:
            return frame.put(Silhouettes([], {}))
        options = savings.solids, savings.detail_levels, frame.layers, frame.meshes.studies.lod_version
        if (key := (drawables.structure, len(drawables), options)) != kept.styles_key:
            kept.styles, kept.styles_key = Styles(frame), key
        found = []
        for selection in select(frame, kept.styles, wanted):
            number, entity = selection.light.number, lights.entities[selection.light.number]
            holds_for = selection.light.vector.tobytes(), lights.range[number], lights.caster_layers[number], options
            is_known = entity in old and old[entity].key == holds_for
            cache = kept.lights[entity] = old[entity] if is_known else LightCache(holds_for)
            found.append(_for_light(frame, kept, selection, cache))
        frame.put(Silhouettes(found, kept.styles.meshes))


def _for_light(frame: Frame, kept: _Kept, selection: Selection, cache: LightCache) -> LightSilhouettes:
    light, settings, end, _, matters, all_styles = selection
    savings, mobility, found = frame.graphics.savings, frame[VisibleSet].mobility, []
    rows, styles = kept.styles.rows.compress(matters), all_styles.compress(matters)
    frame.stats.casters += len(rows)
    cache.frames += 1
    if savings.cached_silhouettes and settings.extrusion in ("auto", "cpu") and cache.frames > 1:
        static = cache.silhouettes(frame, kept.styles, selection, mobility)
        is_cached = styles & ~ZFAIL == static.styles.take(rows)
        for counting, alike in groups(styles.compress(is_cached) & ZFAIL, rows.compress(is_cached)):
            found += [FoundPieces(counting, own.pieces, own.ranges(alike)) for own in static.parts if len(own.pieces)]
        rows, styles = rows.take(left := (~is_cached).nonzero()[0]), styles.take(left)
    if kept.styles.with_lods is not None:
        _choose_lods(frame, selection, rows, styles, kept.styles.with_lods)
    if settings.extrusion == "cpu":
        for style, alike in groups(styles, rows):
            found += _found_now(frame, kept, light.vector, style, alike)
        rows, styles = rows[:0], styles[:0]
    may_overflow = cache.may_overflow(frame, kept.styles, selection, mobility)
    return LightSilhouettes(light, settings, end * savings.short_volumes, found, rows, styles, may_overflow)


def _choose_lods(frame: Frame, selection: Selection, rows: Ints, styles: Ints, with_lods: Bools) -> None:
    """Put each dense caster's level in its style."""
    light, drawables, dense = selection.light, frame.drawables, with_lods.take(styles >> KEY_SHIFT).nonzero()[0]
    for number, places in groups(styles.take(dense) >> KEY_SHIFT, dense):
        own, light_range = rows.take(places), frame.lights.range[light.number]
        pixel = culling.pixel_at_shadow(drawables.bounds[own], frame.view, light.vector, selection.end, light_range)
        styles[places] |= levels_within(frame, drawables.keys[number], own, pixel) << MESH_SHIFT


def _found_now(frame: Frame, kept: _Kept, light: Floats, style: int, rows: Ints) -> list[FoundPieces]:
    mesh, matrices = kept.styles.meshes[style >> MESH_SHIFT], frame.drawables.world_from_mesh
    if not len(mesh.topology.triangles):
        return []
    posed = _read_back(frame, kept) if style & BENT else None
    found = find_pieces(mesh, rows, matrices, light, side_of(style), bool(style & CAPPED), posed)
    return [FoundPieces(style & ~BENT, own, (np.array([0]), np.array([len(own)]))) for own in found if own is not None]


def _read_back(frame: Frame, kept: _Kept) -> tuple[Floats, Ints]:
    """The very vertices that were posed for the picture, and where each row's start."""
    posed = frame[PosedVertices]
    if kept.posed_vertices is None:
        kept.posed_vertices = posed.target.read().reshape(-1, 4)[:, :3]
    return kept.posed_vertices, posed.shadow_start
