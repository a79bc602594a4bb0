"""One esper world, and the arrays that mirror it."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from numbers import Integral
from typing import Any, TypeVar

import esper
import numpy as np

from engine.components.deformers import Morph, Skin
from engine.components.layers import Layers
from engine.components.light_source import LightSource
from engine.components.model import Model
from engine.components.name import Name
from engine.components.proxy_mesh import ProxyMesh
from engine.components.shadow_caster import ShadowCaster
from engine.components.transform import Transform
from engine.core.errors import UsageError, shown
from engine.core.watched import unwatch, watch
from engine.world import esper_hooks
from engine.world.billboards import Billboards
from engine.world.extraction import Drawables
from engine.world.hierarchy import Hierarchy
from engine.world.layers import LayerMasks
from engine.world.lights import Lights

C = TypeVar("C")

_world_numbers = itertools.count(1)
_EXTRACTED = frozenset((Model, ShadowCaster, ProxyMesh, Skin, Morph, LightSource, Layers))
"""What the arrays are read from, besides transforms. A change in any other component costs them nothing."""


class World:
    """Mirrors an esper world. Its methods work whichever world esper has current."""

    def __init__(self) -> None:
        """Take the current esper world, with all that is in it; or a new one, if that is mirrored already."""
        self._is_borrowed = not isinstance(esper_hooks.entity_table(), esper_hooks.Entities)
        self._previous = esper.current_world
        self._name = esper.current_world if self._is_borrowed else f"gnomon-{next(_world_numbers)}"
        self.activate()
        self.entities = esper_hooks.Entities(self)
        self.hierarchy = Hierarchy(self.describe)
        self._touched: set[int] = set()
        self._morph_weights = b""
        self._orphans: list[int] = []
        self._by_type: defaultdict[type, dict[int, Any]] = defaultdict(dict)
        self.layers = LayerMasks(self.hierarchy, self.all(Layers))
        self.drawables = Drawables(self.hierarchy, self.layers, self._touched, self.describe)
        self.lights = Lights(self.hierarchy, self.layers)
        self.scene_number = 0
        """Counts the scenes that have ended."""
        self.billboards: Callable[[], Billboards | None] = lambda: None
        """Gives the particles to draw, once something simulates them."""
        self._listeners: dict[type, tuple[Callable[[int, Any], None], Callable[[int, Any], None]]] = {}
        self._adopt(esper_hooks.entity_table())
        # Freeing one large block teaches glibc to keep as much, rather than fault each frame's arrays in page by page.
        np.empty(24 << 20, np.uint8)

    @staticmethod
    def current() -> World:
        """The mirror of the current esper world, which is made if it has none."""
        entities = esper_hooks.entity_table()
        world = entities.listener if isinstance(entities, esper_hooks.Entities) else World()
        assert isinstance(world, World)
        return world

    def _adopt(self, entities: dict[int, dict[type, Any]]) -> None:
        """Parents go first. If any entity is refused, esper is left as it was."""
        waiting: dict[int | None, list[int]] = {}
        try:
            for entity, components in entities.items():
                parent = components[Transform].parent if Transform in components else None
                ready = [entity]
                if parent is not None and parent not in self.entities:
                    waiting.setdefault(parent, []).append(ready.pop())
                for member in ready:
                    self.admit(member, entities[member])
                    self.entities.insert(member, entities[member])
                    ready += waiting.pop(member, ())
            for orphan, *_ in waiting.values():
                self.admit(orphan, entities[orphan])
        except UsageError:
            self.entities.clear()
            raise
        esper_hooks.set_entity_table(self.entities)

    def activate(self) -> None:
        """Make this the world that esper's own functions act on."""
        if esper.current_world != self._name:
            esper.switch_world(self._name)

    def close(self) -> None:
        """Delete every entity, processor and handler, and the esper world too unless it was there before."""
        previous = esper.current_world
        self.activate()
        esper.clear_database()
        self.sync()
        esper_hooks.set_entity_table({})
        esper_hooks.set_processors([])
        esper.event_registry.clear()
        if previous == self._name:
            previous = self._previous if self._previous in esper.list_worlds() else "default"
        esper.switch_world(previous)
        if not self._is_borrowed:
            esper.delete_world(self._name)

    def listen(self, kind: type, attached: Callable[[int, Any], None], detached: Callable[[int, Any], None]) -> None:
        """Hear at once when a component of that type joins or leaves an entity, and of those that are there now."""
        self._listeners[kind] = attached, detached
        for entity, component in self._by_type[kind].items():
            attached(entity, component)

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
        esper_hooks.clear_dead_entities()
        while self._orphans:
            if (orphan := self._orphans.pop()) in self.hierarchy:
                parent = self.hierarchy.transform_of(orphan).parent
                if parent is not None and parent not in self.entities:  # `clear_database` gives numbers out again.
                    self.destroy(orphan)

    def place(self) -> None:
        """Bring just the hierarchy's matrices and the layers up to date."""
        self.bury_dead()
        self.hierarchy.update()
        self.layers.update(self._touched)

    def sync(self) -> None:
        """Bring every array up to date with the components. It costs little when little has changed."""
        self.place()
        self._extract()

    def catch_up(self) -> None:
        """`sync` for a query, of which a frame may have hundreds: it costs next to nothing if nothing has changed."""
        self.bury_dead()
        self.hierarchy.update()
        if self._touched or self.hierarchy.has_moved or self._weights_now() != self._morph_weights:
            self.layers.update(self._touched)
            self._extract()
            self._morph_weights = self._weights_now()

    def _weights_now(self) -> bytes:
        """They can be changed in place, which nothing hears of."""
        morphs = self._by_type[Morph]
        return b"".join([morph.weights.tobytes() for morph in morphs.values()]) if morphs else b""

    def _extract(self) -> None:
        self._morph_weights = b""  # Whatever `catch_up` saw last is no longer what the arrays hold.
        moved = self.hierarchy.take_moved()
        touched: dict[int, dict[type, Any]] = {
            entity: self.entities.get(entity) or {} for entity in sorted(self._touched)
        }
        self.drawables.extract(touched, moved)
        self.lights.extract(touched, moved)
        self._touched.clear()

    def admit(self, entity: int, components: dict[type, Any]) -> None:
        for kind, component in components.items():
            if kind is Transform:
                self.hierarchy.admit(entity, component)
            elif isinstance(component, type):
                raise UsageError(f"a component must be an object, not a class: write {component.__name__}(...)")
            elif base := _engine_base(kind):
                cure = f"keep your data in a component of its own, or pass {base} to esper.add_component as its alias"
                raise UsageError(
                    f"{kind.__name__} would be ignored, as esper finds a {base} by its exact class: {cure}"
                )

    def attached(self, entity: int, kind: type, component: Any) -> None:
        self._by_type[kind][entity] = component
        if kind is Transform:
            self._touched.add(entity)
            self.hierarchy.attach(entity, component)
        elif kind in _EXTRACTED:
            self._touched.add(entity)
            watch(component, entity, self._touched)
        if kind in self._listeners:
            self._listeners[kind][0](entity, component)

    def detached(self, entity: int, kind: type, component: Any) -> None:
        if kind in self._listeners:
            self._listeners[kind][1](entity, component)
        self._by_type[kind].pop(entity, None)
        if kind is Transform:
            self._touched.add(entity)
            self.hierarchy.detach(entity, component)
        elif kind in _EXTRACTED:
            self._touched.add(entity)
            unwatch(component, entity, self._touched)

    def deleted(self, entity: int) -> None:
        if self.hierarchy.has_children(entity):
            self._orphans += self.hierarchy.children(entity)


@lru_cache(1024)
def _engine_base(kind: type) -> str | None:
    """The name of the engine's component that a game's class is derived from, if there is one."""
    base = next((base for base in kind.__mro__ if base.__module__.startswith("engine.components.")), kind)
    return None if base is kind else base.__name__
