"""One esper world, and the arrays that mirror it."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any, TypeVar

import esper

from engine.components.name import Name
from engine.components.transform import Transform
from engine.core.errors import UsageError, shown
from engine.core.watched import Watched, unwatch, watch
from engine.world.esper_hooks import Entities
from engine.world.extraction import Drawables
from engine.world.hierarchy import Hierarchy
from engine.world.lights import Lights

C = TypeVar("C")

_world_numbers = itertools.count(1)


class World:
    """Owns an esper world. Its methods work whichever world esper has current."""

    def __init__(self) -> None:
        self._name = f"gnomon-{next(_world_numbers)}"
        self.activate()
        self.entities = Entities(self)
        self.hierarchy = Hierarchy(self.describe)
        self._touched: set[int] = set()
        self._orphans: list[int] = []
        self._by_type: defaultdict[type, dict[int, Any]] = defaultdict(dict)
        self.drawables = Drawables(self.hierarchy, self._touched, self.describe)
        self.lights = Lights(self.hierarchy)
        self.on_attach: dict[type, Callable[[int, Any], None]] = {}
        """Called at once when a component of that type joins an entity."""
        self.on_detach: dict[type, Callable[[int, Any], None]] = {}
        """Called at once when one leaves, or its entity is deleted."""

    def activate(self) -> None:
        """Make this the world that esper's own functions act on."""
        if esper.current_world != self._name:
            esper.switch_world(self._name)

    def close(self) -> None:
        """Delete every entity and the esper world."""
        previous = esper.current_world
        self.activate()
        esper.clear_database()
        self.sync()
        esper.switch_world("default" if previous == self._name else previous)
        esper.delete_world(self._name)

    def all(self, kind: type[C]) -> dict[int, C]:
        """Every component of one type by its entity, oldest first. It is live: copy it before spawning in a loop."""
        return self._by_type[kind]

    def components(self, entity: int) -> dict[type, Any]:
        """The entity's components by type."""
        try:
            return self.entities[entity]
        except (KeyError, TypeError):
            pass
        if not isinstance(entity, Integral):
            raise UsageError(f"an entity is wanted, the number that spawn or load returns, not {shown(entity)}")
        raise UsageError(f"entity {entity} was destroyed, or never spawned")

    def get(self, entity: int, kind: type[C]) -> C:
        held = self.components(entity)
        if kind not in held:
            has = ", ".join(other.__name__ for other in held) or "nothing"
            raise UsageError(f"{self.describe(entity)} has no {getattr(kind, '__name__', kind)}: it has {has}")
        component: C = held[kind]
        return component

    def spawn(self, *components: object) -> int:
        self.activate()
        return esper.create_entity(*components)

    def destroy(self, entity: int) -> None:
        """Delete an entity and all that it carries, at once. One that is already gone is left alone."""
        self.activate()
        if self.hierarchy.has_children(entity):
            for doomed in reversed(list(self.hierarchy.descendants(entity))):
                esper.delete_entity(doomed, immediate=True)
        if entity in self.entities:
            esper.delete_entity(entity, immediate=True)

    def named(self, text: str, within: int | None = None) -> Iterator[int]:
        """The entities with that name, in the whole world or among `within` and its descendants."""
        names = self.all(Name)
        candidates = names if within is None else [within, *self.hierarchy.descendants(within)]
        return (entity for entity in candidates if entity in names and names[entity].text == text)

    def describe(self, entity: int) -> str:
        """The entity as a message should call it."""
        name = self.all(Name).get(entity)
        return f"entity {entity} ({name.text!r})" if name else f"entity {entity}"

    def bury_dead(self) -> None:
        """Finish the deletions that were asked of esper itself, and delete what those entities carried."""
        self.activate()
        self.entities.forget_repeated_deletions()
        esper.clear_dead_entities()
        while self._orphans:
            self.destroy(self._orphans.pop())

    def sync(self) -> None:
        """Bring every array up to date with the components. It costs little when little has changed."""
        self.bury_dead()
        moved = self.hierarchy.update()
        touched: dict[int, dict[type, Any]] = {
            entity: self.entities.get(entity) or {} for entity in sorted(self._touched)
        }
        self.drawables.update(touched, moved)
        self.lights.update(touched, moved)
        self._touched.clear()

    def admit(self, entity: int, components: dict[type, Any]) -> None:
        for kind, component in components.items():
            if kind is Transform:
                self.hierarchy.admit(entity, component)
            elif isinstance(component, type):
                raise UsageError(f"a component must be an object, not a class: write {component.__name__}(...)")

    def attached(self, entity: int, component: Any) -> None:
        kind = type(component)
        self._by_type[kind][entity] = component
        self._touched.add(entity)
        if kind is Transform:
            self.hierarchy.attach(entity, component)
        elif isinstance(component, Watched):
            watch(component, entity, self._touched)
        if kind in self.on_attach:
            self.on_attach[kind](entity, component)

    def detached(self, entity: int, component: Any) -> None:
        kind = type(component)
        if kind in self.on_detach:
            self.on_detach[kind](entity, component)
        self._by_type[kind].pop(entity, None)
        self._touched.add(entity)
        if kind is Transform:
            self.hierarchy.detach(entity, component)
        elif isinstance(component, Watched):
            unwatch(component, entity, self._touched)

    def deleted(self, entity: int) -> None:
        if self.hierarchy.has_children(entity):
            self._orphans += self.hierarchy.children(entity)
