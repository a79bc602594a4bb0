"""Boxes and spheres around many things."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from engine.geometry.arrays import Floats, Ints, length
from engine.geometry.mesh import Mesh

_NOTHING = (0.0,) * 7
_around_one: WeakKeyDictionary[Mesh, tuple[float, ...]] = WeakKeyDictionary()


class Bounds:
    """An upright box and a sphere about the same centre for each thing. Things run along the last axis, because numpy
    is many times faster along long rows than across short ones.

    Attributes:
        center: (3, n).
        half: (3, n), from the centre to the box's faces.
        radius: (n,).
    """

    def __init__(self, numbers: int | Floats) -> None:
        self._hold(np.zeros((7, numbers)) if isinstance(numbers, int) else numbers)

    def _hold(self, numbers: Floats) -> None:
        self.numbers = numbers
        self.center, self.half, self.radius = numbers[:3], numbers[3:6], numbers[6]

    def grow(self, count: int) -> None:
        self._hold(np.pad(self.numbers, ((0, 0), (0, count - len(self.radius)))))

    def __getitem__(self, rows: Ints) -> Bounds:
        return Bounds(self.numbers.take(rows, axis=1))

    @staticmethod
    def around(meshes: tuple[Mesh, ...]) -> tuple[float, ...]:
        """The centre, half sizes and radius that hold these meshes, in their own space."""
        if not meshes:
            return _NOTHING
        if len(meshes) == 1 and (known := _around_one.get(meshes[0])):
            return known
        corners = np.concatenate([mesh.bounds for mesh in meshes])
        low, high = corners.min(axis=0), corners.max(axis=0)
        center = (low + high) / 2
        radius = max(float(length(mesh.bounds.mean(axis=0) - center)) + mesh.radius for mesh in meshes)
        numbers = (*center.tolist(), *((high - low) / 2).tolist(), radius)
        if len(meshes) == 1:
            _around_one[meshes[0]] = numbers
        return numbers

    def place(self, rows: Ints, local: Floats, matrices: Floats) -> Floats:
        """Set `rows` to their (n, 7) `local` bounds under (n, 4, 4) matrices, and return their determinants."""
        m, own = np.ascontiguousarray(matrices[:, :3].transpose(1, 2, 0)), np.ascontiguousarray(local.T)
        linear, placed = m[:, :3], np.empty((7, len(rows)))
        placed[:3] = np.einsum("ijn,jn->in", linear, own[:3]) + m[:, 3]
        half = np.einsum("ijn,jn->in", np.abs(linear), own[3:6])
        # No direction is stretched more than this, even under shear (Gershgorin).
        stretch = np.sqrt(np.abs(np.einsum("ijn,ikn->jkn", linear, linear)).sum(axis=0).max(axis=0))
        placed[6] = np.minimum(own[6] * stretch, np.sqrt(np.einsum("in,in->n", half, half)))
        placed[3:6] = np.minimum(half, placed[6])
        self.numbers[:, rows] = placed
        (a, b, c), (d, e, f), (g, h, i) = linear
        determinants: Floats = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
        return determinants

    def enclosure(self) -> Floats:
        """The (2, 3) corners of one box around them all. There must be at least one."""
        return np.array([(self.center - self.half).min(axis=1), (self.center + self.half).max(axis=1)])

    def beyond(self, planes: Floats) -> Floats:
        """(planes, n): how far each box lies wholly behind each of the (p, 4) planes; negative if it does not."""
        weights = np.concatenate([planes[:, :3], np.abs(planes[:, :3])], axis=1)
        behind: Floats = -weights @ self.numbers[:6]
        behind -= planes[:, 3:]
        return behind
