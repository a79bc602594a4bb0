"""Entities together with all that they carry."""

from collections.abc import Iterable
from typing import Any, TypeVar

import esper

from engine.components.model import Model
from engine.components.proxy_mesh import ProxyMesh
from engine.components.shadow_caster import ShadowCaster
from engine.core.errors import UsageError
from engine.world.world import World

C = TypeVar("C")

_SHARED_KINDS = (ShadowCaster, ProxyMesh)
"""They act on a model, so an entity that only carries models shares them with those."""


def with_descendants(world: World, entities: int | Iterable[int]) -> set[int]:
    """These entities, which must exist, and their descendants."""
    family = set()
    for entity in entities if isinstance(entities, Iterable) else (entities,):
        world.components(entity)
        family |= {entity, *world.hierarchy.descendants(entity)}
    return family


def add(world: World, entity: int, components: tuple[object, ...]) -> None:
    """To the entity, and to the models that it shares each with. If one is refused for those, none is added."""
    world.components(entity)
    holders = [(component, _sharers(world, entity, component, components)) for component in components]
    world.activate()
    for component, parts in holders:
        for holder in (entity, *parts):
            esper.add_component(holder, component)


def remove(world: World, entity: int, kind: type[C]) -> C:
    """From the entity, and from the models that it shares it with."""
    component = world.get(entity, kind)
    world.activate()
    for part in _models_under(world, entity) if kind in _SHARED_KINDS else ():
        if world.all(kind).get(part) is component:
            esper.remove_component(part, kind)
    return esper.remove_component(entity, kind)


def children(world: World, entity: int, recursive: bool) -> list[int]:
    world.components(entity)
    return list(world.hierarchy.descendants(entity)) if recursive else world.hierarchy.children(entity)


def models(world: World, entity: int) -> list[Model]:
    """Its own, and all that it carries."""
    held = world.all(Model)
    return [held[member] for member in (entity, *children(world, entity, True)) if member in held]


def hide(world: World, entity: int) -> None:
    """Each model remembers who hid it, so that `show` does not bring out one that was hidden for its own sake."""
    for model in models(world, entity):
        if model.visible or model._hidden_by:
            model._hidden_by = frozenset({entity} if model.visible else {entity, *model._hidden_by})
            model.visible = False


def show(world: World, entity: int) -> None:
    held = world.all(Model)
    for member in (entity, *children(world, entity, True)):
        if (model := held.get(member)) and (model._hidden_by or member == entity):
            # An entity that hid it counts only while it still carries it.
            ancestors = world.hierarchy.ancestors(member) if member in world.hierarchy else ()
            model._hidden_by &= {member, *ancestors} - {entity}
            model.visible = model.visible or not model._hidden_by


def _models_under(world: World, entity: int) -> list[int]:
    """The models that an entity carries, if it has none of its own."""
    if Model in world.components(entity):
        return []
    return [part for part in world.hierarchy.descendants(entity) if part in world.all(Model)]


def _sharers(world: World, entity: int, component: object, added: Iterable[object]) -> list[int]:
    """The other entities that get `component` when it is one of those `added` to `entity`."""
    if type(component) not in _SHARED_KINDS:
        return []
    held: dict[type, Any] = world.components(entity) | {type(one): one for one in added}
    if Model in held or not (parts := _models_under(world, entity)):
        return []
    if ProxyMesh not in held or held[ProxyMesh].mesh is None:
        return parts
    if ShadowCaster not in held:
        cure = "add it to one of the models under it (app.find(name, within=entity)), or use ProxyMesh.simplified"
        raise UsageError(f"{world.describe(entity)} has no Model for a ProxyMesh(mesh) to stand in for: {cure}")
    return []  # With a mesh and a caster of its own, it is an unseen thing that casts.
