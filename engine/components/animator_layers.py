"""The controls that an animator and its layers have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, Self

from engine.components.animator_actions import MOST_ACTIONS, Action
from engine.core import checks
from engine.core.watched import Checked

if TYPE_CHECKING:
    from engine.components.animator import Animator

_finite, _seconds = checks.number(), checks.number(0)


class Player(Checked, ABC):
    """Plays one clip or blend at a time, and fades from each to the next."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **dict.fromkeys(("time", "speed", "blend"), _finite),
        "loop": checks.flag,
    }
    _index, _blend, _weight = 0, 0.0, 1.0

    @property
    @abstractmethod
    def _animator(self) -> Animator: ...

    @property
    def _top(self) -> Action:
        return self._animator._stacks[self._index][-1]

    def play(
        self, name: str, *, loop: bool = True, speed: float = 1.0, fade: float = 0.0, time: float | None = None
    ) -> Self:
        """Play a clip or a blend. One that is playing carries on; one that has finished starts again.

        Args:
            name: one of the animator's `clips`, or a name given to `add_blend`.
            loop: start again at the end; otherwise hold the last pose.
            speed: 1 is as it was made; below 0 is backwards.
            fade: seconds over which to blend from the present pose.
            time: the `time` at which to start, even if it is playing or has finished.
        """
        motion, loop, speed = self._animator._motion(name), checks.flag("loop", loop), _finite("speed", speed)
        fade, time = _seconds("fade", fade), None if time is None else _finite("time", time)
        top = self._top
        if motion is top.motion and time is None and not top.finished:
            top.loops, top.speed, top.fade_out = loop, speed, None
        else:
            self._cover(top := Action(motion, speed, loop, fade))
            top.blend(self._blend)
            top.seek(time if time is not None else top.duration * (speed < 0))
            top.listen_for(self._animator._events)
        self._resume()
        return self

    def stop(self, fade: float = 0.0) -> None:
        """Fade out over `fade` seconds: a layer to what is under it, an animator to the rest pose."""
        fade = _seconds("fade", fade)
        if self._top.motion or (not fade and len(self._animator._stacks[self._index]) > 1):
            self._cover(Action(None, fade=fade))
        self._resume()

    def _resume(self) -> None:
        if self._animator._paused and not self._index:
            self._animator.paused = False

    def _cover(self, action: Action) -> None:
        animator, index = self._animator, self._index
        action.weight, action.running = self._weight, not animator._paused
        stack = (*animator._stacks[index][1 - MOST_ACTIONS :], action) if action.share < 1 else (action,)
        stack[0].share = 1.0
        animator._stacks = (*animator._stacks[:index], stack, *animator._stacks[index + 1 :])

    @property
    def playing(self) -> str | None:
        """The name of the clip or blend that was last played, finished or not; None once stopped."""
        motion = self._top.motion
        return motion.name if motion else None

    @property
    def finished(self) -> bool:
        """Whether a clip that does not loop has reached its end."""
        return self._top.finished

    @property
    def time(self) -> float:
        """Seconds into the clip, or the share of a blend's cycle from 0 to 1. Assign to it to jump."""
        return float(self._top.time)

    @time.setter
    def time(self, seconds: float) -> None:
        self._top.seek(seconds)

    @property
    def speed(self) -> float:
        """Of the clip that is playing."""
        return float(self._top.speed)

    @speed.setter
    def speed(self, speed: float) -> None:
        self._top.speed = speed

    @property
    def loop(self) -> bool:
        """Whether that clip starts again at its end."""
        return bool(self._top.loops)

    @loop.setter
    def loop(self, loop: bool) -> None:
        self._top.loops = loop

    @property
    def blend(self) -> float:
        """The number by which a blend mixes its clips, such as a walking speed. It is 0 at first."""
        return self._blend

    @blend.setter
    def blend(self, value: float) -> None:
        self._blend = value
        self._top.blend(value)


class AnimationLayer(Player):
    """Plays clips on some bones, over what its animator and the older layers play. `Animator.layer` gives one."""

    field_checks: ClassVar[dict[str, checks.Check]] = {**Player.field_checks, "weight": checks.number(0, 1)}

    def __init__(self, animator: Animator, index: int) -> None:
        self._owner, self._index = animator, index

    @property
    def _animator(self) -> Animator:
        return self._owner

    def play_once(self, name: str, *, speed: float = 1.0, fade: float = 0.1) -> Self:
        """Fade a clip in, play it to its end, and then fade it out and stop: for an attack or a wave."""
        top = self.play(name, loop=False, speed=speed, fade=fade)._top
        top.fade_out = fade
        top.wake()
        return self

    @property
    def weight(self) -> float:
        """How much it covers what is under it, from 0 to 1. It is 1 at first."""
        return self._weight

    @weight.setter
    def weight(self, weight: float) -> None:
        self._weight = weight
        for action in self._owner._stacks[self._index]:
            action.weight = weight
