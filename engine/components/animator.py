"""What plays clips."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import ClassVar, Self, TypeAlias

import numpy as np

from engine.assets.clips import BlendSpace, Clip
from engine.components.animator_actions import Action, advance_clocks
from engine.components.animator_layers import AnimationLayer, Player
from engine.core import checks
from engine.core.errors import UsageError, shown, suggestion
from engine.geometry.arrays import Floats

_finite, _text = checks.number(), checks.instance(str)

Stacks: TypeAlias = tuple[tuple[Action, ...], ...]
stacks_of = attrgetter("_stacks")
"""The actions that still show, oldest first: an animator's own, then each layer's. Any change makes a new tuple."""


@dataclass(frozen=True)
class AnimationEvent:
    """An event: a clip has passed a moment that `Animator.add_event` marked."""

    entity: int
    """The one with the `Animator`."""
    name: str
    clip: str


Mask: TypeAlias = tuple[frozenset[str], frozenset[str]]
"""The bones that a layer moves, and those that it leaves out, each with all that it carries."""


class Animator(Player):
    """Plays clips on its entity and on those that it carries. A loaded file's root has one if the file has clips.

    Args:
        clips: what it can play.
        targets: the entities that tracks' names stand for. Any other name is looked up under the animator's entity.
    """

    field_checks: ClassVar[dict[str, checks.Check]] = {**Player.field_checks, "paused": checks.flag}

    def __init__(self, clips: Iterable[Clip] = (), targets: Mapping[str, int] | None = None) -> None:
        self._clips: dict[str, Clip] = {}
        self._blends: dict[str, BlendSpace] = {}
        self._events: dict[str, tuple[tuple[float, str], ...]] = {}
        self._layers: dict[Mask, AnimationLayer] = {}
        self._targets = dict(targets or {})
        self._stacks: Stacks = ((Action(None),),)
        self._rest: dict[tuple[int, str], Floats] = {}
        self._paused = False
        self.add(*clips)

    def __copy__(self) -> Self:
        """A copy shares the clips, and plays them by itself."""
        twin = object.__new__(type(self))
        vars(twin).update({name: copy.copy(value) for name, value in vars(self).items()})
        twin._stacks = tuple(tuple(map(copy.copy, stack)) for stack in self._stacks)
        twin._layers = {mask: copy.copy(layer) for mask, layer in self._layers.items()}
        for layer in twin._layers.values():
            layer._owner = twin
        return twin

    def __repr__(self) -> str:
        return f"<Animator of {len(self._clips)} clips, playing {self.playing!r}>"

    @property
    def _animator(self) -> Animator:
        return self

    @property
    def clips(self) -> list[str]:
        """The names of its clips."""
        return list(self._clips)

    def clip(self, name: str) -> Clip:
        """The clip of that name, to read its `duration` or to `add` it to another animator."""
        if not isinstance(name, str) or name not in self._clips:
            raise UsageError(f"there is no clip named {name!r}: {suggestion(name, self._clips)}")
        return self._clips[name]

    def _motion(self, name: str) -> Clip | BlendSpace:
        if isinstance(name, str) and (motion := self._clips.get(name) or self._blends.get(name)):
            return motion
        raise UsageError(f"there is no clip named {name!r}: {suggestion(name, [*self._blends, *self._clips])}")

    def add(self, *clips: Clip) -> None:
        """Learn more clips, in place of any of the same names."""
        for clip in clips:
            self._clips[checks.instance(Clip)("each of an Animator's clips", clip).name] = clip

    def add_blend(self, name: str, clips: Mapping[str, float]) -> None:
        """Learn a mix of clips to `play` by that name, as in `add_blend("move", {"idle": 0, "walk": 2, "run": 5})`.

        Each clip shows alone when `blend` is at its number. Their cycles are kept in step.
        """
        if _text("a blend's name", name) in self._clips:
            raise UsageError(f"a blend cannot be named {name!r}, as a clip is")
        if not isinstance(clips, Mapping) or not clips:
            raise UsageError(f"a blend needs a number for each clip, as in {{'idle': 0, 'run': 5}}, not {shown(clips)}")
        by_value = {self.clip(clip): _finite(f"the number for {clip!r}", value) for clip, value in clips.items()}
        if len(set(by_value.values())) < len(by_value):
            raise UsageError(f"each clip of a blend needs a different number, not {shown(clips)}")
        space = BlendSpace(name, tuple(sorted(by_value, key=by_value.__getitem__)), tuple(sorted(by_value.values())))
        if space != self._blends.get(name):
            self._blends[name] = space

    def add_event(self, clip: str, time: float, name: str) -> None:
        """Emit an `AnimationEvent` of that name whenever this animator plays a clip past `time` seconds."""
        time = checks.number(0, self.clip(clip).duration + 1e-6)(f"the time of an event in {clip!r}", time)
        self._events[clip] = tuple(dict.fromkeys([*self._events.get(clip, ()), (time, _text("an event's name", name))]))
        for stack in self._stacks:
            stack[-1].listen_for(self._events)

    def layer(self, *bones: str, without: str | Iterable[str] = ()) -> AnimationLayer:
        """The layer for the bones of those names and all that they carry, or for every bone if none is named.

        It leaves out the bones `without`, and all that they carry. The same names always give the same layer.
        """
        left_out = tuple(without) if isinstance(without, Iterable) and not isinstance(without, str) else (without,)
        moved, left = (frozenset(_text("a bone's name", bone) for bone in names) for names in (bones, left_out))
        if (moved, left) not in self._layers:
            self._layers[moved, left] = AnimationLayer(self, len(self._stacks))
            self._stacks = (*self._stacks, (Action(None),))
        return self._layers[moved, left]

    @property
    def paused(self) -> bool:
        """Hold the pose, and any fade, on every layer too."""
        return self._paused

    @paused.setter
    def paused(self, paused: bool) -> None:
        self._paused = paused
        for action in chain.from_iterable(self._stacks):
            action.running = not paused

    @property
    def targets(self) -> dict[str, int]:
        """The entity for each name that tracks use, as far as they have been looked up."""
        return self._targets

    @property
    def rest(self) -> dict[tuple[int, str], Floats]:
        """For each entity and channel that a clip now drives, the value that it had before."""
        return self._rest

    # The rest is for `AnimationSystem`, and for saving.

    def advance(self, dt: float) -> list[Action]:
        """Move time on, with no events, and return its own actions that still show, oldest first."""
        advance_clocks(np.array([action.row for action in chain.from_iterable(self._stacks)]), dt)
        for stack in self._stacks:
            stack[-1].wake()
        self.drop_covered()
        return list(self._stacks[0])

    @property
    def masks(self) -> list[Mask]:
        return list(self._layers)

    @property
    def has_only_clips(self) -> bool:
        return not (self._blends or self._events or self._layers)

    def strongest_clip(self) -> tuple[str | None, float]:
        """Its name, and the seconds into it."""
        top = self._top
        if not top.clips:
            return None, 0.0
        clip = top.clips[round(top.place)]
        return clip.name, top.time * top.time_scale(clip)

    def drop_covered(self) -> None:
        """Forget the actions before the newest that has faded in fully."""
        self._stacks = tuple(
            stack[max(depth for depth, action in enumerate(stack) if action.share == 1) :] for stack in self._stacks
        )

    def arrive(self, entity: int, action: Action, start: float, laps: int) -> list[AnimationEvent]:
        """The events of one of `Advance.arrivals`. A clip that is fading out, or has no weight, has none."""
        cues = action.cues_passed(start, laps)
        player = next((one for one in (self, *self._layers.values()) if one._top is action), None)
        if player and action.fade_out is not None and action.finished:
            player.stop(action.fade_out)
        shows = player and action.weight
        return [AnimationEvent(entity, cue.name, action.clips[cue.place].name) for cue in cues if shows]
