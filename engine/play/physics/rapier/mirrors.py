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
from engine.play.physics.places import Placement
from engine.play.physics.rapier.shapes import collider_of, isometry, shape_of
from engine.play.physics.rapier.walker import Walker, measures
from engine.play.physics.solids import Solid, measure
from engine.world.world import World

_FITTED_BOX = Collider()
BUILDERS = {
    "dynamic": rp.RigidBody.dynamic,
    "kinematic": rp.RigidBody.kinematic_position_based,
    "static": rp.RigidBody.fixed,
}


def recipe_of(held: dict[type, Any]) -> tuple[Any, ...]:
    """All that a mirror must be rebuilt for a change in. It is empty for an entity that physics has no part in."""
    body, collider, character = held.get(Body), held.get(Collider), held.get(Character)
    if Transform not in held or not (body or collider or character):
        return ()
    return (
        held[Transform],
        body and (body.kind, body.mass, body.damping, body.gravity_scale, body.turns, body.fast),
        collider and collider.__getstate__(),
        character and measures(character),
    )


@dataclass(eq=False)
class Mirror:
    """One entity in rapier."""

    entity: int
    recipe: tuple[Any, ...]
    kind: BodyKind
    trigger: bool
    scale: Placement
    handle: rp.RigidBodyHandle
    rigid: rp.RigidBody
    part_handle: rp.ColliderHandle
    part: rp.Collider
    walker: Walker | None
    slot: int = 0
    """In `Places`."""
    touching: dict[int, None] = field(default_factory=dict)

    def follow(self, world: World, placement: Placement) -> bool:
        """Go where the game has put the entity. Returns whether it has gone there at once."""
        scale = placement[SCALE]
        if self.walker:
            if math.dist(self.rigid.translation.to_tuple(), placement[POSITION]) <= 1e-4:
                return False
            self.rigid.translation = rp.Vec3(*placement[POSITION])
            self.walker.lose_footing()
        elif scale != self.scale and any(abs(new / old - 1) > 1e-4 for new, old in zip(scale, self.scale, strict=True)):
            # The contacts are kept, or a trigger that pulses would be entered again in every step.
            self.part.shape, self.part.translation_wrt_parent = shape_of(_solid(world, self.entity, self.kind, scale))
            self.scale, self.rigid.position = scale, isometry(placement)
        elif self.kind == "kinematic":
            self.rigid.set_next_kinematic_position(isometry(placement))
            return False
        else:
            self.rigid.position = isometry(placement)
        return True


def build(rapier: rp.PhysicsWorld, world: World, entity: int, placement: Placement) -> Mirror:
    held = world.components(entity)
    body, collider, character = held.get(Body), held.get(Collider, _FITTED_BOX), held.get(Character)
    if character and (body or Collider in held):
        raise UsageError(f"{world.describe(entity)} has a Character, so it takes no Body or Collider")
    kind: BodyKind = "kinematic" if character else body.kind if body else "static"
    if walker := character and Walker(character):
        rigid, part = BUILDERS[kind]().translation(list(placement[POSITION])), rp.Collider.new(walker.shape)
    else:
        rigid = BUILDERS[kind]().position(isometry(placement))
        part = collider_of(_solid(world, entity, kind, placement[SCALE]), collider)
    if body:
        rigid = rigid.linear_damping(body.damping).angular_damping(body.damping).ccd_enabled(body.fast)
        rigid = rigid.gravity_scale(body.gravity_scale).enabled_rotations((body.turns,) * 3)
        part = part.mass(body.mass)
    handle = rapier.add_body(rigid)
    part_handle = rapier.add_collider(part, handle)
    parts = handle, rapier.rigid_bodies[handle], part_handle, rapier.colliders[part_handle]
    return Mirror(entity, recipe_of(held), kind, collider.trigger, placement[SCALE], *parts, walker)


def _solid(world: World, entity: int, kind: BodyKind, scale: Placement) -> Solid:
    collider = world.components(entity).get(Collider, _FITTED_BOX)
    return measure(world, entity, collider, scale, collider.trigger or kind == "dynamic")
