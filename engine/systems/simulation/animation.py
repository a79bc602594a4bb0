"""Plays every animator's clips into the transforms' table and the morph weights.

A frame's Python work is a few lines for each animator and each clip in play. All that depends on single tracks is
worked out into index arrays when a clip starts or ends.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import esper
import numpy as np

from engine.assets.clips import Clip
from engine.assets.keyframes import LANE, Lane, keyframes
from engine.components.animator import Animator, Layer
from engine.components.deformers import Morph
from engine.components.name import Name
from engine.components.transform import Transform
from engine.components.transform_table import POSITION, ROTATION, SCALE, TABLE, WIDTH
from engine.core.errors import UsageError, suggestion
from engine.geometry.arrays import Bools, Floats, Ints, dot, normalized
from engine.world.world import World

_COLUMNS = {"position": POSITION, "rotation": ROTATION, "scale": SCALE}
_NOWHERE = -1

Clips: TypeAlias = tuple[Clip | None, ...]


class AnimationSystem(esper.Processor):
    """Plays every `Animator` of the current world. An `App` has one; without it, give one to `esper.add_processor`."""

    def __init__(self, world: World | None = None) -> None:
        self._world = world or World.current()
        self._rigs: dict[int, _Rig] = {}
        self._batch = _Batch(self._world, [])

    def process(self, dt: float) -> None:
        """With 0, it poses the world at each animator's present time."""
        animators = self._world.all(Animator)
        if not animators and not self._rigs:
            return
        layers = {entity: animator.advance(dt) for entity, animator in animators.items()}
        intact, rigs = self._batch.is_intact(self._world), {}
        for entity, animator in animators.items():
            clips, rig = tuple([layer.clip for layer in layers[entity]]), self._rigs.get(entity)
            if rig and rig.animator is animator and rig.clips == clips and (intact or rig.is_intact(self._world)):
                rigs[entity] = rig
            elif any(clips) or animator.rest:
                rigs[entity] = _Rig(self._world, entity, animator, clips)
        if rigs != self._rigs:
            self._rigs, self._batch = rigs, _Batch(self._world, rigs.values())
        if rigs:
            self._batch.pose([layer for entity in rigs for layer in layers[entity]])


def _numbers(world: World, entity: int, channel: str) -> Floats | None:
    """A view of what a channel drives; None if the entity has lost it."""
    if channel == "weights":
        morph = world.all(Morph).get(entity)
        return morph.weights if morph else None
    transform = world.all(Transform).get(entity)
    return TABLE[transform.row, _COLUMNS[channel]] if transform else None


class _Rig:
    """Where one animator's present clips write. Each lane that any of them drives has a slot."""

    def __init__(self, world: World, entity: int, animator: Animator, clips: Clips) -> None:
        self.animator, self.clips = animator, clips
        self._world, self._entity = world, entity
        self._slots: dict[tuple[int, str, int], int] = {}
        self.layer_slots = [np.array([self._slot(one, lane) for lane in _lanes(one)], int) for one in clips]
        """For each layer, the slot of each lane of its clip, or `_NOWHERE`."""
        self._release({(target, channel) for target, channel, _ in self._slots})

        self.rest: Floats = np.zeros((len(self._slots), LANE))
        self.cells: Ints = np.full((len(self._slots), LANE), _NOWHERE)
        """Places in the flattened table."""
        self.turns: Bools = np.array([channel == "rotation" for _, channel, _ in self._slots], bool)
        self.transforms: dict[int, Transform] = {}
        """Held, so that their rows cannot pass to other entities."""
        self.morphs: dict[int, tuple[Morph, int]] = {}
        """Each with its first slot; the rest follow."""
        for (target, channel, first), slot in self._slots.items():
            rest = animator.rest[target, channel][first : first + LANE]
            self.rest[slot, : len(rest)] = rest
            if channel == "weights":
                self.morphs.setdefault(target, (world.get(target, Morph), slot))
            else:
                transform = self.transforms[target] = world.all(Transform)[target]
                start = transform.row * WIDTH + _COLUMNS[channel].start
                self.cells[slot, : len(rest)] = range(start, start + len(rest))

    def _slot(self, clip: Clip | None, lane: Lane) -> int:
        target = self._resolve(clip, lane)
        if (numbers := _numbers(self._world, target, lane.channel)) is None:
            if lane.channel == "weights" and target in self._world.entities:
                raise UsageError(f"{clip} has a weights track, but {self._world.describe(target)} has no Morph")
            return _NOWHERE
        if numbers.shape != (lane.width,):
            fault = f"{lane.width} weights a key, but the Morph of {self._world.describe(target)} has {numbers.size}"
            raise UsageError(f"{clip} has {fault}")
        if len(self.animator.rest.get((target, lane.channel), ())) != lane.width:
            self.animator.rest[target, lane.channel] = numbers.copy()
        return self._slots.setdefault((target, lane.channel, lane.first), len(self._slots))

    def _resolve(self, clip: Clip | None, lane: Lane) -> int:
        if not isinstance(lane.target, str):
            return lane.target or self._entity
        known = self.animator.targets
        if lane.target not in known:
            # All are remembered, so that destroying a part does not break the clips that are played later.
            known |= names_under(self._world, self._entity) | known
        if lane.target not in known:
            fault = f"nothing under {self._world.describe(self._entity)} has that Name"
            raise UsageError(f"{clip} moves {lane.target!r}, but {fault}: {suggestion(lane.target, known)}")
        return known[lane.target]

    def _release(self, driven: set[tuple[int, str]]) -> None:
        """Put back what only earlier clips drove."""
        for target, channel in self.animator.rest.keys() - driven:
            rest, numbers = self.animator.rest.pop((target, channel)), _numbers(self._world, target, channel)
            if numbers is not None and numbers.shape == rest.shape:
                numbers[:] = rest

    def is_intact(self, world: World) -> bool:
        transforms, morphs = world.all(Transform), world.all(Morph)
        return all(transforms.get(entity) is held for entity, held in self.transforms.items()) and all(
            morphs.get(entity) is held and held.weights.shape == self.animator.rest[entity, "weights"].shape
            for entity, (held, _) in self.morphs.items()
        )


