"""Draws casters into tiles of the atlas: one call for each draw key or family, however many tiles it is in."""

from typing import Any, NamedTuple

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, is_constant, products, runs
from engine.geometry.mesh import Mesh
from engine.gpu.layouts import InstanceLayout
from engine.gpu.program import Shader
from engine.gpu.state import Blend, RenderState, facing
from engine.render.families import Families
from engine.render.frame import Frame
from engine.render.lod import by_lod, lods_of
from engine.render.model_draws import PHASE_A_UNIT, bind_poses, owners, texture_defines
from engine.shadows.maps.tiles import Tiles
from engine.world.draw_keys import DrawKey
from engine.world.extraction import CUTOUT, DISPLACED, POSED, PROXIED

CASTER_INSTANCE = InstanceLayout(
    "CasterInstance",
    tile_from_mesh="mat4",
    tile="vec4",  # Its half size and its middle, in the atlas's clip space.
    owner="float",
    first_posed="int",
    phase="float",  # Of a cutout's dither.
    lamp_range="float",  # Zero for a sun.
    color="vec4",
    alpha_cutoff="float",
    transmission="float",
    pane_depth="float",  # In linear depth; for a lamp, at its range.
    world_from_mesh="mat3x4",
)
_PLAIN, _BRIEF, _COLORED = (CASTER_INSTANCE.up_to(field) for field in ("owner", "color", "world_from_mesh"))
_PANE_TEXELS = 16
_CULLED = None, "BACK", "FRONT"  # For each of `Faces`.

_DEPTH_SHADER = Shader("maps/depth.frag", "maps/caster.vert")
_TINT_SHADER = Shader("maps/tint.frag", "maps/caster.vert")
# Clamping flattens casters that are nearer than the near plane onto it, so that they still cast.
_DEPTHS = RenderState(depth="LESS", depth_write=True, depth_clamp=True, clip_planes=True)
_TINTS = RenderState(depth_clamp=True, clip_planes=True, blend=Blend("DST_COLOR", "ZERO", "MIN"))


class MapDraw(NamedTuple):
    key: DrawKey
    memo: dict[object, Any]
    mesh: Mesh
    """The key's, or a coarser level of it."""
    tints: bool
    state: RenderState
    rows: Ints
    instances: Floats
    is_merged: bool
    """Whether its casters have other meshes too."""

    def only(self, wanted: Bools) -> "MapDraw":
        """With just the casters whose rows are wanted."""
        kept = wanted.take(self.rows).nonzero()[0]
        return self._replace(rows=self.rows.take(kept), instances=self.instances.take(kept))


def _families(frame: Frame) -> Families:
    return Families(of_casters=True)


