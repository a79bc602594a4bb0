"""The game's own functions, and when each is called."""

import inspect
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from itertools import chain
from types import AsyncGeneratorType, CoroutineType, FunctionType, GeneratorType
from typing import Any

from engine.components.animator import AnimationEvent
from engine.components.body import Collided, Entered, Exited, Separated
from engine.core import checks
from engine.core.errors import UsageError, shown

_ROUNDING = 1e-9
_IN_STAGES = "would never run, as it has `yield` or `async`: write a plain function, and wait with app.after"
_IS_IN_STAGES = inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction
_NOT_RUN = frozenset((GeneratorType, CoroutineType, AsyncGeneratorType))
_ENTITY_FIELDS: dict[type, tuple[str, ...]] = {
    **dict.fromkeys((Collided, Separated), ("first", "second")),
    **dict.fromkeys((Entered, Exited), ("trigger", "entity")),
    AnimationEvent: ("entity",),
}
"""Of the engine's events, which never name a destroyed entity. A game's own may."""


_STAGED_CODE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def check_function(function: Any, what: str, *parameters: object) -> None:
    """Refuse now, at the user's line, a function that could not be called later with so many arguments."""
    if type(function) is FunctionType and not function.__dict__:  # Thousands of timers may be started in a frame.
        code = function.__code__
        if (code.co_argcount, code.co_kwonlyargcount, code.co_flags & _STAGED_CODE) == (len(parameters), 0, 0):
            return
    bodies = (function, type(function).__call__) if callable(function) else ()
    if type(function) in _NOT_RUN or any(test(body) for test in _IS_IN_STAGES for body in bodies):
        raise UsageError(f"{what} {_IN_STAGES}")
    if not callable(function):
        raise UsageError(f"{what} must be a function, not {shown(function)}: leave out the () after its name")
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        name, wanted = getattr(function, "__name__", "it"), ", ".join(map(str, parameters))
        raise UsageError(f"{what} is called as {name}({wanted}), so it must take just those arguments") from None
    except ValueError:  # Some built-in functions do not tell their signatures.
        pass


def call(function: Callable[..., object], *arguments: object) -> None:
    """A lambda or a decorator can hide a generator from `check_function`, so its result is looked at too."""
    if type(result := function(*arguments)) in _NOT_RUN:
        raise UsageError(f"{getattr(result, '__name__', 'a function')} {_IN_STAGES}")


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
        if self.left - argument <= _ROUNDING:
            self._catch_up()

    def advance(self, argument: float) -> None:
        self.left -= argument
        while self.left <= _ROUNDING and not self.done:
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
