"""Where physics' entities are in the world. Only their own transforms and their ancestors' are looked at."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TypeAlias

import numpy as np

from engine.components.transform import Transform
from engine.components.transform_journal import note_writes
from engine.components.transform_table import ROTATION, ROW_BYTES, SCALE, TABLE, read_row
from engine.geometry.arrays import Bools, Floats, Ints, grown, length
from engine.geometry.rotations import compose, quaternion_of
from engine.world.generations import NO_ROW
from engine.world.hierarchy import Hierarchy
from engine.world.snapshot import Snapshot, differing_rows

Placement: TypeAlias = Sequence[float]
"""Position, rotation and scale in the world, laid out as a transform's are."""

_LEAST_SCALE = 1e-9


def _split(matrices: Floats) -> Floats:
    """(n, 4, 4) matrices as (n, 10) rows of position, rotation and scale. Shear is lost, and a mirror goes to x."""
    linear = matrices[:, :3, :3]
    scales = np.maximum(length(linear.transpose(0, 2, 1)), _LEAST_SCALE)
    scales[np.linalg.det(linear) < 0, 0] *= -1
    return np.hstack([matrices[:, :3, 3], quaternion_of(linear / scales[:, None]), scales])


def _own_placement(transform: Transform) -> Placement | None:
    """Its own numbers, if they are sound and say where it is in the world."""
    numbers = read_row(transform.row * ROW_BYTES)
    is_plain = transform.parent is None and min(numbers[SCALE]) >= _LEAST_SCALE and math.isfinite(sum(numbers))
    return numbers if is_plain and abs(math.hypot(*numbers[ROTATION]) - 1) < 1e-6 else None