def map_draws(frame: Frame, tiles: Tiles, pairs: tuple[Ints, Ints], tints: bool = False) -> list[MapDraw]:
    """The draws that put each pair's caster in its tile: its depth and its owner, or else its tint."""
    drawables, (places, rows), draws = frame.drawables, pairs, list[MapDraw]()
    if not len(rows):
        return draws
    # Each pair's draw key, the faces that its tile culls, and whether those are mirrored.
    families = frame.shared_cache(_families).update(frame)
    kinds = families.leader.take(drawables.shadow_key.take(rows)) * 8
    if tiles.culls_faces:
        kinds += tiles.faces[places] * 2 + (drawables.mirrored[rows] & (tiles.faces[places] > 0))
    if not is_constant(kinds):
        order = kinds.argsort(kind="stable")
        kinds, places, rows = kinds.take(order), places.take(order), rows.take(order)
    brief = _brief_instances(frame, tiles, places, rows)
    for kind, run in runs(kinds):
        number, own_places, own_rows = kind // 8, places[run], rows[run]
        key, memo, is_merged = drawables.keys[number], drawables.keys.memos[number], families.is_merged.item(number)
        is_sheer = key.has_holes or key.transparent
        if tints or not key.transparent or key.has_holes:
            hides_back = not (kind % 8 or is_sheer) and _hides_back(frame, tiles, key, own_places, own_rows)
            # A view's z runs away from its light, which turns front faces clockwise.
            state = facing(
                _TINTS if tints else _DEPTHS, "BACK" if hides_back else _CULLED[kind % 8 // 2], kind % 2 == 0
            )
            instances = _sheer(frame, tiles, key, own_places, own_rows, brief[run], tints) if is_sheer else brief[run]
            if not lods_of(frame, key):
                draws.append(MapDraw(key, memo, key.mesh, tints, state, own_rows, instances, is_merged))
                continue
            for mesh, some in by_lod(frame, key, own_rows, tiles.texel_at(frame, own_places, own_rows)):
                draws.append(MapDraw(key, memo, mesh, tints, state, own_rows[some], instances[some], is_merged))
    return draws


def warm_up(frame: Frame) -> None:
    """Draw none of each kind of caster, so that its meshes and shaders are ready when a light first reaches it."""
    drawables, families, draws = frame.drawables, frame.shared_cache(_families).update(frame), []
    rows, instances = drawables.caster_rows[:0], np.zeros(0, _instance_type(frame))
    for number in np.unique(families.leader.take(drawables.shadow_key.take(drawables.caster_rows))).tolist():
        key, memo, is_merged = drawables.keys[number], drawables.keys.memos[number], families.is_merged.item(number)
        for tints in {key.transparent, key.transparent and not key.has_holes}:
            for mesh in (key.mesh, *(lod.mesh for lod in lods_of(frame, key))):
                draws.append(MapDraw(key, memo, mesh, tints, _DEPTHS, rows, instances, is_merged))
    submit(frame, draws)
    submit(frame, [draw for draw in draws if draw.tints], peels=True)


def _hides_back(frame: Frame, tiles: Tiles, key: DrawKey, places: Ints, rows: Ints) -> bool:
    """A sun is outside everything, so it never sees the back faces of a solid."""
    if not (tiles.has_suns and frame.graphics.savings.solids) or key.displacement:
        return False
    if not (frame.meshes.studies.knows(key.mesh) and key.mesh.topology.solid):
        return False
    if tiles.has_lamps and np.count_nonzero(tiles.lamp_range.take(places)):
        return False
    return not np.count_nonzero(frame.drawables.mirrored.take(rows) | frame.drawables.has_mirrored_joints.take(rows))


def _instance_type(frame: Frame) -> np.dtype[Any]:
    return _BRIEF if frame.drawables.any_flags & (CUTOUT | PROXIED | POSED | DISPLACED) else _PLAIN


def _brief_instances(frame: Frame, tiles: Tiles, places: Ints, rows: Ints) -> Floats:
    """All that solid casters need, and most cutouts."""
    drawables = frame.drawables
    instances, matrices = np.zeros(len(rows), _instance_type(frame)), drawables.world_from_mesh.take(rows, axis=0)
    instances["tile_from_mesh"] = products(tiles.tile_from_world, places, matrices)
    instances["tile"] = tiles.placements.take(places, axis=0)
    if drawables.any_flags & PROXIED:
        instances["owner"] = owners(rows)
    if drawables.any_flags & CUTOUT:
        instances["phase"] = matrices[:, :3, 3].dot(PHASE_A_UNIT) % 1
    return instances


def _sheer(frame: Frame, tiles: Tiles, key: DrawKey, places: Ints, rows: Ints, brief: Floats, tints: bool) -> Floats:
    """With their materials, unless a coverage map says all."""
    if key.cutoff is not None and not (tints or key.paints_shadow):
        return brief
    instances = np.zeros(len(rows), CASTER_INSTANCE.dtype if key.paints_shadow else _COLORED)
    for field in brief.dtype.names or ():
        instances[field] = brief[field]
    material = frame.drawables.material.take(rows)
    for field in ("color", "alpha_cutoff", "transmission"):
        instances[field] = material[field]
    if key.paints_shadow:
        instances["world_from_mesh"] = frame.drawables.world_from_mesh[rows, :3]
    if tints:
        instances["lamp_range"] = tiles.lamp_range[places]
        instances["pane_depth"] = _PANE_TEXELS * tiles.texel_depth[places]
    return instances


def submit(frame: Frame, draws: list[MapDraw], peels: bool = False) -> None:
    device, posed = frame.device, bind_poses(frame) if draws else None
    for key, memo, mesh, tints, state, rows, instances, is_merged in draws:
        if program := memo.get(use := (device, tints, peels, is_merged)):
            device.use_again(program)
        else:
            shader, code = _TINT_SHADER if tints else _DEPTH_SHADER, key.shader if key.paints_shadow else None
            program = memo[use] = device.use(shader, code, PEELS=peels, POOLED=is_merged, **_defines(key, tints))
        if key.deformed and posed:
            instances["first_posed"] = posed.shadow_start.take(rows)
        if key.textures.color:
            frame.textures.bind(key, program, memo)
        device.set_state(state)
        if is_merged:
            merged = frame.shared_cache(_families).merge(frame.drawables.shadow_key.take(rows), instances)
            merged.submit(device, frame.number)
        else:
            frame.meshes.draw(mesh, instances)
        frame.stats.casters += len(rows)


def _defines(key: DrawKey, tints: bool) -> dict[str, int]:
    defines: dict[str, int] = {"POSED": key.deformed, "OWNER": key.proxied, "TINT": tints}
    if tints or key.has_holes:
        defines |= texture_defines(key)
    if key.paints_shadow:
        defines |= {"PAINTS": 1, "NORMALS": key.mesh.normals is not None}
    return defines
