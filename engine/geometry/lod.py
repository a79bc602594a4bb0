"""Coarser versions of a dense mesh. Those that cast lie just inside it, and those that are drawn just outside, so that
none darkens another.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Floats, Ints, dot, length, normalized, spans, sum_by
from engine.geometry.mesh import Mesh
from engine.geometry.simplify import collapse
from engine.geometry.topology import connected_parts, weld

DENSE = 20_000
"""Meshes of more triangles than this get levels of detail."""

LEVEL_BITS = 3
"""Enough to number a mesh's levels, with the mesh itself as 0."""

_FEWEST = 600
_REDUCTION = 4
_DRAWN_ERROR, _DRAWN_EDGE = 0.5, 3  # The most pixels that a level may be off by, and that its edges may span.
_POINTS_AT_ONCE = 2048  # Few enough for their pairs with faces to stay in the cache.


class Lod(NamedTuple):
    mesh: Mesh
    """To cast with."""
    error: float
    """How far the full mesh's vertices stand from it, at most, in the mesh's units."""
    drawn: Mesh
    """To be seen."""
    sources: Ints
    """For each vertex of that, the one of the full mesh whose normal, colour and coordinates it has."""
    least_pixel: float
    """The smallest pixel in which that passes for the full mesh, in the same units."""


def levels_of_detail(mesh: Mesh) -> list[Lod]:
    """Ever coarser and less exact."""
    levels: list[Lod] = []
    vertices = np.bincount(mesh.topology.triangles.ravel()).nonzero()[0]
    points, home, coarser = mesh.positions[vertices].astype(float), vertices, mesh
    twins = _twins(mesh)
    while (target := len(coarser.triangles) // _REDUCTION) >= _FEWEST and len(levels) < 2**LEVEL_BITS - 1:
        positions, faces, old, new = collapse(coarser, target)
        if not 0 < len(faces) < 3 * target or new.min() < 0:
            break
        renumbered = np.zeros(len(coarser.positions), int)
        renumbered[old] = new
        home, coarser = renumbered[home], Mesh(positions, faces)
        (inset, error), (outset, drawn_error) = _offset(positions, faces, points, home)
        if (level := Mesh(inset, faces)).topology.solid != mesh.topology.solid:
            break
        homes = np.full(len(mesh.positions), -1)
        homes[vertices] = home
        pixel = max(drawn_error / _DRAWN_ERROR, _edge_length(mesh, positions[faces]) / _DRAWN_EDGE)
        if levels:
            error, pixel = max(error, levels[-1].error), max(pixel, levels[-1].least_pixel)
        levels.append(Lod(level, error, *_dressed(mesh, twins, outset, homes[mesh.topology.welded]), pixel))
        home = weld(coarser.positions)[home]
    return levels


def _edge_length(mesh: Mesh, corners: Floats) -> float:
    """Of a level's triangles. Flat parts get the longest edges, which matters only if vertex colours paint them."""
    edges = length(corners - np.roll(corners, -1, axis=1))
    is_painted = mesh.colors is not None and (mesh.colors != mesh.colors[0]).any()
    return float(edges.max() if is_painted else edges[:, 0].mean())


def _attributes(mesh: Mesh) -> dict[str, Floats]:
    found = {name: getattr(mesh, name) for name in ("normals", "uvs", "uvs2", "colors")}
    return {name: values for name, values in found.items() if values is not None}


def _twins(mesh: Mesh) -> Ints:
    """The mesh's triangles, with vertices that are alike in every way made one."""
    triangles: Ints = weld(np.hstack([mesh.positions, *_attributes(mesh).values()]))[mesh.triangles]
    return triangles


def _dressed(mesh: Mesh, triangles: Ints, positions: Floats, homes: Ints) -> tuple[Mesh, Ints]:
    """The triangles that are left when each vertex goes to its home among `positions`, and their vertices' sources.

    Vertices that share a home become one only if edges within it join them, which keeps seams and creases.
    """
    ends = np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=-1).reshape(-1, 2)
    is_inner = homes[ends[:, 0]] == homes[ends[:, 1]]
    patch = connected_parts(len(homes), ends[is_inner])
    furthest_first = np.argsort(-length(mesh.positions - positions[homes]))
    nearest = np.zeros(len(homes), int)
    nearest[patch[furthest_first]] = furthest_first
    sources, left = np.unique(nearest[patch[triangles[~is_inner.reshape(-1, 3).any(axis=1)]]], return_inverse=True)
    attributes = {name: values[sources] for name, values in _attributes(mesh).items()}
    return Mesh(positions[homes[sources]], left.reshape(-1, 3), **attributes), sources


def _offset(positions: Floats, faces: Ints, points: Floats, home: Ints) -> Iterator[tuple[Floats, float]]:
    """Sink each vertex until none of `points` is under its faces; and then raise each until none is over them.

    `home` is the vertex that each point went into. Gives the positions, and the furthest that a point is from them.
    """
    a, b, c = positions[faces.T]
    areas = np.cross(b - a, c - a)
    normals = normalized(sum_by(faces.ravel(), areas.repeat(3, axis=0), len(positions)))
    face, shares, aside = _nearest_faces(positions, faces, points, home)
    face_normals, corners = normalized(areas)[face], faces[face]
    height = dot(points - a[face], face_normals)
    # Moving a vertex moves a face by less, the more their normals differ.
    effect = np.maximum(dot(normals[corners], face_normals[:, None]), 0.3)
    for side in (-1, 1):
        moves = np.zeros(len(positions))
        np.maximum.at(moves, corners, side * height[:, None] / effect)
        error = np.hypot(dot(moves[corners] * effect, shares) - side * height, aside).max()
        yield positions + side * normals * moves[:, None], float(error)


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
