"""Where one animator's present clips write."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.assets.clips import Clip, Target
from engine.components.animator import Animator, Mask, Stacks, stacks_of
from engine.components.animator_actions import MOST_ACTIONS, NO_ACTION
from engine.components.deformers import Morph
from engine.components.name import Name
from engine.components.transform import Transform
from engine.components.transform_table import POSITION, ROTATION, SCALE, WIDTH
from engine.core.errors import UsageError, suggestion
from engine.geometry.arrays import Floats, Ints, spans
from engine.world.hierarchy import Hierarchy
from engine.world.world import World

_COLUMNS = {"position": POSITION, "rotation": ROTATION, "scale": SCALE}
_NOWHERE = -(1 << 30)
"""The first cell of what is not in the table. The cells that follow it are negative too."""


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
    return getattr(transform, channel) if transform else None


class Targets:
    """The components that are written."""

    def __init__(self, hierarchy: Hierarchy, rows: Ints, morphs: list[tuple[int, Morph, int, int]]) -> None:
        self.rows, self.morphs = rows, morphs
        """The transforms' rows in the hierarchy; and each morph after its entity, with its first slot and its size."""
        self._seen, self._detachments = self._holders(hierarchy), hierarchy.detachments

    def _holders(self, hierarchy: Hierarchy) -> tuple[bytes, bytes]:
        return hierarchy.entity.take(self.rows).tobytes(), hierarchy.table_rows.take(self.rows).tobytes()

    def are_held(self, world: World) -> bool:
        """False if any entity has lost or swapped one."""
        hierarchy, held = world.hierarchy, world.all(Morph)
        if hierarchy.detachments != self._detachments and self._holders(hierarchy) != self._seen:
            return False
        self._detachments = hierarchy.detachments
        return all(
            held.get(entity) is morph and morph.weights.shape == (size,) for entity, morph, _, size in self.morphs
        )


class Input(NamedTuple):
    """One clip that goes into a pose."""

    layer: int
    clip: Clip
    """With only the tracks that the layer's mask lets through."""
    place: int
    """Among its action's clips."""
    time_scale: float


class Rig:
    """An animator's inputs, and the slots that they write. It takes the older rig's slots if it drives just those."""

    def __init__(self, world: World, entity: int, animator: Animator, older: Rig | None) -> None:
        self.animator, self.world, self._entity = animator, world, entity
        self.stacks: Stacks = stacks_of(animator)
        self.inputs: list[Input] = []
        self.clocks: list[list[int]] = []
        """For each input, its action's row and then those of the actions that cover it."""
        for layer, stack in enumerate(self.stacks):
            rows = [action.row for action in stack] + [NO_ACTION] * MOST_ACTIONS
            for depth, action in enumerate(stack):
                for place, clip in enumerate(action.clips):
                    masked = self._masked(clip, animator.masks[layer - 1]) if layer else clip
                    self.inputs.append(Input(layer, masked, place, action.time_scale(clip)))
                    self.clocks.append(rows[depth : depth + MOST_ACTIONS])
        self.clips = [one.clip for one in self.inputs]
        is_alone = len(self.inputs) == len(self.stacks[0][-1].clips) == 1
        if older and older.slots.suit(self.clips, in_order=is_alone):
            self.slots: Slots = older.slots
        else:
            self.slots = Slots(world, entity, animator, self.clips)
        self.targets, self.input_slots = self.slots.targets, [self.slots.of_clip[clip] for clip in self.clips]
        self.is_blended = not (is_alone and len(self.stacks[0]) == 1 and self.slots.is_just(self.clips[0]))
        """If not, its slots are just its one clip's numbers."""

    def _masked(self, clip: Clip, mask: Mask) -> Clip:
        resolve = partial(_resolve, self.world, self._entity, self.animator)

        def family(bones: frozenset[str]) -> set[int]:
            roots = [resolve("a layer", bone) for bone in bones]
            return {member for root in roots for member in (root, *self.world.hierarchy.descendants(root))}

        moved, left_out = map(family, mask)
        targets = {target: resolve(clip, target) for target in {track.target: None for track in clip.tracks}}
        kept = {name for name, one in targets.items() if (one in moved or not moved) and one not in left_out}
        return clip.part(tuple([track for track in clip.tracks if track.target in kept]))


