"""Rays, sweeps and overlaps.

Rapier's tree of colliders is right after each step, but to take in one later move it measures every collider again. So
while few have moved, each has a stand-in in a second, small world, and queries ask both.
"""

from collections.abc import Container, Iterable, Iterator

import numpy as np
import rapier3d as rp

from engine.components.body import Hit
from engine.core.triples import Triple
from engine.play.physics.places import Placement
from engine.play.physics.rapier.groups import Groups
from engine.play.physics.rapier.mirrors import BUILDERS, Mirror
from engine.play.physics.rapier.shapes import isometry, shape_of
from engine.play.physics.solids import Solid

ALL, SOLIDS = rp.QueryFilter(), rp.QueryFilter(rp.QueryFilterFlags.EXCLUDE_SENSORS)
_COLLIDERS_A_STAND_IN = 80
"""Making a stand-in costs as much as measuring so many colliders."""


class Queries:
    def __init__(self, rapier: rp.PhysicsWorld, entity_of: dict[rp.ColliderHandle, int], groups: Groups) -> None:
        self._rapier, self._entity_of, self._groups = rapier, entity_of, groups
        self._annex = rp.PhysicsWorld()
        self._moved: dict[int, Mirror] = {}
        """Those that neither world has in the right place."""
        self._stand_ins: dict[int, rp.RigidBodyHandle] = {}
        self._stands_for: dict[rp.ColliderHandle, int] = {}

    def note_move(self, mirror: Mirror) -> None:
        """It is new, or has a new place or shape."""
        self.forget(mirror.entity)
        self._moved[mirror.entity] = mirror
        for member in mirror.members:
            self.note_move(member)

    def forget(self, entity: int) -> None:
        self._moved.pop(entity, None)
        if entity in self._stand_ins:
            handle = self._stand_ins.pop(entity)
            del self._stands_for[self._annex.rigid_bodies[handle].colliders[0]]
            self._annex.remove_body(handle)

    def forget_moves(self) -> None:
        """Rapier's own tree has taken them all in."""
        self._moved.clear()
        if self._stand_ins:
            self._annex.clear()
            self._stand_ins.clear()
            self._stands_for.clear()

    def _take_moves(self) -> None:
        if (len(self._moved) + len(self._stand_ins)) * _COLLIDERS_A_STAND_IN > len(self._entity_of):
            self._rapier.update_query_pipeline()
            self.forget_moves()
            return
        for entity, mirror in self._moved.items():
            if real := mirror.part:
                pose = mirror.rigid.position * real.position_wrt_parent
                handle = self._stand_ins[entity] = self._annex.add_body(BUILDERS[mirror.kind](position=pose))
                part = rp.Collider.new(real.shape, sensor=mirror.trigger, collision_groups=real.collision_groups)
                self._stands_for[self._annex.add_collider(part, handle)] = entity
        self._annex.update_query_pipeline()
        self._moved.clear()

    def _trees(
        self, wanted: rp.QueryFilter, ignored: Container[int], mask: Iterable[str] | None
    ) -> Iterator[tuple[rp.QueryPipeline, rp.QueryFilter, dict[rp.ColliderHandle, int]]]:
        """Each tree to ask, with its filter and its colliders' entities."""
        if self._moved:
            self._take_moves()
        if mask is not None:
            wanted = self._groups.narrowed(wanted, mask)
        entity_of, stands_for, stand_ins = self._entity_of, self._stands_for, self._stand_ins

        def counts(handle: rp.ColliderHandle, _: rp.Collider) -> bool:
            return (entity := entity_of[handle]) not in ignored and entity not in stand_ins

        yield self._rapier.query_pipeline, wanted.predicate(counts) if ignored or stand_ins else wanted, entity_of
        if stand_ins:
            wanted = wanted.predicate(lambda handle, _: stands_for[handle] not in ignored) if ignored else wanted
            yield self._annex.query_pipeline, wanted, stands_for

    def overlapping(
        self, shape: rp.SharedShape, position: rp.Vec3, wanted: rp.QueryFilter, mask: Iterable[str] | None = None
    ) -> list[int]:
        entities: list[int] = []
        pose = rp.Isometry3(position)
        for tree, kept, entity_of in self._trees(wanted, (), mask):
            found: list[rp.ColliderHandle] = []
            tree.intersect_shape(pose, shape, found.append, kept)
            entities += map(entity_of.__getitem__, found)
        return sorted(entities)

    def within(self, center: Triple, radius: float, mask: Iterable[str] | None) -> list[int]:
        return self.overlapping(rp.SharedShape.ball(radius), rp.Vec3(*center), SOLIDS, mask)

    def cast(
        self,
        origin: Triple,
        direction: Triple,
        reach: float,
        ignored: Container[int],
        triggers: bool,
        mask: Iterable[str] | None,
    ) -> Hit | None:
        ray, reach, nearest = rp.Ray(origin, direction), min(reach, 1e30), None
        for tree, kept, entity_of in self._trees(ALL if triggers else SOLIDS, ignored, mask):
            if found := tree.cast_ray_and_get_normal(ray, reach, True, kept):
                reach, nearest = found[1].time_of_impact, (entity_of[found[0]], found[1].normal)
        if not nearest:
            return None
        (x, y, z), (dx, dy, dz), (entity, normal) = origin, direction, nearest
        point = x + dx * reach, y + dy * reach, z + dz * reach
        return Hit(entity, np.array(point), np.array(normal.to_tuple() if reach else (-dx, -dy, -dz)), reach)

    def cast_solid(
        self,
        solid: Solid,
        start: Placement,
        direction: Triple,
        reach: float,
        ignored: Container[int],
        triggers: bool,
        mask: Iterable[str] | None,
    ) -> Hit | None:
        (shape, center), reach, nearest = shape_of(solid), min(reach, 1e30), None
        pose = isometry(start) * rp.Isometry3(center)
        for tree, kept, entity_of in self._trees(ALL if triggers else SOLIDS, ignored, mask):
            if found := tree.cast_shape(pose, direction, shape, rp.ShapeCastOptions(reach), kept):
                reach, point, normal = found[1].time_of_impact, found[1].witness1, found[1].normal1
                facing = np.array(normal.to_tuple()) if reach else -np.array(direction)
                nearest = Hit(entity_of[found[0]], np.array(point.to_tuple()), facing, reach)
        return nearest

    def sweep(
        self,
        origin: Triple,
        direction: Triple,
        reach: float,
        radius: float,
        ignored: Container[int],
        mask: Iterable[str] | None,
    ) -> float:
        """How far a ball gets before it meets something solid. What it is already leaving does not stop it."""
        start, ball = rp.Isometry3(origin), rp.SharedShape.ball(radius)
        for tree, kept, _ in self._trees(SOLIDS, ignored, mask):
            options = rp.ShapeCastOptions(reach, stop_at_penetration=False)
            if found := tree.cast_shape(start, direction, ball, options, kept):
                reach = found[1].time_of_impact
        return reach
