"""Draws casters into tiles of the atlas: one call for each look, however many tiles it is in."""

from functools import partial
from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, groups, products
from engine.geometry.mesh import Mesh
from engine.gpu.state import Blend, State, facing
from engine.render.frame import Frame
from engine.render.model_draws import texture_defines
from engine.render.row_table import owners
from engine.render.systems import Stage
from engine.shadows.lod import by_detail
from engine.shadows.maps.tiles import Layout
from engine.world.draw_keys import CUTOFF, TRANSMISSION, Look

_PLAIN_VECTORS, _ALL_VECTORS = 5, 7  # Of those that `maps/caster.vert` reads for each instance.
_OWNER_OR_REACH, _POSE = 24, 25
_CULLED = None, "BACK", "FRONT"  # For each of `Faces`.

# Clamping flattens casters that are nearer than the near plane onto it, so that they still cast.
_DEPTHS = State(depth="LESS", depth_write=True, depth_clamp=True, clip_planes=True)
_TINTS = State(depth_clamp=True, clip_planes=True, blend=Blend("DST_COLOR", "ZERO", "MIN"))


class MapDraw(NamedTuple):
    look: Look
    mesh: Mesh
    """The look's, or a coarser level of it."""
    tints: bool
    state: State
    rows: Ints
    instances: Floats

    def only(self, wanted: Bools) -> "MapDraw":
        """With just the casters whose rows are wanted."""
        kept = wanted.take(self.rows).nonzero()[0]
        return self._replace(rows=self.rows.take(kept), instances=self.instances.take(kept, axis=0))


def map_draws(frame: Frame, layout: Layout, pairs: tuple[Ints, Ints], tints: bool = False) -> list[MapDraw]:
    """The draws that put each pair's caster in its tile: its depth and its owner, or else its tint."""
    drawables, (tiles, rows), draws = frame.drawables, pairs, []
    keys = drawables.cast.take(rows) * 8
    if layout.culls_faces:
        keys += layout.faces[tiles] * 2 + (drawables.mirrored[rows] & (layout.faces[tiles] > 0))
    for key, places in groups(keys, np.arange(len(keys))):
        look, own_tiles, own_rows = drawables.looks[key // 8], tiles.take(places), rows.take(places)
        if tints or not look.transparent or look.has_holes:
            # A view's z runs away from its light, which turns front faces clockwise.
            cull = (
                "BACK"
                if key % 8 == 0 and _hides_back(frame, layout, look, own_tiles, own_rows)
                else _CULLED[key % 8 // 2]
            )
            state = facing(_TINTS if tints else _DEPTHS, cull, key % 2 == 0)
            instances = _instances(frame, layout, look, own_tiles, own_rows, tints)
            for mesh, some in by_detail(frame, look, own_rows, partial(layout.texel_at, frame, own_tiles, own_rows)):
                draws.append(MapDraw(look, mesh, tints, state, own_rows[some], instances[some]))
    return draws


def _hides_back(frame: Frame, layout: Layout, look: Look, tiles: Ints, rows: Ints) -> bool:
    """A sun is outside everything, so it never sees the back faces of a solid."""
    if look.alpha != "opaque" or look.transmits or look.posed or not frame.graphics.savings.solids:
        return False
    by_lamps = layout.has_lamps and layout.lamp_reach.take(tiles).any()
    return not by_lamps and look.mesh.topology.solid and not np.count_nonzero(frame.drawables.mirrored.take(rows))


def _instances(frame: Frame, layout: Layout, look: Look, tiles: Ints, rows: Ints, tints: bool) -> Floats:
    vectors = _ALL_VECTORS if tints or look.proxied or look.posed or look.has_holes else _PLAIN_VECTORS
    instances = np.zeros((len(rows), 4 * vectors), np.float32)
    tile_from_mesh = products(layout.tile_from_world, tiles, frame.drawables.world_from_mesh.take(rows, axis=0))
    instances[:, :16], instances[:, 16:20] = tile_from_mesh.reshape(-1, 16), layout.placements.take(tiles, axis=0)
    if tints or look.proxied:
        instances[:, _OWNER_OR_REACH] = layout.lamp_reach[tiles] if tints else owners(rows)
    if tints or look.has_holes:
        material = frame.drawables.material[rows]
        instances[:, 20:24], instances[:, 26:] = material[:, :4], material[:, [CUTOFF, TRANSMISSION]]
    return instances


def submit(stage: Stage, frame: Frame, draws: list[MapDraw]) -> None:
    for look, mesh, tints, state, rows, instances in draws:
        defines: dict[str, int] = {"POSED": look.posed, "OWNER": look.proxied, "TINT": tints}
        if tints or look.has_holes:
            defines |= texture_defines(look)
        if look.posed and frame.posed:
            instances[:, _POSE] = frame.posed.cast_start[rows]
        program = stage.device.use("maps/caster.vert", "maps/tint.frag" if tints else "maps/depth.frag", user_code=None, **defines)
        if look.textures[0]:
            stage.textures.bind(look.textures[:1], program)
        stage.device.set_state(state)
        stage.meshes.draw(mesh, instances)
        frame.casters_drawn += len(rows)
