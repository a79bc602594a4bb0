"""Which of a few rays cross a few triangles: quicker than building a tree, for a mesh that bends every frame."""

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, dot

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def _cross(a: Floats, b: Floats) -> Floats:
    """Of vectors that run along the first axis."""
    crossed: Floats = a.take(_NEXT, axis=0) * b.take(_LAST, axis=0) - a.take(_LAST, axis=0) * b.take(_NEXT, axis=0)
    return crossed


def crosses(positions: Floats, triangles: Ints, origins: Floats, directions: Floats, distances: Floats) -> Bools:
    """For each ray, whether it meets a triangle within its distance."""
    corners = positions.T.astype(np.float32).take(triangles.T, axis=1)
    following = corners.take(_NEXT, axis=1)
    # A line crosses a triangle when it passes all three edges on the same hand (Plücker coordinates).
    edges = np.concatenate([_cross(corners, following), following - corners]).transpose(1, 0, 2)
    hands = np.concatenate([directions.T, _cross(origins.T, directions.T)], dtype=np.float32).T @ edges
    ray, triangle = np.divmod(
        ((hands.min(axis=0) >= 0) | (hands.max(axis=0) <= 0)).ravel().nonzero()[0], len(triangles)
    )
    # Each edge's product is the weight of the corner that faces it.
    weights = hands[:, ray, triangle].T
    ahead = dot(
        positions.take(triangles.take(triangle, axis=0).take(_LAST, axis=1), axis=0) - origins[ray, None],
        directions[ray, None],
    )
    with np.errstate(invalid="ignore"):
        reached = dot(weights, ahead) / weights.sum(axis=1)
    stopped = np.zeros(len(origins), bool)
    stopped[ray[(reached > 0) & (reached < distances[ray])]] = True
    return stopped
