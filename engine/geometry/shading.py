"""What shading needs to know of a mesh beyond its own arrays."""

import numpy as np

from engine.geometry.arrays import Floats, dot, length, normalized
from engine.geometry.mesh import Mesh

_MOST_LEAN = 0.45


def facet_lean(mesh: Mesh) -> Floats:
    """For each vertex, the sine of the angle by which the facets around it lean away from its normal.

    A sliver, such as a bevel beside a wide flat face, counts for little.
    """
    assert mesh.normals is not None
    a, b, c = mesh.positions[mesh.triangles.T].astype(float)
    areas = np.cross(b - a, c - a)
    cosines = dot(normalized(mesh.normals.astype(float))[mesh.triangles], normalized(areas)[:, None])
    sines = np.sqrt(np.maximum(1 - cosines**2, 0)).ravel()
    vertex, weight, count = mesh.triangles.ravel(), length(areas).repeat(3), len(mesh.positions)
    greatest = np.zeros(count)
    np.maximum.at(greatest, vertex, sines)
    mean = np.bincount(vertex, sines * weight, count) / np.maximum(np.bincount(vertex, weight, count), 1e-300)
    lean: Floats = np.minimum(np.minimum(greatest, 2 * mean), _MOST_LEAN)
    return lean
