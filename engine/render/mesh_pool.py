"""Small meshes in shared buffers, so that one call draws many different ones.

OpenGL 3.3 does not tell a shader which of a call's meshes it is drawing. So each vertex carries its mesh's slot, and
the shader looks its instance up by that. A call draws each mesh at most once: the first instances, then the second.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.geometry.arrays import Floats, Ints, runs, starts_of
from engine.geometry.mesh import Mesh
from engine.gpu.device import Device, MultiDraw
from engine.gpu.layouts import FIRST_INSTANCE_LOCATION
from engine.gpu.objects import Buffer, Image, VertexArray
from engine.gpu.uploads import Uploads
from engine.render.meshes import ATTRIBUTE_WIDTHS, Meshes


class MeshPool:
    """Meshes are only ever added. When it is full, its owner makes another for those still in use."""

    def __init__(self, device: Device, meshes: Sequence[Mesh], is_shaded: bool) -> None:
        """With room for twice these. Unless it `is_shaded` it holds only positions."""
        self._widths = dict(enumerate(ATTRIBUTE_WIDTHS if is_shaded else ATTRIBUTE_WIDTHS[:1]))
        self._widths[FIRST_INSTANCE_LOCATION] = 1
        self._room, self._used = 2 * _sizes(meshes).sum(axis=1), np.zeros(2, int)
        vertices, indices = self._room.tolist()
        self._buffers = {at: Buffer(device.objects, 4 * width * vertices) for at, width in self._widths.items()}
        self._indices = Buffer(device.objects, 4 * indices)
        attributes = [(at, self._buffers[at], width) for at, width in self._widths.items()]
        self.array = VertexArray(device.objects, 0, attributes, self._indices)
        self.tables = Uploads(device.objects)
        self.slots: WeakKeyDictionary[Mesh, int] = WeakKeyDictionary()
        self.index_counts: Ints = np.zeros(0, np.int32)
        self.index_offsets: Ints = np.zeros(0, np.uintp)
        """In bytes."""

    def add(self, source: Meshes, meshes: Sequence[Mesh]) -> bool:
        """Those that it lacks. Returns whether there was room."""
        if not (new := [mesh for mesh in dict.fromkeys(meshes) if mesh not in self.slots]):
            return True
        (vertex_counts, index_counts), (first_vertex, first_index) = (sizes := _sizes(new)), self._used.tolist()
        if (self._used + sizes.sum(axis=1) > self._room).any():
            return False
        slots = np.arange(len(new)) + len(self.index_counts)
        columns = [source.attributes(mesh) if len(self._widths) > 2 else [mesh.positions] for mesh in new]
        for at, width in self._widths.items():
            if at == FIRST_INSTANCE_LOCATION:
                values = slots.repeat(vertex_counts)
            else:
                parts = zip((own[at] for own in columns), vertex_counts, strict=True)
                values = np.concatenate([np.zeros((count, width)) if part is None else part for part, count in parts])
            self._buffers[at].write(values.astype(np.float32), 4 * width * first_vertex)
        indices = np.concatenate([mesh.triangles.ravel() for mesh in new])
        indices += (starts_of(vertex_counts) + first_vertex).repeat(index_counts)
        self._indices.write(indices, 4 * first_index)
        self.slots.update(zip(new, slots.tolist(), strict=True))
        self.index_counts = np.append(self.index_counts, index_counts).astype(np.int32)
        self.index_offsets = np.append(self.index_offsets, 4 * (starts_of(index_counts) + first_index)).astype(np.uintp)
        self._used += sizes.sum(axis=1)
        return True


def _sizes(meshes: Sequence[Mesh]) -> Ints:
    return np.array([(len(mesh.positions), mesh.triangles.size) for mesh in meshes]).T


class MergedDraw(NamedTuple):
    """Instances of a pool's meshes."""

    pool: MeshPool
    table: Floats
    """For each slot, the texel of its first instance; and then the instances."""
    calls: MultiDraw

    @staticmethod
    def of(
        pool: MeshPool, slots: Ints, instances: Floats, image_sets: Ints, images: Sequence[Mapping[str, Image]]
    ) -> "MergedDraw":
        """Each instance has a slot, and the place in `images` of its textures. Each call keeps their order."""
        count, texels, by_slot = len(pool.index_counts), instances.itemsize // 16, slots.argsort(kind="stable")
        firsts = starts_of(np.bincount(slots, minlength=count))
        table = np.zeros((count + len(slots) * texels, 4), np.float32)
        table[:count, 0] = count + firsts * texels
        table[count:] = instances.take(by_slot).view(np.float32).reshape(-1, 4)
        turns = np.empty_like(by_slot)
        turns[by_slot] = np.arange(len(slots)) - firsts.take(slots.take(by_slot))
        kinds = image_sets * len(slots) + turns
        order = kinds.argsort(kind="stable")
        kinds, slots = kinds.take(order), slots.take(order)
        starts = [run.start for _, run in runs(kinds)]
        leading = order.take(starts)
        calls = MultiDraw(
            pool.index_counts.take(slots),
            pool.index_offsets.take(slots),
            [*starts, len(slots)],
            (turns.take(leading) * texels).tolist(),
            [images[place] for place in image_sets.take(leading).tolist()],
        )
        return MergedDraw(pool, table, calls)

    def submit(self, device: Device, frame_number: int) -> None:
        """With the program in use, which must have POOLED defined."""
        self.pool.tables.begin(frame_number)
        device.bind("instance_table", self.pool.tables.image_of(self.table))
        device.multi_draw(self.pool.array, self.calls)
