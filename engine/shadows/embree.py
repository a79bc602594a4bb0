"""The one place that touches Embree."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from engine.core.errors import GnomonError
from engine.geometry.arrays import Bools, Floats, Ints


@cache
def require_embree() -> tuple[Any, Any, Any]:
    try:
        from embreex import mesh_construction, rtcore, rtcore_scene
    except ImportError as error:
        raise GnomonError(
            "light queries, traced shadows and the sky's shadows need the embreex package: pip install embreex"
        ) from error
    return rtcore.EmbreeDevice(), rtcore_scene.EmbreeScene, mesh_construction.TriangleMesh


class Tree:
    """Triangles in float32, about a centre that is kept in float64."""

    def __init__(self, positions: Floats, triangles: Ints, center: Floats | None = None) -> None:
        device, scene, triangle_mesh = require_embree()
        self.center: Floats = (positions.min(axis=0) + positions.max(axis=0)) / 2 if center is None else center
        self.scene = scene(device, robust=True)
        triangle_mesh(self.scene, (positions - self.center).astype(np.float32), np.array(triangles, np.int32))

    def stops(self, origins: Floats, directions: Floats, distances: Floats) -> Bools:
        """Which rays meet anything."""
        rays = (array.astype(np.float32) for array in (origins - self.center, directions, distances))
        stopped: Bools = self.scene.run(*rays, "OCCLUDED") >= 0
        return stopped

    def first_hit(self, origin: Sequence[float], direction: Sequence[float], distance: float) -> int:
        """The number of the first triangle that one ray meets, or -1."""
        (x, y, z), (left, bottom, back) = origin, self.center.tolist()
        ray = np.array([(x - left, y - bottom, z - back, *direction, min(distance, 1e30))], np.float32)
        triangle: int = self.scene.run(ray[:, :3], ray[:, 3:6], ray[:, 6]).item()
        return triangle
