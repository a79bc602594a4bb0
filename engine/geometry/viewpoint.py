"""A camera at one instant: its matrices, its frustum and its rays."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyrr

from engine.geometry.arrays import Floats, wide_product
from engine.geometry.bounds import Bounds, box_tests

_QUARTERS = np.array([(x, y, 1, 1) for x in (-1, 1) for y in (-1, 1)])


class Lens:
    """A projection onto a screen of `size` pixels. It is orthographic if it has a `height`."""

    def __init__(self, fov: float, near: float, far: float | None, height: float | None, size: tuple[int, int]) -> None:
        self.near, self.far, self.size, self.perspective = near, far or math.inf, size, height is None
        half = math.tan(math.radians(fov) / 2) if height is None else height / 2
        self.half_size: Floats = np.array([half * size[0] / size[1], half])
        """From the middle of the view to its sides: at a depth of one, or at any if orthographic."""
        x, y = self.half_size.tolist()
        if self.perspective:
            # pyrr has no infinite far plane; one this distant is the same in float32.
            matrix = pyrr.matrix44.create_perspective_projection(fov, x / y, near, far or near * 1e12, dtype=float)
        else:
            matrix = pyrr.matrix44.create_orthogonal_projection(-x, x, -y, y, near, far, dtype=float)
        self.clip_from_view: Floats = matrix.T
        rows = self.clip_from_view
        planes = np.array([rows[3] + side * rows[axis] for axis in range(3) for side in (1, -1)][: 6 if far else 5])
        self.planes: Floats = planes / np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
        self.pixels_and_planes: Floats = np.vstack(
            [(rows[:2] + rows[3]) * np.array(size)[:, None] / 2, rows[3], self.planes]
        )
        """Rows that give a point's pixel times its w, then that w, and then its distance from each plane."""
        ends = np.array([(x * near, y * near, -near, 1), (x, y, -1, 1 / self.far)])
        if not self.perspective:
            ends[:, :2] = ends[:, 3:] * self.half_size
        self.corners: Floats = (ends[:, None] * _QUARTERS).reshape(8, 4).T
        """(4, 8), homogeneous: the near plane's, and then the far plane's over its depth, which may be endless."""
        self.near_radius = math.hypot(x, y) * (near if self.perspective else 1)
        """From the middle of the near plane to its corners."""


class Viewpoint:
    """A lens at a place in the world."""

    def __init__(self, lens: Lens, world_from_camera: Floats) -> None:
        self.lens = lens
        self.view_from_world: Floats = _undone(world_from_camera)
        self.eye: Floats = world_from_camera[:3, 3].copy()
        self.axes: Floats = self.view_from_world[:3, :3]
        """Rows of right, up and backwards: the rotation from the world to the view."""
        self.forward: Floats = -self.axes[2]

    def clip_from(self, origin: Floats) -> Floats:
        """The matrix to clip space from world positions less `origin`."""
        view = self.view_from_world.copy()
        view[:3, 3] = self.axes.dot(origin - self.eye)
        matrix: Floats = self.lens.clip_from_view.dot(view)
        return matrix

    @cached_property
    def planes(self) -> Floats:
        """The frustum's planes in the world, facing inwards."""
        planes: Floats = self.lens.planes.dot(self.view_from_world)
        return planes

    @cached_property
    def corners(self) -> Floats:
        """The lens's, in the world."""
        world_from_view = self.view_from_world.copy()
        world_from_view[:3, :3], world_from_view[:3, 3] = self.axes.T, self.eye
        corners: Floats = world_from_view.dot(self.lens.corners)
        return corners

    @cached_property
    def box_tests(self) -> Floats:
        """The same, for `Bounds.inside`."""
        return box_tests(self.planes)

    @cached_property
    def near_box(self) -> Floats:
        """The (2, 3) corners of a box around the near plane."""
        middle, lens = self.eye + self.forward * self.lens.near, self.lens
        half = (lens.half_size * (lens.near if lens.perspective else 1)).dot(np.abs(self.axes[:2]))
        return np.array([middle - half, middle + half])

    def points(self, screen: Floats, depths: Floats) -> Floats:
        """The world positions at (..., 2) places on the screen, from -1 to 1 and upwards, and at those depths."""
        across = (screen * self.lens.half_size) @ self.axes[:2]
        ahead = depths[..., None]
        positions: Floats = self.eye + self.forward * ahead + (across * ahead if self.lens.perspective else across)
        return positions

    def sphere_depths(self, bounds: Bounds) -> Floats:
        """How far ahead each sphere starts."""
        x, y, z, offset = self.view_from_world[2].tolist()
        return wide_product(np.array([-x, -y, -z, 0, 0, 0, -offset, -1]), bounds.numbers)

    def pixel_size(self, depths: Floats) -> Floats:
        """World units across one pixel at each depth."""
        size = 2 * self.lens.half_size[1] / self.lens.size[1]
        sizes: Floats = size * (np.maximum(depths, self.lens.near) if self.lens.perspective else np.ones_like(depths))
        return sizes

    def pixel_at(self, bounds: Bounds) -> Floats:
        """The same, at the nearest of each sphere."""
        return self.pixel_size(self.sphere_depths(bounds))

    def ray(self, pixel: Sequence[float]) -> tuple[Floats, Floats]:
        """The origin on the near plane and the unit direction, through a pixel from the top left."""
        lens, (width, height), (across, up) = self.lens, self.lens.size, self.lens.half_size.tolist()
        x, y = (2 * pixel[0] / width - 1) * across, (1 - 2 * pixel[1] / height) * up
        if not lens.perspective:
            return self.eye + np.dot((x, y, -lens.near), self.axes), self.forward.copy()
        way = np.dot((x, y, -1), self.axes)
        return self.eye + way * lens.near, way / math.hypot(x, y, 1)

    @cached_property
    def _to_pixels(self) -> tuple[Floats, Floats]:
        """From offsets to pixels from the middle, at a depth of one, and depth; and then that middle."""
        middle = np.divide(self.lens.size, 2)
        across, up = (middle / self.lens.half_size).tolist()
        return self.axes.T * (across, -up, -1), np.append(middle, 0)

    def project(self, points: Floats) -> Floats:
        """(..., 3) world positions as pixels from the top left, and depth, which is negative behind the eye."""
        axes, middle = self._to_pixels
        found: Floats = (points - self.eye).dot(axes)
        if self.lens.perspective:
            found[..., :2] /= np.abs(found[..., 2:]) + 1e-30
        found += middle
        return found


def _undone(world_from_camera: Floats) -> Floats:
    """The inverse of a camera's matrix, without any scale, shear or mirroring that its parents gave it."""
    (_, ux, bx, x), (_, uy, by, y), (_, uz, bz, z), _ = world_from_camera.tolist()
    rx, ry, rz = uy * bz - uz * by, uz * bx - ux * bz, ux * by - uy * bx
    if not (rx or ry or rz):
        rx, bx, by, bz = 1, 0, 0, 1
    numbers: list[float] = []
    for a, b, c in (rx, ry, rz), (by * rz - bz * ry, bz * rx - bx * rz, bx * ry - by * rx), (bx, by, bz):
        size = math.hypot(a, b, c) or 1
        numbers += a / size, b / size, c / size, -(a * x + b * y + c * z) / size
    return np.array([*numbers, 0, 0, 0, 1.0]).reshape(4, 4)
