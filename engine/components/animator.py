"""What plays clips."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

from engine.assets.clips import Clip
from engine.core import checks
from engine.core.errors import UsageError, suggestion
from engine.core.watched import Checked
from engine.geometry.arrays import Floats

_finite, _seconds = checks.number(), checks.number(0)
_MOST_LAYERS = 8


@dataclass(eq=False, slots=True)
class Layer:
    """A clip in play, which covers the layers under it as it fades in. No clip stands for the rest pose."""

    clip: Clip | None
    time: float = 0.0
    speed: float = 1.0
    loop: bool = True
    fade: float = 0.0
    """Seconds that it takes to fade in."""
    share: float = 1.0
    """How far it has faded in."""

    def seek(self, time: float) -> None:
        duration = self.clip.duration if self.clip else 0.0
        wraps = self.loop and duration and not 0 <= time <= duration
        self.time = time % duration if wraps else min(max(time, 0.0), duration)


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
        self._layers = [Layer(None)]
        self._rest: dict[tuple[int, str], Floats] = {}
        self.paused = False
        """Hold the pose, and any fade."""
        self.add(*clips)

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
        if clip is self._layers[-1].clip and time is None and not self.finished:
            self.loop, self.speed = loop, speed
        else:
            self._cover(Layer(clip, 0.0, speed, loop, fade))
            self.time = time if time is not None else clip.duration * (speed < 0)
        self.paused = False
        return self

    def stop(self, fade: float = 0.0) -> None:
        """Return to the rest pose over `fade` seconds, and then leave the entities alone."""
        fade = _seconds("fade", fade)
        if self.playing is not None or not fade:
            self._cover(Layer(None, fade=fade))
        self.paused = False

    def _cover(self, layer: Layer) -> None:
        layer.share = 0.0 if layer.fade else 1.0
        self._layers = [*self._layers[1 - _MOST_LAYERS :], layer] if layer.fade else [layer]
        self._layers[0].share = 1.0

    @property
    def playing(self) -> str | None:
        """The name of the clip that was last played, finished or not; None once stopped."""
        clip = self._layers[-1].clip
        return clip.name if clip else None

    @property
    def finished(self) -> bool:
        """Whether a clip that does not loop has reached its end."""
        top = self._layers[-1]
        return bool(top.clip and not top.loop and top.time == top.clip.duration * (top.speed >= 0))

    @property
    def time(self) -> float:
        """Seconds into the clip. Assign to it to jump."""
        return self._layers[-1].time

    @time.setter
    def time(self, seconds: float) -> None:
        self._layers[-1].seek(seconds)

    @property
    def speed(self) -> float:
        """Of the clip that is playing."""
        return self._layers[-1].speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._layers[-1].speed = speed

    @property
    def loop(self) -> bool:
        """Whether that clip starts again at its end."""
        return self._layers[-1].loop

    @loop.setter
    def loop(self, loop: bool) -> None:
        self._layers[-1].loop = loop

    @property
    def targets(self) -> dict[str, int]:
        """The entity for each name that tracks use, as far as they have been looked up."""
        return self._targets

    @property
    def rest(self) -> dict[tuple[int, str], Floats]:
        """For each entity and channel that a clip now drives, the value that it had before."""
        return self._rest

    def advance(self, dt: float) -> list[Layer]:
        """Move time on, and return the layers that still show, lowest first. `AnimationSystem` calls this."""
        if not self.paused:
            for layer in self._layers:
                layer.seek(layer.time + dt * layer.speed)
                if layer.share < 1:
                    layer.share = min(layer.share + dt / layer.fade, 1.0)
                    if layer.share == 1:
                        self._layers = self._layers[self._layers.index(layer) :]
        return self._layers
