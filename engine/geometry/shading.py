"""What shading needs to know of a mesh beyond its own arrays."""

import numpy as np

from engine.geometry.arrays import Floats, dot, length, normalized
from engine.geometry.mesh import Mesh


def facet_lean(mesh: Mesh) -> Floats:
    """(n, 4) for each vertex: how far the facets around it lean from its normal along x, y and z, and in all, as sines.

    A sliver, such as a bevel beside a wide flat face, counts for little. The sides of a hollow count for nothing: one
    that turns from the light truly shades the rest.
    """
    assert mesh.normals is not None
    a, b, c = corners = mesh.positions[mesh.triangles].astype(float).swapaxes(0, 1)
    areas = np.cross(b - a, c - a)
    normals, facets = normalized(mesh.normals.astype(float))[mesh.triangles.T], normalized(areas)
    falls_away = dot(normals, corners.mean(axis=0) - corners) < 0
    leans = (facets - normals * dot(normals, facets)[..., None]) * falls_away[..., None]
    vertex, weight, count = mesh.triangles.T.ravel(), np.tile(length(areas), 3), len(mesh.positions)
    total, columns = np.maximum(np.bincount(vertex, weight, count), 1e-300), []
    for sines in (*np.abs(leans).reshape(-1, 3).T, length(leans).ravel()):
        np.maximum.at(greatest := np.zeros(count), vertex, sines)
        columns.append(np.minimum(greatest, 2 * np.bincount(vertex, sines * weight, count) / total))
    return np.column_stack(columns)


def packed_lean(mesh: Mesh) -> Floats:
    return _packed(facet_lean(mesh))


def rough_lean(mesh: Mesh) -> Floats:
    """One `packed_lean` that suits most vertices, from a few triangles, for a mesh that may last only a frame."""
    assert mesh.normals is not None
    corners = mesh.triangles[:: max(len(mesh.triangles) // 200, 1)].ravel()
    sample = Mesh(mesh.positions.take(corners, axis=0), normals=mesh.normals.take(corners, axis=0))
    return _packed(np.quantile(facet_lean(sample), 0.8, axis=0)).repeat(len(mesh.positions))


def _packed(leans: Floats) -> Floats:
    """In six bits each, as one float32 holds them exactly. Square roots spend the bits on small leans."""
    packed: Floats = np.ceil(np.sqrt(leans.clip(0, 1)) * 63 - 0.2).clip(0) @ 64.0 ** np.arange(4)
    return packed
