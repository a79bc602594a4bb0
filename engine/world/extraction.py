"""Everything that is drawn or casts, as arrays."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np

from engine.assets.material import Material
from engine.components.deformers import Morph, Skin
from engine.components.model import Model
from engine.components.proxy_mesh import ProxyMesh
from engine.components.shadow_caster import ShadowCaster
from engine.components.transform import Transform
from engine.core.watched import unwatch, watch
from engine.geometry.arrays import Bools, Floats, Ints, grown
from engine.geometry.bounds import Bounds
from engine.geometry.mesh import Mesh
from engine.geometry.simplify import simplified
from engine.world.draw_keys import MATERIAL_FLOATS, NONE, Look, Looks, material_numbers
from engine.world.hierarchy import Hierarchy
from engine.world.poses import Poses

# Bits of `Drawables.flags`.
CUTOUT = 1  # It casts with holes.
TRANSLUCENT = 2  # It casts tinted or partial shadows.
SKIP_CUTOUT = 4  # Volume lights leave it out.
PROXIED = 8  # A proxy casts for it.
POSED = 16  # A skin or morphs bend it.
DOUBLE_SIDED = 32
TRANSPARENT = 64  # It is drawn blended.

_NO_MATERIAL = (0.0,) * MATERIAL_FLOATS
_caster_fields = attrgetter(*ShadowCaster.field_checks)
_material_fields = attrgetter(*Material.field_checks)


class Drawables:
    """Its arrays are indexed by `Transform.row`. Entities that look alike share a number in `looks`."""

    def __init__(self, hierarchy: Hierarchy, touched: set[int], describe: Callable[[int], str]) -> None:
        self._hierarchy, self._touched = hierarchy, touched
        self._known: dict[int, tuple[int, Material | None]] = {}
        self.looks = Looks()
        self.poses = Poses(hierarchy, describe)
        self.look: Ints = np.zeros(0, np.int32)
        """How each row is seen, or NONE."""
        self.cast: Ints = np.zeros(0, np.int32)
        """How each row casts, or NONE."""
        self.flags: Ints = np.zeros(0, np.uint8)
        self.material: Floats = np.zeros((0, MATERIAL_FLOATS), np.float32)
        self.world_from_mesh: Floats = np.zeros((0, 4, 4))
        self.mirrored: Bools = np.zeros(0, bool)
        self.stretch: Floats = np.zeros(0)
        """The most that each row's matrix lengthens anything."""
        self.bounds = Bounds(0)
        """In the world, of the model and its proxy together."""
        self.local_bounds: Floats = np.zeros((0, 7))
        """In each mesh's own space, as `Bounds.around` gives them."""
        self._used: Bools = np.zeros(0, bool)
        self.changed_at: Ints = np.zeros(0, np.int64)
        """The `revision` at which each row last moved, bent or changed in any other way."""
        self.revision = 0
        self.structure = 0
        """The last revision that did more than move and bend."""
        self.seen_rows: Ints = np.zeros(0, np.intp)
        self.caster_rows: Ints = np.zeros(0, np.intp)
        self.any_flags = 0
        """Every flag that some row has."""

    def __len__(self) -> int:
        return len(self.look)

    def update(self, touched: dict[int, dict[type, Any]], moved: Ints) -> None:
        self._grow(len(self._hierarchy))
        restyled = self._restyle(touched) if touched else []
        bent = self.poses.update()
        rows = moved[self._used.take(moved)]
        if restyled or bent:
            is_changed = np.zeros(len(self), bool)
            is_changed[rows] = is_changed[restyled + bent] = True
            rows = is_changed.nonzero()[0]
        if not len(rows):
            return
        self.revision += 1
        self.changed_at[rows] = self.revision
        if restyled:
            self.structure = self.revision
            self.seen_rows, self.caster_rows = (self.look != NONE).nonzero()[0], (self.cast != NONE).nonzero()[0]
            self.any_flags = int(np.bitwise_or.reduce(self.flags))
        self._place(rows)

    def _grow(self, rows: int) -> None:
        if rows > len(self):
            self.look, self.cast = grown(self.look, rows, NONE), grown(self.cast, rows, NONE)
            for name in (
                "flags",
                "material",
                "world_from_mesh",
                "mirrored",
                "stretch",
                "local_bounds",
                "_used",
                "changed_at",
            ):
                setattr(self, name, grown(getattr(self, name), rows))
            self.bounds.grow(rows)

    def _restyle(self, touched: dict[int, dict[type, Any]]) -> list[int]:
        """Read the touched entities' components again, and return the rows that they had or now have."""
        places: dict[object, int] = {}  # Entities are often spawned alike, and each kind is described once.
        styles: list[tuple[Look | None, Look | None, int, tuple[float, ...]]] = []
        found = []
        for entity, components in touched.items():
            if Transform in components and (Model in components or ProxyMesh in components):
                place = places.setdefault(_kind_of(components) or entity, len(styles))
                if place == len(styles):
                    styles.append(self._describe(entity, components))
                found.append((entity, components, place))

        old_rows = []
        for entity in self._known.keys() & touched.keys():
            row, material = self._known.pop(entity)
            old_rows.append(row)
            if row in self.poses.by_row:
                self.poses.remove(row)
            if material:
                unwatch(material, entity, self._touched)
        cleared = np.array(old_rows, np.intp)
        self.look[cleared] = self.cast[cleared] = NONE
        self.flags[cleared] = self._used[cleared] = 0

        meshes = [tuple(dict.fromkeys(one.mesh for one in style[:2] if one)) for style in styles]
        rows = [components[Transform].row for _, components, _ in found]
        for row, (entity, components, place) in zip(rows, found, strict=True):
            material = components[Model].material if Model in components else None
            self._known[entity] = row, material
            if material:
                watch(material, entity, self._touched)
            if styles[place][2] & POSED:
                self.poses.add(row, meshes[place], components.get(Skin), components.get(Morph))
        if rows:
            at, own = np.array(rows), np.array([place for *_, place in found])
            numbers = [
                (self.looks.number(look, colors), self.looks.number(cast), flags)
                for look, cast, flags, colors in styles
            ]
            self.look[at], self.cast[at], self.flags[at] = np.array(numbers)[own].T
            self.material[at], self._used[at] = np.array([style[3] for style in styles])[own], True
            self.local_bounds[at] = np.array([Bounds.around(both) for both in meshes])[own]
        if old_rows:
            self.looks.keep_only(self.look, self.cast)
        return old_rows + rows

    def _describe(
        self, entity: int, components: dict[type, Any]
    ) -> tuple[Look | None, Look | None, int, tuple[float, ...]]:
        """How an entity is seen, how it casts, its flags and its material's numbers."""
        model: Model | None = components.get(Model)
        caster: ShadowCaster | None = components.get(ShadowCaster)
        casts = caster is not None and caster.enabled and (model is None or model.visible or caster.when_hidden)
        proxy = _proxy_of(model, components.get(ProxyMesh)) if casts else None
        skin, morph = components.get(Skin), components.get(Morph)

        def bends(mesh: Mesh) -> bool:
            return (skin or morph) is not None and self.poses.bends(entity, mesh, skin, morph)

        look = cast = None
        if model:
            look = Look.of(model.mesh, model.material, bends(model.mesh), model.receives_shadows, proxy is not None)
        if proxy:
            cast = Look(proxy, posed=bends(proxy), proxied=True)
        elif casts and look:
            look, cast = look._replace(self_shadowed=True), look.as_caster()
        if model and not model.visible:
            look = None
        flags = 0
        if look:
            flags |= POSED * look.posed | DOUBLE_SIDED * look.double_sided | TRANSPARENT * look.transparent
        if cast and caster:
            flags |= POSED * cast.posed | PROXIED * cast.proxied | TRANSLUCENT * cast.transparent
            flags |= (CUTOUT | SKIP_CUTOUT * (caster.cutouts == "skip")) * cast.has_holes
        return look, cast, flags, material_numbers(model.material) if model else _NO_MATERIAL

    def _place(self, rows: Ints) -> None:
        matrices = self._hierarchy.world_from_local.take(rows, axis=0)
        if self.any_flags & POSED:
            for place in (self.flags[rows] & POSED).nonzero()[0].tolist():
                matrices[place], self.local_bounds[rows[place]] = self.poses.placement(int(rows[place]))
        self.world_from_mesh[rows] = matrices
        determinants, self.stretch[rows] = self.bounds.place(rows, self.local_bounds.take(rows, axis=0), matrices)
        self.mirrored[rows] = determinants < 0


def _kind_of(components: dict[type, Any]) -> object:
    """What is equal for entities that are described alike; None if this one may be like no other."""
    if ProxyMesh in components or Skin in components or Morph in components:
        return None
    model, caster = components[Model], components.get(ShadowCaster)
    surface = _material_fields(model.material)
    return model.mesh, model.visible, model.receives_shadows, surface, caster and _caster_fields(caster)


def _proxy_of(model: Model | None, proxy: ProxyMesh | None) -> Mesh | None:
    if proxy is None or not proxy.enabled:
        return None
    if proxy.mesh or not (model and proxy.triangles):
        return proxy.mesh
    simpler = simplified(model.mesh, proxy.triangles)
    return None if simpler is model.mesh else simpler