def _resolve(world: World, entity: int, animator: Animator, mover: Clip | str, target: Target) -> int:
    if not isinstance(target, str):
        return target or entity
    known = animator.targets
    if target not in known:
        # All are remembered, so that destroying a part does not break the clips that are played later.
        known |= names_under(world, entity) | known
    if target not in known:
        fault = f"nothing under {world.describe(entity)} has that Name"
        raise UsageError(f"{mover} moves {target!r}, but {fault}: {suggestion(target, known)}")
    return known[target]


class Slots:
    """Each number that any of an animator's present clips drives has a slot."""

    def __init__(self, world: World, entity: int, animator: Animator, clips: list[Clip]) -> None:
        self.world, self._entity, self.animator = world, entity, animator
        self._first_slots: dict[tuple[int, str, int], int] = {}
        self._first_cells: list[int] = []
        self._rests: list[Floats] = []
        self._transforms: dict[int, Transform] = {}
        """Held, so that their rows cannot pass to other entities."""
        self._morphs: list[tuple[int, Morph, int, int]] = []
        self.size = 0
        self.of_clip: WeakKeyDictionary[Clip, Ints] = WeakKeyDictionary()
        """The slot of each of a clip's numbers."""
        for clip in dict.fromkeys(clips):
            for key in (keys := self._keys(clip)):
                if key not in self._first_slots:
                    self._claim(clip, *key)
            self._learn(clip, keys)
        self._release({key[:2] for key in self._first_slots})
        self._names = dict(animator.targets)

        self.cells = spans(np.array(self._first_cells, int), np.array([key[2] for key in self._first_slots], int))
        """For each slot, a place in the flattened table."""
        self.rest = np.concatenate([np.zeros(0), *self._rests])
        self.turns = np.array([slot for key, slot in self._first_slots.items() if key[1] == "rotation"], int)
        rows = np.array([world.hierarchy.rows[target] for target in self._transforms], np.intp)
        self.targets = Targets(world.hierarchy, rows, self._morphs)

    def suit(self, clips: list[Clip], in_order: bool) -> bool:
        """Whether those clips drive all of these slots and no more, as a character's clips mostly do."""
        if self._names != self.animator.targets:
            return False
        driven = np.zeros(self.size, bool)
        for clip in clips:
            if clip not in self.of_clip:
                if not self._first_slots.keys() >= set(keys := self._keys(clip)):
                    return False
                self._learn(clip, keys)
            driven[self.of_clip[clip]] = True
        return self.is_just(clips[0]) if in_order else bool(driven.all())

    def is_just(self, clip: Clip) -> bool:
        """Whether the slots are that clip's numbers, in its order."""
        return np.array_equal(self.of_clip[clip], np.arange(self.size))

    def _keys(self, clip: Clip) -> list[tuple[int, str, int]]:
        resolve = partial(_resolve, self.world, self._entity, self.animator, clip)
        return [(resolve(track.target), track.channel, track.values.shape[1]) for track in clip.tracks]

    def _learn(self, clip: Clip, keys: list[tuple[int, str, int]]) -> None:
        firsts, widths = [self._first_slots[key] for key in keys], [key[2] for key in keys]
        self.of_clip[clip] = spans(np.array(firsts, int), np.array(widths, int))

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
                rest = self.animator.rest[target, channel] = np.array(numbers)
        self._first_slots[target, channel, width] = self.size
        self._first_cells.append(cell)
        self._rests.append(rest)
        self.size += width

    def _release(self, driven: set[tuple[int, str]]) -> None:
        """Put back what only earlier clips drove."""
        for target, channel in self.animator.rest.keys() - driven:
            rest, numbers = self.animator.rest.pop((target, channel)), _numbers(self.world, target, channel)
            if numbers is not None and numbers.shape == rest.shape:
                numbers[:] = rest
