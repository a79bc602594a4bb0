"""The second of the three volume systems: silhouettes become draws."""

import math
from collections.abc import Iterator

import numpy as np

from engine.geometry.arrays import Floats
from engine.gpu.objects import Image, Table, VertexArray
from engine.gpu.program import Shader
from engine.render.frame import Frame
from engine.render.model_draws import RowRecords, owners
from engine.render.records import PosedVertices, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows.volumes.draws import CAP_CORNERS, CASTER, FAR_CAP_CORNERS, SIDE_CORNERS, VOLUME
from engine.shadows.volumes.records import (
    CasterGroup,
    ExtrudedVolumes,
    LightSilhouettes,
    LightVolumes,
    Silhouettes,
    VolumeDraw,
)

_COUNT = "volumes/count.frag"
_FROM_CPU, _CAPS = Shader(_COUNT, "volumes/extrude_cpu.vert"), Shader(_COUNT, "volumes/caps.vert")
_BY_VERTEX = Shader(_COUNT, "volumes/extrude.vert")
_BY_GEOMETRY = Shader(_COUNT, "volumes/edges.vert", "volumes/extrude.geom")


class _Uploads:
    def __init__(self, frame: Frame) -> None:
        self._objects = frame.device.objects
        self._casters, self._caster_table = RowRecords(CASTER.dtype), Table(self._objects)
        self._posed: PosedVertices | None = None
        self._pieces: dict[int, tuple[Floats, Table]] = {}
        self._last_pieces: dict[int, tuple[Floats, Table]] = {}
        self._spare: list[Table] = []
        self.row_array = VertexArray(self._objects, 1, instance_width=1)

    def end_frame(self) -> None:
        """Tables that this frame did not read are filled again in the next, as making one can stall a driver."""
        self._spare = [table for key, (_, table) in reversed(self._last_pieces.items()) if key not in self._pieces]
        self._last_pieces, self._pieces = self._pieces, {}

    def pieces(self, pieces: Floats) -> Image:
        """An array that was here last frame too is not sent again."""
        if not (upload := self._pieces.get(id(pieces)) or self._last_pieces.get(id(pieces))):
            upload = pieces, self._spare.pop() if self._spare else Table(self._objects)
            upload[1].write(pieces)
        self._pieces[id(pieces)] = upload
        return upload[1].image

    def caster_table(self, frame: Frame) -> Image:
        drawables, posed = frame.drawables, frame.get(PosedVertices)
        rows, records = self._casters.refresh(frame), self._casters.records
        if len(rows) or posed is not self._posed:
            bounds, fresh, self._posed = drawables.bounds[rows], records.take(rows), posed
            center = fresh["center"] = bounds.center.T - frame.origin
            fresh["radius"], fresh["top"] = bounds.radius, center[:, 1] + bounds.half[1]
            fresh["owner"], fresh["handedness"] = owners(rows), 1 - 2 * drawables.mirrored.take(rows)
            records.put(rows, fresh)
            if posed:
                records["first_posed"] = posed.shadow_start
            self._caster_table.write(records)
        return self._caster_table.image


class VolumeExtrusionSystem(RenderSystem):
    """Gives each group of casters its buffers, its shaders and its caps, and says how far each light's volumes go."""

    reads, may_read, writes = (VisibleSet, Silhouettes), (PosedVertices,), (ExtrudedVolumes,)

    def process(self, frame: Frame) -> None:
        uploads = frame.cache(_Uploads)
        if lights := [_for_light(frame, uploads, silhouettes) for silhouettes in frame[Silhouettes].lights]:
            frame.put(ExtrudedVolumes(lights, uploads.caster_table(frame), uploads.row_array))
        uploads.end_frame()


def _for_light(frame: Frame, uploads: _Uploads, silhouettes: LightSilhouettes) -> LightVolumes:
    (light, settings, end, groups, may_overflow), lens = silhouettes, frame.view.lens
    # Whether any volume ends where the eye can look into it. For a lamp that differs from caster to caster.
    far_caps = bool(light.vector[3]) or end[:3].dot(frame.view.eye) + end[3] < lens.near + lens.near_radius
    # "auto" is by vertex: a geometry shader rounds unlike the cached edges, so shadows would twitch as casters settle.
    sides = _BY_GEOMETRY if settings.extrusion == "geometry" else _BY_VERTEX
    draws = [draw for group in groups for draw in _draws(frame, uploads, group, sides, far_caps)]
    scissor = light.rect if frame.graphics.savings.short_volumes else frame.whole_screen
    return LightVolumes(light, settings, _volume_block(frame, silhouettes), scissor, draws, may_overflow)


def _draws(frame: Frame, uploads: _Uploads, group: CasterGroup, sides: Shader, far_caps: bool) -> Iterator[VolumeDraw]:
    # Z-pass counts nothing behind a surface, so it needs no more of a far cap than the fan that an eye beyond it sees.
    corners = SIDE_CORNERS + FAR_CAP_CORNERS * ((far_caps or not len(group.rows)) and not group.zfail)
    cap_corners = CAP_CORNERS * (1 + group.zfail)
    if mesh := group.mesh:
        rows, topology = group.rows.astype(np.float32), mesh.topology
        yield VolumeDraw(group, sides, False, frame.meshes.edges(mesh), len(topology.edges), corners, rows)
        if group.capped:
            triangles = frame.meshes.sorted_triangles(mesh)
            yield VolumeDraw(group, _CAPS, True, triangles, len(topology.triangles), cap_corners, rows)
    for pieces, is_caps, each in ((group.edges, False, corners), (group.caps, True, cap_corners)):
        if pieces is not None and len(pieces):
            yield VolumeDraw(group, _FROM_CPU, is_caps, uploads.pieces(pieces), len(pieces), each, None)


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
