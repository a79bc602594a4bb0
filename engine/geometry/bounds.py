"""Boxes and spheres around many things."""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, by_rows, determinants, greater, length, lesser, wide_product
from engine.geometry.mesh import Mesh

# From `Bounds.numbers` to how far each box reaches along -x, -y and -z, and along x, y and z.
_OUTWARDS = np.vstack([np.eye(3, 8, 3) - np.eye(3, 8), np.eye(3, 8, 3) + np.eye(3, 8)])
_LOW_THEN_HIGH = np.array([[-1.0] * 3, [1.0] * 3])
# Where a plane's four numbers go among `box_tests`' eight, and where the sizes of its normal's three do.
_TO_CENTER, _TO_HALF = np.eye(8)[[0, 1, 2, 6]], np.vstack([np.eye(3, 8, 3), np.zeros(8)])
_SIZES = np.array([0, 0, 0, 1, 1, 1, 0, 1])[:, None]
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
        self.numbers = _blank(numbers) if isinstance(numbers, int) else numbers

    @property
    def center(self) -> Floats:
        return self.numbers[:3]

    @property
    def half(self) -> Floats:
        return self.numbers[3:6]

    @property
    def radius(self) -> Floats:
        radii: Floats = self.numbers[7]
        return radii

    def grow(self, count: int) -> None:
        self.numbers = np.hstack([self.numbers, _blank(count - len(self.radius))])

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
        placed = by_rows(_placed, np.concatenate([matrices.reshape(-1, 16)[:, :12], local], axis=1))
        self.numbers[:, rows] = placed[:8]
        return placed[8], placed[9]

    def widened(self, margin: float) -> Bounds:
        return Bounds(self.numbers + _SIZES * margin)

    def enclosure(self) -> Floats:
        """The (2, 3) corners of one box around them all. There must be at least one."""
        corners: Floats = np.maximum.reduce(wide_product(_OUTWARDS, self.numbers), 1).reshape(2, 3) * _LOW_THEN_HIGH
        return corners

    def touching(self, box: Floats) -> Bools:
        """Which boxes meet the box of (2, 3) corners."""
        low, high = box[:, :, None]
        meets: Bools = (np.abs(self.center - (low + high) / 2) <= self.half + (high - low) / 2).all(axis=0)
        return meets

    def inside(self, tests: Floats) -> Bools:
        """(..., n): which boxes pass all of (..., p, 8) `box_tests`."""
        passed = wide_product(tests.reshape(-1, 8), self.numbers) >= 0
        inside: Bools = np.logical_and.reduce(passed.reshape(*tests.shape[:-1], passed.shape[1]), -2)
        return inside


def _placed(*numbers: Any) -> tuple[Any, ...]:
    """From a matrix's top rows and local bounds, to `Bounds.numbers` and then what `place` returns."""
    a, b, c, left, d, e, f, bottom, g, h, i, back, x, y, z, wide, high, deep, radius = numbers
    center = a * x + b * y + c * z + left, d * x + e * y + f * z + bottom, g * x + h * y + i * z + back
    wide, high, deep = (
        abs(a) * wide + abs(b) * high + abs(c) * deep,
        abs(d) * wide + abs(e) * high + abs(f) * deep,
        abs(g) * wide + abs(h) * high + abs(i) * deep,
    )
    # No direction is stretched more than this, even under shear (Gershgorin).
    xy, yz, zx = abs(a * b + d * e + g * h), abs(b * c + e * f + h * i), abs(c * a + f * d + i * g)
    xx, yy, zz = a * a + d * d + g * g, b * b + e * e + h * h, c * c + f * f + i * i
    stretch = greater(greater(xx + xy + zx, yy + xy + yz), zz + yz + zx) ** 0.5
    radius = lesser(radius * stretch, (wide * wide + high * high + deep * deep) ** 0.5)
    half = lesser(wide, radius), lesser(high, radius), lesser(deep, radius)
    return *center, *half, radius**0, radius, determinants(((a, b, c), (d, e, f), (g, h, i))), stretch


def box_tests(planes: Floats) -> Floats:
    """(..., 4) planes as (..., 8) weights on `Bounds.numbers`, which give how far a box reaches in front of each."""
    tests: Floats = planes.dot(_TO_CENTER) + np.abs(planes).dot(_TO_HALF)
    return tests
