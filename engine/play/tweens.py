"""Fields that change smoothly."""

import copy
import math
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from engine.components.transform import Transform
from engine.core import checks
from engine.core.callbacks import call, check_function
from engine.core.errors import UsageError, shown, suggestion
from engine.geometry.arrays import Floats
from engine.geometry.rotations import slerp
from engine.play.schedule import ROUNDING, Task

Ease: TypeAlias = Literal["linear", "smooth", "in", "out", "back"] | Callable[[float], float]

EASES: dict[str, Callable[[Any], Any]] = {
    "linear": lambda t: t,
    "smooth": lambda t: t * t * (3 - 2 * t),
    "in": lambda t: t**3,
    "out": lambda t: 1 - (1 - t) ** 3,
    "back": lambda t: 1 + (t - 1) ** 2 * (2.7 * t - 1),
}
"""Each takes a number or an array."""
_ease, _seconds = checks.one_of(*EASES), checks.number(0)


def _numbers(subject: object, field: str, value: Any) -> Floats:
    if isinstance(value, bool) or not isinstance(value, Real | tuple | list | np.ndarray):
        raise UsageError(f"{type(subject).__name__}.{field} cannot be tweened from or to {shown(value)}")
    return np.array(value, float)


def _nearest_yaw(start: float, goal: float) -> float:
    """A yaw reads from -180 to 180 however it was written, so it turns the short way. A half turn goes as written."""
    turn = math.remainder(goal - start, 360)
    return start + (math.copysign(turn, goal - start) if math.isclose(abs(turn), 180) else turn)


def _ends(subject: object, field: str, goal: Any) -> tuple[Floats, Floats]:
    """The field's value and its goal, in the form that the field stores."""
    if not hasattr(subject, field):
        known = [name for name in dir(subject) if name[0] != "_"]
        raise UsageError(f"{type(subject).__name__} has no field {field!r}: {suggestion(field, known)}")
    if check := getattr(subject, "field_checks", {}).get(field):
        goal = check(f"{type(subject).__name__}.{field}", goal)
        if type(goal) is int:
            raise UsageError(f"{type(subject).__name__}.{field} cannot be tweened, as it holds only whole numbers")
    elif isinstance(subject, Transform) and field == "yaw":
        goal = _nearest_yaw(subject.yaw, checks.number()("Transform.yaw", goal))
    elif isinstance(subject, Transform):
        trial = copy.copy(subject)
        setattr(trial, field, goal)
        goal = getattr(trial, field)
    start, end = _numbers(subject, field, getattr(subject, field)), _numbers(subject, field, goal)
    if start.shape != end.shape:
        raise UsageError(f"{type(subject).__name__}.{field} has {start.size} numbers, and its goal has {end.size}")
    return start, end


def _between(start: Floats, end: Floats, is_array: bool) -> Callable[[float], Any]:
    """From a share of the way to a value in the field's own form. Plain floats are quicker than small arrays."""
    first, last = start.tolist(), end.tolist()
    if is_array:
        return lambda share: end.copy() if share == 1 else start + (end - start) * share
    if start.ndim == 0:
        return lambda share: last if share == 1 else first + (last - first) * share
    if start.ndim == 1:
        steps = list(zip(first, (end - start).tolist(), strict=True))
        return lambda share: tuple(last if share == 1 else [begin + change * share for begin, change in steps])
    return lambda share: tuple(last if share == 1 else (start + (end - start) * share).tolist())


class Tween(Task):
    """What `App.tween` returns."""

    def __init__(
        self,
        subject: object,
        seconds: float,
        goals: dict[str, Any],
        ease: Ease,
        then: Callable[[], object] | None,
        when_paused: bool,
        owner: int | None,
    ) -> None:
        if isinstance(subject, int):
            raise UsageError("tween takes a component, not an entity: write app.tween(app.get(entity, Transform), ...)")
        if not goals:
            raise UsageError("tween needs a field and its goal, such as y=2")
        if then is not None:
            check_function(then, "a tween's `then`")
        if callable(ease):
            check_function(ease, "a tween's `ease`", "share")
        self.ease = ease if callable(ease) else EASES[_ease("ease", ease)]
        self.seconds: float = _seconds("seconds", seconds)
        self.subject, self._elapsed = subject, 0.0
        self.ends = {field: _ends(subject, field, goal) for field, goal in goals.items()}
        self._paths = {field: self._path(field) for field in goals}
        self.on_release: Callable[[Tween, str], None] = lambda tween, field: None
        self.order = 0
        super().__init__(then or (lambda: None), when_paused, owner)

    def _path(self, field: str) -> Callable[[float], Any]:
        if field == "rotation" and isinstance(self.subject, Transform):
            return partial(slerp, *self.ends[field])
        return _between(*self.ends[field], isinstance(getattr(self.subject, field), np.ndarray))

    @property
    def done(self) -> bool:
        """Whether it has finished or been cancelled."""
        return not self._paths

    @done.setter
    def done(self, done: bool) -> None:
        if done:
            for field in list(self._paths):
                self.release(field)

    # The rest is for `TweenSystem`.

    def release(self, field: str) -> None:
        """Stop moving a field. With none left, it is done."""
        self._paths = {other: path for other, path in self._paths.items() if other != field}
        self.on_release(self, field)

    def ends_within(self, dt: float) -> bool:
        return self._elapsed + dt >= self.seconds - ROUNDING

    def advance(self, argument: float) -> None:
        is_due = self.ends_within(argument)
        self._elapsed += argument
        share, paths = 1.0 if is_due else float(self.ease(self._elapsed / self.seconds)), self._paths
        if is_due:
            self.done = True
        for field, path in paths.items():
            try:
                setattr(self.subject, field, path(share))
            except UsageError:  # An overshoot, or rounding, has left the field's range.
                value = np.clip(path(share), np.minimum(*self.ends[field]), np.maximum(*self.ends[field]))
                setattr(self.subject, field, _between(value, value, isinstance(path(1), np.ndarray))(1))
        if is_due:
            call(self.function)
