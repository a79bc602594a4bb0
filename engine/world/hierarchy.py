"""World matrices for all of a world's transforms, brought up to date by watching their numbers."""

import heapq
from collections.abc import Callable, Iterator

import numpy as np

from engine.components.transform import Transform
from engine.components.transform_table import IDENTITY_ROW, TABLE, WIDTH
from engine.core.errors import UsageError
from engine.geometry.arrays import Bools, Floats, Ints, grown, products
from engine.geometry.rotations import compose

NO_ROW = -1
_NO_ROWS = np.zeros(0, np.intp)
_IS_ROTATION = np.array([0.0, 0, 0, 1, 1, 1, 1, 0, 0, 0])


class Hierarchy:
    """Gives each entity that has a transform a row of this world's arrays, so that no other world's add to its cost."""

    def __init__(self, describe: Callable[[int], str]) -> None:
        self._describe = describe
        self._transforms: dict[int, Transform] = {}
        self._children: dict[int, dict[int, None]] = {}
        self._relinked: set[int] = set()
        self._free: list[int] = []
        self._moved: Ints = _NO_ROWS
        self._seen: Floats = np.zeros((0, WIDTH))
        self._parent_row: Ints = np.zeros(0, np.intp)
        self.rows: dict[int, int] = {}
        """By entity."""
        self.entity: Ints = np.zeros(0, np.intp)
        """Each row's entity, or 0 if the row is free."""
        self.table_rows: Ints = np.zeros(0, np.intp)
        """Where each row's numbers are in the table of all transforms."""
        self.link_revision = 0
        """Counts the updates in which any entity got a transform or a parent."""
        # These have one more row at the end, so that indexing them with NO_ROW, which is -1, means no parent.
        self._is_parent: Bools = np.zeros(1, bool)
        self._matrices: Floats = np.eye(4)[None]
        self.world_from_local: Floats = self._matrices[:-1]

    def __len__(self) -> int:
        return len(self.entity)

    def __contains__(self, entity: int) -> bool:
        return entity in self._transforms

    def transform_of(self, entity: int) -> Transform:
        return self._transforms[entity]

    def children(self, entity: int) -> list[int]:
        return list(self._children.get(entity, ()))

    def has_children(self, entity: int) -> bool:
        return entity in self._children

    def descendants(self, entity: int) -> Iterator[int]:
        """Parents before their children."""
        waiting = list(reversed(self._children.get(entity, ())))
        while waiting:
            yield (child := waiting.pop())
            waiting += self.children(child)[::-1]

    def admit(self, entity: int, transform: Transform) -> None:
        if transform._family:
            raise UsageError("that Transform already belongs to an entity: give each entity its own")
        self._check_parent(entity, transform._parent)

    def attach(self, entity: int, transform: Transform) -> None:
        if not self._free:
            self._grow()
        row = self.rows[entity] = heapq.heappop(self._free)
        transform._family, transform._entity = self, entity
        self._transforms[entity] = transform
        self.entity[row], self.table_rows[row] = entity, transform.row
        self._link(entity, transform._parent)
        if entity in self._children:
            self._relinked.update(self._children[entity])

    def _grow(self) -> None:
        rows = max(len(self) + 64, len(self) * 9 // 8)
        self._free = list(range(len(self), rows))
        self._seen, self.entity = grown(self._seen, rows, TABLE[IDENTITY_ROW]), grown(self.entity, rows)
        self.table_rows = grown(self.table_rows, rows, IDENTITY_ROW)
        self._parent_row = grown(self._parent_row, rows, NO_ROW)
        self._is_parent = grown(self._is_parent[:-1], rows + 1)
        self._matrices = grown(self.world_from_local, rows + 1, np.eye(4))
        self.world_from_local = self._matrices[:-1]

    def detach(self, entity: int, transform: Transform) -> None:
        self._unlink(entity, transform._parent)
        transform._family = None
        del self._transforms[entity]
        heapq.heappush(self._free, row := self.rows.pop(entity))
        self.entity[row], self.table_rows[row] = 0, IDENTITY_ROW
        self._parent_row[row], self._is_parent[row] = NO_ROW, False
        if entity in self._children:
            self._relinked.update(self._children[entity])

    def reparent(self, child: Transform, parent: int | None) -> None:
        self._check_parent(child._entity, parent)
        self._unlink(child._entity, child.parent)
        self._link(child._entity, parent)

    def inherited(self, own: Ints, default: int) -> Ints:
        """For each row, the first of `own` that is not negative on the way up from it, or else `default`."""
        values, ancestor = np.append(own, own.dtype.type(default)), np.append(self._parent_row, NO_ROW)
        while len(lacking := (values < 0).nonzero()[0]):
            values[lacking], ancestor[lacking] = values[ancestor[lacking]], ancestor[ancestor[lacking]]
        return values[:-1]

    def _check_parent(self, entity: int, parent: int | None) -> None:
        if parent is None:
            return
        if parent not in self._transforms:
            raise UsageError(f"entity {parent} cannot be a parent: it was destroyed, or has no Transform")
        if parent == entity or (entity in self._children and parent in self.descendants(entity)):
            raise UsageError(f"{self._describe(entity)} cannot be carried by itself or by one of its own children")

    def _link(self, entity: int, parent: int | None) -> None:
        if parent is not None:
            self._children.setdefault(parent, {})[entity] = None
        self._relinked.add(entity)

    def _unlink(self, entity: int, parent: int | None) -> None:
        if parent is not None:
            del self._children[parent][entity]
            if not self._children[parent]:
                del self._children[parent]

    def take_moved(self) -> Ints:
        """The rows whose world matrices have been recomputed since the last call."""
        moved, self._moved = self._moved, _NO_ROWS
        return moved

    def update(self) -> None:
        """Recompute the world matrices that are out of date."""
        if len(rows := self._recompute()):
            self._moved = np.union1d(self._moved, rows) if len(self._moved) else rows

    def _recompute(self) -> Ints:
        current = TABLE.take(self.table_rows, axis=0)
        # Comparing bits catches every way of writing, `position[0] += 1` included.
        stale: Bools = np.zeros(len(self), bool)
        stale[(current.view(np.int64) != self._seen.view(np.int64)).ravel().nonzero()[0] // WIDTH] = True
        if relinked := [entity for entity in self._relinked if entity in self._transforms]:
            own = np.array([self.rows[entity] for entity in relinked])
            parents = (self._transforms[entity]._parent or 0 for entity in relinked)
            self._parent_row[own] = above = np.array([self.rows.get(parent, NO_ROW) for parent in parents])
            self._is_parent[above] = stale[own] = True
            self.link_revision += 1
        rows = stale.nonzero()[0]
        if not len(rows):
            return rows
        numbers = current.take(rows, axis=0)
        self._check_numbers(rows, numbers)
        self._seen = current
        self._relinked.clear()
        if np.count_nonzero(self._is_parent.take(rows)):
            return self._update_families(rows)
        matrices = compose(numbers)
        if self._children:
            matrices = products(self._matrices, self._parent_row.take(rows), matrices)
        self.world_from_local[rows] = matrices
        return rows

    def _check_numbers(self, rows: Ints, numbers: Floats) -> None:
        turns = (numbers * numbers).dot(_IS_ROTATION)  # Zero times NaN or infinity is NaN, so this shows those too.
        if np.minimum.reduce(turns) > 0:
            return
        broken = ~np.isfinite(numbers).all(axis=1) | ~numbers[:, 3:7].any(axis=1)
        for entity in self.entity[rows[broken]].tolist():
            fault = f"has NaN, infinity or a rotation of zeros in its {self._transforms[entity]}"
            raise UsageError(f"{self._describe(entity)} {fault}: look for a division by zero where it is moved")

    def _update_families(self, rows: Ints) -> Ints:
        """Each round of both loops looks twice as far up, so a chain 5,000 deep takes 13 rounds."""
        stale = np.zeros(len(self) + 1, bool)
        stale[rows] = True
        ancestor = np.append(self._parent_row, NO_ROW)
        while (ancestor != NO_ROW).any():
            stale |= stale[ancestor]
            ancestor = ancestor[ancestor]
        rows = stale.nonzero()[0]
        matrices = self.world_from_local
        matrices[rows] = compose(self._seen.take(rows, axis=0))
        # matrices[row] leads to the space of ancestor[row], and finished rows lead to the world.
        ancestor[rows] = self._parent_row[rows]
        unfinished = rows
        while len(unfinished := unfinished[ancestor[unfinished] != NO_ROW]):
            above = ancestor[unfinished]
            matrices[unfinished] = products(matrices, above, matrices.take(unfinished, axis=0))
            ancestor[unfinished] = ancestor[above]
        return rows
