"""What shading needs to know of a mesh beyond its own arrays."""

import numpy as np

from engine.geometry.arrays import Floats, dot, length, normalized
from engine.geometry.mesh import Mesh


def facet_lean(mesh: Mesh) -> Floats:
    """For each vertex, the sine of the angle by which the facets around it lean away from its normal.

    A sliver, such as a bevel beside a wide flat face, counts for little. The sides of a hollow count for nothing: one
    that turns from the light truly shades the rest.
    """
    assert mesh.normals is not None
    a, b, c = corners = mesh.positions[mesh.triangles.T].astype(float)
    areas = np.cross(b - a, c - a)
    normals = normalized(mesh.normals.astype(float))[mesh.triangles.T]
    falls_away = dot(normals, corners.mean(axis=0) - corners) < 0
    sines = (np.sqrt(np.maximum(1 - dot(normals, normalized(areas)) ** 2, 0)) * falls_away).T.ravel()
    vertex, weight, count = mesh.triangles.ravel(), length(areas).repeat(3), len(mesh.positions)
    greatest = np.zeros(count)
    np.maximum.at(greatest, vertex, sines)
    mean = np.bincount(vertex, sines * weight, count) / np.maximum(np.bincount(vertex, weight, count), 1e-300)
    lean: Floats = np.minimum(greatest, 2 * mean)
    return lean
