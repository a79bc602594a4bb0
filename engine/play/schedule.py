"""The game's own functions, and when each is called."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from engine.components.animator import AnimationEvent
from engine.components.body import Collided, Entered, Exited, Separated
from engine.core import checks
from engine.core.callbacks import call, check_function

ROUNDING = 1e-9
"""Seconds by which a timer or a tween may end early, so that sixty steps of 1/60 make one second."""
_ENTITY_FIELDS: dict[type, tuple[str, ...]] = {
    **dict.fromkeys((Collided, Separated), ("first", "second")),
    **dict.fromkeys((Entered, Exited), ("trigger", "entity")),
    AnimationEvent: ("entity",),
}
"""Of the engine's events, which never name a destroyed entity. A game's own may."""


class Task:
    """A system, timer, tween or event handler that has been set going."""

    def __init__(self, function: Callable[..., object], when_paused: bool = False, owner: int | None = None) -> None:
        self.function, self.when_paused, self.owner = function, checks.flag("when_paused", when_paused), owner
        self.done = False
        """Whether it has finished or been cancelled."""
        self.lasting = False
        """Whether it outlives the scene."""

    def cancel(self) -> None:
        """Stop it for good."""
        self.done = True

    # The rest is for `Schedule`.

    def prepare(self, argument: Any) -> None:
        """Called just before its turn, while it can still be stopped."""

    def advance(self, argument: Any) -> None:
        call(self.function, argument)


class Timer(Task):
    """What `App.after` and `App.every` return."""

    def __init__(
        self,
        function: Callable[[], object],
        seconds: float,
        repeats: bool,
        when_paused: bool,
        owner: int | None,
        catch_up: Callable[[], None],
    ) -> None:
        check_function(function, "a timer's function")
        super().__init__(function, when_paused, owner)
        self._period, self._catch_up = seconds if repeats else None, catch_up
        self.left = seconds
        """Seconds until it next calls."""

    def prepare(self, argument: float) -> None:
        if self.left - argument <= ROUNDING:
            self._catch_up()

    def advance(self, argument: float) -> None:
        self.left -= argument
        while self.left <= ROUNDING and not self.done:
            if self._period is None:
                self.done = True
            else:
                self.left += self._period
            call(self.function)


class Schedule:
    """Tasks run in the order that they were added. One that is added during its own phase waits for the next."""

    def __init__(self, entities: Container[int], tweens: Iterable[Task]) -> None:
        self._entities, self._tweens = entities, tweens
        self.timed: list[Task] = []
        self.updates: list[Task] = []
        self.fixed: list[Task] = []
        self.late: list[Task] = []
        self._handlers: dict[type, list[Task]] = {}
        self.lasting = True
        """Whether what is added now outlives the scene."""

    def __iter__(self) -> Iterator[Task]:
        return chain(self._tweens, *self._phases())

    def _phases(self) -> list[list[Task]]:
        return [self.timed, self.updates, self.fixed, self.late, *self._handlers.values()]

    def add(self, phase: list[Task], task: Task) -> None:
        task.lasting = self.lasting
        phase.append(task)

    def handlers(self, kind: type) -> list[Task]:
        return self._handlers.setdefault(kind, [])

    def run(self, phase: list[Task], argument: Any, real: Any, paused: bool = False, about: Sequence[int] = ()) -> None:
        """Give each task `argument`, or `real` if it ignores pauses; but stop once an entity in `about` is gone."""
        any_done = False
        for task in phase.copy():
            if about and not all(map(self._entities.__contains__, about)):
                break
            task.prepare(real if task.when_paused else argument)
            if task.owner is not None and task.owner not in self._entities:
                task.done = True
            if not task.done and (task.when_paused or not paused):
                task.advance(real if task.when_paused else argument)
            any_done |= task.done
        if any_done:
            phase[:] = [task for task in phase if not task.done]

    def emit(self, event: object) -> None:
        about = [getattr(event, field) for field in _ENTITY_FIELDS.get(type(event), ())]
        about = [entity for entity in about if entity in self._entities]
        for kind in type(event).__mro__:
            if handlers := self._handlers.get(kind):
                self.run(handlers, event, event, about=about)

    def clear(self, keep_lasting: bool) -> None:
        for task in self:
            task.done |= not (keep_lasting and task.lasting)
        for phase in self._phases():
            phase[:] = [task for task in phase if not task.done]
