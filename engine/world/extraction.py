"""Extraction: the step that turns `Model`, `ShadowCaster` and `ProxyMesh` into arrays.

Only the entities that were touched or moved since the last time are read.
"""

from collections import deque
from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from engine.assets.material import Material, RenderTexture
from engine.components.deformers import Morph, Skin
from engine.components.model import Model
from engine.components.proxy_mesh import ProxyMesh
from engine.components.shadow_caster import ShadowCaster
from engine.components.transform import Transform
from engine.core.watched import unwatch, watch
from engine.geometry.arrays import Bools, Floats, Ints, cofactors, columns_of, grown, length
from engine.geometry.bounds import Bounds
from engine.geometry.distance import furthest_from
from engine.geometry.mesh import Mesh
from engine.geometry.simplify import simplified
from engine.world.draw_keys import MATERIAL, NONE, DrawKey, DrawKeys, glows, material_factors
from engine.world.hierarchy import Hierarchy
from engine.world.layers import LayerMasks
from engine.world.material_code import traits_of
from engine.world.poses import Poses

Touched: TypeAlias = dict[int, dict[type, Any]]
"""The components of each entity that has gained, lost or changed one."""

# Bits of `Drawables.flags`.
CUTOUT = 1  # It casts with holes.
TRANSLUCENT = 2  # It casts tinted or partial shadows.
SKIP_CUTOUT = 4  # Volume lights leave it out.
PROXIED = 8  # A proxy casts for it.
POSED = 16  # A skin or morphs bend it.
DOUBLE_SIDED = 32
TRANSPARENT = 64  # It is drawn blended.
BACKLIT = 128  # Light from behind shows through it.
SHADED = 256  # Its own GLSL shapes its shadow.
DISPLACED = 512  # That GLSL moves its vertices.
TIMED = 1024  # It does either by the time, or its tint is a camera's picture.
_COLORS_SHADOW = TRANSLUCENT | SHADED

_COLUMNS = (
    "flags material proxy_margin world_from_mesh mirrored has_mirrored_joints stretch local_bounds changed_at "
    "_rest_bounds _displacement _used"
)
_caster_fields = attrgetter(*ShadowCaster.field_checks)
_proxy_fields = attrgetter(*ProxyMesh.field_checks)
_material_fields = attrgetter(
    *Material.field_checks.keys() - {"color", "emission", "emission_strength", "metallic", "roughness"}
)
_NO_MATERIAL = MATERIAL.pack()


class _Extracted(NamedTuple):
    """All of an entity that does not depend on where it is, or on its colours."""

    draw_key: DrawKey | None
    shadow_key: DrawKey | None
    flags: int
    proxy_margin: float

    @property
    def displacement(self) -> float:
        return max((key.displacement for key in (self.draw_key, self.shadow_key) if key), default=0)

    @property
    def meshes(self) -> tuple[Mesh, ...]:
        return tuple(dict.fromkeys(key.mesh for key in (self.draw_key, self.shadow_key) if key))


class _Known(NamedTuple):
    row: int
    kind: object
    material: Material | None


