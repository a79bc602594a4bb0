"""The first of the three volume systems: which casters matter, and where their silhouettes are found."""

from collections import defaultdict
from functools import partial

import numpy as np

from engine.components.techniques import ShadowVolumes
from engine.geometry.arrays import Bools, Floats, Ints, groups
from engine.render.frame import Frame
from engine.render.frustum import KeptTests
from engine.render.lod import choose_levels
from engine.render.records import PosedVertices, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows import culling
from engine.shadows.volumes.cache import LightCache
from engine.shadows.volumes.overlap import Overlap
from engine.shadows.volumes.records import FoundPieces, LightSilhouettes, Silhouettes
from engine.shadows.volumes.selection import Selection, Styles, select
from engine.shadows.volumes.silhouettes import find_pieces
from engine.shadows.volumes.styles import BENT, KEY_SHIFT, MESH_SHIFT


class _Kept:
    def __init__(self, frame: Frame) -> None:
        self.styles: Styles
        self.styles_key: object = None
        self.in_view = defaultdict[int, KeptTests](KeptTests)
        self.lights: dict[int, LightCache] = {}
        """By entity."""
        self.overlaps: dict[int, Overlap] = {}
        """The same. These outlast a light's moves."""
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
        overlaps, kept.overlaps = kept.overlaps, {}
        techniques = ((light, lights.sources[light.number].shadows) for light in frame[VisibleSet].lights)
        wanted = [(light, how) for light, how in techniques if isinstance(how, ShadowVolumes)]
        if not wanted:
            return frame.put(Silhouettes([], {}))
        options = savings.solids, savings.detail_levels, frame.layers, frame.meshes.studies.lod_version
        if (key := (drawables.structure, len(drawables), options)) != kept.styles_key:
            kept.styles, kept.styles_key = Styles(frame), key
            kept.in_view.clear()
        found = []
        for selection in select(frame, kept.styles, wanted, kept.in_view):
            number, entity = selection.light.number, lights.entities[selection.light.number]
            holds_for = selection.light.vector.tobytes(), lights.range[number], lights.caster_layers[number], options
            is_known = entity in old and old[entity].key == holds_for
            cache = kept.lights[entity] = old[entity] if is_known else LightCache(holds_for)
            overlap = kept.overlaps[entity] = overlaps.get(entity) or Overlap()
            found.append(_for_light(frame, kept, selection, cache, overlap.may_overflow(frame, kept.styles, selection)))
        frame.put(Silhouettes(found, kept.styles.meshes))


def _for_light(
    frame: Frame, kept: _Kept, selection: Selection, cache: LightCache, may_overflow: bool
) -> LightSilhouettes:
    light, settings, end, *_ = selection
    savings, mobility = frame.graphics.savings, frame[VisibleSet].mobility
    frame.stats.casters += int(np.count_nonzero(selection.matters))
    cache.frames += 1
    if savings.cached_silhouettes and settings.extrusion in ("auto", "cpu") and cache.frames > 1:
        found, rows, styles = cache.split(frame, kept.styles, selection, mobility)
    else:
        found, (rows, styles) = [], selection.that_matter(kept.styles)
    if kept.styles.with_lods is not None:
        styles = _with_lods(frame, selection, rows, styles, kept.styles.with_lods)
    if settings.extrusion == "cpu":
        found = found + [
            one for style, alike in groups(styles, rows) for one in _found_now(frame, kept, light.vector, style, alike)
        ]
        rows, styles = rows[:0], styles[:0]
    return LightSilhouettes(light, settings, end * savings.short_volumes, found, rows, styles, may_overflow)


def _with_lods(frame: Frame, selection: Selection, rows: Ints, styles: Ints, with_lods: Bools) -> Ints:
    """The styles, with each dense caster's level in its own."""
    vector, light_range = selection.light.vector, frame.lights.range[selection.light.number]
    pixel = partial(culling.pixel_at_shadow, view=frame.view, light=vector, end=selection.end, light_range=light_range)
    chosen: Ints = styles | choose_levels(frame, rows, styles >> KEY_SHIFT, with_lods, pixel) << MESH_SHIFT
    return chosen


def _found_now(frame: Frame, kept: _Kept, light: Floats, style: int, rows: Ints) -> list[FoundPieces]:
    mesh, matrices = kept.styles.meshes[style >> MESH_SHIFT], frame.drawables.world_from_mesh
    if not len(mesh.topology.triangles):
        return []
    posed = _read_back(frame, kept) if style & BENT else None
    found = find_pieces(mesh, rows, matrices, light, style, posed)
    return [
        FoundPieces(style & ~BENT, kind, own, (np.array([0]), np.array([len(own)]))) for kind, own in enumerate(found)
    ]


def _read_back(frame: Frame, kept: _Kept) -> tuple[Floats, Ints]:
    """The very vertices that were posed for the picture, and where each row's start."""
    posed = frame[PosedVertices]
    if kept.posed_vertices is None:
        kept.posed_vertices = posed.target.read().reshape(-1, 4)[:, :3]
    return kept.posed_vertices, posed.shadow_start
