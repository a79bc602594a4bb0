"""Render systems, and the list that keeps them in an order that can work."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

import esper

from engine.core.errors import UsageError, shown
from engine.render.frame import Frame
from engine.render.records import FinalColor

S = TypeVar("S", bound="RenderSystem")


class RenderSystem(esper.Processor):
    """A pass. The renderer runs it once for each camera, where `esper.process` would once for each step."""

    reads: tuple[type, ...] = ()
    """The records that it needs. It is skipped in a frame that lacks one."""
    may_read: tuple[type, ...] = ()
    """Those that it uses if they are there."""
    writes: tuple[type, ...] = ()
    """Those that it puts, or draws into."""

    def process(self, frame: Frame) -> None:
        """Draw, or work out records."""
        raise NotImplementedError

    @property
    def priority(self) -> int:
        return 0

    @priority.setter
    def priority(self, value: int) -> None:  # It is the first thing that `esper.add_processor` does.
        cure = "give it to renderer.systems.add, with before= or after= to place it"
        raise UsageError(f"{type(self).__name__} draws, so it cannot be among esper's processors: {cure}")


class RenderSystems:
    """`renderer.systems`. It iterates in order, and can be changed at any time. A change that cannot work is refused.

    Wherever a system is to be found, give the system itself, or a class for the first of that class or a subclass.
    """

    def __init__(self, systems: Iterable[RenderSystem]) -> None:
        self._systems: tuple[RenderSystem, ...] = ()
        self._commit(list(systems))

    def __iter__(self) -> Iterator[RenderSystem]:
        return iter(self._systems)

    def __len__(self) -> int:
        return len(self._systems)

    def __contains__(self, which: object) -> bool:
        return any(_matches(system, which) for system in self._systems)

    def __repr__(self) -> str:
        return f"RenderSystems({', '.join(map(_name, self._systems))})"

    def get(self, kind: type[S]) -> S:
        """The first system of that class."""
        system: Any = self._systems[self._place(kind)]
        return system  # type: ignore[no-any-return]

    def add(
        self,
        system: S,
        *,
        before: RenderSystem | type[RenderSystem] | None = None,
        after: RenderSystem | type[RenderSystem] | None = None,
    ) -> S:
        """Add a system, and return it. With neither neighbour, it goes just before its records' last use."""
        self._check_new(system)
        if before is not None and after is not None:
            raise UsageError("a system goes before one other or after one: give just one of the two")
        places: Iterable[int] = sorted(range(len(self) + 1), key=partial(_lateness, self._last_use(system)))
        if before is not None or after is not None:
            places = [self._place(before) if after is None else self._place(after) + 1]
        orders: list[list[RenderSystem]] = [
            [*self._systems[:place], system, *self._systems[place:]] for place in places
        ]
        self._commit(next((order for order in orders if not _fault(order)), orders[0]))
        return system

    def replace(self, old: RenderSystem | type[RenderSystem], new: S) -> S:
        """Put a system in another's place, and return the new one."""
        self._check_new(new)
        order = list(self._systems)
        order[self._place(old)] = new
        self._commit(order)
        return new

    def remove(self, which: RenderSystem | type[RenderSystem]) -> RenderSystem:
        """Take a system out, free its caches, and return it."""
        order = list(self._systems)
        removed = order.pop(self._place(which))
        self._commit(order)
        return removed

    def _last_use(self, system: RenderSystem) -> int:
        """The place of the first system after which some record of this one's is of no more use."""
        inputs = _inputs(system)
        users = (_users(self._systems, kind) for kind in (*inputs, *system.writes) if kind is not FinalColor)
        only_produces = system.writes and not inputs and FinalColor not in system.writes
        return min((self._place(found[-1]) for found in users if found), default=0 if only_produces else len(self))

    def _place(self, which: object) -> int:
        for place, system in enumerate(self._systems):
            if _matches(system, which):
                return place
        raise UsageError(f"there is no {getattr(which, '__name__', None) or shown(which)} in {self!r}")

    def _check_new(self, system: Any) -> None:
        if isinstance(system, type):
            raise UsageError(f"a system must be an object, not a class: write {system.__name__}()")
        if not isinstance(system, RenderSystem):
            cure = "derive it from RenderSystem, or if it only simulates give it to esper.add_processor"
            raise UsageError(f"{shown(system)} is no RenderSystem: {cure}")
        if system in self:
            raise UsageError(f"that {_name(system)} is in the list already")
        for field in ("reads", "may_read", "writes"):
            kinds = getattr(system, field)
            if not isinstance(kinds, tuple | list) or not all(isinstance(kind, type) for kind in kinds):
                raise UsageError(f"{_name(system)}.{field} must be a tuple of classes, such as (SceneColor,)")

    def _commit(self, order: list[RenderSystem]) -> None:
        if fault := _fault(order):
            raise UsageError(fault)
        self._systems = tuple(order)
        self._wanted = {kind for system in order for kind in system.reads}


def _name(system: object) -> str:
    return type(system).__name__


def _matches(system: RenderSystem, which: object) -> bool:
    return system is which or (isinstance(which, type) and isinstance(system, which))


def _inputs(system: RenderSystem) -> tuple[type, ...]:
    return *system.reads, *system.may_read


def _lateness(wanted: int, place: int) -> tuple[bool, int]:
    return place > wanted, abs(place - wanted)


def _users(order: Iterable[RenderSystem], kind: type) -> list[RenderSystem]:
    """The systems that consume a record: they read it, and do not just add to it."""
    return [other for other in order if kind in _inputs(other) and kind not in other.writes]


def _fault(order: list[RenderSystem]) -> str | None:
    """Why these systems cannot run in this order, if they cannot."""
    for place, system in enumerate(order):
        earlier, later = order[:place], order[place + 1 :]
        for kind in _inputs(system):
            if not any(kind in other.writes for other in earlier):
                if writer := next((one for one in later if kind in one.writes and kind not in _inputs(one)), None):
                    return f"{_name(system)} reads {kind.__name__}, so it must come after {_name(writer)}"
                if kind in system.reads or kind in system.writes:
                    return f"{_name(system)} reads {kind.__name__}, which no system would write"
        if system.may_read and not system.reads and not any({*system.may_read} & {*one.writes} for one in earlier):
            return f"no system would write any of the records that {_name(system)} may read"
        for kind in system.writes:
            users = _users(order, kind)
            if users and kind is not FinalColor and not any(other in users for other in later):
                return f"{_name(system)} writes {kind.__name__}, so it must come before {_name(users[-1])}"
    if not any(FinalColor in system.writes for system in order):
        return "no system would write FinalColor, the picture that is shown"
    return None
