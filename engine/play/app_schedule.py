"""The part of `App` that takes systems, timers, tweens and event handlers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, overload

from engine.core import checks
from engine.core.callbacks import check_function
from engine.core.errors import UsageError
from engine.play.loop import Loop
from engine.play.schedule import Schedule, Task, Timer
from engine.play.tweens import Ease, Tween
from engine.world.world import World

A = TypeVar("A")
Update = Callable[[float], object]
U = TypeVar("U", bound=Update)

_seconds = checks.number(0)


class AppSchedule:
    """A base of `App`."""

    world: World
    _loop: Loop
    _schedule: Schedule

    @overload
    def on_update(self, update: U, *, when_paused: bool = False, late: bool = False) -> U: ...
    @overload
    def on_update(self, *, when_paused: bool = False, late: bool = False) -> Callable[[U], U]: ...
    def on_update(self, update: Update | None = None, *, when_paused: bool = False, late: bool = False) -> Any:
        """A decorator: call `update(dt)` every frame, with the game seconds since the last.

        With `when_paused` it runs through pauses, on real seconds. With `late` it runs after animation and physics.
        """
        if update is None:
            return partial(self.on_update, when_paused=when_paused, late=late)
        check_function(update, "a system", "dt")
        self._schedule.add(
            self._schedule.late if checks.flag("late", late) else self._schedule.updates, Task(update, when_paused)
        )
        return update

    def on_fixed_update(self, update: U) -> U:
        """A decorator: call `update(time.fixed_dt)` before each physics step. What it moves is drawn interpolated."""
        check_function(update, "a system", "dt")
        self._schedule.add(self._schedule.fixed, Task(update))
        return update

    def on(self, kind: type[A]) -> Callable[[Callable[[A], object]], Callable[[A], object]]:
        """A decorator: call `handler(event)` for each event of that class, such as `Entered` or one of your own."""
        checks.instance(type)("the class of event in @app.on(...)", kind)

        def register(handler: Callable[[A], object]) -> Callable[[A], object]:
            check_function(handler, "an event handler", "event")
            self._schedule.add(self._schedule.handlers(kind), Task(handler))
            return handler

        return register

    def emit(self, event: object) -> None:
        """Call, at once, the handlers of the event's class and of its base classes."""
        if isinstance(event, type):
            raise UsageError(f"an event must be an object, not a class: write {event.__name__}(...)")
        self._schedule.emit(event)

    def cancel(self, function: Callable[..., object]) -> None:
        """Stop calling a function, as a system, a handler or from a timer."""
        for task in self._schedule:
            task.done |= task.function == function

    def after(
        self, seconds: float, function: Callable[[], object], *, when_paused: bool = False, owner: int | None = None
    ) -> Timer:
        """Call `function()` once, after so many game seconds, unless the entity `owner` has been destroyed by then."""
        timer = Timer(
            function,
            _seconds("seconds", seconds),
            False,
            when_paused,
            self._owner(owner),
            self._loop.tweens.catching_up(),
        )
        self._schedule.add(self._schedule.timed, timer)
        return timer

    def every(
        self, seconds: float, function: Callable[[], object], *, when_paused: bool = False, owner: int | None = None
    ) -> Timer:
        """Like `after`, again and again until it is cancelled."""
        period = checks.number(1e-4)("seconds", seconds)
        timer = Timer(function, period, True, when_paused, self._owner(owner), self._loop.tweens.catching_up())
        self._schedule.add(self._schedule.timed, timer)
        return timer

    def tween(
        self,
        subject: object,
        seconds: float,
        /,
        *,
        ease: Ease = "smooth",
        then: Callable[[], object] | None = None,
        when_paused: bool = False,
        owner: int | None = None,
        **goals: Any,
    ) -> Tween:
        """Move fields of a component, or of any object, to `goals` over time: `tween(transform, 0.5, y=2)`.

        Numbers, vectors, colours and rotations all work. `ease` is "linear", "smooth", "in", "out", "back" or a
        function from 0..1 to 0..1; `then()` is called at the end. A newer tween takes a field over from an older one.
        """
        tween = Tween(subject, seconds, goals, ease, then, when_paused, self._owner(owner))
        self._loop.tweens.start(tween, self._schedule.lasting)
        return tween

    def _owner(self, owner: int | None) -> int | None:
        if owner is not None and (owner := checks.entity("owner", owner)) not in self.world.entities:
            raise UsageError(f"the owner, entity {owner}, was destroyed or never spawned, so this would never run")
        return owner
