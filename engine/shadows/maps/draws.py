"""Draws casters into tiles of the atlas: one call for each draw key, however many tiles it is in."""

from functools import partial
from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, groups, products
from engine.geometry.mesh import Mesh
from engine.gpu.layouts import InstanceLayout
from engine.gpu.program import Shader
from engine.gpu.state import Blend, RenderState, facing
from engine.render.frame import Frame
from engine.render.model_draws import PHASE_A_UNIT, bind_poses, owners, texture_defines
from engine.shadows.lod import by_lod
from engine.shadows.maps.tiles import Tiles
from engine.world.draw_keys import DrawKey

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
    mesh: Mesh
    """The key's, or a coarser level of it."""
    tints: bool
    state: RenderState
    rows: Ints
    instances: Floats

    def only(self, wanted: Bools) -> "MapDraw":
        """With just the casters whose rows are wanted."""
        kept = wanted.take(self.rows).nonzero()[0]
        return self._replace(rows=self.rows.take(kept), instances=self.instances.take(kept))


def map_draws(frame: Frame, tiles: Tiles, pairs: tuple[Ints, Ints], tints: bool = False) -> list[MapDraw]:
    """The draws that put each pair's caster in its tile: its depth and its owner, or else its tint."""
    drawables, (places, rows), draws = frame.drawables, pairs, []
    # Each pair's draw key, the faces that its tile culls, and whether those are mirrored.
    kinds = drawables.shadow_key.take(rows) * 8
    if tiles.culls_faces:
        kinds += tiles.faces[places] * 2 + (drawables.mirrored[rows] & (tiles.faces[places] > 0))
    for kind, alike in groups(kinds, np.arange(len(kinds))):
        key, own_places, own_rows = drawables.keys[kind // 8], places.take(alike), rows.take(alike)
        if tints or not key.transparent or key.has_holes:
            hides_back = kind % 8 == 0 and _hides_back(frame, tiles, key, own_places, own_rows)
            # A view's z runs away from its light, which turns front faces clockwise.
            state = facing(
                _TINTS if tints else _DEPTHS, "BACK" if hides_back else _CULLED[kind % 8 // 2], kind % 2 == 0
            )
            instances = _instances(frame, tiles, key, own_places, own_rows, tints)
            for mesh, some in by_lod(frame, key, own_rows, partial(tiles.texel_at, frame, own_places, own_rows)):
                draws.append(MapDraw(key, mesh, tints, state, own_rows[some], instances[some]))
    return draws


def _hides_back(frame: Frame, tiles: Tiles, key: DrawKey, places: Ints, rows: Ints) -> bool:
    """A sun is outside everything, so it never sees the back faces of a solid."""
    if key.has_holes or key.transparent or key.deformed or not frame.graphics.savings.solids:
        return False
    by_lamps = tiles.has_lamps and tiles.lamp_range.take(places).any()
    return not by_lamps and key.mesh.topology.solid and not np.count_nonzero(frame.drawables.mirrored.take(rows))


def _instances(frame: Frame, tiles: Tiles, key: DrawKey, places: Ints, rows: Ints, tints: bool) -> Floats:
    has_material = tints or (key.has_holes and key.cutoff is None)
    dtype = _COLORED if has_material else _BRIEF if key.has_holes or key.proxied or key.deformed else _PLAIN
    dtype = CASTER_INSTANCE.dtype if key.paints_shadow else dtype
    instances, matrices = np.zeros(len(rows), dtype), frame.drawables.world_from_mesh.take(rows, axis=0)
    instances["tile_from_mesh"] = products(tiles.tile_from_world, places, matrices)
    instances["tile"] = tiles.placements.take(places, axis=0)
    if key.paints_shadow:
        instances["world_from_mesh"] = matrices[:, :3]
    if key.proxied:
        instances["owner"] = owners(rows)
    if tints:
        instances["lamp_range"] = tiles.lamp_range[places]
        instances["pane_depth"] = _PANE_TEXELS * tiles.texel_depth[places]
    if key.alpha == "cutout":
        instances["phase"] = matrices[:, :3, 3].dot(PHASE_A_UNIT) % 1
    if has_material:
        material = frame.drawables.material.take(rows)
        for field in ("color", "alpha_cutoff", "transmission"):
            instances[field] = material[field]
    return instances


def submit(frame: Frame, draws: list[MapDraw], **more: int) -> None:
    posed = bind_poses(frame) if draws else None
    for key, mesh, tints, state, rows, instances in draws:
        defines: dict[str, int] = {"POSED": key.deformed, "OWNER": key.proxied, "TINT": tints, **more}
        if tints or key.has_holes:
            defines |= texture_defines(key)
        if key.paints_shadow:
            defines |= {"PAINTS": 1, "NORMALS": key.mesh.normals is not None}
        if key.deformed and posed:
            instances["first_posed"] = posed.shadow_start[rows]
        program = frame.device.use(
            _TINT_SHADER if tints else _DEPTH_SHADER, key.shader if key.paints_shadow else None, **defines
        )
        if key.textures.color:
            frame.textures.bind(key, program)
        frame.device.set_state(state)
        frame.meshes.draw(mesh, instances)
        frame.stats.casters += len(rows)
