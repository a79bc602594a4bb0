"""Entities as rapier's bodies and colliders."""

import math
from dataclasses import dataclass, field
from typing import Any

import rapier3d as rp

from engine.components.body import Body, BodyKind, Character
from engine.components.collider import Collider
from engine.components.transform import Transform
from engine.components.transform_table import POSITION, SCALE
from engine.core.errors import UsageError
from engine.play.physics.compounds import is_all_parts
from engine.play.physics.places import Placement
from engine.play.physics.rapier.groups import Groups
from engine.play.physics.rapier.shapes import collider_of, isometry, shape_of
from engine.play.physics.rapier.walker import Walker, measures
from engine.play.physics.solids import FITTED_BOX, measure
from engine.world.world import World

BUILDERS = {
    "dynamic": rp.RigidBody.dynamic,
    "kinematic": rp.RigidBody.kinematic_position_based,
    "static": rp.RigidBody.fixed,
}


def recipe_of(world: World, entity: int) -> tuple[Any, ...]:
    """All that a mirror must be rebuilt for a change in. It is empty for an entity that physics has no part in."""
    if entity not in world.entities or Transform not in (held := world.entities[entity]):
        return ()
    body, collider, character = held.get(Body), held.get(Collider), held.get(Character)
    if not (body or collider or character):
        return ()
    return (
        held[Transform],
        body and (body.kind, body.mass, body.damping, body.gravity_scale, body.turns, body.fast),
        collider and collider.__getstate__(),
        character and measures(character),
        is_all_parts(world, entity),
    )


@dataclass(eq=False)
class Mirror:
    """One entity in rapier: a body with its collider, or one more collider on its `owner`'s body."""

    entity: int
    recipe: tuple[Any, ...]
    kind: BodyKind
    trigger: bool
    walls: bool
    scale: Placement
    handle: rp.RigidBodyHandle
    rigid: rp.RigidBody
    walker: Walker | None
    owner: "Mirror | None"
    seat: rp.Isometry3
    """Where the entity is on the body."""
    center: list[float] = field(default_factory=lambda: [0.0] * 3)
    """Of the shape, from the entity."""
    part_handle: rp.ColliderHandle | None = None
    part: rp.Collider | None = None
    """None for a body that is all `members`."""
    members: list["Mirror"] = field(default_factory=list)
    """Those that it owns."""
    slot: int = 0
    """In `Places`."""
    touching: dict[int, None] = field(default_factory=dict)

    def follow(self, world: World, placement: Placement) -> bool:
        """Go where the game has put the entity. Returns whether it has gone there at once."""
        if self.walker:
            if math.dist(self.rigid.translation.to_tuple(), placement[POSITION]) <= 1e-4:
                return False
            self.rigid.translation = rp.Vec3(*placement[POSITION])
            self.walker.lose_footing()
        elif placement[SCALE] != self.scale and self._rescale(world, placement[SCALE]):
            self.rigid.position = isometry(placement)
        elif self.kind == "kinematic":
            self.rigid.set_next_kinematic_position(isometry(placement))
            return False
        else:
            self.rigid.position = isometry(placement)
        return True

    def reseat(self, world: World, placement: Placement, of_owner: Placement) -> None:
        """Go where the game has put the entity on its owner."""
        self._rescale(world, placement[SCALE])
        self.seat = _seat(self.owner or self, placement, of_owner)
        self._place_part()

    def weigh(self, mass: float) -> None:
        """Share a body's mass among its solid colliders, by their volumes."""
        parts = [(mirror.part, mirror.trigger) for mirror in (self, *self.members) if mirror.part]
        is_hollow = all(trigger for _, trigger in parts)
        volumes = [max(part.volume, 1e-12) if is_hollow or not trigger else 0.0 for part, trigger in parts]
        total = sum(volumes)
        for (part, _), volume in zip(parts, volumes, strict=True):
            part.mass = mass * volume / total
        self.rigid.wake_up()

    def _rescale(self, world: World, scale: Placement) -> bool:
        if all(abs(new / old - 1) <= 1e-4 for new, old in zip(scale, self.scale, strict=True)):
            return False
        if self.part:  # The contacts are kept, or a trigger that pulses would be entered again in every step.
            self.part.shape, self.center = _shape(world, self.entity, self.kind, scale)
            self._place_part()
        self.scale = scale
        return True

    def _place_part(self) -> None:
        if self.part:
            self.part.position_wrt_parent = on_body = self.seat * rp.Isometry3(self.center)
            self.part.position = self.rigid.position * on_body