class Drawables:
    """Everything that is drawn or casts. Its arrays are indexed by the hierarchy's rows."""

    def __init__(
        self, hierarchy: Hierarchy, layers: LayerMasks, touched: set[int], describe: Callable[[int], str]
    ) -> None:
        self._hierarchy, self._layers, self._touched = hierarchy, layers, touched
        self._known: dict[int, _Known] = {}
        self.keys = DrawKeys()
        self.poses = Poses(hierarchy, describe)
        self.draw_key: Ints = np.zeros(0, np.int32)
        """The number in `keys` of how each row is drawn, or NONE."""
        self.shadow_key: Ints = np.zeros(0, np.int32)
        """The same for how it casts, which is by its proxy if it has one."""
        self.flags: Ints = np.zeros(0, np.uint16)
        self.material: Floats = MATERIAL.zeros(0)
        self.proxy_margin: Floats = np.zeros(0)
        """How far each row's proxy may stray from its model, in the mesh's units."""
        self.world_from_mesh: Floats = np.zeros((0, 4, 4))
        self.mirrored: Bools = np.zeros(0, bool)
        self.has_mirrored_joints: Bools = np.zeros(0, bool)
        """Whether some of each row's triangles may be wound the other way from the rest."""
        self.stretch: Floats = np.zeros(0)
        """The most that each row's matrix lengthens anything."""
        self.bounds = Bounds(0)
        """In the world, of the model and its proxy together."""
        self.local_bounds: Floats = np.zeros((0, 7))
        """In each mesh's own space, as `Bounds.around` gives them."""
        self._rest_bounds: Floats = np.zeros((0, 7))
        self._displacement: Floats = np.zeros(0)
        self._used: Bools = np.zeros(0, bool)
        self._time: float | None = None
        self.changed_at: Ints = np.zeros(0, np.int64)
        """The `revision` at which each row last moved, bent or changed in any other way."""
        self.revision = 0
        self.structure = 0
        """The last revision that did more than move and bend."""
        self.flips = 0
        """Counts the revisions that changed `mirrored` or `has_mirrored_joints`."""
        self.material_revision = 0
        """Counts the changes of `material`. One that no shadow depends on is no `revision`."""
        self.drawn_rows: Ints = np.zeros(0, np.intp)
        self.caster_rows: Ints = np.zeros(0, np.intp)
        self._gathered: deque[tuple[bytes, Bounds]] = deque(maxlen=6)
        self.any_flags = 0
        """Every flag that some row has."""

    def __len__(self) -> int:
        return len(self.draw_key)

    def in_layers(self, rows: Ints, layers: int) -> Ints:
        """Those of the rows that are in any of the layers."""
        chosen: Ints = rows[self.layers.take(rows) & layers != 0]
        return chosen

    def bounds_of(self, rows: Ints) -> Bounds:
        """`bounds[rows]`, for rows that rise. Systems share the result, so none may change it or keep it."""
        if len(rows) and rows.item(-1) - (first := rows.item(0)) == len(rows) - 1:
            return Bounds(self.bounds.numbers[:, first : first + len(rows)])
        key = rows.tobytes()
        for known, bounds in self._gathered:
            if known == key:
                return bounds
        self._gathered.append((key, bounds := self.bounds[rows]))
        return bounds

    @property
    def layers(self) -> Ints:
        return self._layers.by_row

    def extract(self, touched: Touched, moved: Ints) -> None:
        self._grow(len(self._hierarchy))
        reread = self._read(touched) if touched else []
        bent = self.poses.update(moved)
        rows = moved[self._used.take(moved)]
        if reread or len(bent):
            is_changed = np.zeros(len(self), bool)
            is_changed[rows] = is_changed[reread] = is_changed[bent] = True
            rows = is_changed.nonzero()[0]
        if not len(rows):
            return
        self.revision += 1
        self.changed_at[rows] = self.revision
        if reread:
            self.structure, self.any_flags = self.revision, int(np.bitwise_or.reduce(self.flags))
            self.drawn_rows = (self.draw_key != NONE).nonzero()[0]
            self.caster_rows = (self.shadow_key != NONE).nonzero()[0]
        self._place(rows)

    def set_time(self, time: float) -> None:
        """The seconds that shaders see. Shapes and shadows that depend on them change with them."""
        if self.any_flags & TIMED and time != self._time:
            self.revision += 1
            self.changed_at[self.flags & TIMED != 0] = self.revision
        self._time = time

    def _grow(self, rows: int) -> None:
        if rows > len(self):
            self.draw_key, self.shadow_key = grown(self.draw_key, rows, NONE), grown(self.shadow_key, rows, NONE)
            for name in _COLUMNS.split():
                setattr(self, name, grown(getattr(self, name), rows))
            self.bounds.grow(rows)

    def _read(self, touched: Touched) -> list[int]:
        """Read the touched entities' components again. Returns the rows of those that changed in more than colour."""
        places: dict[object, int] = {}  # Entities are often spawned alike, and each kind is read once.
        kinds: list[_Extracted] = []
        found, rows, factors, stale = [], [], [], self._known.keys() & touched.keys()
        for entity, components in touched.items():
            if Transform in components and ((model := components.get(Model)) or ProxyMesh in components):
                layers = self.layers.item(row := self._hierarchy.rows[entity])
                now, old = _Known(row, _kind_of(components, layers), model and model.material), self._known.get(entity)
                rows.append(row)
                factors.append(material_factors(model.material, model.tint) if model else _NO_MATERIAL)
                if old and old.material is now.material and old == now and not self.flags.item(row) & _COLORS_SHADOW:
                    stale.remove(entity)
                    continue
                if (place := places.setdefault(now.kind, len(kinds))) == len(kinds):
                    kinds.append(self._extracted(entity, components, layers))
                found.append((entity, now, place))

        old_rows = self._forget(stale) if stale else []
        if found:
            self._learn(touched, found, kinds)
        if old_rows:
            self.keys.keep_only(self.draw_key, self.shadow_key)
        if rows:
            self.material[rows] = np.frombuffer(b"".join(factors), MATERIAL.dtype)
            self.keys.note_materials(self.draw_key.take(rows).tolist(), factors)
            self.material_revision += 1
        return old_rows + [known.row for _, known, _ in found]

    def _forget(self, entities: set[int]) -> list[int]:
        """Returns the rows that they had."""
        rows = []
        for entity in entities:
            row, _, material = self._known.pop(entity)
            rows.append(row)
            if row in self.poses:
                self.poses.remove(row)
            if material:
                unwatch(material, entity, self._touched)
        cleared = np.array(rows)
        self.draw_key[cleared] = self.shadow_key[cleared] = NONE
        self.flags[cleared] = self._used[cleared] = self.has_mirrored_joints[cleared] = 0
        return rows

    def _learn(self, touched: Touched, found: list[tuple[int, _Known, int]], kinds: list[_Extracted]) -> None:
        """Each entity is `found` with its place among the `kinds`."""
        for entity, known, place in found:
            self._known[entity] = known
            if known.material:
                watch(known.material, entity, self._touched)
            if kinds[place].flags & POSED:
                self.poses.add(known.row, kinds[place].meshes, touched[entity].get(Skin), touched[entity].get(Morph))
        at, own = np.array([known.row for _, known, _ in found]), np.array([place for _, _, place in found])
        numbers = [(self.keys.number(kind.draw_key), self.keys.number(kind.shadow_key), kind.flags) for kind in kinds]
        self.draw_key[at], self.shadow_key[at], self.flags[at] = np.array(numbers)[own].T
        self.proxy_margin[at] = np.array([kind.proxy_margin for kind in kinds])[own]
        self._displacement[at] = np.array([kind.displacement for kind in kinds])[own]
        self._rest_bounds[at], self._used[at] = np.array([Bounds.around(kind.meshes) for kind in kinds])[own], True

    def _extracted(self, entity: int, components: dict[type, Any], layers: int) -> _Extracted:
        model: Model | None = components.get(Model)
        caster: ShadowCaster | None = components.get(ShadowCaster)
        casts = caster is not None and caster.enabled and (model is None or model.visible or caster.when_hidden)
        skin, morph = components.get(Skin), components.get(Morph)

        def bends(mesh: Mesh) -> bool:
            return (skin or morph) is not None and self.poses.bends(entity, mesh, skin, morph)

        drawn = shadow = None
        if model:
            fields = {"receives": model.receives_shadows, "self_shadowed": casts, "layers": layers}
            drawn = DrawKey.of(model.mesh, model.material, model.tint[3] != 1, posed=bends(model.mesh), **fields)
        proxy = _proxy_of(drawn, components.get(ProxyMesh)) if casts else None
        if proxy:
            drawn = drawn and drawn._replace(proxied=True)
            shadow = (drawn or DrawKey(proxy)).as_proxy(proxy, bends(proxy))
        elif casts and drawn:
            shadow = drawn.as_caster()
        if model and not model.visible:
            drawn = None
        flags = _flags(drawn, shadow, bool(caster and caster.cutouts == "skip"))
        margin = _margin(drawn, shadow) if drawn and shadow and proxy else 0
        return _Extracted(drawn, shadow, flags, margin)

    def _place(self, rows: Ints) -> None:
        posed = (self.flags.take(rows) & POSED).nonzero()[0] if self.any_flags & POSED else ()
        if len(posed) < len(rows):
            matrices, local = self._hierarchy.matrices.take(rows), self._rest_bounds.take(rows, axis=0)
            if len(posed):
                matrices[posed], local[posed] = self._place_posed(rows.take(posed))
        else:
            matrices, local = self._place_posed(rows)
        if self.any_flags & DISPLACED and np.count_nonzero(distances := self._displacement.take(rows)):
            local[:, 3:] += _in_mesh_space(distances, matrices)
        self.world_from_mesh[rows], self.local_bounds[rows] = matrices, local
        determinants, self.stretch[rows] = self.bounds.place(rows, local, matrices)
        self._flip(self.mirrored, rows, determinants < 0)
        self._gathered.clear()

    def _place_posed(self, rows: Ints) -> tuple[Floats, Floats]:
        matrices, local, has_mirrored_joints = self.poses.placements(rows)
        self._flip(self.has_mirrored_joints, rows, has_mirrored_joints)
        return matrices, local

    def _flip(self, column: Bools, rows: Ints, values: Bools) -> None:
        if column.take(rows).tobytes() != values.tobytes():
            column[rows], self.flips = values, self.flips + 1


