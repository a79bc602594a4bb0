"""Mirrors bodies, colliders and characters in rapier, and brings back their moves."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import rapier3d as rp

from engine.components.body import Body, Character, Collided, Entered, Exited, Hit, Separated
from engine.components.collider import Collider
from engine.components.transform import Transform
from engine.components.transform_table import POSITION, ROTATION, SCALE, TABLE
from engine.core.checks import WholeVector
from engine.core.errors import UsageError
from engine.geometry.arrays import Floats, Ints
from engine.geometry.rotations import compose
from engine.play.physics.rapier.shapes import collider_of, isometry, shape_of
from engine.play.physics.rapier.walker import Walker, measures
from engine.play.physics.solids import measure, split
from engine.world.world import World

_FITTED_BOX = Collider()
_SOLIDS = rp.QueryFilter(rp.QueryFilterFlags.EXCLUDE_SENSORS)
_BUILDERS = {
    "dynamic": rp.RigidBody.dynamic,
    "kinematic": rp.RigidBody.kinematic_position_based,
    "static": rp.RigidBody.fixed,
}


@dataclass
class _Mirror:
    """One entity in rapier."""

    transform: Transform
    recipe: tuple[Any, ...]
    """All that it must be rebuilt for a change in."""
    scale: Floats
    handle: rp.RigidBodyHandle
    rigid: rp.RigidBody
    kind: str
    trigger: bool = False
    body: Body | None = None
    touching: dict[int, None] = field(default_factory=dict)


class Simulation:
    """Moves made through transforms are found by comparing world matrices, so any way of making them works."""

    def __init__(self, world: World, touched: set[int], emit: Callable[[object], None]) -> None:
        self._world, self._touched, self._emit = world, touched, emit
        self._characters = world.all(Character)
        self._rapier = rp.PhysicsWorld()
        self._rapier.set_num_threads(1)
        self._collector = rp.ChannelEventCollector()
        self._rapier.event_handler = self._collector  # type: ignore[assignment]  # Its own stubs disagree.
        self._mirrors: dict[int, _Mirror] = {}
        self._entity_of: dict[rp.ColliderHandle, int] = {}
        self._walkers: dict[int, Walker] = {}
        self._slots: dict[int, int] = {}
        self._order: list[int] = []
        self._rows: Ints = np.zeros(0, np.intp)
        self._table_rows: Ints = self._rows
        self._seen: Floats = np.zeros((0, 4, 4))
        """The world matrix that rapier has for each slot."""
        self._awake: set[int] = set()
        self._queries_are_stale = False

    def refresh(self) -> None:
        """Tell rapier of all that the game has changed."""
        self._world.sync()
        for entity, walker in self._walkers.items():
            if entity in self._characters and measures(self._characters[entity]) != walker.measures:
                self._touched.add(entity)
        replaced = self._world.hierarchy.table_rows.take(self._rows) != self._table_rows
        self._touched.update(self._order[slot] for slot in replaced.nonzero()[0].tolist())
        if self._touched:
            self._restyle()
        matrices = self._world.hierarchy.world_from_local.take(self._rows, axis=0)
        moved = (np.abs(matrices - self._seen) > 1e-7).any(axis=(1, 2)).nonzero()[0]
        if len(moved):
            for slot, pose in zip(moved.tolist(), split(matrices[moved]), strict=True):
                self._follow(self._order[slot], pose)
            self._seen[moved], self._queries_are_stale = matrices[moved], True

    def _restyle(self) -> None:
        seen = dict(zip(self._order, self._seen, strict=True))
        try:
            for entity in sorted(self._touched):
                self._touched.discard(entity)
                if self._match(entity):
                    seen[entity] = self._world.hierarchy.world_from_local[self._world.hierarchy.rows[entity]]
        finally:
            self._order = list(self._mirrors)
            self._slots = {entity: slot for slot, entity in enumerate(self._order)}
            self._rows = np.array([self._world.hierarchy.rows.get(entity, 0) for entity in self._order], np.intp)
            self._table_rows = np.array([mirror.transform.row for mirror in self._mirrors.values()], np.intp)
            self._seen = np.array([seen[entity] for entity in self._order]).reshape(-1, 4, 4)

    def _match(self, entity: int) -> bool:
        """Make an entity's mirror match its components. Returns whether it has a new one."""
        held: dict[type, Any] = self._world.entities.get(entity) or {}
        mirror, recipe = self._mirrors.get(entity), _recipe(held)
        if mirror and mirror.recipe == recipe:
            mirror.body = held.get(Body)
            _launch(mirror)
            return False
        if mirror:
            self._remove(entity)
        if recipe:
            self._build(entity, split(held[Transform].world_matrix[None])[0])
        return bool(recipe)

    def _remove(self, entity: int) -> None:
        mirror = self._mirrors.pop(entity)
        for other in mirror.touching:
            del self._mirrors[other].touching[entity]
        for collider in mirror.rigid.colliders:
            del self._entity_of[collider]
        self._walkers.pop(entity, None)
        self._awake.discard(entity)
        self._rapier.remove_body(mirror.handle)

    def _build(self, entity: int, pose: Floats) -> None:
        held = self._world.components(entity)
        body, collider, character = held.get(Body), held.get(Collider, _FITTED_BOX), held.get(Character)
        if character and (body or Collider in held):
            raise UsageError(f"{self._world.describe(entity)} has a Character, so it takes no Body or Collider")
        kind = "kinematic" if character else body.kind if body else "static"
        rigid = _BUILDERS[kind]().user_data(entity)
        if character:
            walker = self._walkers[entity] = Walker(character)
            rigid, part = rigid.translation(pose[POSITION].tolist()), rp.Collider.new(walker.shape)
        else:
            solid = measure(self._world, entity, collider, pose[SCALE], collider.trigger or kind == "dynamic")
            rigid, part = rigid.position(isometry(pose)), collider_of(solid, collider)
        if body:
            rigid = rigid.linear_damping(body.damping).angular_damping(body.damping).ccd_enabled(body.fast)
            rigid = rigid.gravity_scale(body.gravity_scale).enabled_rotations((body.turns,) * 3)
            part = part.mass(body.mass)
        handle = self._rapier.add_body(rigid)
        self._entity_of[self._rapier.add_collider(part, handle)] = entity
        live = self._rapier.rigid_bodies[handle]
        mirror = _Mirror(held[Transform], _recipe(held), pose[SCALE], handle, live, kind, collider.trigger, body)
        self._mirrors[entity], self._queries_are_stale = mirror, True
        _launch(mirror)

    def _follow(self, entity: int, pose: Floats) -> None:
        mirror = self._mirrors[entity]
        if entity in self._walkers:
            if math.dist(mirror.rigid.translation, pose[POSITION]) > 1e-4:
                mirror.rigid.translation = pose[POSITION].tolist()
                self._walkers[entity].lose_footing()
        elif np.abs(pose[SCALE] / mirror.scale - 1).max() > 1e-4:
            # The contacts are kept, or a trigger that pulses would be entered again in every step.
            collider = self._world.components(entity).get(Collider, _FITTED_BOX)
            solid = measure(self._world, entity, collider, pose[SCALE], mirror.trigger or mirror.kind == "dynamic")
            part, (shape, center) = self._rapier.colliders[mirror.rigid.colliders[0]], shape_of(solid)
            part.shape, part.translation_wrt_parent = shape, center
            mirror.scale, mirror.rigid.position = pose[SCALE], isometry(pose)
        elif mirror.kind == "kinematic":
            mirror.rigid.set_next_kinematic_position(isometry(pose))
        else:
            mirror.rigid.position = isometry(pose)

    def step(self, dt: float, gravity: tuple[float, ...]) -> None:
        self.refresh()
        rapier = self._rapier
        if math.dist(rapier.gravity, gravity) > 1e-5:
            rapier.gravity = rp.Vec3(*gravity)
            rapier.wake_up_all()
        rapier.integration_parameters.dt = dt
        rapier.step()
        for entity, walker in self._walkers.items():
            mirror = self._mirrors[entity]
            feet, solids = np.array(tuple(mirror.rigid.translation)), _SOLIDS.exclude_rigid_body(mirror.handle)
            mirror.rigid.translation = walker.walk(
                rapier, self._characters[entity], feet, solids, dt, gravity[1]
            ).tolist()
        self._queries_are_stale = bool(self._walkers)
        events = self._contacts()  # First, while the bodies still show the velocities that they met with.
        self._read_back()
        for entities, event in events:
            if all(entity in self._world.entities for entity in entities):  # A handler may have destroyed one.
                self._emit(event)

    def _read_back(self) -> None:
        """Only what is awake, or has just gone to sleep, can have moved."""
        bodies, was_awake = self._rapier.rigid_bodies, self._awake
        self._awake = {bodies[handle].user_data for handle in self._rapier.active_bodies()}
        free = [e for e in self._awake | was_awake if self._mirrors[e].kind == "dynamic"]
        if free:
            mirrors = [self._mirrors[entity] for entity in free]
            poses = np.array([_read(mirror) for mirror in mirrors])
            rows = np.array([mirror.transform.row for mirror in mirrors])
            matrices = self._seen[[self._slots[entity] for entity in free]] = compose(poses)
            carried = np.array([mirror.transform.parent is not None for mirror in mirrors])
            if carried.any():
                parents = [self._parent_matrix(mirrors[place]) for place in carried.nonzero()[0]]
                poses[carried] = split(np.linalg.pinv(parents) @ matrices[carried])
            TABLE[rows, : ROTATION.stop] = poses[:, : ROTATION.stop]
        for entity in self._walkers:
            mirror = self._mirrors[entity]
            feet = self._seen[self._slots[entity], :3, 3] = np.array(tuple(mirror.rigid.translation))
            if mirror.transform.parent is not None:
                feet = (np.linalg.pinv(self._parent_matrix(mirror)) @ (*feet, 1))[:3]
            mirror.transform.position = feet

    def _parent_matrix(self, mirror: _Mirror) -> Floats:
        hierarchy = self._world.hierarchy
        matrix: Floats = hierarchy.world_from_local[hierarchy.rows[mirror.transform.parent or 0]]
        return matrix

    def _contacts(self) -> list[tuple[tuple[int, int], object]]:
        """Bring `touching` up to date, and return the events with their entities."""
        changes: list[tuple[int, int, bool]] = []
        for event in self._collector.drain_collision_events():
            first, second = self._entity_of.get(event.collider1), self._entity_of.get(event.collider2)
            if first and second and first not in self._walkers and second not in self._walkers:
                changes.append((first, second, event.started))
        feeling = {
            entity: self._inside(walker.feeler, self._mirrors[entity].rigid.translation, rp.QueryFilter())
            for entity, walker in self._walkers.items()
        }
        for entity, felt in feeling.items():
            for other in sorted({*felt, *self._mirrors[entity].touching} - {entity}):
                changes.append((entity, other, other in felt or entity in feeling.get(other, ())))
        events = []
        for first, second, touches in changes:
            if touches != (second in self._mirrors[first].touching):
                events += [((first, second), event) for event in self._meet(first, second, touches)]
        return events

    def _meet(self, first: int, second: int, touches: bool) -> list[object]:
        events: list[object] = []
        for entity, other in ((first, second), (second, first)):
            mirror = self._mirrors[entity]
            if touches:
                mirror.touching[other] = None
            else:
                del mirror.touching[other]
            if mirror.trigger and self._mirrors[other].kind != "static":
                events.append((Entered if touches else Exited)(entity, other))
        if self._mirrors[first].trigger or self._mirrors[second].trigger:
            return events
        speed = math.dist(self._velocity(first), self._velocity(second))
        return [Collided(first, second, speed) if touches else Separated(first, second)]

    def _velocity(self, entity: int) -> Any:
        mirror = self._mirrors[entity]
        if entity in self._walkers:
            return self._walkers[entity].approach
        return mirror.body.velocity if mirror.body and mirror.kind == "dynamic" else mirror.rigid.linvel

    def _current_queries(self) -> rp.QueryPipeline:
        if self._queries_are_stale:
            self._rapier.update_query_pipeline()
            self._queries_are_stale = False
        return self._rapier.query_pipeline

    def _inside(self, shape: rp.SharedShape, position: Any, wanted: rp.QueryFilter) -> list[int]:
        found: list[rp.ColliderHandle] = []
        self._current_queries().intersect_shape(rp.Isometry3(position), shape, found.append, wanted)
        return sorted(self._entity_of[handle] for handle in found)

    def _filter(self, wanted: rp.QueryFilter, ignored: Collection[int]) -> rp.QueryFilter:
        return wanted.predicate(lambda handle, _: self._entity_of[handle] not in ignored) if ignored else wanted

    def touching(self, entity: int) -> list[int]:
        mirror = self._mirrors.get(entity)
        return sorted(other for other in mirror.touching if other in self._world.entities) if mirror else []

    def within(self, center: Floats, radius: float) -> list[int]:
        return self._inside(rp.SharedShape.ball(radius), center.tolist(), _SOLIDS)

    def cast(
        self, origin: Floats, direction: Floats, reach: float, ignored: Collection[int], triggers: bool
    ) -> Hit | None:
        wanted = self._filter(rp.QueryFilter() if triggers else _SOLIDS, ignored)
        ray = rp.Ray(origin.tolist(), direction.tolist())
        if found := self._current_queries().cast_ray_and_get_normal(ray, min(reach, 1e30), True, wanted):
            distance = found[1].time_of_impact
            normal = np.array(tuple(found[1].normal)) if distance else -direction
            return Hit(self._entity_of[found[0]], origin + direction * distance, normal, distance)
        return None

    def sweep(self, origin: Floats, direction: Floats, reach: float, radius: float, ignored: Collection[int]) -> float:
        """How far a ball gets before it meets something static."""
        walls = self._filter(
            rp.QueryFilter(rp.QueryFilterFlags.ONLY_FIXED | rp.QueryFilterFlags.EXCLUDE_SENSORS), ignored
        )
        options = rp.ShapeCastOptions(reach, stop_at_penetration=False)
        start, ball = rp.Isometry3(origin.tolist()), rp.SharedShape.ball(radius)
        found = self._current_queries().cast_shape(start, direction.tolist(), ball, options, walls)
        return found[1].time_of_impact if found else reach