def build(rapier: rp.PhysicsWorld, world: World, groups: Groups, entity: int, placement: Placement) -> Mirror:
    held, recipe = world.components(entity), recipe_of(world, entity)
    body, collider, character = held.get(Body), held.get(Collider, FITTED_BOX), held.get(Character)
    if character and (body or Collider in held):
        raise UsageError(f"{world.describe(entity)} has a Character, so it takes no Body or Collider")
    kind: BodyKind = "kinematic" if character else body.kind if body else "static"
    meets, scale = groups.of((character or collider).layers, (character or collider).mask), placement[SCALE]
    part, center, is_all_members = None, [0.0] * 3, recipe[-1]
    if walker := character and Walker(character, meets):
        rigid, part = BUILDERS[kind]().translation(list(placement[POSITION])), rp.Collider.new(walker.shape)
    else:
        rigid = BUILDERS[kind]().position(isometry(placement))
        if not is_all_members:
            shape, center = _shape(world, entity, kind, scale)
            part = collider_of(shape, collider).translation(center)
    if body:
        rigid = rigid.linear_damping(body.damping).angular_damping(body.damping).ccd_enabled(body.fast)
        rigid = rigid.gravity_scale(body.gravity_scale).enabled_rotations((body.turns,) * 3)
        part = part and part.mass(body.mass)
    handle = rapier.add_body(rigid)
    on_body = handle, rapier.rigid_bodies[handle], walker, None, rp.Isometry3(), center
    mirror = Mirror(entity, recipe, kind, collider.trigger, collider.walls, scale, *on_body)
    return _with_part(rapier, mirror, part.collision_groups(meets)) if part else mirror


def build_member(
    rapier: rp.PhysicsWorld, world: World, groups: Groups, entity: int, owner: Mirror, placements: list[Placement]
) -> Mirror:
    """The placements are its own and its owner's."""
    collider, scale, seat = world.get(entity, Collider), placements[0][SCALE], _seat(owner, *placements)
    shape, center = _shape(world, entity, owner.kind, scale)
    part = collider_of(shape, collider).collision_groups(groups.of(collider.layers, collider.mask))
    on_body = owner.handle, owner.rigid, None, owner, seat, center
    mirror = Mirror(entity, recipe_of(world, entity), owner.kind, collider.trigger, collider.walls, scale, *on_body)
    owner.members.append(mirror)
    return _with_part(rapier, mirror, part.position(seat * rp.Isometry3(center)))


def _with_part(rapier: rp.PhysicsWorld, mirror: Mirror, part: rp.ColliderBuilder) -> Mirror:
    mirror.part_handle = rapier.add_collider(part, mirror.handle)
    mirror.part = rapier.colliders[mirror.part_handle]
    return mirror


def _seat(owner: Mirror, placement: Placement, of_owner: Placement) -> rp.Isometry3:
    base = rp.Isometry3(list(of_owner[POSITION])) if owner.walker else isometry(of_owner)
    seat: rp.Isometry3 = base.inverse() * isometry(placement)
    return seat


def _shape(world: World, entity: int, kind: BodyKind, scale: Placement) -> tuple[rp.SharedShape, list[float]]:
    collider = world.components(entity).get(Collider, FITTED_BOX)
    return shape_of(measure(world, entity, collider, scale, collider.trigger or kind == "dynamic"))