def names_under(world: World, entity: int) -> dict[str, int]:
    """The first entity of each name, among that one and those it carries."""
    names, family = world.all(Name), [entity, *world.hierarchy.descendants(entity)]
    return {names[member].text: member for member in reversed(family) if member in names}


def _lanes(clip: Clip | None) -> list[Lane]:
    return keyframes(clip).lanes if clip else []


@dataclass
class _Group:
    """The layers that play one clip at one depth, which are sampled together."""

    clip: Clip
    layers: Ints
    slots: Ints
    """(layers, lanes)."""


class _Batch:
    """All rigs' slots in one array. One more at its end, index -1, takes the lanes whose slot is `_NOWHERE`."""

    def __init__(self, world: World, rigs: Iterable[_Rig]) -> None:
        self._rigs = list(rigs)
        self._rest = np.concatenate([*(rig.rest for rig in self._rigs), np.zeros((1, LANE))])
        self._is_turn = np.concatenate([*(rig.turns for rig in self._rigs), [False]])
        cells = np.concatenate([np.zeros(0, int), *(rig.cells.ravel() for rig in self._rigs)])
        self._sources = (cells != _NOWHERE).nonzero()[0]
        self._cells = cells[self._sources]
        written = {entity: one.row for rig in self._rigs for entity, one in rig.transforms.items()}
        self._rows = np.array([world.hierarchy.rows[entity] for entity in written], np.intp)
        self._table_rows = np.array([*written.values()], np.intp).tobytes()
        self._morphs: list[tuple[Morph, int]] = []
        self._tops_down: list[range] = []
        members: dict[tuple[int, Clip], list[tuple[int, Ints]]] = {}
        slot = layer = 0
        for rig in self._rigs:
            for depth, (clip, own) in enumerate(zip(rig.clips, rig.layer_slots, strict=True)):
                if clip:
                    slots = np.where(own == _NOWHERE, _NOWHERE, own + slot)
                    members.setdefault((depth, clip), []).append((layer + depth, slots))
            self._morphs += [(morph, (slot + first) * LANE) for morph, first in rig.morphs.values()]
            if len(rig.clips) > 1:
                self._tops_down.append(range(layer, layer + len(rig.clips))[::-1])
            slot, layer = slot + len(rig.rest), layer + len(rig.clips)
        self._groups = [_Group(clip, *map(np.array, zip(*own, strict=True))) for (_, clip), own in members.items()]

    def is_intact(self, world: World) -> bool:
        """False if any entity may have lost or swapped a component that is written."""
        are_held = world.hierarchy.table_rows.take(self._rows).tobytes() == self._table_rows
        return are_held and all(rig.is_intact(world) for rig in self._rigs if rig.morphs)

    def pose(self, layers: list[Layer]) -> None:
        times = np.array([layer.time for layer in layers])
        samples = [keyframes(group.clip).sample(times[group.layers]) for group in self._groups]
        if self._tops_down:
            pose = self._blended(samples, self._weights(layers))
        else:
            pose = self._rest.copy()
            for group, values in zip(self._groups, samples, strict=True):
                pose[group.slots] = values
        numbers = pose.ravel()
        TABLE.reshape(-1)[self._cells] = numbers[self._sources]
        for morph, start in self._morphs:
            morph.weights[:] = numbers[start : start + len(morph.weights)]

    def _weights(self, layers: list[Layer]) -> Floats:
        """Each layer takes its share of what the layers over it leave."""
        weights = np.ones(len(layers))
        for stack in self._tops_down:
            left = 1.0
            for index in stack:
                weights[index] = left * layers[index].share
                left *= 1 - layers[index].share
        return weights

    def _blended(self, samples: list[Floats], weights: Floats) -> Floats:
        """The rest pose makes up the weight of each clip that leaves a slot alone."""
        pose, unclaimed = np.zeros_like(self._rest), np.ones(len(self._rest))

        def add(slots: Ints | slice, values: Floats, weight: Floats) -> None:
            opposed = self._is_turn[slots] & (dot(pose[slots], values) < 0)  # q and -q are one rotation.
            pose[slots] += values * np.where(opposed, -weight, weight)[..., None]

        for group, values in zip(self._groups, samples, strict=True):
            add(group.slots, values, weights[group.layers, None])
            unclaimed[group.slots] -= weights[group.layers, None]
        add(slice(None), self._rest, unclaimed)
        pose[self._is_turn] = normalized(pose[self._is_turn])
        return pose
