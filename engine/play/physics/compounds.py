"""Which body a collider is part of."""

from engine.components.body import Body, Character
from engine.components.collider import Collider
from engine.components.model import Model
from engine.world.world import World


def owner_of(world: World, entity: int) -> int:
    """The entity if it has a `Body` or `Character`, or else its nearest ancestor that does, or else itself."""
    if entity in world.hierarchy:
        for member in (entity, *world.hierarchy.ancestors(entity)):
            if Body in (held := world.entities.get(member, ())) or Character in held:
                return member
    return entity


def parts_of(world: World, owner: int) -> list[int]:
    """The other entities whose colliders are part of it."""
    colliders, family = world.all(Collider), world.hierarchy.descendants(owner)
    return [member for member in family if member in colliders and owner_of(world, member) == owner]


def is_all_parts(world: World, owner: int) -> bool:
    """Whether it is a body whose solid parts take the place of a fitted box."""
    held = world.entities[owner]
    if Body not in held or Collider in held or Model in held:
        return False
    return not all(world.get(part, Collider).trigger for part in parts_of(world, owner))
