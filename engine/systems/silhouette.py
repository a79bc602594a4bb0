"""The first of the three volume systems: which casters matter, and where their silhouettes are found."""

from collections.abc import Iterator

import numpy as np

from engine.components.techniques import ShadowVolumes
from engine.geometry.arrays import Floats, Ints, groups
from engine.render.frame import Frame
from engine.render.records import PosedVertices, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows import culling
from engine.shadows.lod import by_lod, lods_of
from engine.shadows.volumes.cache import LightCache, StaticSilhouettes
from engine.shadows.volumes.records import CasterGroup, LightSilhouettes, Silhouettes
from engine.shadows.volumes.selection import CAPPED, STYLE_BITS, ZFAIL, Selection, Styles, select, side_of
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
        found: list[LightSilhouettes] = []
        frame.put(Silhouettes(found))
        if not wanted:
            return
        options = savings.solids, savings.detail_levels, frame.layers, frame.meshes.studies.lod_version
        if (key := (drawables.structure, len(drawables), options)) != kept.styles_key:
            kept.styles, kept.styles_key = Styles(frame), key
        for selection in select(frame, kept.styles, wanted):
            number, entity = selection.light.number, lights.entities[selection.light.number]
            holds_for = selection.light.vector.tobytes(), lights.range[number], lights.caster_layers[number], options
            is_known = entity in old and old[entity].key == holds_for
            cache = kept.lights[entity] = old[entity] if is_known else LightCache(holds_for)
            found.append(_for_light(frame, kept, selection, cache))
        if frame.waits:
            found[0].groups.extend(_empty_groups(frame, kept.styles))


def _for_light(frame: Frame, kept: _Kept, selection: Selection, cache: LightCache) -> LightSilhouettes:
    light, settings, end, _, uncached, styles = selection
    savings, mobility, found = frame.graphics.savings, frame[VisibleSet].mobility, []
    cache.frames += 1
    if savings.cached_silhouettes and settings.extrusion in ("auto", "cpu") and cache.frames > 1:
        static = cache.silhouettes(frame, kept.styles, selection, mobility)
        is_cached = uncached & (styles & ~ZFAIL == static.styles)
        rows, uncached = is_cached.nonzero()[0], uncached ^ is_cached
        for counting, alike in groups(styles.take(rows) & (ZFAIL | CAPPED), rows):
            found.append(_cached_group(static, alike, bool(counting & ZFAIL), bool(counting & CAPPED)))
    rows = uncached.nonzero()[0]
    for style, alike in groups(styles.take(rows), rows):
        found += _groups(frame, kept, selection, style, alike)
    frame.stats.casters += sum(len(group.rows) for group in found)
    may_overflow = cache.may_overflow(frame, kept.styles, selection, mobility)
    return LightSilhouettes(light, settings, end if savings.short_volumes else end * 0, found, may_overflow)


def _cached_group(static: StaticSilhouettes, rows: Ints, zfail: bool, capped: bool) -> CasterGroup:
    group = CasterGroup(rows, None, 0, zfail, capped, edges=static.edges.pieces, edge_ranges=static.edges.ranges(rows))
    return group._replace(caps=static.caps.pieces, cap_ranges=static.caps.ranges(rows)) if capped else group


def _groups(frame: Frame, kept: _Kept, selection: Selection, style: int, rows: Ints) -> Iterator[CasterGroup]:
    """One for each level of detail among casters of one style."""
    light, drawables, side = selection.light, frame.drawables, side_of(style)
    key, zfail, capped = drawables.keys[style >> STYLE_BITS], bool(style & ZFAIL), bool(style & CAPPED)

    def tolerance() -> Floats:
        light_range = frame.lights.range[light.number]
        return culling.pixel_at_shadow(drawables.bounds[rows], frame.view, light.vector, selection.end, light_range)

    for mesh, places in by_lod(frame, key, rows, tolerance):
        if not len(mesh.topology.triangles):
            continue
        if selection.settings.extrusion == "cpu":
            posed = _read_back(frame, kept) if key.deformed else None
            edges, caps = find_pieces(mesh, rows[places], drawables.world_from_mesh, light.vector, side, capped, posed)
            yield CasterGroup(rows[places], None, side, zfail, capped, False, key.proxied, edges, caps)
        else:
            yield CasterGroup(rows[places], mesh, side, zfail, capped, key.deformed, key.proxied)


def _empty_groups(frame: Frame, styles: Styles) -> Iterator[CasterGroup]:
    """One of each kind that there can be, so that its tables and shaders are ready when it first matters."""
    drawables, nobody, piece = frame.drawables, np.zeros(0, np.intp), np.zeros((1, 3, 4), np.float32)
    keys = [drawables.keys[number] for number in np.unique(drawables.shadow_key[styles.casts]).tolist()]
    for zfail in (False, True):
        none = nobody, nobody
        yield CasterGroup(nobody, None, 0, zfail, True, edges=piece, caps=piece, edge_ranges=none, cap_ranges=none)
        for key in keys:
            for mesh in (key.mesh, *(lod.mesh for lod in lods_of(frame, key))):
                yield CasterGroup(nobody, mesh, 0, zfail, True, key.deformed, key.proxied)


def _read_back(frame: Frame, kept: _Kept) -> tuple[Floats, Ints]:
    """The very vertices that were posed for the picture, and where each row's start."""
    posed = frame[PosedVertices]
    if kept.posed_vertices is None:
        kept.posed_vertices = posed.target.read().reshape(-1, 4)[:, :3]
    return kept.posed_vertices, posed.shadow_start
