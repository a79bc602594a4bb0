"""Plays every animator's clips into the transforms' table and the morph weights.

A frame is a fixed number of array operations, however many animators and clips there are. When an animator's clips
change, its own rig is worked out again, and the rigs' arrays are joined anew.
"""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple, TypeAlias

import esper
import numpy as np

from engine.assets.clips import Clip, Target
from engine.assets.keyframes import Library, Sampler, ranges, starts
from engine.components.animator import Animator, layers_of
from engine.components.animator_layers import SHARE, TIME, Layer, advance_clocks
from engine.components.deformers import Morph
from engine.components.name import Name
from engine.components.transform import Transform
from engine.components.transform_table import POSITION, ROTATION, SCALE, TABLE, WIDTH
from engine.core.errors import UsageError, suggestion
from engine.geometry.arrays import Floats, Ints, normalized
from engine.world.hierarchy import Hierarchy
from engine.world.world import World

_COLUMNS = {"position": POSITION, "rotation": ROTATION, "scale": SCALE}
_NOWHERE = -(1 << 30)
"""The first cell of what is not in the table. The cells that follow it are negative too."""
_REST_POSE = Clip("rest", [])
_SPARE_CLIPS = 64
"""How many clips that are not in play the library may keep, as they are likely to be played again."""

Stack: TypeAlias = tuple[Layer, ...]


class AnimationSystem(esper.Processor):
    """Plays every `Animator` of the current world. An `App` has one; without it, give one to `esper.add_processor`."""

    def __init__(self, world: World | None = None) -> None:
        self._world = world or World.current()
        self._library = Library()
        self._rigs: dict[int, _Rig] = {}
        self._batches: dict[bool, _Batch] = {}
        """By whether their rigs are blended."""
        self._animators: dict[int, Animator] = {}
        self._stacks: list[Stack] = []
        self._clocks = _clocks(self._stacks)

    def process(self, dt: float) -> None:
        """With 0, it poses the world at each animator's present time."""
        animators = self._world.all(Animator)
        if not animators and not self._animators:
            return
        stacks = list(map(layers_of, animators.values()))
        clocks = self._clocks if stacks == self._stacks else _clocks(stacks)
        if len(covering := advance_clocks(clocks, dt)):
            owners, ends = list(animators.values()), np.cumsum(list(map(len, stacks)))
            for owner in ends.searchsorted(covering, "right").tolist():
                owners[owner].drop_covered()
            stacks = list(map(layers_of, owners))
        is_intact = all(batch.targets.are_held(self._world) for batch in self._batches.values())
        if stacks != self._stacks or animators != self._animators or not is_intact:
            self._bind(animators, stacks, is_intact)
            self._animators, self._stacks, self._clocks = dict(animators), stacks, _clocks(stacks)
        for batch in self._batches.values():
            batch.pose()

    def _bind(self, animators: dict[int, Animator], stacks: list[Stack], is_intact: bool) -> None:
        rigs = {}
        for (entity, animator), stack in zip(animators.items(), stacks, strict=True):
            rig = self._rigs.get(entity)
            fits = rig and rig.animator is animator and (stack is rig.stack or _clips(stack) == rig.clips)
            if rig and fits and (is_intact or rig.targets.are_held(self._world)):
                rigs[entity], rig.stack = rig, stack
            elif stack[0].clip or stack[1:] or animator.rest:
                rigs[entity] = _Rig(self._world, entity, animator, stack)
        needed, known = {clip for rig in rigs.values() for clip in rig.clips}, self._library.indices.keys()
        spare = known - needed
        if len(spare) > (len(needed) + _SPARE_CLIPS if needed else 0):
            self._library = Library(needed)
        elif not needed <= known:
            self._library = Library(needed | spare)
        batches = {}
        for is_blended in (False, True):
            if own := [rig for rig in rigs.values() if rig.is_blended == is_blended]:
                batch = self._batches.get(is_blended)
                batches[is_blended] = batch if batch and batch.rigs == own else _Batch(self._library, own)
                batches[is_blended].follow_layers()
        self._rigs, self._batches = rigs, batches


def _clocks(stacks: list[Stack]) -> Ints:
    return np.array([layer.row for layer in chain.from_iterable(stacks)], np.intp)


def _clips(stack: Stack) -> list[Clip]:
    return [layer.clip or _REST_POSE for layer in stack]


def names_under(world: World, entity: int) -> dict[str, int]:
    """The first entity of each name, among that one and those it carries."""
    names, family = world.all(Name), [entity, *world.hierarchy.descendants(entity)]
    return {names[member].text: member for member in reversed(family) if member in names}


