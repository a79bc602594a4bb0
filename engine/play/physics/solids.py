"""Measures colliders."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.components.collider import Collider, Shape
from engine.components.model import Model
from engine.components.transform import Transform
from engine.core.errors import UsageError
from engine.geometry.arrays import Floats, Ints, placed
from engine.world.world import World

FITTED_BOX = Collider()
"""What a body with no collider gets."""
_THINNEST = 0.02
"""What is fitted to a flat model is this thick, below its face."""


class Solid(NamedTuple):
    """A collider with its entity's scale applied."""

    shape: Shape
    center: Floats
    half: Floats
    points: Floats
    """Of a hull or a mesh."""
    triangles: Ints


def measure(world: World, entity: int, collider: Collider, scale: Sequence[float], needs_inside: bool) -> Solid:
    shape = "hull" if collider.shape == "mesh" and needs_inside else collider.shape
    if collider.size is None:
        points, triangles = _triangles(world, entity, collider)
    else:
        points, triangles = np.outer((-0.5, 0.5), collider.size), np.zeros((0, 3), int)
    points = (points + collider.offset) * scale
    low, high = points.min(axis=0), points.max(axis=0)
    if shape == "hull" and np.linalg.matrix_rank(points - points[0], tol=1e-5 * (high - low).max()) < 3:
        shape = "box"
    if collider.size is None:
        low = np.where(high - low < 1e-6, high - _THINNEST, low)
    return Solid(shape, (low + high) / 2, (high - low) / 2, points, triangles)


def _triangles(world: World, entity: int, collider: Collider) -> tuple[Floats, Ints]:
    """In the entity's own space."""
    models = world.all(Model)
    if mesh := collider.source or (models[entity].mesh if entity in models else None):
        return mesh.positions, mesh.triangles
    local_from_world = np.linalg.pinv(world.get(entity, Transform).world_matrix)
    points, triangles, count = [], [], 0
    for part in world.hierarchy.descendants(entity):
        if part in models:
            mesh, matrix = models[part].mesh, local_from_world @ world.get(part, Transform).world_matrix
            points.append(placed(mesh.positions, matrix))
            triangles.append(mesh.triangles + count)
            count += len(mesh.positions)
    if not points:
        cure = "give it a Model, or a Collider with a size, such as Collider.box((1, 2, 1))"
        raise UsageError(f"{world.describe(entity)} has no model for its collider to fit: {cure}")
    return np.concatenate(points), np.concatenate(triangles)
