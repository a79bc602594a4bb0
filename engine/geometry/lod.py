"""Coarser versions of a dense mesh that lie just inside it, so that they cast its shadow without darkening it."""

from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Floats, Ints, dot, length, normalized, spans, sum_by
from engine.geometry.mesh import Mesh
from engine.geometry.simplify import collapse
from engine.geometry.topology import weld

DENSE = 20_000
"""Casters of more triangles than this get levels of detail."""

LEVEL_BITS = 3
"""Enough to number a mesh's levels, with the mesh itself as 0."""

_FEWEST = 600
_REDUCTION = 4
_POINTS_AT_ONCE = 2048  # Few enough for their pairs with faces to stay in the cache.


class Lod(NamedTuple):
    mesh: Mesh
    error: float
    """How far the full mesh's vertices stand from it, at most, in the mesh's units."""


def levels_of_detail(mesh: Mesh) -> list[Lod]:
    """Ever coarser and less exact."""
    levels: list[Lod] = []
    vertices = np.bincount(mesh.topology.triangles.ravel()).nonzero()[0]
    points, home, coarser = mesh.positions[vertices].astype(float), vertices, mesh
    while (target := len(coarser.triangles) // _REDUCTION) >= _FEWEST and len(levels) < 2**LEVEL_BITS - 1:
        positions, faces, old, new = collapse(coarser, target)
        if not 0 < len(faces) < 3 * target or new.min() < 0:
            break
        renumbered = np.zeros(len(coarser.positions), int)
        renumbered[old] = new
        home, coarser = renumbered[home], Mesh(positions, faces)
        inset, error = _inset(positions, faces, points, home)
        if (level := Mesh(inset, faces)).topology.solid != mesh.topology.solid:
            break
        levels.append(Lod(level, max(error, levels[-1].error if levels else 0)))
        home = weld(coarser.positions)[home]
    return levels


def _inset(positions: Floats, faces: Ints, points: Floats, home: Ints) -> tuple[Floats, float]:
    """Sink each vertex until none of `points` is under its faces; `home` is the vertex that each point went into."""
    a, b, c = positions[faces.T]
    areas = np.cross(b - a, c - a)
    normals = normalized(sum_by(faces.ravel(), areas.repeat(3, axis=0), len(positions)))
    face, shares, aside = _nearest_faces(positions, faces, points, home)
    face_normals = normalized(areas)[face]
    height = dot(points - a[face], face_normals)
    # Sinking a vertex lowers a face by less, the more their normals differ.
    lowering = np.maximum(dot(normals[faces[face]], face_normals[:, None]), 0.3)
    sunk = np.zeros(len(positions))
    np.maximum.at(sunk, faces[face], -height[:, None] / lowering)
    error = np.hypot(height + dot(sunk[faces[face]] * lowering, shares), aside).max()
    return positions - normals * sunk[:, None], float(error)


def _nearest_faces(positions: Floats, faces: Ints, points: Floats, home: Ints) -> tuple[Ints, Floats, Floats]:
    """For each point: a face near its home that it stands over, its barycentric place there, and any miss sideways."""
    order = np.argsort(faces.ravel(), kind="stable")
    starts = np.searchsorted(faces.ravel()[order], np.arange(len(positions) + 1))
    a, b, c = positions[faces.T]
    area = np.cross(b - a, c - a)
    scaled = area / np.maximum(dot(area, area), 1e-300)[:, None]
    frames = np.stack([a, b - a, c - a, np.cross(c - a, scaled), np.cross(scaled, b - a)], axis=1)
    normals = normalized(area)

    best, shares = np.zeros(len(points), int), np.full((len(points), 3), 1 / 3)
    distance, aside = np.full(len(points), np.inf), np.full(len(points), np.inf)

    def faces_at(vertices: Ints, askers: Ints) -> tuple[Ints, Ints]:
        counts = starts[vertices + 1] - starts[vertices]
        return askers.repeat(counts), order[spans(starts[vertices], counts)] // 3

    for first in range(0, len(points), _POINTS_AT_ONCE):
        some = np.arange(first, min(first + _POINTS_AT_ONCE, len(points)))
        point, face = faces_at(home[some], some)
        for _ in range(4):  # A point that stands over none of these tries all that touch the best so far.
            weights, miss = _place_on(frames.take(face, axis=0), points.take(point, axis=0))
            gap = np.sqrt((miss * miss).sum(axis=0))
            np.minimum.at(distance, point, gap)
            won = (gap == distance[point]).nonzero()[0]
            best[point[won]], shares[point[won]] = face[won], weights.T[won]
            aside[point[won]] = length(np.cross(miss.T[won], normals[face[won]]))
            waiting = some[aside[some] > 0.2 * distance[some]]
            if not len(waiting):
                break
            point, face = faces_at(faces[best[waiting]].ravel(), waiting.repeat(3))
    return best, shares, aside


def _place_on(frames: Floats, points: Floats) -> tuple[Floats, Floats]:
    """(3, n) barycentric weights within each face, and (3, n) offsets from there to its point.

    A face's frame is its first corner, its two sides from there, and the gradients of their weights.
    """
    corner, to_b, to_c, b_gradient, c_gradient = np.ascontiguousarray(frames.transpose(1, 2, 0))
    offset = points.T - corner
    u, v = (offset * b_gradient).sum(axis=0), (offset * c_gradient).sum(axis=0)
    weights = np.maximum([1 - u - v, u, v], 0)
    weights /= weights.sum(axis=0)
    return weights, offset - to_b * weights[1] - to_c * weights[2]
