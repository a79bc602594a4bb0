"""Fields that change smoothly."""

import copy
from collections.abc import Callable
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np

from engine.components.transform import Transform
from engine.core import checks
from engine.core.errors import UsageError, shown, suggestion
from engine.geometry.arrays import Floats
from engine.geometry.rotations import slerp
from engine.play.schedule import Task, check_function

Ease: TypeAlias = Literal["linear", "smooth", "in", "out", "back"] | Callable[[float], float]

_EASES: dict[str, Callable[[float], float]] = {
    "linear": lambda t: t,
    "smooth": lambda t: t * t * (3 - 2 * t),
    "in": lambda t: t**3,
    "out": lambda t: 1 - (1 - t) ** 3,
    "back": lambda t: 1 + (t - 1) ** 2 * (2.7 * t - 1),
}


def _numbers(subject: object, field: str, value: Any) -> Floats:
    if isinstance(value, bool) or not isinstance(value, Real | tuple | list | np.ndarray):
        raise UsageError(f"{type(subject).__name__}.{field} cannot be tweened from or to {shown(value)}")
    return np.array(value, float)


def _ends(subject: object, field: str, goal: Any) -> tuple[Floats, Floats]:
    """The field's value and its goal, in the form that the field stores."""
    if not hasattr(subject, field):
        known = [name for name in dir(subject) if name[0] != "_"]
        raise UsageError(f"{type(subject).__name__} has no field {field!r}: {suggestion(field, known)}")
    if check := getattr(subject, "field_checks", {}).get(field):
        goal = check(f"{type(subject).__name__}.{field}", goal)
    elif isinstance(subject, Transform):
        trial = copy.copy(subject)
        setattr(trial, field, goal)
        goal = getattr(trial, field)
    start, end = _numbers(subject, field, getattr(subject, field)), _numbers(subject, field, goal)
    if start.shape != end.shape:
        raise UsageError(f"{type(subject).__name__}.{field} has {start.size} numbers, and its goal has {end.size}")
    return start, end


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
        super().__init__(then or (lambda: None), when_paused, owner)
        self._ease = ease if callable(ease) else _EASES[checks.one_of(*_EASES)("ease", ease)]
        self._subject, self._seconds, self._elapsed = subject, checks.number(0)("seconds", seconds), 0.0
        self._ends = {field: _ends(subject, field, goal) for field, goal in goals.items()}

    def take_over(self, older: "Tween") -> None:
        """Two tweens must not fight over a field: the older gives it up, and stops if it has no other."""
        if older._subject is self._subject:
            older._ends = {field: ends for field, ends in older._ends.items() if field not in self._ends}
            older.done |= not older._ends

    def advance(self, argument: float) -> None:
        self._elapsed += argument
        self.done = self._elapsed >= self._seconds - 1e-9
        share = 1.0 if self.done else self._ease(self._elapsed / self._seconds)
        for field, (start, end) in self._ends.items():
            if field == "rotation" and isinstance(self._subject, Transform):
                value = slerp(start, end, share)
            else:
                value = end if self.done else start + (end - start) * share
            try:
                self._assign(field, value)
            except UsageError:  # An overshoot, or rounding, has left the field's range.
                self._assign(field, value.clip(np.minimum(start, end), np.maximum(start, end)))
        if self.done:
            self.function()

    def _assign(self, field: str, value: Floats) -> None:
        is_array = isinstance(getattr(self._subject, field), np.ndarray)
        setattr(
            self._subject, field, value.copy() if is_array else tuple(value.tolist()) if value.ndim else float(value)
        )
