"""Simpler versions of a mesh, for casting its shadow."""

from weakref import WeakKeyDictionary

import numpy as np

from engine.geometry.arrays import Floats, Ints, dot
from engine.geometry.mesh import Mesh

_simplified: WeakKeyDictionary[Mesh, dict[int, Mesh]] = WeakKeyDictionary()


def collapse(mesh: Mesh, triangles: int) -> tuple[Floats, Ints, Ints, Ints]:
    """Collapse edges until about `triangles` are left.

    Returns the new positions and triangles, then the mesh's welded vertices and the new vertex that each went into
    (negative if it went into none).
    """
    import fast_simplification

    vertices, faces = np.unique(mesh.topology.triangles, return_inverse=True)
    faces = faces.reshape(-1, 3).astype(np.int32)
    middle = mesh.bounds.mean(axis=0)
    points = ((mesh.positions[vertices] - middle) / mesh.radius).astype(np.float32)  # Its thresholds are absolute.
    *_, collapses = fast_simplification.simplify(points, faces, target_count=triangles, return_collapses=True)
    points, faces, went_into = fast_simplification.replay_simplification(points, faces, collapses)
    return points * mesh.radius + middle, faces, vertices, went_into


def simplified(mesh: Mesh, triangles: int) -> Mesh:
    """A mesh of about `triangles` that bends as `mesh` does; `mesh` itself if it has no more than that."""
    known = _simplified.setdefault(mesh, {})
    if triangles in known or len(mesh.topology.triangles) <= triangles:
        return known.get(triangles, mesh)
    positions, faces, vertices, went_into = collapse(mesh, triangles)
    if not len(faces):
        return mesh
    vertices, went_into = vertices[went_into >= 0], went_into[went_into >= 0]
    offsets = mesh.positions[vertices] - positions[went_into]
    furthest_first = np.argsort(-dot(offsets, offsets))
    nearest = np.zeros(len(positions), int)
    nearest[went_into[furthest_first]] = vertices[furthest_first]
    known[triangles] = Mesh(
        positions,
        faces,
        joints=None if mesh.joints is None else mesh.joints[nearest],
        weights=None if mesh.weights is None else mesh.weights[nearest],
        morph_positions=None if mesh.morph_positions is None else mesh.morph_positions[:, nearest],
    )
    return known[triangles]
