"""Samples, mixes and writes the poses of many rigs at once."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple, TypeAlias

import numpy as np

from engine.assets.keyframes import Library, Sampler
from engine.components.animator_actions import PLACE, SHARE, TIME, WEIGHT, Action
from engine.components.transform_journal import note_writes
from engine.components.transform_table import TABLE, WIDTH
from engine.geometry.arrays import Floats, Ints, normalized, starts_of
from engine.systems.simulation.animation.rigs import Rig, Targets

_Rounds: TypeAlias = dict[tuple[int, int], list[tuple[int, int]]]
"""By layer and turn, the places of some rigs and of one input of each."""


class _Round(NamedTuple):
    """At most one input of each rig, all on one layer, so that no two write the same slot."""

    sizes: Ints
    slots: Ints
    inputs: slice
    numbers: slice


class Batch:
    """Many rigs' slots, end to end. Their inputs are listed round by round."""

    def __init__(self, library: Library, rigs: list[Rig]) -> None:
        self._rigs = rigs
        first_slots = starts_of(np.array([rig.slots.size for rig in rigs]))
        rounds: _Rounds = defaultdict(list)
        for owner, rig in enumerate(rigs):
            layer = turn = 0
            for index, one in enumerate(rig.inputs):
                layer, turn = one.layer, turn + 1 if one.layer == layer else 1
                rounds[layer, turn].append((owner, index))
        in_order = dict(sorted(rounds.items()))
        self._order = [pair for pairs in in_order.values() for pair in pairs]
        _, clips, places, time_scales = zip(*(rigs[owner].inputs[index] for owner, index in self._order), strict=True)
        self._places, self._time_scales = np.array(places, float), np.array(time_scales)
        self._sampler = Sampler(library, clips)
        self._mixer = _Mixer(rigs, first_slots, in_order) if rigs[0].is_blended else None
        cells = np.concatenate([rig.slots.cells for rig in rigs])
        self._sources = slice(None) if cells.min(initial=0) == 0 else (cells >= 0).nonzero()[0]
        self._cells = cells[self._sources]
        self._table_rows = np.bincount(self._cells // WIDTH).nonzero()[0]
        morphs = [
            (entity, morph, first + slot, size)
            for rig, first in zip(rigs, first_slots.tolist(), strict=True)
            for entity, morph, slot, size in rig.targets.morphs
        ]
        self.targets = Targets(rigs[0].world.hierarchy, np.concatenate([rig.targets.rows for rig in rigs]), morphs)

    def fits(self, rigs: list[Rig]) -> bool:
        """A clip that is started again has a new action and rig, but the same inputs and slots."""
        return len(rigs) == len(self._rigs) and all(
            new is old or (new.slots is old.slots and new.inputs == old.inputs)
            for new, old in zip(rigs, self._rigs, strict=True)
        )

    def follow_actions(self, rigs: list[Rig]) -> None:
        self._rigs = rigs
        self._clocks = np.array([rigs[owner].clocks[index][0] for owner, index in self._order], np.intp)
        if self._mixer:
            self._covers = np.array([rigs[owner].clocks[index][1:] for owner, index in self._order], np.intp).T

    def pose(self) -> None:
        clocks = Action.clocks.take(self._clocks, axis=0)
        numbers = self._sampler.sample(clocks[:, TIME] * self._time_scales)
        if self._mixer:
            uncovered = (1 - Action.clocks[self._covers, SHARE]).prod(axis=0)
            nearness = np.maximum(1 - np.abs(clocks[:, PLACE] - self._places), 0)
            numbers = self._mixer.mix(numbers, clocks[:, SHARE] * uncovered * nearness * clocks[:, WEIGHT])
        TABLE.reshape(-1)[self._cells] = numbers[self._sources]
        note_writes(self._table_rows)
        for _, morph, first, size in self.targets.morphs:
            morph.weights[:] = numbers[first : first + size]


class _Mixer:
    """Lays each layer over the pose so far, from the rest pose up. That shows through where weight is left over."""

    def __init__(self, rigs: list[Rig], first_slots: Ints, rounds: _Rounds) -> None:
        self._rest = np.concatenate([rig.slots.rest for rig in rigs])
        turns = [rig.slots.turns for rig in rigs]
        self._turns = np.concatenate(turns) + first_slots.repeat(list(map(len, turns))) + np.arange(4)[:, None]
        self._layers: defaultdict[int, list[_Round]] = defaultdict(list)
        inputs = numbers = slice(0, 0)
        for (layer, _), pairs in rounds.items():
            parts = [rigs[owner].input_slots[index] for owner, index in pairs]
            sizes = np.array(list(map(len, parts)))
            slots = np.concatenate(parts) + first_slots[[owner for owner, _ in pairs]].repeat(sizes)
            inputs = slice(inputs.stop, inputs.stop + len(pairs))
            numbers = slice(numbers.stop, numbers.stop + len(slots))
            self._layers[layer].append(_Round(sizes, slots, inputs, numbers))

    def mix(self, numbers: Floats, weights: Floats) -> Floats:
        """Takes the inputs' numbers, end to end, and a weight for each input."""
        pose = self._rest
        for rounds in self._layers.values():
            unclaimed, parts = np.ones(len(pose)), []
            for sizes, slots, inputs, stretch in rounds:
                if weights[inputs].any():
                    shares = weights[inputs].repeat(sizes)
                    parts.append(part := np.zeros(len(pose)))
                    part[slots] = numbers[stretch] * shares
                    unclaimed[slots] -= shares
            pose = self._sum(*parts, pose * unclaimed)
        return pose

    def _sum(self, pose: Floats, *parts: Floats) -> Floats:
        turns = pose.take(self._turns)
        for part in parts:
            pose += part
            more = part.take(self._turns)
            turns += more * np.where(np.einsum("in,in->n", turns, more) < 0, -1.0, 1.0)  # q and -q are one rotation.
        pose[self._turns] = normalized(turns.T).T
        return pose
