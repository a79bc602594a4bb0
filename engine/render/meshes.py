"""Meshes on the GPU, in each form that a pass reads. Each is uploaded when first asked for, and goes with its mesh."""

from weakref import WeakKeyDictionary

import numpy as np

from engine.core.errors import UsageError
from engine.geometry.arrays import Floats, Ints
from engine.geometry.mesh import Mesh
from engine.geometry.posing import unit_weights
from engine.geometry.shading import packed_lean, rough_lean
from engine.gpu.device import Device
from engine.gpu.objects import Buffer, Image, Table, VertexArray
from engine.render.studies import Studies

ATTRIBUTE_WIDTHS = 3, 4, 2, 2, 4


def _padded(vectors: Floats) -> Floats:
    return np.pad(vectors, ((0, 0), (0, 1)))


class Meshes:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._arrays: WeakKeyDictionary[Mesh, _Arrays] = WeakKeyDictionary()
        self._rest_poses: WeakKeyDictionary[Mesh, Image] = WeakKeyDictionary()
        self.studies = Studies()

    def forget(self, mesh: Mesh) -> None:
        """Upload it again when it is next drawn."""
        self._arrays.pop(mesh, None)

    def attributes(self, mesh: Mesh) -> list[Floats | None]:
        """What `common/vertex.glsl` reads at each location."""
        normals = None
        if mesh.normals is not None:
            study = self.studies.done.get(mesh)
            normals = np.empty((len(mesh.normals), 4), np.float32)
            normals[:, :3] = mesh.normals
            normals[:, 3] = study.lean if study else (packed_lean if self.studies.knows(mesh) else rough_lean)(mesh)
        return [mesh.positions, normals, mesh.uvs, mesh.uvs2, mesh.colors]

    def draw(self, mesh: Mesh, instances: Floats) -> None:
        """Once for each row of `instances`: whole vec4s, which a vertex shader gets from location 5 on."""
        if not (isinstance(instances, np.ndarray) and instances.dtype.names):
            if not len(instances):
                return
            instances = np.ascontiguousarray(instances, np.float32)
            if instances.ndim != 2 or instances.shape[1] not in range(4, 48, 4):
                raise UsageError(
                    f"instances must have a row of 4, 8, ... 44 numbers each, not the shape {instances.shape}"
                )
        if (arrays := self._arrays.get(mesh)) is None:
            arrays = self._arrays[mesh] = _Arrays(self._device, mesh.triangles, self.attributes(mesh))
        array = arrays[instances.shape[1] // 4 if instances.ndim == 2 else instances.itemsize // 16]
        if len(instances):
            self._device.draw_indexed(array, mesh.triangles.size, instances)

    def rest_pose(self, mesh: Mesh) -> Image:
        """What `common/skinning.frag` reads of each vertex."""
        return self._rest_poses.get(mesh) or self._rest_poses.setdefault(mesh, _rest_pose(self._device, mesh))


class _Arrays(dict[int, VertexArray]):
    """Vertex arrays on one mesh's buffers, by the number of vec4s in an instance."""

    def __init__(self, device: Device, triangles: Ints, columns: list[Floats | None]) -> None:
        self._device, self._indices = device, Buffer(device.objects, triangles)
        self._attributes = [
            (location, Buffer(device.objects, column), column.shape[1])
            for location, column in enumerate(columns)
            if column is not None
        ]

    def __missing__(self, vectors: int) -> VertexArray:
        device = self._device
        return self.setdefault(vectors, VertexArray(device.objects, vectors, self._attributes, self._indices))


def _rest_pose(device: Device, mesh: Mesh) -> Image:
    nothing = np.zeros_like(mesh.positions)
    uvs, normals = nothing if mesh.uvs is None else mesh.uvs, nothing if mesh.normals is None else mesh.normals
    colors = np.ones((len(nothing), 4)) if mesh.colors is None else mesh.colors
    columns = [mesh.positions, uvs[:, :1], normals, uvs[:, 1:2], colors]
    if mesh.joints is not None and mesh.weights is not None:
        weights = unit_weights(mesh.weights)
        for first in range(0, weights.shape[1], 4):
            columns += [mesh.joints[:, first : first + 4], weights[:, first : first + 4]]
    for target, offsets in enumerate(() if mesh.morph_positions is None else mesh.morph_positions):
        columns += [_padded(offsets), _padded(nothing if mesh.morph_normals is None else mesh.morph_normals[target])]
    return Table(device.objects, np.hstack(columns)).image