def _numbers(world: World, entity: int, channel: str) -> Floats | None:
    """A view of what a channel drives; None if the entity has lost it."""
    if channel == "weights":
        morph = world.all(Morph).get(entity)
        return morph.weights if morph else None
    transform = world.all(Transform).get(entity)
    return TABLE[transform.row, _COLUMNS[channel]] if transform else None


class _Targets:
    """The components that are written."""

    def __init__(self, hierarchy: Hierarchy, rows: Ints, morphs: list[tuple[int, Morph, int, int]]) -> None:
        self.rows, self.morphs = rows, morphs
        """The transforms' rows in the hierarchy; and each morph after its entity, with its first slot and its size."""
        self._seen = self._holders(hierarchy)

    def _holders(self, hierarchy: Hierarchy) -> tuple[bytes, bytes]:
        return hierarchy.entity.take(self.rows).tobytes(), hierarchy.table_rows.take(self.rows).tobytes()

    def are_held(self, world: World) -> bool:
        """False if any entity has lost or swapped one."""
        held = world.all(Morph)
        return self._holders(world.hierarchy) == self._seen and all(
            held.get(entity) is morph and morph.weights.shape == (size,) for entity, morph, _, size in self.morphs
        )


class _Rig:
    """Where one animator's present clips write. Each number that any of them drives has a slot."""

    def __init__(self, world: World, entity: int, animator: Animator, stack: Stack) -> None:
        self.animator, self.stack, self.clips = animator, stack, _clips(stack)
        self.world, self._entity = world, entity
        self._first_slots: dict[tuple[int, str, int], int] = {}
        self._first_cells: list[int] = []
        self._rests: list[Floats] = []
        self._transforms: dict[int, Transform] = {}
        """Held, so that their rows cannot pass to other entities."""
        self._morphs: list[tuple[int, Morph, int, int]] = []
        self.size = 0
        self.layer_slots = [self._slots(clip) for clip in self.clips]
        """For each layer, the slot of each of its clip's numbers."""
        self._release({key[:2] for key in self._first_slots})

        self.is_blended = len(stack) > 1 or len(self.layer_slots[0]) != self.size
        """If not, its slots are just its one clip's numbers."""
        self.cells = ranges(np.array(self._first_cells, int), np.array([key[2] for key in self._first_slots], int))
        """For each slot, a place in the flattened table."""
        self.rest = np.concatenate([np.zeros(0), *self._rests])
        self.turns = np.array([slot for key, slot in self._first_slots.items() if key[1] == "rotation"], int)
        rows = np.array([world.hierarchy.rows[target] for target in self._transforms], np.intp)
        self.targets = _Targets(world.hierarchy, rows, self._morphs)

    def _slots(self, clip: Clip) -> Ints:
        keys = [(self._resolve(clip, track.target), track.channel, track.values.shape[1]) for track in clip.tracks]
        for key in keys:
            if key not in self._first_slots:
                self._claim(clip, *key)
        return ranges(np.array([self._first_slots[key] for key in keys], int), np.array([key[2] for key in keys], int))

    def _claim(self, clip: Clip, target: int, channel: str, width: int) -> None:
        world, cell = self.world, _NOWHERE
        if (numbers := _numbers(world, target, channel)) is None:
            if channel == "weights" and target in world.entities:
                raise UsageError(f"{clip} has a weights track, but {world.describe(target)} has no Morph")
            self.animator.rest.pop((target, channel), None)
            rest = np.zeros(width)
        else:
            if channel != "weights":
                transform = self._transforms[target] = world.hierarchy.transform_of(target)
                cell = transform.row * WIDTH + _COLUMNS[channel].start
            elif numbers.shape == (width,):
                self._morphs.append((target, world.get(target, Morph), self.size, width))
            else:
                fault = f"{width} weights a key, but the Morph of {world.describe(target)} has {numbers.size}"
                raise UsageError(f"{clip} has {fault}")
            if len(rest := self.animator.rest.get((target, channel), numbers[:0])) != width:
                rest = self.animator.rest[target, channel] = numbers.copy()
        self._first_slots[target, channel, width] = self.size
        self._first_cells.append(cell)
        self._rests.append(rest)
        self.size += width

    def _resolve(self, clip: Clip, target: Target) -> int:
        if not isinstance(target, str):
            return target or self._entity
        known = self.animator.targets
        if target not in known:
            # All are remembered, so that destroying a part does not break the clips that are played later.
            known |= names_under(self.world, self._entity) | known
        if target not in known:
            fault = f"nothing under {self.world.describe(self._entity)} has that Name"
            raise UsageError(f"{clip} moves {target!r}, but {fault}: {suggestion(target, known)}")
        return known[target]

    def _release(self, driven: set[tuple[int, str]]) -> None:
        """Put back what only earlier clips drove."""
        for target, channel in self.animator.rest.keys() - driven:
            rest, numbers = self.animator.rest.pop((target, channel)), _numbers(self.world, target, channel)
            if numbers is not None and numbers.shape == rest.shape:
                numbers[:] = rest


