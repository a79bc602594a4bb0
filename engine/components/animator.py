"""What plays clips."""

import copy
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import ClassVar, Self

import numpy as np

from engine.assets.clips import Clip
from engine.components.animator_layers import Layer, advance_clocks
from engine.core import checks
from engine.core.errors import UsageError, suggestion
from engine.core.watched import Checked
from engine.geometry.arrays import Floats

_finite, _seconds = checks.number(), checks.number(0)
_MOST_LAYERS = 8

layers_of = attrgetter("_layers")
"""An animator's layers that still show, lowest first. The tuple is replaced whenever one comes or goes."""


class Animator(Checked):
    """Plays clips on its entity and on those that it carries. A loaded file's root has one if the file has clips.

    Args:
        clips: what it can play.
        targets: the entities that tracks' names stand for. Any other name is looked up under the animator's entity.
    """

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **dict.fromkeys(("time", "speed"), _finite),
        **dict.fromkeys(("loop", "paused"), checks.flag),
    }

    def __init__(self, clips: Iterable[Clip] = (), targets: Mapping[str, int] | None = None) -> None:
        self._clips: dict[str, Clip] = {}
        self._targets = dict(targets or {})
        self._layers: tuple[Layer, ...] = (Layer(None),)
        self._rest: dict[tuple[int, str], Floats] = {}
        self.add(*clips)

    def __copy__(self) -> Self:
        """A copy shares the clips, and plays them by itself."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _layers=tuple(map(copy.copy, self._layers)))
        twin._clips, twin._targets, twin._rest = dict(self._clips), dict(self._targets), dict(self._rest)
        return twin

    def __repr__(self) -> str:
        return f"<Animator of {len(self._clips)} clips, playing {self.playing!r}>"

    @property
    def clips(self) -> list[str]:
        """The names that `play` takes."""
        return list(self._clips)

    def clip(self, name: str) -> Clip:
        """The clip of that name, to read its `duration` or to `add` it to another animator."""
        if not isinstance(name, str) or name not in self._clips:
            raise UsageError(f"there is no clip named {name!r}: {suggestion(name, self._clips)}")
        return self._clips[name]

    def add(self, *clips: Clip) -> None:
        """Learn more clips, in place of any of the same names."""
        for clip in clips:
            self._clips[checks.instance(Clip)("each of an Animator's clips", clip).name] = clip

    def play(
        self, name: str, *, loop: bool = True, speed: float = 1.0, fade: float = 0.0, time: float | None = None
    ) -> Self:
        """Play a clip, and return the animator. One that is playing carries on; one that has finished starts again.

        Args:
            name: one of `clips`.
            loop: start again at the end; otherwise hold the last pose.
            speed: 1 is as it was made; below 0 is backwards.
            fade: seconds over which to blend from the present pose.
            time: seconds into the clip at which to start, even if it is playing or has finished.
        """
        clip, loop, speed = self.clip(name), checks.flag("loop", loop), _finite("speed", speed)
        fade, time = _seconds("fade", fade), checks.optional(_finite)("time", time)
        top = self._layers[-1]
        if clip is top.clip and time is None and not self.finished:
            top.loops, top.speed = loop, speed
        else:
            self._cover(top := Layer(clip, speed, loop, fade))
            top.seek(time if time is not None else clip.duration * (speed < 0))
        if self.paused:
            self.paused = False
        return self

    def stop(self, fade: float = 0.0) -> None:
        """Return to the rest pose over `fade` seconds, and then leave the entities alone."""
        fade = _seconds("fade", fade)
        if self.playing is not None or not fade:
            self._cover(Layer(None, fade=fade))
        self.paused = False

    def _cover(self, layer: Layer) -> None:
        self._layers = (*self._layers[1 - _MOST_LAYERS :], layer) if layer.share < 1 else (layer,)
        self._layers[0].share = 1.0

    @property
    def paused(self) -> bool:
        """Hold the pose, and any fade."""
        return not self._layers[0].running

    @paused.setter
    def paused(self, paused: bool) -> None:
        for layer in self._layers:
            layer.running = not paused

    @property
    def playing(self) -> str | None:
        """The name of the clip that was last played, finished or not; None once stopped."""
        clip = self._layers[-1].clip
        return clip.name if clip else None

    @property
    def finished(self) -> bool:
        """Whether a clip that does not loop has reached its end."""
        top = self._layers[-1]
        return bool(top.clip and not top.loops and top.time == top.clip.duration * (top.speed >= 0))

    @property
    def time(self) -> float:
        """Seconds into the clip. Assign to it to jump."""
        return float(self._layers[-1].time)

    @time.setter
    def time(self, seconds: float) -> None:
        self._layers[-1].seek(seconds)

    @property
    def speed(self) -> float:
        """Of the clip that is playing."""
        return float(self._layers[-1].speed)

    @speed.setter
    def speed(self, speed: float) -> None:
        self._layers[-1].speed = speed

    @property
    def loop(self) -> bool:
        """Whether that clip starts again at its end."""
        return bool(self._layers[-1].loops)

    @loop.setter
    def loop(self, loop: bool) -> None:
        self._layers[-1].loops = loop

    @property
    def targets(self) -> dict[str, int]:
        """The entity for each name that tracks use, as far as they have been looked up."""
        return self._targets

    @property
    def rest(self) -> dict[tuple[int, str], Floats]:
        """For each entity and channel that a clip now drives, the value that it had before."""
        return self._rest

    def advance(self, dt: float) -> list[Layer]:
        """Move time on, as `AnimationSystem` does, and return the layers that still show, lowest first."""
        advance_clocks(np.array([layer.row for layer in self._layers]), dt)
        self.drop_covered()
        return list(self._layers)

    # The rest is for `AnimationSystem`.

    def drop_covered(self) -> None:
        """Forget the layers under the highest that has faded in fully."""
        self._layers = self._layers[max(depth for depth, layer in enumerate(self._layers) if layer.share == 1) :]
