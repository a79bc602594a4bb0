"""Objects whose fields are checked where they are written, and that tell the world when they change."""

from typing import Any, ClassVar, Self

from engine.core.checks import Check
from engine.core.errors import UsageError, suggestion


class Checked:
    """A mutable dataclass base: `field_checks` lists every field, so a wrong value or a misspelt name fails at once."""

    field_checks: ClassVar[dict[str, Check]] = {}

    _is_description: ClassVar[bool] = False
    """Whether a value that is assigned again means nothing new. Games set `visible` and the like in every frame."""
    _labelled_checks: ClassVar[dict[str, tuple[Check, str]]] = {}
    _watchers: dict[tuple[int, int], set[int]] = {}  # noqa: RUF012 (only an Observable has any, in a dict of its own)

    def __init_subclass__(cls) -> None:
        cls._labelled_checks = {name: (check, f"{cls.__name__}.{name}") for name, check in cls.field_checks.items()}

    def __setattr__(self, name: str, value: Any) -> None:
        if known := self._labelled_checks.get(name):
            value = known[0](known[1], value)
        elif name[0] != "_" and not isinstance(getattr(type(self), name, None), property):
            raise UsageError(f"{type(self).__name__} has no field {name!r}: {suggestion(name, self.field_checks)}")
        is_news = self._watchers and not (self._is_description and _is_same(getattr(self, name, self), value))
        object.__setattr__(self, name, value)
        if is_news:
            for (_, entity), touched in self._watchers.items():
                touched.add(entity)


def _is_same(old: object, new: object) -> bool:
    return old is new or (type(old) is type(new) and isinstance(new, (float, int, str, tuple)) and old == new)


class Observable(Checked):
    """Adds its entities to each watcher's set of touched entities whenever a field is assigned."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        self = object.__new__(cls)
        self.__dict__["_watchers"] = {}
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A copy belongs to no entity."""
        return {name: value for name, value in self.__dict__.items() if name != "_watchers"}


class Watched(Observable):
    """A component that its world watches."""


def watch(subject: Observable, entity: int, touched: set[int]) -> None:
    subject._watchers[id(touched), entity] = touched


def unwatch(subject: Observable, entity: int, touched: set[int]) -> None:
    subject._watchers.pop((id(touched), entity), None)


def check_frozen(settings: object, **checks: Check) -> None:
    """Check and convert the fields of a frozen dataclass, from its `__post_init__`."""
    for name, check in checks.items():
        object.__setattr__(settings, name, check(f"{type(settings).__name__}.{name}", getattr(settings, name)))
