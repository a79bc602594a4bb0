"""Meshes on the GPU, in each form that a pass reads. Each is uploaded when first asked for, and goes with its mesh."""

import math
from collections.abc import Callable
from typing import Any, TypeVar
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

T = TypeVar("T")

ATTRIBUTE_WIDTHS = 3, 4, 2, 2, 4


def _padded(vectors: Floats) -> Floats:
    return np.pad(vectors, ((0, 0), (0, 1)))


class Meshes:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._forms: WeakKeyDictionary[Mesh, dict[object, Any]] = WeakKeyDictionary()
        self.studies = Studies()

    def forget(self, mesh: Mesh) -> None:
        """Upload it again when it is next drawn."""
        self._forms.pop(mesh, None)

    def attributes(self, mesh: Mesh) -> list[Floats | None]:
        """What `common/vertex.glsl` reads at each location."""
        normals = None
        if mesh.normals is not None:
            study = self.studies.done.get(mesh)
            normals = np.empty((len(mesh.normals), 4), np.float32)
            normals[:, :3] = mesh.normals
            normals[:, 3] = study.lean if study else (packed_lean if self.studies.knows(mesh) else rough_lean)(mesh)
        return [mesh.positions, normals, mesh.uvs, mesh.uvs2, mesh.colors]

    def _arrays(self, device: Device, mesh: Mesh) -> "_Arrays":
        return _Arrays(device, mesh.triangles, self.attributes(mesh))

    def _form(self, mesh: Mesh, make: Callable[[Device, Mesh], T]) -> T:
        forms = self._forms.get(mesh) or self._forms.setdefault(mesh, {})
        if make not in forms:
            forms[make] = make(self._device, mesh)
        form: T = forms[make]
        return form

    def draw(self, mesh: Mesh, instances: Floats) -> None:
        """Once for each row of `instances`: whole vec4s, which a vertex shader gets from location 5 on."""
        if not getattr(getattr(instances, "dtype", None), "names", None):
            if not len(instances):
                return
            instances = np.ascontiguousarray(instances, np.float32)
            if instances.ndim != 2 or instances.shape[1] not in range(4, 48, 4):
                raise UsageError(
                    f"instances must have a row of 4, 8, ... 44 numbers each, not the shape {instances.shape}"
                )
        array = self._form(mesh, self._arrays)[instances.itemsize * math.prod(instances.shape[1:]) // 16]
        if len(instances):
            self._device.draw_indexed(array, mesh.triangles.size, instances)

    def rest_pose(self, mesh: Mesh) -> Image:
        """What `common/skinning.frag` reads of each vertex."""
        return self._form(mesh, _rest_pose)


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
