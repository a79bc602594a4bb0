"""Turns silhouettes into draws: their buffers, their shaders, their caps and how far they go."""

import math
from collections.abc import Iterator

import numpy as np

from engine.geometry.arrays import Floats
from engine.gpu.api import float_bytes
from engine.gpu.objects import Image, Table
from engine.render.frame import Frame, LightCasters, LightVolumes, Silhouettes, VolumeDraw
from engine.render.light_table import source_size
from engine.render.row_table import RowTable, owners
from engine.render.systems import DrawingSystem, Stage
from engine.shadows.volumes.draws import CAP_CORNERS, LID_CORNERS, SIDE_CORNERS

_SIDE_SHADERS = {
    "cpu": ("volumes/extrude_cpu.vert",),
    "vertex": ("volumes/extrude.vert",),
    "geometry": ("volumes/edges.vert", "volumes/extrude.geom"),
}
_CENTER, _RADIUS, _TOP, _POSE, _OWNER, _HANDEDNESS = slice(12, 15), 15, 16, 17, 18, 19


class VolumeExtrusionSystem(DrawingSystem):
    """Reads `silhouettes`. Writes `volumes`, and the table of casters that `volumes/volume.glsl` reads."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._casters = RowTable(20)
        self._caster_table = Table(self.device.names)
        self._uploads: dict[int, tuple[Floats, Table]] = {}
        self._last_uploads: dict[int, tuple[Floats, Table]] = {}

    def process(self, frame: Frame) -> None:
        self._last_uploads, self._uploads = self._uploads, {}
        if frame.silhouettes:
            self._upload_casters(frame)
        for casters in frame.silhouettes:
            # Whether any volume ends where the eye can look into it. For a lamp that differs from caster to caster.
            lens, light = frame.view.lens, casters.light
            lids = (
                bool(light.vector[3])
                or casters.end[:3].dot(frame.view.eye) + casters.end[3] < lens.near + lens.near_radius
            )
            draws = [draw for group in casters.groups for draw in self._draws(group, casters.extrusion, lids)]
            scissor = light.rect if frame.graphics.savings.short_volumes else frame.whole_screen
            block = _volume_block(frame, casters)
            frame.volumes.append(LightVolumes(light, casters.settings, block, scissor, draws, casters.may_overflow))
        self._last_uploads = {}

    def _draws(self, group: Silhouettes, extrusion: str, lids: bool) -> Iterator[VolumeDraw]:
        corners = SIDE_CORNERS + LID_CORNERS * (lids and not group.capped)
        if mesh := group.mesh:
            rows, topology, meshes = group.rows.astype(np.float32), mesh.topology, self.stage.meshes
            yield VolumeDraw(
                group, _SIDE_SHADERS[extrusion], False, meshes.edges(mesh), len(topology.edges), corners, rows
            )
            if group.capped:
                triangles, count = meshes.sorted_triangles(mesh), len(topology.triangles)
                yield VolumeDraw(group, ("volumes/caps.vert",), True, triangles, count, CAP_CORNERS, rows)
        for pieces, is_caps, each in ((group.edges, False, corners), (group.caps, True, CAP_CORNERS)):
            if pieces is not None and len(pieces):
                yield VolumeDraw(group, _SIDE_SHADERS["cpu"], is_caps, self._uploaded(pieces), len(pieces), each, None)

    def _uploaded(self, pieces: Floats) -> Image:
        """An array that was here last frame too is not sent again."""
        upload = self._last_uploads.get(id(pieces)) or (pieces, Table(self.device.names, pieces))
        self._uploads[id(pieces)] = upload
        return upload[1].image

    def _upload_casters(self, frame: Frame) -> None:
        drawables = frame.drawables
        if len(rows := self._casters.refresh(frame)):
            bounds, fresh = drawables.bounds[rows], self._casters.numbers.take(rows, axis=0)
            center = bounds.center.T - frame.origin
            fresh[:, _CENTER], fresh[:, _RADIUS], fresh[:, _TOP] = center, bounds.radius, center[:, 1] + bounds.half[1]
            fresh[:, _OWNER], fresh[:, _HANDEDNESS] = owners(rows), 1 - 2 * drawables.mirrored.take(rows)
            self._casters.numbers[rows] = fresh
            if frame.posed:
                self._casters.numbers[:, _POSE] = frame.posed.cast_start
            self._caster_table.write(self._casters.numbers)
        self.device.bind("caster_table", self._caster_table.image)


def _volume_block(frame: Frame, casters: LightCasters) -> bytes:
    light, (receivers, others) = casters.light, (box.tolist() for box in frame.extents)
    (x, y, z, is_lamp), (a, b, c, d), (ox, oy, oz) = light.vector.tolist(), casters.end.tolist(), frame.origin.tolist()
    reach = frame.lights.range.item(light.number)
    size = math.dist([*map(min, receivers[0], others[0])], [*map(max, receivers[1], others[1])])
    numbers = (
        *(x - ox * is_lamp, y - oy * is_lamp, z - oz * is_lamp, is_lamp),
        *(a, b, c, d + a * ox + b * oy + c * oz),
        reach if reach < math.inf and frame.graphics.savings.short_volumes else 0,
        source_size(frame, light.number),
        0 if frame.view.lens.perspective else 1e-5 if is_lamp else 0.25 / max(size, 1e-30),
        size,
    )
    return float_bytes(numbers)
