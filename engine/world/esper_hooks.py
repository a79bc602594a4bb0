"""The only code that touches esper's private names. `tests/world/test_esper_hooks.py` holds esper to what it assumes.

esper has no hooks, and comparing its queries costs milliseconds in a large world. It keeps a dict of entities, each a
dict of components, so two dicts of ours stand in for those and report what changes, whoever asks esper to change it.
"""

from typing import Any, Protocol

import esper


class Listener(Protocol):
    def admit(self, entity: int, components: dict[type, Any]) -> None:
        """Raise if the entity cannot have these components."""

    def attached(self, entity: int, kind: type, component: Any) -> None: ...

    def detached(self, entity: int, kind: type, component: Any) -> None: ...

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
            self.listener.attached(self.entity, kind, component)

    def pop(self, kind: type, *default: Any) -> Any:
        if kind in self:
            self.listener.detached(self.entity, kind, self[kind])
        return super().pop(kind, *default)


class Entities(dict[int, Components]):
    def __init__(self, listener: Listener) -> None:
        self.listener = listener

    def __setitem__(self, entity: int, components: dict[type, Any]) -> None:
        _admit(self.listener, entity, components, {})
        self.insert(entity, components)

    def insert(self, entity: int, components: dict[type, Any]) -> None:
        """Hold an entity that has been admitted."""
        listener, held = self.listener, Components(components)
        held.entity, held.listener = entity, listener
        dict.__setitem__(self, entity, held)
        for kind, component in components.items():
            listener.attached(entity, kind, component)

    def __delitem__(self, entity: int) -> None:
        listener = self.listener
        for kind, component in self[entity].items():
            listener.detached(entity, kind, component)
        dict.__delitem__(self, entity)
        listener.deleted(entity)

    def clear(self) -> None:
        for entity in list(self):
            del self[entity]


def entity_table() -> dict[int, Any]:
    """The current world's components, by entity and then by the type that each is filed under."""
    return esper._entities


def set_entity_table(entities: dict[int, Any]) -> None:
    esper._entities = entities


def clear_dead_entities() -> None:
    """As esper's own, which would fail for ever after an entity that had already gone was deleted."""
    if esper._dead_entities:
        esper._dead_entities.intersection_update(esper._entities)
        esper.clear_dead_entities()


def processors() -> list[esper.Processor]:
    return list(esper._processors)


def set_processors(kept: list[esper.Processor]) -> None:
    """esper's `remove_processor` goes by class, so it cannot remove the older of two."""
    esper._processors[:] = kept
    esper._processors_dict.clear()
    esper._processors_dict.update({type(one): one for one in kept})