def _in_mesh_space(distances: Floats, matrices: Floats) -> Floats:
    """(n, 4): what half sizes and a radius must grow by, to hold moves of these lengths in the world."""
    across, determinants = cofactors(columns_of(matrices)[:, :3])
    growth = np.sqrt((across * across).sum(axis=0)) * distances / np.where(determinants, abs(determinants), np.inf)
    return np.column_stack([*growth, length(growth.T)])


def _flags(drawn: DrawKey | None, shadow: DrawKey | None, skips_cutouts: bool) -> int:
    flags = 0
    for key in filter(None, (drawn, shadow)):
        flags |= POSED * key.posed | DISPLACED * (key.displacement > 0)
    if drawn:
        flags |= DOUBLE_SIDED * drawn.double_sided | TRANSPARENT * drawn.transparent | BACKLIT * drawn.backlit
    if shadow:
        flags |= PROXIED * shadow.proxied | TRANSLUCENT * shadow.transparent | SHADED * (shadow.shader is not None)
        flags |= TIMED * (shadow.transparent and isinstance(shadow.textures.color, RenderTexture))
        flags |= (CUTOUT | SKIP_CUTOUT * skips_cutouts) * shadow.has_holes
    if flags & (DISPLACED | SHADED) and (coded := drawn or shadow) and traits_of(coded.shader).reads_time:
        flags |= TIMED
    return flags


