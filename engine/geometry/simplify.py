"""Simpler versions of a mesh: with fewer triangles, for casting its shadow, or with fewer vertices."""

from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from engine.geometry.arrays import Floats, Ints, dot, length
from engine.geometry.mesh import MORPH_FIELDS, Mesh
from engine.geometry.topology import connected_parts, weld

_simplified: WeakKeyDictionary[Mesh, dict[int, Mesh]] = WeakKeyDictionary()
_welded: WeakKeyDictionary[Mesh, Mesh] = WeakKeyDictionary()
_library = Lock()  # fast_simplification holds the mesh that it works on in globals.


def collapse(mesh: Mesh, triangles: int) -> tuple[Floats, Ints, Ints, Ints]:
    """Collapse edges until about `triangles` are left.

    Returns the new positions and triangles, then the mesh's welded vertices and the new vertex that each went into
    (negative if it went into none).
    """
    import fast_simplification

    vertices, faces = np.unique(mesh.topology.triangles, return_inverse=True)
    middle = mesh.bounds.mean(axis=0)
    points = (mesh.positions[vertices] - middle) / mesh.radius  # The library's thresholds are absolute.
    faces, merged_into = _without_slivers(points, faces.reshape(-1, 3), triangles)
    while True:
        with _library:
            _, left, collapses = fast_simplification.simplify(
                points, faces, target_count=min(triangles, len(faces)), agg=6, return_collapses=True
            )
        if len(left) <= 1.1 * triangles + 2:
            break
        triangles = len(left) * 3 // 2  # It got stuck somewhere, and ruined the rest in trying to reach the number.
    if len(collapses):
        with _library:
            points, faces, went_into = fast_simplification.replay_simplification(points, faces, collapses)
        merged_into = went_into[merged_into]
    return points * mesh.radius + middle, faces, vertices, merged_into


def _without_slivers(points: Floats, faces: Ints, triangles: int) -> tuple[Ints, Ints]:
    """Merge the ends of edges far shorter than the result's will be: edge collapse cannot get past a fan of slivers.

    Returns the faces that are left, and the point that each was merged into.
    """
    a, b, c = points[faces.T]
    cell = np.sqrt(length(np.cross(b - a, c - a)).sum() / triangles) / 8
    cells = np.floor(points / max(cell, 1e-9))
    ends = np.stack([faces, np.roll(faces, 1, axis=1)], axis=-1).reshape(-1, 2)
    merged_into = connected_parts(len(points), ends[(cells[ends[:, 0]] == cells[ends[:, 1]]).all(axis=1)])
    faces = merged_into[faces]
    return faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)].astype(np.int32), merged_into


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
    known[triangles] = _bending_like(mesh, nearest, positions, faces)
    return known[triangles]


def indexed(mesh: Mesh) -> Mesh:
    """The same triangles, with vertices that are alike in every way made one, so that each is posed and placed once."""
    arrays = {name: values for name, values in mesh.arrays().items() if name != "triangles"}
    by_vertex = [values.swapaxes(0, 1) if name in MORPH_FIELDS else values for name, values in arrays.items()]
    twins = weld(np.hstack([values.reshape(len(values), -1) for values in by_vertex]))
    kept, numbers = np.unique(twins, return_inverse=True)
    if len(kept) == len(twins):
        return mesh
    fewer = {name: values.take(kept, axis=int(name in MORPH_FIELDS)) for name, values in arrays.items()}
    return Mesh(triangles=numbers[mesh.triangles], **fewer)


def welded(mesh: Mesh) -> Mesh:
    """The same surface with no vertex twice, and nothing on it but what bends it."""
    if mesh not in _welded:
        kept, faces = np.unique(
            mesh.topology.triangles if len(mesh.topology.triangles) else mesh.triangles, return_inverse=True
        )
        _welded[mesh] = _bending_like(mesh, kept, mesh.positions[kept], faces.reshape(-1, 3))
    return _welded[mesh]


def _bending_like(mesh: Mesh, vertices: Ints, positions: Floats, faces: Ints) -> Mesh:
    """A mesh whose vertices have the skin weights and morphs of those `vertices` of `mesh`."""
    return Mesh(
        positions,
        faces,
        joints=None if mesh.joints is None else mesh.joints[vertices],
        weights=None if mesh.weights is None else mesh.weights[vertices],
        morph_positions=None if mesh.morph_positions is None else mesh.morph_positions[:, vertices],
    )
