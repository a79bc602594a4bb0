"""The level's colliders as triangles in the world, kept up to date by what has changed."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from operator import is_
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull

from engine.components.agent import Agent
from engine.components.body import Body, Character
from engine.components.collider import Collider
from engine.components.layers import LayerNames
from engine.components.transform_table import POSITION, ROTATION, SCALE
from engine.core.watched import unwatch, watch
from engine.geometry.arrays import Floats, placed
from engine.geometry.mesh import Mesh
from engine.geometry.rotations import compose
from engine.play.physics.compounds import is_all_parts, owner_of
from engine.play.physics.places import Placement, Places
from engine.play.physics.solids import FITTED_BOX, Solid, measure
from engine.world.world import World

_RESTING_SPEED = 0.1


@cache
def _unit(shape: str) -> Floats:
    """(n, 3, 3) corners of a shape that reaches from -1 to 1."""
    mesh = Mesh.box(2) if shape == "box" else Mesh.cylinder(1, 2, 16) if shape == "cylinder" else Mesh.sphere(1, 12)
    return np.asarray(mesh.positions[mesh.triangles], float)


def _corners(solid: Solid) -> Floats:
    x, y, z = solid.half.tolist()
    radius = max(x, z)
    match solid.shape:
        case "mesh":
            return solid.points[solid.triangles]
        case "hull":
            corners: Floats = solid.points[ConvexHull(solid.points, qhull_options="QJ").simplices]
            return corners
        case "box":
            corners = _unit("box") * solid.half
        case "cylinder":
            corners = _unit("cylinder") * (radius, y, radius)
        case "sphere":
            corners = _unit("sphere") * max(x, y, z)
        case "capsule":
            corners = _unit("sphere") * radius + np.sign(_unit("sphere")) * (0, max(y - radius, 0), 0)
    return corners + solid.center


@dataclass(eq=False)
class Obstacle:
    """One collider in one place."""

    corners: Floats
    """(n, 3, 3), of its triangles."""
    is_convex: bool
    layers: LayerNames
    mask: LayerNames | None

    @cached_property
    def bounds(self) -> Floats:
        """The least and greatest x and z."""
        return np.array([self.corners.min(axis=(0, 1))[::2], self.corners.max(axis=(0, 1))[::2]])


class Obstacles:
    """All that is solid, but for what agents and characters carry and for dynamic bodies in motion."""

    def __init__(self, world: World) -> None:
        self._world, self._places = world, Places(world.hierarchy)
        self._known: dict[type, dict[int, Any]] = {kind: {} for kind in (Collider, Body, Agent, Character)}
        self._touched: set[int] = set()
        self._placements: dict[int, Placement] = {}
        self._tumbling: set[int] = set()
        self._owners: dict[int, int] = {}
        """By the entity of each collider that is part of another's body."""
        self.by_entity: dict[int, Obstacle] = {}
        world.hierarchy.link_listeners.append(self._relinked)

    def refresh(self) -> tuple[list[Obstacle], list[Obstacle]]:
        """Those that have gone, and those that have come. One that has moved is among both."""
        self._world.bury_dead()
        for kind in self._known:
            self._notice(kind)
        self._find_owners()
        changed = self._touched | self._tumbling
        for entity in self._touched & self._placements.keys():
            self._places.remove(entity)
            del self._placements[entity]
        solid = [entity for entity in sorted(self._touched) if self._is_solid(entity)]
        for entity, placement in zip(solid, self._places.placements(solid), strict=True):
            self._places.add(entity, placement, is_driven=False)
            self._placements[entity] = placement
        for entity, placement in self._places.moves():
            if math.dist(placement, self._placements[entity]) > 1e-3:
                self._placements[entity] = placement
                changed.add(entity)
        self._tumbling = set(filter(self._is_tumbling, changed))
        standing = sorted((changed & self._placements.keys()) - self._tumbling)
        self._touched |= changed  # If one cannot be measured, none is forgotten.
        come = {entity: self._measure(entity) for entity in standing}
        gone = [self.by_entity.pop(entity) for entity in sorted(changed & self.by_entity.keys())]
        self.by_entity |= come
        self._touched.clear()
        return gone, list(come.values())

    def _notice(self, kind: type) -> None:
        now: dict[int, Any] = self._world.all(kind)
        known, is_shape = self._known[kind], kind in (Collider, Body)
        if list(now) == list(known) and all(map(is_, now.values(), known.values())):
            return
        for entity in now.keys() | known.keys():
            if now.get(entity) is not known.get(entity):
                self._relinked(entity)
                self._touched.add(entity)
                if is_shape and entity in known:
                    unwatch(known[entity], entity, self._touched)
                if is_shape and entity in now:
                    watch(now[entity], entity, self._touched)
        self._known[kind] = now.copy()

    def _relinked(self, entity: int) -> None:
        hierarchy, colliders, bodies = self._world.hierarchy, self._known[Collider], self._known[Body]
        family = (entity, *hierarchy.descendants(entity)) if hierarchy.has_children(entity) else (entity,)
        self._touched.update(member for member in family if member in colliders or member in bodies)

    def _find_owners(self) -> None:
        """A body that gains or loses a part is touched too, as its fitted box may go or come."""
        for entity in list(self._touched):
            self._touched.add(self._owners.pop(entity, entity))
            if entity in self._known[Collider] and (owner := owner_of(self._world, entity)) != entity:
                self._owners[entity] = owner
                self._touched.add(owner)

    def _is_solid(self, entity: int) -> bool:
        known, hierarchy = self._known, self._world.hierarchy
        collider = known[Collider].get(entity, FITTED_BOX if entity in known[Body] else None)
        if collider is None or collider.trigger or entity not in hierarchy or is_all_parts(self._world, entity):
            return False
        return not any(one in known[Agent] or one in known[Character] for one in (entity, *hierarchy.ancestors(entity)))

    def _dynamic_body(self, entity: int) -> Body | None:
        body: Body | None = self._known[Body].get(self._owners.get(entity, entity))
        return body if body and body.kind == "dynamic" else None

    def _is_tumbling(self, entity: int) -> bool:
        body = self._dynamic_body(entity)
        return body is not None and math.hypot(*body.velocity) > _RESTING_SPEED

    def _measure(self, entity: int) -> Obstacle:
        placement, collider = self._placements[entity], self._known[Collider].get(entity, FITTED_BOX)
        solid = measure(self._world, entity, collider, placement[SCALE], needs_inside=bool(self._dynamic_body(entity)))
        unscaled = compose(np.array([(*placement[POSITION], *placement[ROTATION], 1, 1, 1)]))[0]
        corners = placed(_corners(solid), unscaled).reshape(-1, 3, 3)
        return Obstacle(corners, solid.shape != "mesh", collider.layers, collider.mask)
