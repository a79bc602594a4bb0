"""Finds silhouettes and caps on the CPU, for many casters that share a mesh. `volumes/silhouette.glsl` is the GPU's.

Every triangle casts a closed volume of its own, turned to face the light. Where two meet along an edge their sides
cancel or add, so the edge is extruded as often as the sum says: its multiplicity (Kim, Kim and Turk). That holds for
any triangles at all. A solid needs only the triangles on one side of it, which halves every multiplicity.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Floats, Ints, dot
from engine.geometry.mesh import Mesh
from engine.geometry.topology import Topology
from engine.shadows.volumes.styles import BOTH_SIDES, CAPPED, UNSEEN, side_of

ONCE, TWICE, CAP = range(3)
"""The kinds of piece: edges, by their multiplicity, and the triangles of caps."""
NO_PIECES: list[Floats] = [np.zeros((0, corners, 4), np.float32) for corners in (2, 2, 3)]

_EDGES_AT_ONCE = 1 << 21


class Pieces(NamedTuple):
    """Edges or triangles of several casters, in the casters' order."""

    caster: Ints
    corners: Floats
    """(n, 2 or 3, 3) positions in the mesh's space, wound to face the light."""
    outward: Ints | int = 0
    """For caps: 1 where the side that faces the light is the one that is drawn, and else -1."""


def facing(topology: Topology, positions: Floats, world_from_mesh: Floats, light: Floats) -> Ints:
    """(casters, triangles): 1 where a triangle, as wound in the world, faces the homogeneous `light`, and else -1."""
    a, b, c = positions[topology.triangles.T].astype(float)
    normals = np.cross(b - a, c - a)
    planes = np.vstack([normals.T, -dot(normals, a)])
    # The adjugate stands in for the inverse: it carries the sign of a mirror, and exists for a flattened caster.
    x, y, z, origin = world_from_mesh[:, :3].transpose(2, 0, 1)
    adjugate = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], axis=1)
    towards = np.einsum("nij,nj->ni", adjugate, light[:3] - origin * light[3])
    local = np.column_stack([towards, dot(adjugate[:, 0], x) * light[3]])
    faces: Ints = (local @ planes > 0).astype(np.int8) * 2 - 1
    return faces


def silhouette(topology: Topology, positions: Floats, faces: Ints, side: int) -> list[Pieces]:
    """The edges to extrude: those that count `ONCE`, and those that count `TWICE`."""
    (first, second), (first_sense, second_sense) = topology.edge_faces.T, topology.edge_senses.T
    multiplicity = faces[:, first] * first_sense + faces[:, second] * second_sense
    caster, edge = multiplicity.nonzero()
    found = multiplicity[caster, edge]
    ends = np.where((found > 0)[:, None], topology.edges[edge, :2], topology.edges[edge, 1::-1])
    is_double = (np.abs(found) == 2) & (side == BOTH_SIDES)
    return [Pieces(caster[own], positions[ends[own]]) for own in (~is_double, is_double)]


def caps(topology: Topology, positions: Floats, faces: Ints, side: int, mirrored: Ints) -> Pieces:
    """The triangles that close the volumes."""
    outward = np.where(mirrored[:, None], -faces, faces)
    caster, triangle = (outward != -side).nonzero()
    corners = topology.triangles[triangle]
    corners = np.where((faces[caster, triangle] > 0)[:, None], corners, corners[:, ::-1])
    return Pieces(caster, positions[corners], outward[caster, triangle])


def find_pieces(
    mesh: Mesh, rows: Ints, world_from_mesh: Floats, light: Floats, style: int, posed: tuple[Floats, Ints] | None = None
) -> list[Floats]:
    """Of each kind, as `FoundPieces` holds them. `posed` is all posed vertices, and where each row's start."""
    topology, side, found = mesh.topology, side_of(style), [NO_PIECES]
    for some, positions in _alike(mesh, rows, posed):
        faces = facing(topology, positions, matrices := world_from_mesh[some], light)
        pieces = silhouette(topology, positions, faces, side)
        if style & CAPPED:
            own = caps(topology, positions, faces, side, np.linalg.det(matrices) < 0)
            pieces.append(own._replace(outward=0) if style & UNSEEN else own)
        found.append([*(_texels(own, some) for own in pieces), *NO_PIECES[len(pieces) :]])
    return together(found)


def together(found: list[list[Floats]]) -> list[Floats]:
    """Several lots of pieces as one, kind by kind."""
    return [np.concatenate(alike) for alike in zip(*found, strict=True)]


def _alike(mesh: Mesh, rows: Ints, posed: tuple[Floats, Ints] | None) -> Iterator[tuple[Ints, Floats]]:
    """Rows that share their vertices' positions, few enough at a time to keep memory small."""
    if posed:
        (vertices, starts), count = posed, len(mesh.positions)
        return ((rows[i : i + 1], vertices[start : start + count]) for i, start in enumerate(starts[rows]))
    step = max(1, _EDGES_AT_ONCE // max(len(mesh.topology.edges), 1))
    return ((rows[first : first + step], mesh.positions) for first in range(0, len(rows), step))


def _texels(pieces: Pieces, rows: Ints) -> Floats:
    texels = np.empty((*pieces.corners.shape[:2], 4), np.float32)
    texels[..., :3], texels[..., 3] = pieces.corners, rows[pieces.caster, None]
    texels[:, 1, 3] = pieces.outward
    return texels
