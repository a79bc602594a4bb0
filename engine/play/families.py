"""Entities together with all that they carry."""

from collections.abc import Iterable

from engine.scene.world import World


def with_descendants(world: World, entities: int | Iterable[int]) -> set[int]:
    """These entities, which must exist, and their descendants."""
    family = set()
    for entity in entities if isinstance(entities, Iterable) else (entities,):
        world.components(entity)
        family |= {entity, *world.hierarchy.descendants(entity)}
    return family
