"""Everything that is drawn or casts, as arrays."""

from collections.abc import Callable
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
from engine.scene.hierarchy import Hierarchy
from engine.scene.looks import MATERIAL_FLOATS, Look, Registry, material_numbers
from engine.scene.poses import Poses

NONE = -1

# Bits of `Drawables.flags`.
CUTOUT = 1  # It casts with holes.
TRANSLUCENT = 2  # It casts tinted or partial shadows.
SKIP_CUTOUT = 4  # Volume lights leave it out.
PROXIED = 8  # A proxy casts for it.
POSED = 16  # A skin or morphs bend it.
DOUBLE_SIDED = 32
TRANSPARENT = 64  # It is drawn blended.

_NO_MATERIAL = (0.0,) * MATERIAL_FLOATS


class Drawables:
    """Its arrays are indexed by `Transform.row`. Entities that look alike share a number in `looks`."""

    def __init__(self, hierarchy: Hierarchy, touched: set[int], describe: Callable[[int], str]) -> None:
        self._hierarchy, self._touched = hierarchy, touched
        self._known: dict[int, tuple[int, Material | None, Look | None, Look | None]] = {}
        self.looks: Registry[Look] = Registry()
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
        rows = moved[self._used[moved]]
        if restyled or bent:
            rows = np.union1d(rows, np.array(restyled + bent, np.intp))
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
        described = [
            (entity, components, self._describe(entity, components))
            for entity, components in touched.items()
            if Transform in components and (Model in components or ProxyMesh in components)
        ]
        left = [(entity, *self._known.pop(entity)) for entity in touched if entity in self._known]
        old_rows = [row for _, row, *_ in left]
        self.look[old_rows] = self.cast[old_rows] = NONE
        self.flags[old_rows] = self._used[old_rows] = 0
        for entity, row, material, *_ in left:
            self.poses.remove(row)
            if material:
                unwatch(material, entity, self._touched)

        rows, styles, materials, boxes = [], [], [], []
        for entity, components, (look, cast, flags) in described:
            model: Model | None = components.get(Model)
            row, material = components[Transform].row, model.material if model else None
            self._known[entity] = row, material, look, cast
            if material:
                watch(material, entity, self._touched)
            meshes = tuple(dict.fromkeys(one.mesh for one in (look, cast) if one))
            if flags & POSED:
                self.poses.add(row, meshes, components.get(Skin), components.get(Morph))
            rows.append(row)
            styles.append((self.looks.hold(look) if look else NONE, self.looks.hold(cast) if cast else NONE, flags))
            materials.append(material_numbers(material) if material else _NO_MATERIAL)
            boxes.append(Bounds.around(meshes))
        for *_, look, cast in left:  # Released last, so that a look still in use keeps its number.
            self.looks.release(look, cast)
        if rows:
            self.look[rows], self.cast[rows], self.flags[rows] = np.array(styles).T
            self.material[rows], self.local_bounds[rows], self._used[rows] = materials, boxes, True
        return old_rows + rows

    def _describe(self, entity: int, components: dict[type, Any]) -> tuple[Look | None, Look | None, int]:
        """How an entity is seen, how it casts, and its flags."""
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
            cast = look.as_caster()
        if model and not model.visible:
            look = None
        flags = 0
        if look:
            flags |= POSED * look.posed | DOUBLE_SIDED * look.double_sided | TRANSPARENT * look.transparent
        if cast and caster:
            flags |= POSED * cast.posed | PROXIED * cast.proxied | TRANSLUCENT * cast.transparent
            flags |= (CUTOUT | SKIP_CUTOUT * (caster.cutouts == "skip")) * cast.has_holes
        return look, cast, flags

    def _place(self, rows: Ints) -> None:
        matrices = self._hierarchy.world_from_local.take(rows, axis=0)
        if self.any_flags & POSED:
            for place in (self.flags[rows] & POSED).nonzero()[0].tolist():
                matrices[place], self.local_bounds[rows[place]] = self.poses.placement(int(rows[place]))
        self.world_from_mesh[rows] = matrices
        determinants, self.stretch[rows] = self.bounds.place(rows, self.local_bounds.take(rows, axis=0), matrices)
        self.mirrored[rows] = determinants < 0


def _proxy_of(model: Model | None, proxy: ProxyMesh | None) -> Mesh | None:
    if proxy is None or not proxy.enabled:
        return None
    if proxy.mesh or not (model and proxy.triangles):
        return proxy.mesh
    simpler = simplified(model.mesh, proxy.triangles)
    return None if simpler is model.mesh else simpler
