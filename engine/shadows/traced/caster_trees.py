"""Keeps Embree trees of the very casters that the picture uses.

Embree's Python binding has no instances, and building its tree costs about a microsecond a triangle. So casters at
rest are merged into two trees, one solid and one sheer (cutouts and glass), and the others stay loose: rays are taken
into their own space and traced against a tree of their mesh. A merged caster that moves becomes a ghost, which rays
pass through, until enough has changed to be worth a new merge.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, groups, grown, placed
from engine.geometry.mesh import Mesh
from engine.geometry.posing import Pose, posed_positions
from engine.shadows.embree import Tree
from engine.world.draw_keys import DrawKey
from engine.world.extraction import CUTOUT, POSED, TRANSLUCENT
from engine.world.world import World

_AT_REST = 5000
"""Queries for which a caster must stay still to count as at rest: long, so that a guard's halt causes no merge."""
_MANY_LOOSE, _SOON = 256, 50
"""With more than `_MANY_LOOSE` loose casters, one counts as at rest after only `_SOON` queries."""
_REVIEW_EVERY = 50
"""While nothing changes, so many queries go by between looks at what has come to rest."""
_HEAVY = 20_000
"""Meshes of more triangles are never merged, so that they are built once however many entities share them."""
_SPARE_TESTS = 1 << 21
"""So many tests of rays against loose casters are never worth a merge."""


@dataclass
class Merged:
    tree: Tree
    members: Ints
    is_solid: bool
    rows: Ints
    """Of each triangle."""
    triangles: Ints
    """Each one's number in its own mesh."""


