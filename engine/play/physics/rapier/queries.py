"""Rays, sweeps and overlaps.

Rapier's tree of colliders is right after each step, but to take in one later move it measures every collider again. So
while few have moved, each has a stand-in in a second, small world, and queries ask both.
"""

from collections.abc import Collection, Iterator

import numpy as np
import rapier3d as rp

from engine.components.body import Hit
from engine.core.triples import Triple
from engine.geometry.arrays import Floats
from engine.play.physics.rapier.mirrors import BUILDERS, Mirror

ALL, SOLIDS = rp.QueryFilter(), rp.QueryFilter(rp.QueryFilterFlags.EXCLUDE_SENSORS)
_WALLS = rp.QueryFilter(rp.QueryFilterFlags.ONLY_FIXED | rp.QueryFilterFlags.EXCLUDE_SENSORS)
_COLLIDERS_A_STAND_IN = 80
"""Making a stand-in costs as much as measuring so many colliders."""


class Queries:
    def __init__(self, rapier: rp.PhysicsWorld, entity_of: dict[rp.ColliderHandle, int]) -> None:
        self._rapier, self._entity_of = rapier, entity_of
        self._annex = rp.PhysicsWorld()
        self._moved: dict[int, Mirror] = {}
        """Those that neither world has in the right place."""
        self._stand_ins: dict[int, rp.RigidBodyHandle] = {}
        self._stands_for: dict[rp.ColliderHandle, int] = {}

    def note_move(self, mirror: Mirror) -> None:
        """It is new, or has a new place or shape."""
        self.forget(mirror.entity)
        self._moved[mirror.entity] = mirror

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
            handle = self._stand_ins[entity] = self._annex.add_body(
                BUILDERS[mirror.kind](position=mirror.rigid.position)
            )
            part = rp.Collider.new(mirror.part.shape).translation(mirror.part.translation_wrt_parent or (0, 0, 0))
            self._stands_for[self._annex.add_collider(part.sensor(mirror.trigger), handle)] = entity
        self._annex.update_query_pipeline()
        self._moved.clear()

    def _trees(
        self, wanted: rp.QueryFilter, ignored: Collection[int]
    ) -> Iterator[tuple[rp.QueryPipeline, rp.QueryFilter, dict[rp.ColliderHandle, int]]]:
        """Each tree to ask, with its filter and its colliders' entities."""
        if self._moved:
            self._take_moves()
        entity_of, stands_for, stand_ins = self._entity_of, self._stands_for, self._stand_ins

        def counts(handle: rp.ColliderHandle, _: rp.Collider) -> bool:
            return (entity := entity_of[handle]) not in ignored and entity not in stand_ins

        yield self._rapier.query_pipeline, wanted.predicate(counts) if ignored or stand_ins else wanted, entity_of
        if stand_ins:
            wanted = wanted.predicate(lambda handle, _: stands_for[handle] not in ignored) if ignored else wanted
            yield self._annex.query_pipeline, wanted, stands_for

    def overlapping(self, shape: rp.SharedShape, position: rp.Vec3, wanted: rp.QueryFilter) -> list[int]:
        entities: list[int] = []
        pose = rp.Isometry3(position)
        for tree, kept, entity_of in self._trees(wanted, ()):
            found: list[rp.ColliderHandle] = []
            tree.intersect_shape(pose, shape, found.append, kept)
            entities += map(entity_of.__getitem__, found)
        return sorted(entities)

    def within(self, center: Triple, radius: float) -> list[int]:
        return self.overlapping(rp.SharedShape.ball(radius), rp.Vec3(*center), SOLIDS)

    def cast(
        self, origin: Triple, direction: Triple, reach: float, ignored: Collection[int], triggers: bool
    ) -> Hit | None:
        ray, reach, nearest = rp.Ray(origin, direction), min(reach, 1e30), None
        for tree, kept, entity_of in self._trees(ALL if triggers else SOLIDS, ignored):
            if found := tree.cast_ray_and_get_normal(ray, reach, True, kept):
                reach, nearest = found[1].time_of_impact, (entity_of[found[0]], found[1].normal)
        if not nearest:
            return None
        (x, y, z), (dx, dy, dz), (entity, normal) = origin, direction, nearest
        point = x + dx * reach, y + dy * reach, z + dz * reach
        return Hit(entity, np.array(point), np.array(normal.to_tuple() if reach else (-dx, -dy, -dz)), reach)

    def sweep(self, origin: Floats, direction: Floats, reach: float, radius: float, ignored: Collection[int]) -> float:
        """How far a ball gets before it meets something static."""
        start, ball = rp.Isometry3(origin.tolist()), rp.SharedShape.ball(radius)
        for tree, kept, _ in self._trees(_WALLS, ignored):
            options = rp.ShapeCastOptions(reach, stop_at_penetration=False)
            if found := tree.cast_shape(start, direction.tolist(), ball, options, kept):
                reach = found[1].time_of_impact
        return reach
