"""Keeps rapier in step with the world's bodies, colliders and characters, and reports their contacts."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import rapier3d as rp

from engine.components.body import Body, Character, Collided, Entered, Exited, Separated
from engine.play.physics.places import Placement, Places
from engine.play.physics.rapier.dynamics import Dynamics
from engine.play.physics.rapier.mirrors import Mirror, build, recipe_of
from engine.play.physics.rapier.queries import ALL, SOLIDS, Queries
from engine.play.physics.rapier.walker import Walker
from engine.world.world import World


class Simulation:
    """All its work goes by what has changed: `touched` tells it of components, and `Places` of transforms."""

    def __init__(self, world: World, touched: set[int], emit: Callable[[object], None]) -> None:
        self._world, self._touched, self._emit = world, touched, emit
        self._bodies, self._characters = world.all(Body), world.all(Character)
        self._rapier = rp.PhysicsWorld()
        self._rapier.set_num_threads(1)
        self._collector = rp.ChannelEventCollector()
        self._rapier.event_handler = self._collector  # type: ignore[assignment]  # Its own stubs disagree.
        self._mirrors: dict[int, Mirror] = {}
        self._entity_of: dict[rp.ColliderHandle, int] = {}
        self._walkers: dict[int, Walker] = {}
        self._places = Places(world.hierarchy)
        self._dynamics = Dynamics(self._rapier, self._places)
        self.queries = Queries(self._rapier, self._entity_of)
        """They answer as of the last `refresh` or step."""

    def refresh(self) -> None:
        """Tell rapier of all that the game has changed."""
        self._world.bury_dead()
        if self._touched:
            self._restyle()
        for entity, placement in self._places.moves():
            if self._mirrors[entity].follow(self._world, placement):
                self.queries.note_move(self._mirrors[entity])

    def _restyle(self) -> None:
        """An entity that cannot be built raises once, and the rest wait for the next time."""
        lacking = [entity for entity in sorted(self._touched) if self._match(entity)]
        self._touched.intersection_update(lacking)
        if lacking:
            for entity, placement in zip(lacking, self._places.placements(lacking), strict=True):
                self._touched.remove(entity)
                self._add(entity, placement)

    def _match(self, entity: int) -> bool:
        """Keep an entity's mirror only if it matches its components. Returns whether it needs a new one."""
        mirror, recipe = self._mirrors.get(entity), recipe_of(self._world.entities.get(entity) or {})
        if mirror and mirror.recipe == recipe:
            self._launch(mirror)
            return False
        if mirror:
            self._remove(mirror)
        return bool(recipe)

    def _add(self, entity: int, placement: Placement) -> None:
        mirror = self._mirrors[entity] = build(self._rapier, self._world, entity, placement)
        self._entity_of[mirror.part_handle] = entity
        mirror.slot = self._places.add(entity, placement, is_driven=mirror.kind == "dynamic" or bool(mirror.walker))
        if mirror.walker:
            self._walkers[entity] = mirror.walker
        self.queries.note_move(mirror)
        self._launch(mirror)

    def _launch(self, mirror: Mirror) -> None:
        if mirror.kind == "dynamic":
            self._dynamics.launch(mirror, self._bodies[mirror.entity])

    def _remove(self, mirror: Mirror) -> None:
        entity = mirror.entity
        for other in mirror.touching:
            del self._mirrors[other].touching[entity]
        del self._mirrors[entity], self._entity_of[mirror.part_handle]
        self._walkers.pop(entity, None)
        self._places.remove(entity)
        self._dynamics.remove(mirror)
        self.queries.forget(entity)
        self._rapier.remove_body(mirror.handle)

    def step(self, dt: float, gravity: tuple[float, ...], is_heard: bool) -> None:
        """Its events are made only if they are heard."""
        self.refresh()
        rapier = self._rapier
        if math.dist(rapier.gravity.to_tuple(), gravity) > 1e-5:
            rapier.gravity = rp.Vec3(*gravity)
            rapier.wake_up_all()
        rapier.integration_parameters.dt = dt
        if is_heard:
            self._dynamics.note_approaches()
        rapier.step()
        self.queries.forget_moves()
        walking = [self._mirrors[entity] for entity in self._walkers]
        for mirror, walker in zip(walking, self._walkers.values(), strict=True):
            feet, solids = mirror.rigid.translation.to_tuple(), SOLIDS.exclude_rigid_body(mirror.handle)
            end = walker.walk(rapier, self._characters[mirror.entity], feet, solids, dt, gravity[1])
            mirror.rigid.translation = rp.Vec3(*end)
            self.queries.note_move(mirror)
        changes = self._contacts()
        events = [(change[:2], event) for change in changes for event in self._events(*change)] if is_heard else []
        self._dynamics.read_back()
        if walking:
            slots = np.array([mirror.slot for mirror in walking])
            self._places.put(slots, np.array([mirror.rigid.translation.to_tuple() for mirror in walking]))
        for (first, second), event in events:
            if first in self._world.entities and second in self._world.entities:  # A handler may have destroyed one.
                self._emit(event)

    def _contacts(self) -> list[tuple[int, int, bool]]:
        """Bring `touching` up to date. Returns the pairs that have begun or ceased to touch, and which they did."""
        changes: list[tuple[int, int, bool]] = []
        for event in self._collector.drain_collision_events():
            first, second = self._entity_of.get(event.collider1), self._entity_of.get(event.collider2)
            if first and second and first not in self._walkers and second not in self._walkers:
                changes.append((first, second, event.started))
        feeling = {
            entity: self.queries.overlapping(walker.feeler, self._mirrors[entity].rigid.translation, ALL)
            for entity, walker in self._walkers.items()
        }
        for entity, felt in feeling.items():
            for other in sorted({*felt, *self._mirrors[entity].touching} - {entity}):
                changes.append((entity, other, other in felt or entity in feeling.get(other, ())))
        return [change for change in changes if self._meet(*change)]

    def _meet(self, first: int, second: int, touches: bool) -> bool:
        """Returns whether that is news."""
        firsts, seconds = self._mirrors[first].touching, self._mirrors[second].touching
        if touches == (second in firsts):
            return False
        if touches:
            firsts[second] = seconds[first] = None
        else:
            del firsts[second], seconds[first]
        return True

    def _events(self, first: int, second: int, touches: bool) -> list[object]:
        events: list[object] = [
            (Entered if touches else Exited)(entity, other)
            for entity, other in ((first, second), (second, first))
            if self._mirrors[entity].trigger and self._mirrors[other].kind != "static"
        ]
        if self._mirrors[first].trigger or self._mirrors[second].trigger:
            return events
        if not touches:
            return [Separated(first, second)]
        return [Collided(first, second, math.dist(self._velocity(first), self._velocity(second)))]

    def _velocity(self, entity: int) -> Any:
        mirror = self._mirrors[entity]
        if mirror.walker:
            return mirror.walker.approach
        return self._dynamics.approach(mirror) if mirror.kind == "dynamic" else mirror.rigid.linvel.to_tuple()

    def touching(self, entity: int) -> list[int]:
        mirror = self._mirrors.get(entity)
        return sorted(other for other in mirror.touching if other in self._world.entities) if mirror else []
