"""Draws casters into tiles of the atlas: one call for each look, however many tiles it is in."""

from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, dot, groups, products
from engine.geometry.bounds import box_tests
from engine.geometry.mesh import Mesh
from engine.gpu.device import Rect
from engine.gpu.state import Blend, State, facing
from engine.render.caster_detail import by_detail
from engine.render.frame import Frame
from engine.render.map_plans import Selection, Tile
from engine.render.model_draws import texture_defines
from engine.render.row_table import owners
from engine.render.stage import Stage
from engine.scene.looks import CUTOFF, TRANSMISSION, Look

_PLAIN_VECTORS, _ALL_VECTORS = 5, 7  # Of those that `map.vert` reads for each instance.
_OWNER_OR_REACH, _POSE = 24, 25
_TESTS_AT_ONCE = 1 << 19
_FACES, _CULLED = ("both", "front", "back"), (None, "BACK", "FRONT")
_SIDES = np.array([(1, 0, 0, 1), (-1, 0, 0, 1), (0, 1, 0, 1), (0, -1, 0, 1), (0, 0, -1, 1)], float)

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

    def rects(self, wanted: Bools) -> list[Rect]:
        return [tile.rect for tile in compress(self.tiles, wanted.tolist())]

    def texel_at(self, frame: Frame, tiles: Ints, rows: Ints) -> Floats:
        """The size of each tile's texel at the nearest of its caster."""
        if not self.has_lamps:
            return self.texel_size.take(tiles)
        bounds, depth_row = frame.drawables.bounds[rows], self.tile_from_world[tiles, 3]
        nearest = dot(depth_row[:, :3], bounds.center.T) + depth_row[:, 3] - bounds.radius
        sizes: Floats = self.texel_size[tiles] * np.where(self.lamp_reach[tiles] > 0, nearest, 1)
        return sizes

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
    return not by_lamps and look.mesh.topology.solid and not frame.drawables.mirrored.take(rows).any()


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
        program = stage.device.use("map.vert", "map_tint.frag" if tints else "map.frag", user_code=None, **defines)
        if look.textures[0]:
            stage.textures.bind(look.textures[:1], program)
        stage.device.set_state(state)
        stage.meshes.draw(mesh, instances)
        frame.casters_drawn += len(rows)
