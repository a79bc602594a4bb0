"""Finds silhouettes on the CPU, and keeps those of still casters for as long as their light stands still too."""

from collections.abc import Iterator

import numpy as np

from engine.geometry.arrays import Floats, Ints, groups, grown
from engine.geometry.mesh import Mesh
from engine.render.frame import Frame
from engine.shadows.volumes import silhouettes
from engine.shadows.volumes.selection import STYLE_BITS, side_of
from engine.shadows.volumes.silhouettes import Pieces

_EDGES_AT_ONCE = 1 << 21
_NOT_KEPT = -(1 << 30)


def _records(pieces: Pieces, rows: Ints) -> Floats:
    records = np.empty((*pieces.corners.shape[:2], 4), np.float32)
    records[..., :3], records[..., 3] = pieces.corners, rows[pieces.caster, None]
    return records


def _alike(mesh: Mesh, rows: Ints, posed: tuple[Floats, Ints] | None) -> Iterator[tuple[Ints, Floats]]:
    """Rows that share their vertices' positions, few enough at a time to keep memory small."""
    if posed:
        vertices, starts = posed
        return (
            (rows[i : i + 1], vertices[start : start + len(mesh.positions)]) for i, start in enumerate(starts[rows])
        )
    step = max(1, _EDGES_AT_ONCE // max(len(mesh.topology.edges), 1))
    return ((rows[first : first + step], mesh.positions) for first in range(0, len(rows), step))


def find_pieces(
    frame: Frame,
    light: Floats,
    mesh: Mesh,
    rows: Ints,
    side: int,
    capped: bool,
    posed: tuple[Floats, Ints] | None = None,
) -> tuple[Floats, Floats | None]:
    """The `edges` and `caps` of a `Silhouettes`. `posed` is all bent vertices, and where each row's start."""
    topology, drawables, edges, caps = mesh.topology, frame.drawables, [], []
    for some, positions in _alike(mesh, rows, posed):
        faces = silhouettes.facing(topology, positions, drawables.world_from_mesh[some], light)
        edges.append(_records(silhouettes.silhouette(topology, positions, faces, side), some))
        if capped:
            caps.append(_records(silhouettes.caps(topology, positions, faces, side, drawables.mirrored[some]), some))
    return np.concatenate(edges), np.concatenate(caps) if capped else None


class KeptSilhouettes:
    """One light's still casters' edges, in one array with a run for each row."""

    def __init__(self, frame: Frame, light: Floats, rows: Ints, styles: Ints) -> None:
        drawables, found = frame.drawables, [np.zeros((0, 2, 4), np.float32)]
        for style, alike in groups(styles[rows], rows):
            mesh = drawables.looks[style >> STYLE_BITS].mesh
            found.append(find_pieces(frame, light, mesh, alike, side_of(style), False)[0])
        self.edges: Floats = np.concatenate(found)
        self.styles: Ints = np.full(len(drawables), _NOT_KEPT, styles.dtype)
        """By row: the style that its edges were found for."""
        self.styles[rows], self._revision = styles[rows], drawables.revision
        self._first, self._count = np.zeros((2, len(drawables)), np.int32)
        own, first, counts = np.unique(self.edges[:, 0, 3].astype(np.intp), return_index=True, return_counts=True)
        self._first[own], self._count[own] = first, counts

    def drop_changed(self, frame: Frame) -> None:
        self.styles = grown(self.styles, len(frame.drawables), _NOT_KEPT)
        self.styles[frame.drawables.changed_at > self._revision] = _NOT_KEPT

    def ranges(self, rows: Ints) -> tuple[Ints, Ints]:
        """The first and the count of the runs of these rows' edges, with neighbouring runs joined."""
        first, count = self._first.take(rows), self._count.take(rows)
        if len(rows) < 64:
            return first, count
        starts = np.append(0, (first[1:] != first[:-1] + count[:-1]).nonzero()[0] + 1)
        return first.take(starts), np.add.reduceat(count, starts)
