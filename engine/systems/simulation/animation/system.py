"""Advances the clocks, keeps the rigs and batches up to date, and emits events."""

from collections.abc import Callable
from functools import partial
from itertools import chain

import esper
import numpy as np

from engine.assets.keyframes import Library
from engine.components.animator import AnimationEvent, Animator, Stacks, stacks_of
from engine.components.animator_actions import Action, advance_clocks
from engine.geometry.arrays import Ints
from engine.systems.simulation.animation.batches import Batch
from engine.systems.simulation.animation.rigs import Rig
from engine.world.world import World

_SPARE_CLIPS = 64
"""How many clips that are not in play the library may keep, as they are likely to be played again."""


class AnimationSystem(esper.Processor):
    """Plays every `Animator` of the current world. An `App` has one; without it, give one to `esper.add_processor`.

    Each `AnimationEvent` then goes to esper's handlers of "animation_event".
    """

    def __init__(self, world: World | None = None, emit: Callable[[object], None] | None = None) -> None:
        self._world = world or World.current()
        self._emit = emit or partial(esper.dispatch_event, "animation_event")
        self._library = Library()
        self._rigs: dict[int, Rig] = {}
        self._batches: dict[bool, Batch] = {}
        """By whether their rigs are blended."""
        self._animators: dict[int, Animator] = {}
        self._stacks: list[Stacks] = []
        self._clocks = _Clocks([])

    def process(self, dt: float) -> None:
        """With 0, it poses the world at each animator's present time."""
        animators = self._world.all(Animator)
        if not animators and not self._animators:
            return
        stacks, events = self._advance(animators, dt)
        is_intact = all(batch.targets.are_held(self._world) for batch in self._batches.values())
        if stacks != self._stacks or animators != self._animators or not is_intact:
            self._bind(animators, stacks, is_intact)
            self._animators, self._stacks = dict(animators), stacks
        for batch in self._batches.values():
            batch.pose()
        for event in events:
            if event.entity in self._world.entities:  # A handler may have destroyed it.
                self._emit(event)

    def _advance(self, animators: dict[int, Animator], dt: float) -> tuple[list[Stacks], list[AnimationEvent]]:
        stacks = list(map(stacks_of, animators.values()))
        if stacks != self._clocks.stacks:
            self._clocks = _Clocks(stacks)
        clocks, events = self._clocks, []
        faded_in, arrivals = advance_clocks(clocks.rows, dt)
        if faded_in or arrivals:
            owners = list(animators.items())
            for place, start, laps in arrivals:
                entity, animator = owners[clocks.owners[place]]
                events += animator.arrive(entity, clocks.actions[place], start, laps)
            for place in faded_in:
                owners[clocks.owners[place]][1].drop_covered()
            stacks = list(map(stacks_of, animators.values()))
        return stacks, events

    def _bind(self, animators: dict[int, Animator], all_stacks: list[Stacks], is_intact: bool) -> None:
        rigs = {}
        for (entity, animator), stacks in zip(animators.items(), all_stacks, strict=True):
            rig = self._rigs.get(entity)
            if rig and not (rig.animator is animator and (is_intact or rig.targets.are_held(self._world))):
                rig = None
            if rig and rig.stacks is stacks:
                rigs[entity] = rig
            elif rig or animator.rest or any(action.clips for action in chain.from_iterable(stacks)):
                rigs[entity] = Rig(self._world, entity, animator, rig)
        needed, known = {clip for rig in rigs.values() for clip in rig.clips}, self._library.indices.keys()
        spare = known - needed
        if len(spare) > (len(needed) + _SPARE_CLIPS if needed else 0):
            self._library = Library(needed)
        elif not needed <= known:
            self._library = Library(needed | spare)
        batches = {}
        for is_blended in (False, True):
            if own := [rig for rig in rigs.values() if rig.clips and rig.is_blended == is_blended]:
                batch = self._batches.get(is_blended)
                batches[is_blended] = batch = batch if batch and batch.fits(own) else Batch(self._library, own)
                batch.follow_actions(own)
        self._rigs, self._batches = {entity: rig for entity, rig in rigs.items() if rig.clips}, batches


class _Clocks:
    """Every animator's actions, end to end."""

    def __init__(self, stacks: list[Stacks]) -> None:
        self.stacks = stacks
        self.actions: list[Action] = list(chain.from_iterable(chain.from_iterable(stacks)))
        self.owners = [owner for owner, own in enumerate(stacks) for stack in own for _ in stack]
        self.rows: Ints = np.array([action.row for action in self.actions], np.intp)
