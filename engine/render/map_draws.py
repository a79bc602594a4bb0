"""Draws casters into tiles of the atlas: one call for each look, however many tiles it is in."""

from typing import TypeAlias

import numpy as np

from engine.geometry.arrays import Floats, Ints, groups, products
from engine.geometry.bounds import box_tests
from engine.gpu.state import Blend, State, facing
from engine.render.caster_detail import by_detail
from engine.render.frame import Frame
from engine.render.map_plans import Selection, Tile
from engine.render.model_draws import texture_defines
from engine.render.row_table import owners
from engine.render.stage import Stage
from engine.scene.looks import CUTOFF, TRANSMISSION, Look

_PLAIN_VECTORS, _ALL_VECTORS = 5, 7  # Of those that `map.vert` reads for each instance.
_TESTS_AT_ONCE = 1 << 19
_CULLED = {"both": None, "front": "BACK", "back": "FRONT"}
_FACES = list(_CULLED)
_SIDES = np.array([(1, 0, 0, 1), (-1, 0, 0, 1), (0, 1, 0, 1), (0, -1, 0, 1), (0, 0, -1, 1)], float)

# Clamping flattens casters that are nearer than the near plane onto it, so that they still cast.
_DEPTHS = State(depth="LESS", depth_write=True, depth_clamp=True, clip_planes=True)
_TINTS = State(depth_clamp=True, clip_planes=True, blend=Blend("DST_COLOR", "ZERO", "MIN"))


Drawn: TypeAlias = list[tuple[Ints, Floats]]
"""The rows of each draw, and their instances."""


class Layout:
    """The atlas's tiles, as arrays."""

    def __init__(self, tiles: list[Tile], size: tuple[int, int]) -> None:
        self.tiles, self.size = tiles, size
        self.tile_from_world: Floats = np.array([tile.projection.tile_from_world(tile.view) for tile in tiles])
        low, high = np.array([tile.rect for tile in tiles]).reshape(-1, 2, 2).transpose(1, 0, 2) / size
        self.placements: Floats = np.hstack([high - low, high + low - 1])
        self.faces: Ints = np.array([_FACES.index(tile.faces) for tile in tiles])
        self.lamp_reach: Floats = np.array([tile.projection.far if tile.projection.position else 0 for tile in tiles])
        lamps, planes = self.lamp_reach > 0, _SIDES @ self.tile_from_world
        planes[lamps, 4] = -self.tile_from_world[lamps, 3] + self.lamp_reach[lamps, None] * (0, 0, 0, 1)
        self._box_tests = box_tests(planes)  # Each view's four sides and its far end.
        self.has_lamps, self.culls_faces = bool(lamps.any()), bool(self.faces.any())
        self.selections: list[Selection] = list(dict.fromkeys(tile.selection for tile in tiles))
        self.selection: Ints = np.array([self.selections.index(tile.selection) for tile in tiles])
        self.texel_size: Floats = np.array([1 / view.scale for t in tiles if (view := t.projection.views[t.view])])
        """In the world for a sun, and at a distance of one for a lamp."""

    def pairs(self, frame: Frame, tiles: Ints, rows: Ints) -> tuple[Ints, Ints]:
        """Each of these tiles with each of these casters that it holds and may see."""
        if not (len(tiles) and len(rows)):
            return tiles[:0], rows[:0]
        bounds, step, found = frame.drawables.bounds[rows], max(1, _TESTS_AT_ONCE // (5 * len(rows))), []
        for first in range(0, len(tiles), step):
            some = tiles[first : first + step]
            inside = bounds.inside(self._box_tests.take(some, axis=0))
            if not frame.graphics.savings.culling:
                inside[:] = True
            if self.selections != [Selection()]:
                flags = frame.drawables.flags[rows]
                inside &= np.array([selection.of(flags) for selection in self.selections])[self.selection[some]]
            tile, caster = inside.nonzero()
            found.append((some.take(tile), rows.take(caster)))
        return (
            found[0]
            if len(found) == 1
            else (np.concatenate([t for t, _ in found]), np.concatenate([r for _, r in found]))
        )


def draw_casters(stage: Stage, frame: Frame, layout: Layout, pairs: tuple[Ints, Ints], tints: bool = False) -> Drawn:
    """Draw each pair's caster in its tile: its depth and its owner, or else its tint."""
    drawables, (tiles, rows), drawn = frame.drawables, pairs, []
    keys = drawables.cast.take(rows) * 8
    if layout.culls_faces:
        keys += layout.faces[tiles] * 2 + (drawables.mirrored[rows] & (layout.faces[tiles] > 0))
    for key, places in groups(keys, np.arange(len(keys))):
        look = drawables.looks[key // 8]
        if tints or not look.transparent or look.has_holes:
            state = _TINTS if tints else _DEPTHS
            # A view's z runs away from its light, which turns front faces clockwise.
            stage.device.set_state(facing(state, _CULLED[_FACES[key % 8 // 2]], key % 2 == 0))
            own = rows.take(places)
            drawn.append((own, _draw_look(stage, frame, layout, look, tiles.take(places), own, tints)))
    frame.casters_drawn += len(rows)
    return drawn


def _draw_look(stage: Stage, frame: Frame, layout: Layout, look: Look, tiles: Ints, rows: Ints, tints: bool) -> Floats:
    drawables = frame.drawables
    vectors = _ALL_VECTORS if tints or look.proxied or look.posed or look.has_holes else _PLAIN_VECTORS
    instances = np.zeros((len(rows), 4 * vectors), np.float32)
    instances[:, :16] = products(layout.tile_from_world, tiles, drawables.world_from_mesh.take(rows, axis=0)).reshape(
        -1, 16
    )
    instances[:, 16:20] = layout.placements.take(tiles, axis=0)
    if tints or look.proxied:
        instances[:, 24] = layout.lamp_reach[tiles] if tints else owners(rows)
    if look.posed and frame.posed:
        instances[:, 25] = frame.posed.cast_start[rows]
    defines: dict[str, int] = {"POSED": look.posed, "OWNER": look.proxied, "TINT": tints}
    if tints or look.has_holes:
        defines |= texture_defines(look)
        material = drawables.material[rows]
        instances[:, 20:24], instances[:, 26:] = material[:, :4], material[:, [CUTOFF, TRANSMISSION]]
    program = stage.device.use("map.vert", "map_tint.frag" if tints else "map.frag", user_code=None, **defines)
    stage.textures.bind(look.textures[:1], program)

    def texel_at_caster() -> Floats:
        if not layout.has_lamps:
            return layout.texel_size.take(tiles)
        depth = np.einsum("ni,in->n", layout.tile_from_world[tiles, 3, :3], drawables.bounds.center[:, rows])
        nearest = depth + layout.tile_from_world[tiles, 3, 3] - drawables.bounds.radius[rows]
        sizes: Floats = layout.texel_size[tiles] * np.where(layout.lamp_reach[tiles] > 0, nearest, 1)
        return sizes

    for mesh, places in by_detail(frame, look, rows, texel_at_caster):
        stage.meshes.draw(mesh, instances[places])
    return instances
