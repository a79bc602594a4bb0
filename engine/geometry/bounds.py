"""Boxes and spheres around many things."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from engine.geometry.arrays import PRODUCTS_AT_ONCE, Bools, Floats, Ints, length
from engine.geometry.mesh import Mesh

_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(9, 3).T  # From two vectors' products to their cross product.
_NOTHING = (0.0,) * 7
_around_one: WeakKeyDictionary[Mesh, tuple[float, ...]] = WeakKeyDictionary()


def _blank(count: int) -> Floats:
    return np.zeros((8, count)) + np.eye(8)[:, 6:7]


class Bounds:
    """An upright box and a sphere about the same centre for each thing. Things run along the last axis, because numpy
    is many times faster along long rows than across short ones.

    Attributes:
        center: (3, n).
        half: (3, n), from the centre to the box's faces.
        radius: (n,).
        numbers: (8, n): centre, half, a row of ones, and radius.
    """

    def __init__(self, numbers: int | Floats) -> None:
        self._hold(_blank(numbers) if isinstance(numbers, int) else numbers)

    def _hold(self, numbers: Floats) -> None:
        self.numbers = numbers
        self.center, self.half, self.radius = numbers[:3], numbers[3:6], numbers[7]

    def grow(self, count: int) -> None:
        self._hold(np.hstack([self.numbers, _blank(count - len(self.radius))]))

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

    def place(self, rows: Ints, local: Floats, matrices: Floats) -> tuple[Floats, Floats]:
        """Set `rows` to their (n, 7) `local` bounds under (n, 4, 4) matrices.

        Returns the matrices' determinants, and the most that each stretches.
        """
        m, own = np.ascontiguousarray(matrices[:, :3].transpose(1, 2, 0)), np.ascontiguousarray(local.T)
        linear, placed = m[:, :3], np.empty((8, len(rows)))
        placed[:3] = np.einsum("ijn,jn->in", linear, own[:3]) + m[:, 3]
        half = np.einsum("ijn,jn->in", np.abs(linear), own[3:6])
        # No direction is stretched more than this, even under shear (Gershgorin).
        stretch = np.sqrt(np.abs(np.einsum("ijn,ikn->jkn", linear, linear)).sum(axis=0).max(axis=0))
        placed[6], placed[7] = 1, np.minimum(own[6] * stretch, np.sqrt(np.einsum("in,in->n", half, half)))
        placed[3:6] = np.minimum(half, placed[7])
        self.numbers[:, rows] = placed
        crossed = _CROSS @ (linear[1, :, None] * linear[2]).reshape(9, -1)
        determinants: Floats = np.einsum("in,in->n", linear[0], crossed)
        return determinants, stretch

    def enclosure(self) -> Floats:
        """The (2, 3) corners of one box around them all. There must be at least one."""
        return np.array([(self.center - self.half).min(axis=1), (self.center + self.half).max(axis=1)])

    def inside(self, tests: Floats) -> Bools:
        """(..., n): which boxes pass all of (..., p, 7) `box_tests`."""
        flat, count = tests.reshape(-1, 7), len(self.radius)
        passed, step = np.empty((len(flat), count), bool), max(PRODUCTS_AT_ONCE // flat.size, 16)
        for first in range(0, count, step):
            np.greater_equal(flat @ self.numbers[:7, first : first + step], 0, out=passed[:, first : first + step])
        return np.asarray(passed.reshape(*tests.shape[:-1], count).all(axis=-2))


def box_tests(planes: Floats) -> Floats:
    """(..., 4) planes as (..., 7) weights on `Bounds.numbers`, which give how far a box reaches in front of each."""
    return np.concatenate([planes[..., :3], np.abs(planes[..., :3]), planes[..., 3:]], axis=-1)