class Places:
    """Each transform that a member depends on has a slot."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy, self._seen = hierarchy, Snapshot()
        self._slots: dict[Transform, int] = {}
        self._free: list[int] = []
        self._riders: dict[int, set[int]] = {}
        """By slot: the members that move when it does."""
        self._chains: dict[int, list[Transform]] = {}
        """By member: its own transform, and then its ancestors'."""
        self._owners: dict[int, int] = {}
        """By member: the ancestor that its chain stops short of."""
        self._relinked: set[int] = set()
        self._moved: set[int] = set()
        self._rider_counts: Ints = np.zeros(0, np.intp)
        # The rest say how to take a driven member from the world to its own numbers.
        self._driven: set[int] = set()
        self._parents_unknown: set[int] = set()
        self._members: Ints = np.zeros(0, np.intp)
        self._is_plain: Bools = np.zeros(0, bool)
        self._scales: Floats = np.zeros((0, 3))
        self._parent_from_world: Floats = np.zeros((0, 4, 4))
        hierarchy.link_listeners.append(self._hear_of_link)

    def placements(self, entities: list[int]) -> list[Placement]:
        """Of any entities with transforms, as things stand."""
        hierarchy = self._hierarchy
        own = [_own_placement(hierarchy.transform_of(entity)) for entity in entities]
        worked_out: list[Placement] = []
        if rows := [hierarchy.rows[entity] for entity, found in zip(entities, own, strict=True) if not found]:
            hierarchy.update()
            worked_out = _split(hierarchy.matrices.take(np.array(rows[::-1]))).tolist()
        return [found or worked_out.pop() for found in own]

    def add(self, entity: int, placement: Placement, *, is_driven: bool, owner: int = 0) -> int:
        """Make it a member, which `put` can move if it `is_driven`. Returns its own slot, which it keeps.

        A part of an `owner` moves only when it does so on that owner.
        """
        self._owners[entity] = owner
        self._link(entity)
        if is_driven:
            self._driven.add(entity)
            self._prepare_to_put(entity, placement)
        return self._slot_of(entity)

    def remove(self, entity: int) -> None:
        self._let_go(entity, self._chains.pop(entity))
        del self._owners[entity]
        for members in (self._relinked, self._moved, self._driven, self._parents_unknown):
            members.discard(entity)

    def moves(self) -> Iterator[tuple[int, Placement]]:
        """Each member that has been moved or carried since the last call, except by its own `put`."""
        while self._relinked:
            self._link(entity := self._relinked.pop())
            self._moved.add(entity)
        if len(slots := self._seen.changed()):
            self._seen.accept(slots)
            self._moved.update(*(self._riders.get(slot, ()) for slot in slots.tolist()))
        if self._moved:
            entities = sorted(self._moved)
            for entity, placement in zip(entities, self.placements(entities), strict=True):
                self._moved.remove(entity)
                if entity in self._driven:
                    self._prepare_to_put(entity, placement)
                yield entity, placement

    def put(self, slots: Ints, values: Floats) -> None:
        """Write members' transforms from (n, 3) positions in the world, or from (n, 7) positions and rotations."""
        if self._parents_unknown:  # Before any is written: a parent that physics moves takes its children along.
            self._learn_parents()
        table_rows, before = self._seen.table_rows.take(slots), self._seen.numbers.take(slots, axis=0)
        after, width = before.copy(), values.shape[1]
        after[:, :width] = values
        if len(indirect := (~self._is_plain.take(slots)).nonzero()[0]):
            after[indirect, :width] = self._own_numbers(slots.take(indirect), after.take(indirect, axis=0))[:, :width]
        TABLE[table_rows] = self._seen.numbers[slots] = after
        note_writes(table_rows)
        if len(carriers := (self._rider_counts.take(slots) > 1).nonzero()[0]):
            for slot in slots[carriers[differing_rows(before[carriers], after[carriers])]].tolist():
                self._moved |= self._riders[slot] - {self._members.item(slot)}

    def _own_numbers(self, slots: Ints, numbers: Floats) -> Floats:
        """From rows with a position and rotation in the world, and their own scale."""
        mirrors = np.where(numbers[:, None, SCALE] < 0, -1, 1)
        matrices = self._parent_from_world[slots] @ compose(np.hstack([numbers[:, : SCALE.start], self._scales[slots]]))
        matrices[:, :3, :3] *= mirrors
        return _split(matrices)

    def _learn_parents(self) -> None:
        hierarchy, members = self._hierarchy, list(self._parents_unknown)
        hierarchy.update()
        parents = [hierarchy.rows.get(self._chains[member][0].parent or 0, NO_ROW) for member in members]
        rows, which = np.unique(parents, return_inverse=True)
        matrices = hierarchy.matrices.take(rows)
        self._parent_from_world[list(map(self._slot_of, members))] = np.linalg.pinv(matrices)[which]
        self._parents_unknown.clear()

    def _prepare_to_put(self, entity: int, placement: Placement) -> None:
        own, slot = self._chains[entity][0], self._slot_of(entity)
        is_plain = own.parent is None and min(read_row(own.row * ROW_BYTES)[SCALE]) > 0
        self._members[slot], self._is_plain[slot] = entity, is_plain
        if not is_plain:
            self._scales[slot] = placement[SCALE]
            self._parents_unknown.add(entity)

    def _slot_of(self, member: int) -> int:
        return self._slots[self._chains[member][0]]

    def _hear_of_link(self, entity: int) -> None:
        if entity in self._hierarchy and (slot := self._slots.get(self._hierarchy.transform_of(entity))) is not None:
            self._relinked |= self._riders[slot]

    def _link(self, entity: int) -> None:
        hierarchy, old = self._hierarchy, self._chains.get(entity, ())
        ancestors = takewhile(self._owners[entity].__ne__, hierarchy.ancestors(entity))
        chain = self._chains[entity] = list(map(hierarchy.transform_of, (entity, *ancestors)))
        for transform in chain:
            slot = self._slots[transform] if transform in self._slots else self._take_slot(transform)
            self._riders[slot].add(entity)
            self._rider_counts[slot] = len(self._riders[slot])
        self._let_go(entity, [transform for transform in old if transform not in chain])

    def _take_slot(self, transform: Transform) -> int:
        if not self._free:
            self._grow(len(self._slots) * 9 // 8 + 16)
        slot = self._slots[transform] = self._free.pop()
        self._seen.follow(slot, transform.row)
        self._seen.numbers[slot], self._riders[slot] = TABLE[transform.row], set()
        return slot

    def _grow(self, slots: int) -> None:
        self._free = list(reversed(range(len(self._slots), slots)))
        self._seen.grow(slots)
        for name in ("_rider_counts", "_members", "_is_plain", "_scales", "_parent_from_world"):
            setattr(self, name, grown(getattr(self, name), slots))

    def _let_go(self, entity: int, transforms: list[Transform]) -> None:
        for transform in transforms:
            riders = self._riders[slot := self._slots[transform]]
            riders.remove(entity)
            self._rider_counts[slot] = len(riders)
            if not riders:
                del self._slots[transform], self._riders[slot]
                self._seen.release(slot)
                self._free.append(slot)
