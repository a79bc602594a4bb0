"""One shadow ray in plain floats, for the common cases: it meets nothing, or it meets something solid."""

import math
import struct
from collections.abc import Collection, Sequence

import numpy as np

from engine.geometry.arrays import Floats, Ints, wide_product
from engine.geometry.bounds import Bounds
from engine.geometry.rotations import axes_along
from engine.shadows.traced.caster_trees import CasterTrees, inverses
from engine.world.draw_keys import NONE
from engine.world.extraction import CUTOUT, POSED, PROXIED, TRANSLUCENT, Drawables

_SHEER = CUTOUT | TRANSLUCENT
_pack_tests = struct.Struct("42d").pack_into
_MARGIN = 1.01
"""Boxes are taken as so much larger, as they are for many rays."""


class OneRay:
    """A few dozen numpy calls are nothing to a thousand rays, but they are most of the cost of one."""

    def __init__(self, drawables: Drawables, trees: CasterTrees) -> None:
        self._drawables, self._trees = drawables, trees
        self._loose: Ints | None = None
        self._rows: Ints = np.zeros(0, np.intp)
        """The loose casters, and the merged ones that have proxies."""
        self._boxes: Floats = Bounds(0).numbers
        self._tests: Floats = np.zeros((6, 7))
        self._spaces: dict[int, tuple[list[list[float]], list[float]]] = {}
        """By row: the matrix from the world's axes to its mesh's, and its origin."""

    def share(
        self,
        origin: Sequence[float],
        direction: Sequence[float],
        distance: float,
        ignored_rows: Collection[int],
        layers: int,
    ) -> float | None:
        """1 or 0; or None if it needs the closer look that cutouts, glass, poses and proxies around it take."""
        drawables, trees = self._drawables, self._trees
        if trees.loose is not self._loose:
            self._gather()
        near = self._near(origin, direction, distance) if len(self._rows) else []
        if near:
            near = [row for row in near if row not in ignored_rows and drawables.layers.item(row) & layers]
            if any(drawables.flags.item(row) & PROXIED and self._holds(row, origin) for row in near):
                return None
        share: float | None = 1.0
        for merged in trees.merged:
            if (triangle := merged.tree.first_hit(origin, direction, distance)) >= 0:
                row = merged.rows.item(triangle)
                counts = trees.is_merged.item(row) and row not in ignored_rows and drawables.layers.item(row) & layers
                if counts and merged.is_solid:
                    return 0.0
                share = None
        for row in near:
            if not trees.is_merged.item(row):
                if drawables.flags.item(row) & (_SHEER | POSED):
                    share = None
                elif self._meets(row, origin, direction, distance):
                    return 0.0
        return share

    def _gather(self) -> None:
        drawables, trees = self._drawables, self._trees
        self._rows = self._loose = trees.loose
        if drawables.any_flags & PROXIED:
            has_proxy = (drawables.flags & PROXIED != 0) & (drawables.draw_key != NONE)
            self._rows = np.concatenate([trees.loose, (has_proxy & trees.is_merged).nonzero()[0]])
        bounds = drawables.bounds[self._rows]
        bounds.half[:] *= _MARGIN
        self._boxes, self._spaces = bounds.numbers[:7], {}

    def _near(self, origin: Sequence[float], direction: Sequence[float], distance: float) -> list[int]:
        """The rows whose boxes reach the ray from both sides, along each of three axes. These are `box_tests`."""
        (x, y, z), (right, up, back) = origin, axes_along(direction)
        tests: list[float] = []
        for (a, b, c), reach in (right, 0.0), (up, 0.0), (back, min(distance, 1e30)):
            at, wide, high, deep = a * x + b * y + c * z, abs(a), abs(b), abs(c)
            tests += a, b, c, wide, high, deep, reach - at, -a, -b, -c, wide, high, deep, at
        _pack_tests(self._tests.data, 0, *tests)
        rows: list[int] = self._rows[np.minimum.reduce(wide_product(self._tests, self._boxes)) >= 0.0].tolist()
        return rows

    def _holds(self, row: int, point: Sequence[float]) -> bool:
        box = self._drawables.bounds.numbers[:6, row].tolist()
        return all(abs(point[axis] - box[axis]) <= _MARGIN * box[axis + 3] for axis in range(3))

    def _meets(self, row: int, origin: Sequence[float], direction: Sequence[float], distance: float) -> bool:
        """Whether the ray meets a loose caster that is solid and does not bend."""
        drawables = self._drawables
        if row not in self._spaces:
            matrix = drawables.world_from_mesh[row]
            self._spaces[row] = inverses(matrix[None, :3, :3])[0].tolist(), matrix[:3, 3].tolist()
        mesh_from_world, place = self._spaces[row]
        *center, _, _, _, _, radius = drawables.bounds.numbers[:, row].tolist()
        # Starting at its sphere keeps float32 exact, however far off the ray began.
        along = sum((goal - start) * way for goal, start, way in zip(center, origin, direction, strict=True))
        skipped = min(max(along - _MARGIN * radius, 0), distance)
        x, y, z = (start - at + way * skipped for start, at, way in zip(origin, place, direction, strict=True))
        dx, dy, dz = direction
        start = [a * x + b * y + c * z for a, b, c in mesh_from_world]
        way = [a * dx + b * dy + c * dz for a, b, c in mesh_from_world]
        stretch = max(math.hypot(*way), 1e-30)
        tree = self._trees.tree_of(drawables.keys[drawables.shadow_key.item(row)].mesh, None, row)
        return tree.first_hit(start, [part / stretch for part in way], (distance - skipped) * stretch) >= 0
