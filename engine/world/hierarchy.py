"""World matrices for all of a world's transforms, brought up to date by watching their numbers."""

import heapq
import struct
from collections.abc import Callable, Collection, Iterator

import numpy as np

from engine.components.transform import Transform
from engine.components.transform_table import ROTATION
from engine.core.errors import UsageError
from engine.geometry.arrays import FEW_ROWS, Bools, Floats, Ints, are_all, grown, is_constant, products
from engine.geometry.rotations import compose, top_rows
from engine.world.generations import NO_ROW, Generations
from engine.world.matrices import WorldMatrices
from engine.world.snapshot import NO_SLOTS, Snapshot

_TURN_WEIGHTS = np.sqrt([0, 0, 0, 3, 5, 7, 11, 0, 0, 0])
"""No usual rotation sums to zero by these."""
_MATRIX_BYTES, _write_top_rows = np.eye(4).nbytes, struct.Struct("12d").pack_into


class Hierarchy:
    """Gives each entity that has a transform a row of this world's arrays, so that no other world's add to its cost."""

    def __init__(self, describe: Callable[[int], str]) -> None:
        self._describe = describe
        self._transforms: dict[int, Transform] = {}
        self._children: dict[int, dict[int, None]] = {}
        self._descendants: dict[int, list[int]] = {}
        self._relinked: set[int] = set()
        self.link_listeners: list[Callable[[int], None]] = []
        """Each hears at once of an entity that gains or loses its transform, or whose parent changes or does so."""
        self._free: list[int] = []
        self._moved: Ints = NO_SLOTS
        self._seen = Snapshot()
        self._generations: Generations | None = None
        self._parent_row: Ints = np.zeros(0, np.intp)
        self.rows: dict[int, int] = {}
        """By entity."""
        self.entity: Ints = np.zeros(0, np.intp)
        """Each row's entity, or 0 if the row is free."""
        self.link_revision = 0
        """Counts the updates in which any entity got or lost a transform or a parent."""
        self.detachments = 0
        """Counts the transforms that have left their entities."""
        self._is_parent: Bools = np.zeros(1, bool)
        """It has one more row at the end, for NO_ROW to index."""
        self.matrices = WorldMatrices()

    def __len__(self) -> int:
        return len(self.entity)

    def __contains__(self, entity: int) -> bool:
        return entity in self._transforms

    @property
    def table_rows(self) -> Ints:
        """Where each row's numbers are in the table of all transforms."""
        return self._seen.table_rows

    def matrix_of(self, entity: int) -> Floats:
        """Its world matrix, as of the last `update`."""
        return self.matrices.one(self.rows[entity])

    def transform_of(self, entity: int) -> Transform:
        return self._transforms[entity]

    def children(self, entity: int) -> list[int]:
        return list(self._children.get(entity, ()))

    def has_children(self, entity: int) -> bool:
        return entity in self._children

    def descendants(self, entity: int) -> Iterator[int]:
        """Parents before their children."""
        if entity not in self._children:
            return iter(())
        if entity not in self._descendants:
            found = self._descendants[entity] = []
            waiting = self.children(entity)[::-1]
            while waiting:
                found.append(child := waiting.pop())
                waiting += reversed(self._children.get(child, ()))
        return iter(self._descendants[entity])

    def ancestors(self, entity: int) -> Iterator[int]:
        """Its parent first."""
        while (entity := self._transforms[entity]._parent or 0) in self._transforms:
            yield entity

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
        self.entity[row] = entity
        self._seen.follow(row, transform.row)
        self._link(entity, transform._parent)
        if entity in self._children:
            self._relink(self._children[entity])

    def _grow(self) -> None:
        rows = max(len(self) + 64, len(self) * 9 // 8)
        self._free = list(range(len(self), rows))
        self._seen.grow(rows)
        self.entity, self._parent_row = grown(self.entity, rows), grown(self._parent_row, rows, NO_ROW)
        self._generations = None
        self._is_parent = grown(self._is_parent[:-1], rows + 1)
        self.matrices.grow(rows)

    def detach(self, entity: int, transform: Transform) -> None:
        self._unlink(entity, transform._parent)
        transform._family, self.detachments = None, self.detachments + 1
        del self._transforms[entity]
        heapq.heappush(self._free, row := self.rows.pop(entity))
        self._seen.release(row)
        if self._parent_row[row] != NO_ROW:
            self._parent_row[row], self._generations = NO_ROW, None
        self.entity[row], self._is_parent[row] = 0, False
        self._relink((entity, *self._children.get(entity, ())))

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

    def carriers(self, rows: Ints, among: Ints) -> tuple[Ints, Ints]:
        """Every pair of one of `rows`, and one `among` some others that is it or carries it."""
        own, nobody, found = np.full(len(self), -1), len(self), [np.zeros((2, 0), np.intp)]
        own[among] = among
        nearest = np.append(self.inherited(own, nobody), nobody)
        pairs = np.array([rows, nearest.take(rows)])
        while (pairs := pairs[:, pairs[1] != nobody]).size:
            found.append(pairs)
            pairs = np.array([pairs[0], nearest.take(self._parent_row.take(pairs[1]))])
        carried, carriers = np.hstack(found)
        return carried, carriers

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
            self._descendants.clear()
        self._relink((entity,))

    def _relink(self, entities: Collection[int]) -> None:
        self._relinked.update(entities)
        for listener in self.link_listeners:
            for entity in entities:
                listener(entity)

    def _unlink(self, entity: int, parent: int | None) -> None:
        if parent is not None:
            self._descendants.clear()
            del self._children[parent][entity]
            if not self._children[parent]:
                del self._children[parent]

    @property
    def has_moved(self) -> bool:
        """Whether `take_moved` has anything to give."""
        return len(self._moved) > 0

    def take_moved(self) -> Ints:
        """The rows whose world matrices have been recomputed since the last call."""
        moved, self._moved = self._moved, NO_SLOTS
        return moved

    def update(self) -> None:
        """Recompute the world matrices that are out of date."""
        rows = self._seen.changed()
        if self._relinked:
            rows = self._union(rows, self._read_links())
        if len(rows):
            self._seen.accept(rows, self._check_numbers)
            rows = self._recompute(rows)
            self._moved = self._union(self._moved, rows) if self.has_moved else rows
        self._relinked.clear()

    def _union(self, first: Ints, second: Ints) -> Ints:
        either = np.zeros(len(self), bool)
        either[first] = either[second] = True
        return either.nonzero()[0]

    def _read_links(self) -> Ints:
        """Returns the rows that have a new transform or parent."""
        self.link_revision += 1
        if not (relinked := [entity for entity in self._relinked if entity in self._transforms]):
            return NO_SLOTS
        own = np.array([self.rows[entity] for entity in relinked])
        above = np.array([self.rows.get(self._transforms[entity]._parent or 0, NO_ROW) for entity in relinked])
        if np.count_nonzero(self._parent_row.take(own) != above):
            self._parent_row[own], self._generations = above, None
        self._is_parent[above] = True
        return own

    def _recompute(self, rows: Ints) -> Ints:
        """Returns those rows with all that they carry."""
        if len(rows) <= FEW_ROWS and (family := self._small_family(rows.tolist())):
            return self._recompute_each(family)
        if np.count_nonzero(self._is_parent.take(rows)):
            self._generations = self._generations or Generations(self._parent_row)
            return self._generations.update(self.matrices, self._seen.numbers, rows)
        table, parents = self.matrices.table(), self._parent_row.take(rows)
        matrices = compose(self._seen.numbers.take(rows, axis=0))
        # Many have no parent, or only a level's root that has not been moved.
        if not (is_constant(parents) and table[parents.item(0)].tobytes() == table[NO_ROW].tobytes()):
            matrices = products(table, parents, matrices)
        table[rows] = matrices
        return rows

    def _small_family(self, rows: list[int]) -> list[int] | None:
        """Those rows with all that they carry, if that is few. A row's last place in it follows its parent's."""
        for row in rows:  # It grows as it goes.
            children = self._children.get(self.entity.item(row), ())
            if len(rows) + len(children) > 2 * FEW_ROWS:
                return None
            rows += map(self.rows.__getitem__, children)
        return rows

    def _recompute_each(self, rows: list[int]) -> Ints:
        matrices, numbers = self.matrices.table(), self._seen.numbers
        for row in rows:
            _write_top_rows(matrices.data, row * _MATRIX_BYTES, *top_rows(*numbers[row].tolist()))
            if (parent := self._parent_row.item(row)) != NO_ROW:
                matrices[row] = matrices[parent].dot(matrices[row])
        return np.array(sorted({*rows}))

    def _check_numbers(self, rows: Ints, numbers: Floats) -> None:
        sums = numbers.dot(_TURN_WEIGHTS)  # Zero times NaN or infinity is NaN, so this shows those too.
        if are_all(np.isfinite(sums)) and np.count_nonzero(sums) == len(sums):
            return
        broken = ~np.isfinite(numbers).all(axis=1) | ~numbers[:, ROTATION].any(axis=1)
        for entity in self.entity[rows[broken]].tolist():
            fault = f"has NaN, infinity or a rotation of zeros in its {self._transforms[entity]}"
            raise UsageError(f"{self._describe(entity)} {fault}: look for a division by zero where it is moved")
