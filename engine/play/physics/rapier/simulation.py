"""Keeps rapier in step with the world's bodies, colliders and characters, and reports their contacts."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import rapier3d as rp

from engine.components.body import Body, Character, Collided, Entered, Exited, Separated
from engine.components.collider import Collider
from engine.components.joints import HingeJoint, SliderJoint
from engine.play.physics.compounds import owner_of, parts_of
from engine.play.physics.places import Placement, Places
from engine.play.physics.rapier.dynamics import Dynamics
from engine.play.physics.rapier.groups import Groups
from engine.play.physics.rapier.joints import Joints
from engine.play.physics.rapier.mirrors import Mirror, build, build_member, recipe_of
from engine.play.physics.rapier.queries import Queries
from engine.play.physics.rapier.walker import Walker
from engine.world.world import World


class Simulation:
    """All its work goes by what has changed: `touched` tells it of components, and `Places` of transforms."""

    def __init__(self, world: World, touched: set[int], rejoined: set[int], emit: Callable[[object], None]) -> None:
        self._world, self._touched, self._emit = world, touched, emit
        self._bodies, self._characters = world.all(Body), world.all(Character)
        self._rapier = rp.PhysicsWorld()
        self._rapier.set_num_threads(1)
        self._collector = rp.ChannelEventCollector()
        self._rapier.event_handler = self._collector  # type: ignore[assignment]  # Its own stubs disagree.
        self._mirrors: dict[int, Mirror] = {}
        self._entity_of: dict[rp.ColliderHandle, int] = {}
        self._walkers: dict[int, Walker] = {}
        self._movers: set[Mirror] = set()
        self._has_changes = False
        self._unweighed: dict[Mirror, None] = {}
        """Bodies whose members have changed since the last step."""
        self._places = Places(world.hierarchy)
        self._dynamics = Dynamics(self._rapier, self._places)
        self._groups = Groups()
        self._joints = Joints(self._rapier, world, self._mirrors, rejoined)
        self._colliders = world.all(Collider)
        world.hierarchy.link_listeners.append(self._relinked)
        self.queries = Queries(self._rapier, self._entity_of, self._groups)
        """They answer as of the last `refresh` or step."""

    def _relinked(self, entity: int) -> None:
        """The colliders that it carries may be part of another body, and its bodies under what they are joined to."""
        self._joints.note_change(entity)
        for member in self._world.hierarchy.descendants(entity):
            self._joints.note_change(member)
            if member in self._colliders:
                self._touched.add(member)

    def refresh(self) -> None:
        """Tell rapier of all that the game has changed."""
        self._world.bury_dead()
        while self._touched:  # A body and its members touch each other as they come and go.
            self._restyle()
        for entity, placement in self._places.moves():
            self._has_changes = True
            if owner := (mirror := self._mirrors[entity]).owner:
                self._reseat(owner, [mirror])
                continue
            scale = mirror.scale
            if mirror.follow(self._world, placement):
                self.queries.note_move(mirror)
            if mirror.members and (mirror.walker or mirror.scale != scale):  # A character's own body never turns.
                self._reseat(mirror, mirror.members)

    def _reseat(self, owner: Mirror, members: list[Mirror]) -> None:
        of_owner, *placements = self._places.placements([mirror.entity for mirror in (owner, *members)])
        for member, placement in zip(members, placements, strict=True):
            member.reseat(self._world, placement, of_owner)
            self.queries.note_move(member)
        self._unweighed[owner] = None

    def _restyle(self) -> None:
        """An entity that cannot be built raises once, and the rest wait for the next time."""
        touched = sorted(self._touched)
        self._touched.clear()
        if lacking := [entity for entity in touched if self._match(entity)]:
            self._touched.update(lacking)
            for entity, placement in zip(lacking, self._places.placements(lacking), strict=True):
                self._touched.remove(entity)
                self._add(entity, placement)

    def _match(self, entity: int) -> bool:
        """Keep an entity's mirror only if it matches its components. Returns whether it needs a new one."""
        mirror, recipe = self._mirrors.get(entity), recipe_of(self._world, entity)
        is_own_body = entity in self._bodies or entity in self._characters
        if mirror and mirror.recipe == recipe and (is_own_body or mirror.owner is self._owner(entity)):
            self._launch(mirror)
            return False
        if mirror:
            self._remove(mirror)
        return bool(recipe)

    def _owner(self, entity: int) -> Mirror | None:
        return None if (owner := owner_of(self._world, entity)) == entity else self._mirrors.get(owner)

    def _add(self, entity: int, placement: Placement) -> None:
        if owner := self._owner(entity):
            placements = [placement, *self._places.placements([owner.entity])]
            mirror = build_member(self._rapier, self._world, self._groups, entity, owner, placements)
            self._places.add(entity, placement, is_driven=False, owner=owner.entity)
            self._touched.add(owner.entity)
            self._unweighed[owner] = None
        else:
            mirror = build(self._rapier, self._world, self._groups, entity, placement)
            mirror.slot = self._places.add(entity, placement, is_driven=mirror.kind == "dynamic" or bool(mirror.walker))
            if self._world.hierarchy.has_children(entity):
                self._touched.update(parts_of(self._world, entity))
        self._mirrors[entity], self._has_changes = mirror, True
        if mirror.kind != "static":
            self._movers.add(mirror)
        if mirror.part_handle:
            self._entity_of[mirror.part_handle] = entity
        if walker := mirror.walker:
            self._walkers[entity] = walker
            walker.solids = walker.solids.exclude_rigid_body(mirror.handle)
        self.queries.note_move(mirror)
        self._joints.note_change(entity)
        self._launch(mirror)

    def _launch(self, mirror: Mirror) -> None:
        if mirror.kind == "dynamic" and not mirror.owner:
            self._dynamics.launch(mirror, self._bodies[mirror.entity])

    def _remove(self, mirror: Mirror) -> None:
        entity = mirror.entity
        while mirror.members:
            self._touched.add(mirror.members[-1].entity)
            self._remove(mirror.members[-1])
        for other in mirror.touching:
            del self._mirrors[other].touching[entity]
        del self._mirrors[entity]
        self._movers.discard(mirror)
        self._has_changes = True
        if mirror.part_handle:
            del self._entity_of[mirror.part_handle]
        self._walkers.pop(entity, None)
        self._places.remove(entity)
        self.queries.forget(entity)
        self._joints.note_change(entity)
        if (owner := mirror.owner) and mirror.part_handle:
            owner.members.remove(mirror)
            self._rapier.remove_collider(mirror.part_handle)
            self._touched.add(owner.entity)
            self._unweighed[owner] = None
        else:
            self._unweighed.pop(mirror, None)
            self._dynamics.remove(mirror)
            self._rapier.remove_body(mirror.handle)

    def step(self, dt: float, gravity: tuple[float, ...], is_heard: bool) -> None:
        """Its events are made only if they are heard."""
        self.refresh()
        if not (self._movers or self._has_changes or self._joints.touched):
            return
        self._has_changes = False
        while self._unweighed:
            if (owner := self._unweighed.popitem()[0]).kind == "dynamic":
                owner.weigh(self._bodies[owner.entity].mass)
        if self._joints.touched:
            self._joints.refresh()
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
            feet = mirror.rigid.translation.to_tuple()
            end = walker.walk(rapier, self._characters[mirror.entity], feet, walker.solids, dt, gravity[1])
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
            entity: self.queries.overlapping(walker.feeler, self._mirrors[entity].rigid.translation, walker.felt)
            for entity, walker in self._walkers.items()
        }
        for entity, felt in feeling.items():
            for other in sorted({*felt, *self._mirrors[entity].touching} - {entity}):
                if self._mirrors[other].owner is not self._mirrors[entity]:
                    changes.append((entity, other, other in felt or entity in feeling.get(other, ())))
        return [change for change in changes if self._meet(*change)]

    def _meet(self, first: int, second: int, touches: bool) -> bool:
        """Returns whether that is news."""
        one, other = self._mirrors[first], self._mirrors[second]
        firsts, seconds = one.touching, other.touching
        if touches == (second in firsts) or ((one.owner or other.owner) and _pass_unnoticed(one, other)):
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
            if _notices(self._mirrors[entity], self._mirrors[other])
        ]
        if self._mirrors[first].trigger or self._mirrors[second].trigger:
            return events
        if not touches:
            return [Separated(first, second)]
        return [Collided(first, second, math.dist(self._velocity(first), self._velocity(second)))]

    def _velocity(self, entity: int) -> Any:
        mirror = self._mirrors[entity].owner or self._mirrors[entity]
        if mirror.walker:
            return mirror.walker.approach
        return self._dynamics.approach(mirror) if mirror.kind == "dynamic" else mirror.rigid.linvel.to_tuple()

    def touching(self, entity: int) -> list[int]:
        if not (mirror := self._mirrors.get(entity)):
            return []
        others = set(mirror.touching).union(*(member.touching for member in mirror.members if not member.trigger))
        return sorted(others & self._world.entities.keys())

    def is_loose(self, entity: int) -> bool:
        """Whether it is part of a character, or of a dynamic body that is on no hinge or slider."""
        mirror = self._mirrors[entity].owner or self._mirrors[entity]
        held = self._world.entities.get(mirror.entity, ())
        return bool(mirror.walker) or (mirror.kind == "dynamic" and HingeJoint not in held and SliderJoint not in held)


def _notices(zone: Mirror, other: Mirror) -> bool:
    """Another trigger counts only if it is a moving body itself."""
    if other.trigger and (other.owner or other.kind == "static"):
        return False
    return zone.trigger and (zone.walls or other.kind != "static")


def _pass_unnoticed(one: Mirror, other: Mirror) -> bool:
    return (one.trigger or other.trigger) and not (_notices(one, other) or _notices(other, one))
