"""The second of the three volume systems: silhouettes become draws."""

import math
from collections.abc import Iterator
from itertools import product
from typing import TypeAlias

import numpy as np

from engine.geometry.arrays import Floats, runs, starts_of
from engine.geometry.lod import LEVEL_BITS
from engine.geometry.mesh import Mesh
from engine.gpu.objects import Image, Table
from engine.gpu.program import Shader
from engine.gpu.uploads import Uploads
from engine.render.frame import Frame
from engine.render.model_draws import RowRecords, owners
from engine.render.records import PosedVertices, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows.volumes.draws import CASTER, CHUNK, VOLUME
from engine.shadows.volumes.indices import FAR_CAP, FAR_FAN, NEAR_CAP, SIDES, PieceIndices
from engine.shadows.volumes.records import ExtrudedVolumes, LightSilhouettes, LightVolumes, Silhouettes, VolumeDraw
from engine.shadows.volumes.silhouettes import CAP, ONCE, TWICE
from engine.shadows.volumes.styles import BENT, BOTH_SIDES, BY_PROXY, CAPPED, MESH_SHIFT, UNSEEN, ZFAIL, side_of
from engine.shadows.volumes.tables import SHARED_EDGES, TRIANGLES, Page, PieceTables

_COUNT = "volumes/count.frag"
_FROM_CPU, _CAPS = Shader(_COUNT, "volumes/extrude_cpu.vert"), Shader(_COUNT, "volumes/caps.vert")
_BY_VERTEX = Shader(_COUNT, "volumes/extrude.vert")
_BY_GEOMETRY = Shader(_COUNT, "volumes/edges.vert", "volumes/extrude.geom")

_DRAWN_APART = ZFAIL | BENT | BY_PROXY | UNSEEN
# For each section of a solid's table. In any other mesh, an edge of two triangles counts twice or not at all.
_KINDS = np.array([ONCE, ONCE, CAP])

_Search: TypeAlias = tuple[int, int, int, Page, Floats]
"""A draw in which the GPU finds silhouettes: its light's place, and its style, kind, page and chunks."""


class _Kept:
    def __init__(self, frame: Frame) -> None:
        objects = frame.device.objects
        self._casters, self._caster_table = RowRecords(CASTER.dtype), Table(objects)
        self._posed: PosedVertices | None = None
        self.pieces, self.indices = Uploads(objects), PieceIndices(objects)
        self._searches: tuple[object, list[_Search]] = None, []

    def searches(self, tables: PieceTables, lights: list[LightSilhouettes]) -> list[_Search]:
        """They say nothing of where casters are, so they outlast their moves."""
        holds_for = tables.version, [(one.rows.tobytes(), one.styles.tobytes()) for one in lights]
        if holds_for != self._searches[0]:
            self._searches = holds_for, list(_searches(tables, lights))
        return self._searches[1]

    def caster_table(self, frame: Frame) -> Image:
        drawables, posed = frame.drawables, frame.get(PosedVertices)
        rows, records = self._casters.refresh(frame), self._casters.records
        if len(rows) or posed is not self._posed:
            bounds, fresh, self._posed = drawables.bounds_of(rows), records.take(rows), posed
            center = fresh["center"] = bounds.center.T - frame.origin
            fresh["radius"], fresh["top"] = bounds.radius, center[:, 1] + bounds.half[1]
            fresh["owner"], fresh["handedness"] = owners(rows), 1 - 2 * drawables.mirrored.take(rows)
            records.put(rows, fresh)
            if posed:
                records["first_posed"] = posed.shadow_start
            self._caster_table.write(records)
        return self._caster_table.image


class VolumeExtrusionSystem(RenderSystem):
    """Gives silhouettes their buffers, their shaders and their caps, and says how far each light's volumes go."""

    reads, may_read, writes = (VisibleSet, Silhouettes), (PosedVertices,), (ExtrudedVolumes,)

    def process(self, frame: Frame) -> None:
        kept, (silhouettes, meshes) = frame.cache(_Kept), frame[Silhouettes]
        kept.pieces.begin(frame.number)
        if silhouettes:
            tables = frame.shared_cache(_tables)
            tables.hold(meshes)
            lights = [_for_light(frame, kept.pieces, one) for one in silhouettes]
            for place, style, kind, page, chunks in kept.searches(tables, silhouettes):
                lights[place].draws.append(_search_draw(frame, silhouettes[place], style, kind, page, chunks))
            if frame.waits:
                lights[0].draws.extend(_empty_draws(frame, silhouettes[0], tables, meshes))
            frame.put(ExtrudedVolumes(lights, kept.caster_table(frame), kept.indices))


def _tables(frame: Frame) -> PieceTables:
    return PieceTables(frame.device.objects)


def _for_light(frame: Frame, uploads: Uploads, silhouettes: LightSilhouettes) -> LightVolumes:
    """With the draws of what the CPU found."""
    light, draws = silhouettes.light, []
    for style, kind, pieces, ranges in silhouettes.found:
        if len(pieces):
            triangles = _triangles(frame, silhouettes, style, kind == CAP)
            draws.append(VolumeDraw(style, _FROM_CPU, kind, uploads.image_of(pieces), triangles, len(pieces), ranges))
    scissor = light.rect if frame.graphics.savings.short_volumes else frame.whole_screen
    block = _volume_block(frame, silhouettes)
    return LightVolumes(light, silhouettes.settings, block, scissor, draws, silhouettes.may_overflow)


