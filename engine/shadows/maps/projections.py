"""The views that a light's shadow map is drawn from, and those of lamps.

A view's own space has x and y across the map and z along the light. `maps/shadow_coord.glsl` projects in the same way.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.shadows.maps.packing import Rect

Vector: TypeAlias = Sequence[float]
Axes: TypeAlias = tuple[Vector, Vector, Vector]
"""A view's x, y and z in the world."""

WIDEST_SPOT = 60.0
"""Degrees. A wider cone would stretch one map too thin, so it gets a point light's six."""

BORDER = 12
"""Texels around what a tile must show, so that the widest filter stays inside it."""

_CUBE_AXES = [(np.roll(np.eye(3), -1 - axis, axis=0) * [[1], [s], [s]]).tolist() for axis in range(3) for s in (1, -1)]


class MapView(NamedTuple):
    size: tuple[int, int]
    scale: float
    """Texels to a world unit for a sun; to a unit of x / z for a lamp."""
    center: tuple[float, float] = (0.0, 0.0)
    """Where the light's axis lies, in texels from the middle of the tile."""

    # The rest is for a sun's cascade.

    window: Rect = (0, 0, 0, 0)
    """Left, bottom, right and top, in texels of the sun's grid."""
    axes: Axes | None = None
    """Those that it is drawn along. They may lag behind a sun that turns."""
    lifetime: float = math.inf
    """Frames until the sun will have turned too far for it."""


class Projection(NamedTuple):
    """All the views of one map. Two that are equal draw the same depths."""

    position: tuple[float, ...] | None
    """None for a sun."""
    basis: Axes | None
    """None for the six faces of a cube."""
    near: float
    far: float
    views: tuple[MapView | None, ...]
    """None where nothing can be shadowed."""
    first_split: int = 0
    """For a sun: its first cascade ends at a depth of `cascades.RATIO` to this power."""

    def only(self, index: int) -> "Projection":
        """Without a sun's other cascades, which come and go without changing this one."""
        if self.position:
            return self
        view = self.views[index]
        return Projection(None, view and view.axes, self.near, self.far, (None,) * index + (view,))

    def tile_from_world(self, index: int) -> list[float]:
        """The matrix to the clip space of that view alone, by rows."""
        view = self.views[index]
        assert view is not None
        x, y, z = view.axes or self.basis or _CUBE_AXES[index]
        across, up = 2 * view.scale / view.size[0], 2 * view.scale / view.size[1]
        if self.position:
            px, py, pz = self.position
            left, bottom, back = (-(a * px + b * py + c * pz) for a, b, c in (x, y, z))
            left, bottom, last_rows = left * across, bottom * up, (*z, back - 2 * self.near, *z, back)  # 1 - near / z.
        else:
            left, bottom = 2 * view.center[0] / view.size[0], 2 * view.center[1] / view.size[1]
            deep = 2 / (self.far - self.near)
            last_rows = z[0] * deep, z[1] * deep, z[2] * deep, -(self.far + self.near) * deep / 2, 0, 0, 0, 1
        return [x[0] * across, x[1] * across, x[2] * across, left, y[0] * up, y[1] * up, y[2] * up, bottom, *last_rows]


def along(axis: Vector, vector: Vector) -> float:
    return axis[0] * vector[0] + axis[1] * vector[1] + axis[2] * vector[2]


def axes_along(direction: Vector) -> Axes:
    """Rows of texels follow the world's x, as most levels' walls do. That keeps tiles tight, and read row by row."""
    x, y, z = direction
    if (size := math.hypot(y, z)) < 1e-6:
        return (0, 0, 1), (0, -x, 0), direction
    return (size, -x * y / size, -x * z / size), (0, z / size, -y / size), direction


@lru_cache(1024)
def lamp_projection(
    position: tuple[float, ...],
    direction: tuple[float, ...],
    angle: float,
    far: float,
    visible_range: float,
    side: int,
    soft: bool,
) -> Projection:
    """One view for a cone of `angle` degrees or six for a wider one, with room around them if penumbrae are wide.

    Its depths are fine enough as far as its `visible_range`, which in a large world is much less than `far`.
    """
    is_cube = angle > WIDEST_SPOT
    tangent = math.tan(math.radians((45 if is_cube else angle) + 9 * soft))
    view = MapView((side, side), (side / 2 - min(BORDER, side / 8)) / tangent)
    # Depth clamping makes nearer casters cast too, so the near plane need only be nearer than any receiver.
    near = min(max(visible_range, far / 256), far) / 8192
    return Projection(position, None if is_cube else axes_along(direction), near, far, (view,) * (6 if is_cube else 1))
