"""How the triangles of any soup join: welded vertices, edges, and whether they bound a solid."""

from functools import cached_property

import numpy as np

from engine.geometry.arrays import Floats, Ints, dot, length

NO_VERTEX = -1
_DEEP = 64


def weld(identity: Floats) -> Ints:
    """For each row of `identity`, the first row that equals it."""
    rows = np.ascontiguousarray(identity + np.float32(0))  # Adding zero turns -0 into 0.
    keys = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    result: Ints = first[inverse].astype(np.int32)
    return result


def connected_parts(count: int, ends: Ints) -> Ints:
    """For each of `count` vertices, the lowest vertex that (n, 2) edges join it to."""
    label = np.arange(count)
    while (apart := ends[:, 0] != ends[:, 1]).any():
        ends = ends[apart]
        label[np.maximum(*ends.T)] = np.minimum(*ends.T)
        while not np.array_equal(jumped := label[label], label):
            label = jumped
        ends = label.take(ends)
    return label


class Topology:
    """Vertices keep their numbers; of those that are welded, the first stands for all.

    Attributes:
        welded: for each vertex, the one that stands for it.
        triangles: (m, 3) welded triangles, less those that have collapsed.
        edges: (e, 4) rows of a < b, then the third vertex of each of the two triangles on that edge. The second is
            `NO_VERTEX` on a rim, and an edge with more than two triangles has several rows.
        edge_faces: (e, 2), the numbers of those triangles.
        edge_senses: (e, 2), 1 where the triangle runs from a to b, -1 where it runs back, 0 where there is none.
        closed: every edge is run along as often one way as the other.
    """

    def __init__(self, positions: Floats, triangles: Ints, identity: Floats) -> None:
        self._positions = positions
        self.welded = weld(identity)
        welded = self.welded[triangles]
        self.triangles: Ints = welded[(welded != np.roll(welded, 1, axis=1)).all(axis=1)]

        start, end, third = (np.roll(self.triangles, -turn, axis=1).ravel() for turn in range(3))
        low, high, sense = np.minimum(start, end), np.maximum(start, end), np.where(start < end, 1, -1)
        key = low.astype(np.int64) * len(positions) + high
        order = np.argsort(key * 2 + (sense < 0), kind="stable")
        _, group_start, group_size = np.unique(key[order], return_index=True, return_counts=True)
        # Pairing each edge's triangles from both ends of its group joins opposite senses wherever it can.
        place = np.arange(len(order))
        partner = (2 * group_start + group_size - 1).repeat(group_size) - place
        first, second = order[place[place <= partner]], order[partner[place <= partner]]
        paired = first != second

        other = np.where(paired, third[second], NO_VERTEX)
        self.edges: Ints = np.column_stack([low[first], high[first], third[first], other])
        self.edge_faces: Ints = np.column_stack([first, second]) // 3
        self.edge_senses: Ints = np.column_stack([sense[first], sense[second] * paired]).astype(np.int8)
        self.closed = not self.edge_senses.sum(axis=1).any()

    @cached_property
    def solid(self) -> bool:
        """Closed, with every connected part wound outwards."""
        if not self.closed or not len(self.triangles):
            return False
        part = connected_parts(len(self._positions), self.edges[:, :2])[self.triangles[:, 0]]
        a, b, c = self._positions[self.triangles.T].astype(float) - self._positions[part]
        volumes = dot(a, np.cross(b, c))
        return bool((np.bincount(part, volumes) >= -1e-9 * np.bincount(part, np.abs(volumes))).all())

    @cached_property
    def thickness(self) -> float:
        """Twice its volume over its area, which for a slab is its thickness. It is 0 unless it is `solid`."""
        if not self.solid:
            return 0.0
        a, b, c = self._positions[self.triangles.T].astype(float) - self._positions[self.triangles[0, 0]]
        return float(2 / 3 * dot(a, np.cross(b, c)).sum() / (length(np.cross(b - a, c - a)).sum() + 1e-300))

    @cached_property
    def depth_complexity(self) -> int:
        """A generous estimate of the most triangles that one line can cross.

        Lines are sent square through triangles all along the list, so a stack deep enough to matter is hit by one
        of them, and its crossings are doubled. A shallow mesh gets less to spare: it can only matter among many
        others, which are all taken to be at their deepest along one line.
        """
        count = len(self.triangles)
        if not count:
            return 0
        a, b, c = self._positions[self.triangles.T] - self._positions[self.triangles[:, 0]].mean(axis=0)
        chosen = np.linspace(0, count - 1, max(8, min(count // 16, 256, 4_000_000 // count)), dtype=int)
        through = 0.31 * a[chosen] + 0.33 * b[chosen] + 0.36 * c[chosen]
        along = np.cross(b[chosen] - a[chosen], c[chosen] - a[chosen])
        lines = np.hstack([along, np.cross(through, along)])
        # A line crosses a triangle when it passes all three edges on the same hand (Plücker coordinates).
        ab, bc, ca = (lines @ np.hstack([np.cross(p, q), q - p]).T > 0 for p, q in ((a, b), (b, c), (c, a)))
        crossings = ((ab == bc) & (bc == ca)).sum(axis=1)[along.any(axis=1)]
        most = int(crossings.max(initial=1))
        return min(count, most + most * min(most, _DEEP) // _DEEP)
