"""Hears of every component that esper adds or removes, whoever asks it to.

esper has no hooks, and comparing its queries costs milliseconds in a large world. It keeps a dict of entities, each a
dict of components, so these two stand in for them and report what changes.
"""

from typing import Any, Protocol

import esper


class Listener(Protocol):
    def admit(self, entity: int, components: dict[type, Any]) -> None:
        """Raise if the entity cannot have these components."""

    def attached(self, entity: int, component: Any) -> None: ...

    def detached(self, entity: int, component: Any) -> None: ...

    def deleted(self, entity: int) -> None: ...


def _admit(listener: Listener, entity: int, components: dict[type, Any], held: dict[type, Any]) -> None:
    try:
        listener.admit(entity, components)
    except Exception:
        for kind in components.keys() - held.keys():  # esper has already listed the entity under each type.
            esper._components[kind].discard(entity)
        raise


class Components(dict[type, Any]):
    __slots__ = ("entity", "listener")
    entity: int
    listener: Listener

    def __setitem__(self, kind: type, component: Any) -> None:
        if self.get(kind) is not component:
            _admit(self.listener, self.entity, {kind: component}, self)
            self.pop(kind, None)
            super().__setitem__(kind, component)
            self.listener.attached(self.entity, component)

    def pop(self, kind: type, *default: Any) -> Any:
        if kind in self:
            self.listener.detached(self.entity, self[kind])
        return super().pop(kind, *default)


class Entities(dict[int, Components]):
    def __init__(self, listener: Listener) -> None:
        """Take the place of the current esper world's entities, of which there must be none yet."""
        self._listener = listener
        esper._entities = self  # type: ignore[assignment]

    def __setitem__(self, entity: int, components: dict[type, Any]) -> None:
        listener, held = self._listener, Components(components)
        _admit(listener, entity, components, {})
        held.entity, held.listener = entity, listener
        dict.__setitem__(self, entity, held)
        for component in components.values():
            listener.attached(entity, component)

    def __delitem__(self, entity: int) -> None:
        listener = self._listener
        for component in self[entity].values():
            listener.detached(entity, component)
        dict.__delitem__(self, entity)
        listener.deleted(entity)

    def clear(self) -> None:
        for entity in list(self):
            del self[entity]

    def forget_repeated_deletions(self) -> None:
        """An entity that is deleted after it has gone would make every later `esper.process` fail."""
        if esper._dead_entities:
            esper._dead_entities.difference_update([entity for entity in esper._dead_entities if entity not in self])