def _triangles(frame: Frame, silhouettes: LightSilhouettes, style: int, is_caps: bool) -> tuple[int, ...]:
    """Z-pass counts nothing behind a surface, so all the far cap that it needs is a fan, for an eye beyond the end."""
    if is_caps or style & ZFAIL:
        return SIDES if not is_caps else NEAR_CAP + FAR_CAP if style & ZFAIL else NEAR_CAP
    end, lens = silhouettes.end, frame.view.lens
    # For a lamp the end differs from caster to caster.
    sees_end = silhouettes.light.vector.item(3) or end[:3].dot(frame.view.eye) + end[3] < lens.near + lens.near_radius
    return SIDES + FAR_FAN if sees_end else SIDES


def _searches(tables: PieceTables, lights: list[LightSilhouettes]) -> Iterator[_Search]:
    rows, styles = np.concatenate([one.rows for one in lights]), np.concatenate([one.styles for one in lights])
    if not len(rows):
        return
    meshes, sides = styles >> MESH_SHIFT, side_of(styles)
    counts, kinds = tables.chunks.take(meshes, axis=0), _KINDS[None].repeat(len(rows), axis=0)
    counts[:, TRIANGLES] *= styles & CAPPED != 0
    kinds[:, SHARED_EDGES] = np.where(sides == BOTH_SIDES, TWICE, ONCE)
    places = np.arange(len(lights)).repeat([len(one.rows) for one in lights])
    keys = (places * len(tables.pages) + tables.page.take(meshes)) << MESH_SHIFT | styles & _DRAWN_APART
    keys, sections = (keys[:, None] * len(_KINDS) + kinds).ravel(), counts.ravel().nonzero()[0]
    sections = sections.take(keys.take(sections).argsort(kind="stable"))
    casters, counts = sections // len(_KINDS), counts.take(sections)
    own, starts = meshes.take(casters), starts_of(counts)

    firsts = tables.first_piece.take(meshes, axis=0).take(sections)
    fields = rows.take(casters), firsts, tables.first_position.take(own), sides.take(casters)
    chunks = np.array(fields, np.float32).T.repeat(counts, axis=0)
    chunks[:, 1] += (np.arange(len(chunks)) - starts.repeat(counts)) * tables.chunk.take(own).repeat(counts)
    bounds = [*starts.tolist(), len(chunks)]
    for key, run in runs(keys.take(sections)):
        key, kind = divmod(key, len(_KINDS))
        place, page = divmod(key >> MESH_SHIFT, len(tables.pages))
        yield place, key & _DRAWN_APART, kind, tables.pages[page], chunks[bounds[run.start] : bounds[run.stop]]


def _search_draw(
    frame: Frame, silhouettes: LightSilhouettes, style: int, kind: int, page: Page, chunks: Floats
) -> VolumeDraw:
    # "auto" is by vertex: a geometry shader rounds unlike the cached edges, so shadows would twitch as casters settle.
    shader = _CAPS if kind == CAP else _BY_GEOMETRY if silhouettes.settings.extrusion == "geometry" else _BY_VERTEX
    triangles = _triangles(frame, silhouettes, style, kind == CAP)
    return VolumeDraw(style, shader, kind, page.table.image, triangles, page.chunk, None, chunks)


def _empty_draws(
    frame: Frame, silhouettes: LightSilhouettes, tables: PieceTables, meshes: dict[int, Mesh]
) -> Iterator[VolumeDraw]:
    """One of each kind that there can be, so that its shaders are ready when it first matters."""
    keys, nothing = [frame.drawables.keys[number >> LEVEL_BITS] for number in meshes], np.zeros(0, np.intp)
    styles = {0, *(BENT * key.deformed | BY_PROXY * key.proxied for key in keys)}
    for page, style, zfail, kind in product(tables.pages[:1], styles, (0, ZFAIL), (ONCE, TWICE, CAP)):
        draw = _search_draw(frame, silhouettes, style | zfail, kind, page, CHUNK.zeros(0))
        for triangles in {draw.triangles} if zfail or draw.is_caps else (SIDES, SIDES + FAR_FAN):
            yield (draw := draw._replace(triangles=triangles))
            if not style:
                yield draw._replace(shader=_FROM_CPU, chunks=None, ranges=(nothing, nothing))


def _volume_block(frame: Frame, silhouettes: LightSilhouettes) -> bytes:
    light, visible = silhouettes.light, frame[VisibleSet]
    (x, y, z, is_lamp), (a, b, c, d), (ox, oy, oz) = (
        light.vector.tolist(),
        silhouettes.end.tolist(),
        frame.origin.tolist(),
    )
    light_range, receivers, casters = (
        frame.lights.range.item(light.number),
        visible.receiver_box.tolist(),
        visible.caster_box.tolist(),
    )
    size = math.dist([*map(min, receivers[0], casters[0])], [*map(max, receivers[1], casters[1])])
    return VOLUME.pack(
        light=(x - ox * is_lamp, y - oy * is_lamp, z - oz * is_lamp, is_lamp),
        end_plane=(a, b, c, d + a * ox + b * oy + c * oz),
        light_range=light_range if light_range < math.inf and frame.graphics.savings.short_volumes else 0,
        light_size=frame.lights.size[light.number],
        far_w=0 if frame.view.lens.perspective else 1e-5 if is_lamp else 0.25 / max(size, 1e-30),
        scene_size=size,
    )