class _Batch:
    """Many rigs' slots, end to end. Their layers are listed depth by depth."""

    def __init__(self, library: Library, rigs: list[_Rig]) -> None:
        self.rigs = rigs
        first_slots = starts(np.array([rig.size for rig in rigs]))
        self._depths = [list(range(len(rigs)))]
        """For each depth, which rigs have a layer there."""
        while deeper := [index for index in self._depths[-1] if len(rigs[index].clips) > len(self._depths)]:
            self._depths.append(deeper)
        clips = [rigs[index].clips[depth] for depth, own in enumerate(self._depths) for index in own]
        self._sampler = Sampler(library, clips)
        self._blend = _Blend(rigs, first_slots, self._depths) if rigs[0].is_blended else None
        cells = np.concatenate([rig.cells for rig in rigs])
        self._sources = slice(None) if cells.min(initial=0) == 0 else (cells >= 0).nonzero()[0]
        self._cells = cells[self._sources]
        morphs = [
            (entity, morph, first + slot, size)
            for rig, first in zip(rigs, first_slots.tolist(), strict=True)
            for entity, morph, slot, size in rig.targets.morphs
        ]
        self.targets = _Targets(rigs[0].world.hierarchy, np.concatenate([rig.targets.rows for rig in rigs]), morphs)

    def follow_layers(self) -> None:
        """A clip that is started again has a new layer, but the same rig."""
        rows = [self.rigs[index].stack[depth].row for depth, own in enumerate(self._depths) for index in own]
        self._clocks = np.array(rows, np.intp)

    def pose(self) -> None:
        clocks = Layer.clocks.take(self._clocks, axis=0)
        numbers = self._sampler.sample(clocks[:, TIME])
        if self._blend:
            numbers = self._blend.mix(numbers, clocks[:, SHARE])
        TABLE.reshape(-1)[self._cells] = numbers[self._sources]
        for _, morph, first, size in self.targets.morphs:
            morph.weights[:] = numbers[first : first + size]


class _Depth(NamedTuple):
    """A batch's layers at one depth."""

    rigs: Ints
    sizes: Ints
    slots: Ints
    layers: slice
    numbers: slice


class _Blend:
    """Each layer takes its share of what those over it leave. The rest pose stands in where a clip has no track."""

    def __init__(self, rigs: list[_Rig], first_slots: Ints, depths: list[list[int]]) -> None:
        self._rest = np.concatenate([rig.rest for rig in rigs])
        turns = np.concatenate([rig.turns for rig in rigs]) + first_slots.repeat([len(rig.turns) for rig in rigs])
        self._turns = turns + np.arange(4)[:, None]
        self._depths: list[_Depth] = []
        layers = numbers = slice(0, 0)
        for depth, own in enumerate(depths):
            parts = [rigs[index].layer_slots[depth] for index in own]
            sizes = np.array([len(part) for part in parts])
            slots = np.concatenate(parts) + first_slots[own].repeat(sizes)
            layers, numbers = slice(layers.stop, layers.stop + len(own)), slice(numbers.stop, numbers.stop + len(slots))
            self._depths.append(_Depth(np.array(own), sizes, slots, layers, numbers))

    def mix(self, numbers: Floats, shares: Floats) -> Floats:
        left, unclaimed, parts = np.ones(len(self._depths[0].rigs)), np.ones(len(self._rest)), []
        for depth in reversed(self._depths):
            weights = (left[depth.rigs] * shares[depth.layers]).repeat(depth.sizes)
            left[depth.rigs] *= 1 - shares[depth.layers]
            parts.append(part := np.zeros(len(self._rest)))
            part[depth.slots] = numbers[depth.numbers] * weights
            unclaimed[depth.slots] -= weights
        pose: Floats = parts.pop()
        turns = pose.take(self._turns)
        for part in (*reversed(parts), self._rest * unclaimed):
            pose += part
            more = part.take(self._turns)
            turns += more * np.where(np.einsum("in,in->n", turns, more) < 0, -1.0, 1.0)  # q and -q are one rotation.
        pose[self._turns] = normalized(turns.T).T
        return pose