class CasterTrees:
    """Follows a world's casters, and decides which to merge."""

    def __init__(self, world: World) -> None:
        self._drawables, self._hierarchy = world.drawables, world.hierarchy
        self._revision, self._queries, self._next_review = -1, 0, 0
        self.loose: Ints = np.zeros(0, np.intp)
        """The rows that cast and are not merged. It is replaced whenever any caster changes."""
        self._entity: Ints = np.zeros(0, np.intp)
        self._moved_at: Ints = np.zeros(0, np.int64)
        self.is_merged: Bools = np.zeros(0, bool)
        self._ghosts = 0
        self.merged: list[Merged] = []
        self._center: Sequence[float] = (0.0, 0.0, 0.0)
        self._reach = np.inf
        self._triangle_counts: Ints = np.zeros(0, np.intp)
        self._mesh_trees: WeakKeyDictionary[Mesh, Tree] = WeakKeyDictionary()
        self._posed_trees: dict[tuple[int, Mesh], tuple[Pose, Tree]] = {}

    def follow(self, center: Sequence[float], ray_count: int) -> None:
        """Before a query of so many rays from about there: take in what has changed, and merge afresh if that pays."""
        self._queries += 1
        has_changed = self._drawables.revision != self._revision or len(self._entity) != len(self._drawables)
        if has_changed:
            self._take_changes()
        is_far, is_large = math.dist(center, self._center) > self._reach, ray_count * len(self.loose) > _SPARE_TESTS
        if has_changed or is_far or is_large or self._queries >= self._next_review:
            is_merged_anew = self._review(center, ray_count, is_far)
            self._next_review = self._queries + _REVIEW_EVERY
            if has_changed or is_merged_anew:
                casters = self._drawables.caster_rows
                self.loose = casters[~self.is_merged[casters]]

    def _review(self, center: Sequence[float], ray_count: int, is_far: bool) -> bool:
        """Returns whether it has merged."""
        casters = self._drawables.caster_rows
        small = casters[self._triangle_counts[casters] <= _HEAVY]
        is_loose, posed = ~self.is_merged[small], self._drawables.flags[small] & POSED != 0
        kept = len(small) - int(is_loose.sum())
        resting = self._queries - self._moved_at[small] > (_SOON if len(small) - kept > _MANY_LOOSE else _AT_REST)
        # Testing a ray against a loose caster's bounds costs about a hundredth of merging a triangle.
        if ray_count * (len(small) - kept) > 100 * int(self._triangle_counts[small].sum()) + _SPARE_TESTS:
            self._merge(small, center)
        elif is_far or self._ghosts + (is_loose & resting & ~posed).sum() > max(min(kept, 16), kept // 8):
            self._merge(small[resting & ~posed], center)
        else:
            return False
        return True

    def _take_changes(self) -> None:
        drawables = self._drawables
        for name in ("_entity", "_moved_at", "is_merged", "_triangle_counts"):
            if len(getattr(self, name)) != len(drawables):
                setattr(self, name, grown(getattr(self, name), len(drawables)))
        rows = (drawables.changed_at > self._revision).nonzero()[0]
        entities = self._hierarchy.entity[rows]
        self._moved_at[rows] = np.where(entities == self._entity[rows], self._queries, -_AT_REST)
        self._ghosts += int(self.is_merged[rows].sum())
        self._entity[rows], self.is_merged[rows] = entities, False
        if drawables.structure > self._revision:
            by_key = np.zeros(drawables.keys.table_size, np.intp)
            for number, key in drawables.keys.by_number.items():
                by_key[number] = len(key.mesh.triangles)
            self._triangle_counts = by_key[drawables.shadow_key]
            self._posed_trees = {}
        self._revision = drawables.revision

    def _merge(self, rows: Ints, center: Sequence[float]) -> None:
        is_sheer = self._drawables.flags[rows] & (CUTOUT | TRANSLUCENT) != 0
        self._center = center
        # Beyond this, float32 about the centre would blur a typical caster's edges.
        self._reach = 1000 * float(np.median(self._drawables.bounds.radius[rows]) or 1) if len(rows) else np.inf
        parts = (rows[~is_sheer], True), (rows[is_sheer], False)
        self.merged = [self._merged_tree(part, is_solid) for part, is_solid in parts if len(part)]
        self.is_merged[:], self._ghosts = False, 0
        self.is_merged[rows] = True

    def _merged_tree(self, rows: Ints, is_solid: bool) -> Merged:
        positions, triangles, owners, numbers, count = [], [], [], [], 0
        for key, pose, alike in self.by_shape(rows, rows, self._drawables.shadow_key):
            mesh, matrices = key.mesh, self._drawables.world_from_mesh[alike]
            local = posed_positions(mesh, pose) if pose else mesh.positions
            positions.append(placed(local, matrices))
            starts = count + len(local) * np.arange(len(alike), dtype=np.int32)
            triangles.append((mesh.triangles + starts[:, None, None]).reshape(-1, 3))
            owners.append(alike.astype(np.int32).repeat(len(mesh.triangles)))
            numbers.append(np.tile(np.arange(len(mesh.triangles), dtype=np.int32), len(alike)))
            count += len(local) * len(alike)
        tree = Tree(np.concatenate(positions), np.concatenate(triangles), np.array(self._center))
        return Merged(tree, rows, is_solid, np.concatenate(owners), np.concatenate(numbers))

    def by_shape(self, rows: Ints, items: Ints, numbers: Ints) -> Iterator[tuple[DrawKey, Pose | None, Ints]]:
        """`items`, one for each of `rows`, split so that the rows of each part have the same key and pose."""
        drawables = self._drawables
        for number, places in groups(numbers[rows], np.arange(len(rows))):
            key = drawables.keys[number]
            if key.posed:
                for row, own in groups(rows[places], items[places]):
                    yield key, drawables.poses[row], own
            else:
                yield key, None, items[places]

    def tree_of(self, mesh: Mesh, pose: Pose | None, row: int) -> Tree:
        if pose is None:
            if mesh not in self._mesh_trees:
                self._mesh_trees[mesh] = Tree(mesh.positions.astype(float), mesh.triangles)
            return self._mesh_trees[mesh]
        kept = self._posed_trees.get((row, mesh))
        if not kept or kept[0] is not pose:
            kept = self._posed_trees[row, mesh] = pose, Tree(posed_positions(mesh, pose), mesh.triangles)
        return kept[1]


def inverses(matrices: Floats) -> Floats:
    """Of (n, 3, 3) matrices. A caster that is scaled flat still casts, so it is given a hair of thickness."""
    sizes = np.sqrt(np.einsum("nij,nij->n", matrices, matrices))
    if not (np.abs(np.linalg.det(matrices)) > 1e-9 * sizes**3).all():
        left, sizes, right = np.linalg.svd(matrices)
        matrices = left * np.maximum(sizes, np.maximum(sizes[:, :1] * 1e-4, 1e-12))[:, None] @ right
    inverted: Floats = np.linalg.inv(matrices)
    return inverted