def _kind_of(components: dict[type, Any], layers: int) -> object:
    """What is equal for entities that are extracted alike."""
    kind: tuple[object, ...] = layers, (caster := components.get(ShadowCaster)) and _caster_fields(caster)
    if model := components.get(Model):
        material = model.material
        kind += model.mesh, model.visible, model.receives_shadows
        kind += _material_fields(material), material.color[3], model.tint[3] == 1, glows(material)
    if proxy := components.get(ProxyMesh):
        kind += _proxy_fields(proxy)
    # `Poses` holds these arrays, so no others can be given their ids.
    if skin := components.get(Skin):
        kind += skin.joints, id(skin.inverse_binds)
    if morph := components.get(Morph):
        kind += id(morph.weights), morph.weights.shape
    return kind


def _margin(model: DrawKey, proxy: DrawKey) -> float:
    """With a little to spare, since the distance is sampled, and is measured at rest."""
    if model.posed and not proxy.posed:  # The model may be anywhere within it.
        return proxy.mesh.radius
    return furthest_from(model.mesh, proxy.mesh) * (1.5 if model.deformed else 1.1)


def _proxy_of(model: DrawKey | None, proxy: ProxyMesh | None) -> Mesh | None:
    if proxy is None or not proxy.enabled:
        return None
    if proxy.mesh or not (model and proxy.triangles):
        return proxy.mesh
    if model.transparent or model.paints_holes:  # A proxy is solid, so it would be no likeness of this.
        return None
    simpler = simplified(model.mesh, proxy.triangles)
    return None if simpler is model.mesh else simpler