def _recipe(held: dict[type, Any]) -> tuple[Any, ...]:
    """Empty for an entity that physics has no part in."""
    body, collider, character = held.get(Body), held.get(Collider), held.get(Character)
    if Transform not in held or not (body or collider or character):
        return ()
    return (
        held[Transform],
        body and (body.kind, body.mass, body.damping, body.gravity_scale, body.turns, body.fast),
        collider and collider.__getstate__(),
        character and measures(character),
    )


def _launch(mirror: _Mirror) -> None:
    if mirror.body and mirror.kind == "dynamic":
        mirror.rigid.linvel = rp.Vec3(*mirror.body.velocity)
        mirror.rigid.angvel = rp.Vec3(*map(math.radians, mirror.body.spin))
        mirror.rigid.wake_up()


def _read(mirror: _Mirror) -> tuple[float, ...]:
    """A dynamic body's pose. Its velocities go to its `Body` unwatched, since they are not the game's own change."""
    rigid = mirror.rigid
    turn, spin = rigid.rotation, WholeVector(map(math.degrees, rigid.angvel.to_tuple()))
    vars(mirror.body).update(velocity=WholeVector(rigid.linvel.to_tuple()), spin=spin)
    return (*rigid.translation.to_tuple(), turn.i, turn.j, turn.k, turn.w, *mirror.scale.tolist())
