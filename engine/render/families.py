"""Finds the draw keys that differ only in their meshes and images, and so can be drawn together from a pool."""

from collections.abc import Hashable, Mapping
from weakref import WeakValueDictionary

import numpy as np

from engine.assets.material import Texture
from engine.geometry.arrays import Bools, Floats, Ints, grown
from engine.geometry.lod import DENSE
from engine.gpu.objects import Image
from engine.render.frame import Frame
from engine.render.mesh_pool import MergedDraw, MeshPool
from engine.world.draw_keys import NONE, DrawKey

_MOST_INSTANCES = 8
"""A key with more entities is better drawn instanced."""
_FEWEST_KEYS = 4


class _Token:
    """Its id stands for a value, for as long as some key has that value."""


class Families:
    """Arrays are by draw key. They depend on what the world holds, never on the view, so looking compiles nothing."""

    def __init__(self, of_casters: bool) -> None:
        self._of_casters = of_casters
        self.leader: Ints = np.zeros(0, np.intp)
        """The key whose shader and state draw each: its own, unless it is merged."""
        self.is_merged: Bools = np.zeros(0, bool)
        self._serial = self._family = self._image_set = self._slot = np.zeros(0, np.int64)
        self._tokens: WeakValueDictionary[Hashable, _Token] = WeakValueDictionary()
        self._held: dict[int, list[_Token]] = {}
        self._images: list[Mapping[str, Image]] = []
        self._pool: MeshPool | None = None
        self._structure: object = None

    def update(self, frame: Frame) -> "Families":
        drawables, keys, studies = frame.drawables, frame.drawables.keys, frame.meshes.studies
        if (drawables.structure, studies.version) == self._structure and len(self.leader) == keys.table_size:
            return self
        self._structure, size = (drawables.structure, studies.version), keys.table_size
        numbers = drawables.shadow_key if self._of_casters else drawables.draw_key
        counts = np.bincount(numbers[numbers != NONE], minlength=size)
        if len(self._serial) < size:
            for name in ("_serial", "_family", "_image_set", "_slot"):
                setattr(self, name, grown(getattr(self, name), size))
            self._images += [{}] * (size - len(self._images))
        serials = keys.serials
        for number in ((self._serial != serials) & (self._serial != 0)).nonzero()[0].tolist():
            self._serial[number], self._images[number] = 0, {}
            del self._held[number]
        is_few = (counts > 0) & (counts <= _MOST_INSTANCES)
        for number in (is_few & (self._serial == 0)).nonzero()[0].tolist():
            self._classify(frame, number, serials[number])

        candidates = (is_few & (self._serial != 0) & (self._family != 0)).nonzero()[0]
        _, first, family, sizes = np.unique(self._family.take(candidates), True, True, True)
        are_enough = sizes.take(family) >= _FEWEST_KEYS
        merged = candidates[are_enough]
        self.leader, self.is_merged = np.arange(size), np.zeros(size, bool)
        self.leader[merged], self.is_merged[merged] = candidates.take(first.take(family))[are_enough], True
        self._fill_pool(frame, merged)
        return self

    def merge(self, numbers: Ints, instances: Floats) -> MergedDraw:
        """One family's instances, with the number of each one's own key."""
        assert self._pool
        return MergedDraw.of(self._pool, self._slot.take(numbers), instances, self._shows.take(numbers), self._images)

    def _classify(self, frame: Frame, number: int, serial: int) -> None:
        key = frame.drawables.keys[number]
        is_apart = key.deformed or key.transparent or len(key.mesh.triangles) > DENSE
        is_apart = is_apart or (self._of_casters and key.has_holes)
        casts = self._of_casters or key.self_shadowed
        if casts and not (is_apart or frame.meshes.studies.knows(key.mesh)):
            return
        held = self._held[number] = []
        if not is_apart:
            family = (key.proxied, key.mesh.topology.solid) if self._of_casters else _look(key)
            images = family, tuple(texture and id(texture.pixels) for texture in key.textures)
            held += [self._tokens.setdefault(value, _Token()) for value in (family, images)]
        self._family[number], self._image_set[number] = map(id, held) if held else (0, 0)
        self._serial[number], self._slot[number] = serial, -1

    def _fill_pool(self, frame: Frame, merged: Ints) -> None:
        keys, lacking = frame.drawables.keys, merged[self._slot.take(merged) < 0].tolist()
        if not len(merged):
            self._pool, self._slot[:] = None, -1
            return
        if not (self._pool and self._pool.add(frame.meshes, [keys[number].mesh for number in lacking])):
            lacking, self._slot[:] = merged.tolist(), -1
            meshes = list(dict.fromkeys(keys[number].mesh for number in lacking))
            self._pool = MeshPool(frame.device, meshes, not self._of_casters)
            self._pool.add(frame.meshes, meshes)
        for number in lacking:
            self._slot[number] = self._pool.slots[keys[number].mesh]
            self._images[number] = frame.textures.images(keys[number])
        _, first, image_set = np.unique(self._image_set.take(merged), True, True)
        self._shows = np.zeros(len(self._slot), np.intp)
        """For each merged key, the first that has the same images."""
        self._shows[merged] = merged.take(first.take(image_set))


def _look(key: DrawKey) -> Hashable:
    """All of a key that its shader, its uniforms and its state depend on."""
    mesh = key.mesh
    arrays = tuple(array is None for array in (mesh.normals, mesh.uvs, mesh.uvs2, mesh.colors))
    return arrays, mesh.has_flat_normals, tuple(texture and _use(texture) for texture in key.textures), key[2:]


def _use(texture: Texture) -> Hashable:
    sampling = texture.wrap_u, texture.wrap_v, texture.smooth, texture.has_alpha, texture.has_sharp_alpha
    return sampling, texture.uv_set, texture.offset, texture.rotation, texture.scale
