"""The part of `App` that makes, finds and changes entities."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar, overload

from numpy.typing import ArrayLike

from engine.components.name import Name
from engine.components.transform import Transform
from engine.core import checks
from engine.core.callbacks import check_function
from engine.core.errors import UsageError, suggestion
from engine.play import bulk, families
from engine.play.mistakes import check_components
from engine.world.world import World

if TYPE_CHECKING:
    from engine.assets.files import Progress

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")
F = TypeVar("F")
G = TypeVar("G")
H = TypeVar("H")
Path = str | os.PathLike[str]


class AppEntities:
    """A base of `App`."""

    world: World
    """The esper world, and its mirror in arrays."""
    _closed: bool

    def _check_open(self) -> None:
        if self._closed:
            raise UsageError("this App has been closed, as run() does when it ends: make a new one")

    def spawn(self, *components: object) -> int:
        """Make an entity of these components. It gets a `Transform` at the origin if it has none."""
        self._check_open()
        check_components(components)
        if Transform not in map(type, components):
            components = (Transform(), *components)
        return self.world.spawn(*components)

    def spawn_many(
        self,
        positions: ArrayLike,
        *components: object,
        rotations: ArrayLike | None = None,
        scales: ArrayLike = 1.0,
        parent: int | None = None,
    ) -> list[int]:
        """Make an entity at each of (n, 3) positions. Each gets a copy of the components; materials stay shared."""
        self._check_open()
        check_components(components)
        return bulk.spawn_many(self.world, positions, components, rotations, scales, parent)

    def transforms(self, entities: Iterable[int]) -> bulk.Transforms:
        """These entities' positions, rotations and scales as arrays that can be read and written."""
        return bulk.Transforms(self.world.get(entity, Transform) for entity in entities)

    def destroy(self, entity: int) -> None:
        """Remove an entity and all that it carries. One that is already gone is left alone."""
        self.world.destroy(checks.entity("what is destroyed", entity))

    def exists(self, entity: int) -> bool:
        """Whether it has been spawned and not destroyed."""
        return entity in self.world.entities

    def get(self, entity: int, kind: type[C]) -> C:
        """The entity's component of that type."""
        return self.world.get(entity, kind)

    def has(self, entity: int, kind: type) -> bool:
        """Whether the entity exists and has a component of that type."""
        return entity in self.world.all(kind)

    def add(self, entity: int, *components: object) -> None:
        """Give an entity components, in place of any that it has of the same types.

        An entity with no `Model` shares a `ShadowCaster` or `ProxyMesh.simplified` with the models that it carries.
        """
        check_components(components)
        families.add(self.world, entity, components)

    def remove(self, entity: int, kind: type[C]) -> C:
        """Take a component from an entity, and from the models that it shares it with, and return it."""
        return families.remove(self.world, entity, kind)

    def find(self, name: str, within: int | None = None) -> int:
        """The first entity with that `Name`, in the whole world or under the entity `within`."""
        for entity in self.world.named(name, within):
            return entity
        raise UsageError(
            f"nothing is named {name!r}: {suggestion(name, (n.text for n in self.world.all(Name).values()))}"
        )

    def children(self, entity: int, *, recursive: bool = False) -> list[int]:
        """The entities whose parent it is. With `recursive`, all that it carries, parents before their children."""
        return families.children(self.world, entity, checks.flag("recursive", recursive))

    def hide(self, entity: int) -> None:
        """Make its model, and each that it carries, invisible. Their lights, colliders and sounds carry on."""
        families.hide(self.world, entity)

    def show(self, entity: int) -> None:
        """Undo `hide`. A part under it that was hidden by itself stays hidden."""
        families.show(self.world, entity)

    def tint(self, entity: int, color: checks.Color = "white") -> None:
        """Set the `tint` of its model and of each that it carries. No material changes, and white undoes it."""
        color = checks.rgba("the tint", color)
        for model in families.models(self.world, entity):
            model.tint = color

    @overload
    def each(self, a: type[A], /) -> Iterator[tuple[int, A]]: ...
    @overload
    def each(self, a: type[A], b: type[B], /) -> Iterator[tuple[int, A, B]]: ...
    @overload
    def each(self, a: type[A], b: type[B], c: type[C], /) -> Iterator[tuple[int, A, B, C]]: ...
    @overload
    def each(self, a: type[A], b: type[B], c: type[C], d: type[D], /) -> Iterator[tuple[int, A, B, C, D]]: ...
    @overload
    def each(
        self, a: type[A], b: type[B], c: type[C], d: type[D], e: type[E], /
    ) -> Iterator[tuple[int, A, B, C, D, E]]: ...
    @overload
    def each(
        self, a: type[A], b: type[B], c: type[C], d: type[D], e: type[E], f: type[F], /
    ) -> Iterator[tuple[int, A, B, C, D, E, F]]: ...
    @overload
    def each(
        self, a: type[A], b: type[B], c: type[C], d: type[D], e: type[E], f: type[F], g: type[G], /
    ) -> Iterator[tuple[int, A, B, C, D, E, F, G]]: ...
    @overload
    def each(
        self, a: type[A], b: type[B], c: type[C], d: type[D], e: type[E], f: type[F], g: type[G], h: type[H], /
    ) -> Iterator[tuple[int, A, B, C, D, E, F, G, H]]: ...
    def each(self, *kinds: type) -> Iterator[tuple[Any, ...]]:
        """Each entity that has all these components, and them. The loop may spawn and destroy as it goes."""
        tables: list[dict[int, Any]] = [
            self.world.all(checks.instance(type)("each kind of component", kind)) for kind in kinds
        ]
        fewest = min(tables, key=len)
        for entity in sorted(fewest):
            if all(entity in table for table in tables):
                yield entity, *(table[entity] for table in tables)

    def count(self, kind: type) -> int:
        """How many entities have a component of that type."""
        return len(self.world.all(checks.instance(type)("the kind of component", kind)))

    def load(
        self, path: Path, *, root: Path | None = None, physical_lights: bool = False, progress: Progress | None = None
    ) -> int:
        """Spawn a level or model from a file, and return the entity that carries it all.

        Args:
            path: a glTF, GLB, OBJ, STL or PLY file.
            root: a folder that the file may read from, besides its own.
            physical_lights: keep the file's lux and candela, instead of scaling its lights to suit the exposure.
            progress: called as `progress(share, doing)` while it loads, with a share from 0 to 1.
        """
        from engine.levels.loading import load

        self._check_open()
        if progress is not None:
            check_function(progress, "progress", "share", "doing")
        return load(self.world, path, root=root, physical_lights=physical_lights, progress=progress)

    def save(self, path: Path) -> None:
        """Write the world as a level that `load` reads."""
        from engine.levels.saving import save

        self._check_open()  # Closing empties the world, which would then be written over a good file.
        save(self.world, path)
