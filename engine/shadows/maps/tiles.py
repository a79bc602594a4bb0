"""The atlas's tiles as arrays, and which casters each needs."""

from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple, get_args

import numpy as np

from engine.components.techniques import Faces
from engine.geometry.arrays import Bools, Floats, Ints, dot
from engine.geometry.bounds import box_tests
from engine.geometry.viewpoint import Lens
from engine.gpu.device import Rect
from engine.render.frame import Frame
from engine.render.records import VisibleSet
from engine.shadows import culling
from engine.shadows.maps.cascades import slice_planes
from engine.shadows.maps.projections import BORDER, Projection
from engine.shadows.maps.records import FittedMap
from engine.shadows.maps.requests import Selection

_TESTS_AT_ONCE = 1 << 19
_FACES = {name: number for number, name in enumerate(get_args(Faces))}
# A view's four sides and its far end, in its clip space. Every box passes the sixth: it is there so that these
# planes can be swapped for a slice's six.
_SIDES = np.array([(1, 0, 0, 1), (-1, 0, 0, 1), (0, 1, 0, 1), (0, -1, 0, 1), (0, 0, -1, 1), (0, 0, 0, 1)], float)


class Tile(NamedTuple):
    """Two tiles that are equal get the same depths from the same casters."""

    projection: Projection
    view: int
    rect: Rect
    selection: Selection
    faces: Faces


@lru_cache(1024)
def _numbers(tile: Tile, atlas: tuple[int, int]) -> list[float]:
    projection, (x0, y0, x1, y1), (width, height) = tile.projection, tile.rect, atlas
    view = projection.views[tile.view]
    assert view
    placement = (x1 - x0) / width, (y1 - y0) / height, (x1 + x0) / width - 1, (y1 + y0) / height - 1
    lamp_range, depths = (projection.far, 1) if projection.position else (0, projection.far - projection.near)
    texel = 1 / view.scale
    return [*projection.tile_from_world(tile.view), *placement, lamp_range, texel, texel / depths, view.lifetime]


class _Slices(NamedTuple):
    """The parts of the view that read each of one sun's tiles."""

    tiles: slice
    towards_sun: list[float]
    planes: Floats
    """(tiles, 6, 4), in the view's own space, and as far out as the filter reads."""
    margin: float
    """The furthest that the filter reads, in the world."""


class Tiles:
    def __init__(self, maps: list[FittedMap], selections: list[Selection], size: tuple[int, int], lens: Lens) -> None:
        self.all: list[Tile] = []
        self._slices: list[_Slices] = []
        for fitted, selection in zip(maps, selections, strict=True):
            self._add(fitted, selection, lens)
        tiles = self.all
        numbers = np.array([_numbers(tile, size) for tile in tiles])
        self.tile_from_world: Floats = numbers[:, :16].reshape(-1, 4, 4)
        self.placements: Floats = numbers[:, 16:20].astype(np.float32)
        self.lamp_range: Floats = numbers[:, 20]
        self._texel_size: Floats = numbers[:, 21]
        """In the world for a sun, and at a distance of one for a lamp."""
        self.texel_depth: Floats = numbers[:, 22]
        """The same, in linear depth."""
        self.lifetime: Floats = numbers[:, 23]
        lamps = sum(tile.projection.position is not None for tile in tiles)
        self.has_lamps, self.has_suns = lamps > 0, lamps < len(tiles)
        faces = [_FACES[tile.faces] for tile in tiles]
        self.faces, self.culls_faces = np.array(faces), any(faces)
        self._selections = list(dict.fromkeys(selections))
        self._selects = self._selections != [Selection()]

    @cached_property
    def _selection(self) -> Ints:
        return np.array([self._selections.index(tile.selection) for tile in self.all])

    @cached_property
    def _box_tests(self) -> Floats:
        lamps, planes = self.lamp_range > 0, _SIDES @ self.tile_from_world
        if self.has_lamps:
            planes[lamps, 4] = -self.tile_from_world[lamps, 3] + self.lamp_range[lamps, None] * (0, 0, 0, 1)
        return box_tests(planes)

    def _add(self, fitted: FittedMap, selection: Selection, lens: Lens) -> None:
        (projection, settings, rects, tinted), first = fitted, len(self.all)
        self.all += [
            Tile(projection.only(view), view, rect, selection, settings.faces)
            for view, rect in enumerate(rects)
            if rect
        ]
        # PCSS and tints read far from the surface's own texel, and variance maps heed casters behind it too.
        is_local = settings.filter not in ("pcss", "vsm") and not tinted
        if is_local and projection.basis and not projection.position and any(rects):
            texels = BORDER + settings.normal_bias
            margins = {i: texels / view.scale for i, view in enumerate(projection.views) if view}
            planes = slice_planes(lens, projection.first_split, len(projection.views), tuple(margins.items()))
            towards = [*(-part for part in projection.basis[2]), 0]
            self._slices.append(_Slices(slice(first, len(self.all)), towards, planes, max(margins.values())))

    @property
    def follows_view(self) -> bool:
        """Whether the casters that are `seen` can change when only the camera moves."""
        return bool(self._slices)

    def rects(self, wanted: Bools) -> list[Rect]:
        return [tile.rect for tile in compress(self.all, wanted.tolist())]

    def texel_at(self, frame: Frame, tiles: Ints, rows: Ints) -> Floats:
        """The size of each tile's texel at the nearest of its caster."""
        if not self.has_lamps:
            return self._texel_size.take(tiles)
        bounds, depth_row = frame.drawables.bounds[rows], self.tile_from_world[tiles, 3]
        nearest = dot(depth_row[:, :3], bounds.center.T) + depth_row[:, 3] - bounds.radius
        sizes: Floats = self._texel_size[tiles] * np.where(self.lamp_range[tiles] > 0, nearest, 1)
        return sizes

    def pairs(self, frame: Frame, tiles: Ints, rows: Ints, seen: bool = False) -> tuple[Ints, Ints]:
        """The (tile, caster) pairs in which the tile selects the caster, and its frustum touches the caster's box.

        Cascades overlap widely. What is drawn for this frame alone need only be in those where its shadow is `seen`.
        """
        if not (len(tiles) and len(rows)):
            return tiles[:0], rows[:0]
        tests = self._tests_of_seen(frame) if seen and self._slices else self._box_tests
        bounds, step, found = frame.drawables.bounds[rows], max(1, _TESTS_AT_ONCE // (len(_SIDES) * len(rows))), []
        for first in range(0, len(tiles), step):
            some = tiles[first : first + step]
            inside = bounds.inside(tests.take(some, axis=0))
            if not frame.graphics.savings.culling:
                inside[:] = True
            if self._selects:
                selected = np.array([selection.of(frame.drawables, rows) for selection in self._selections])
                inside &= selected[self._selection[some]]
            tile, caster = inside.nonzero()
            found.append((some.take(tile), rows.take(caster)))
        if len(found) == 1:
            return found[0]
        return np.concatenate([tile for tile, _ in found]), np.concatenate([row for _, row in found])

    def _tests_of_seen(self, frame: Frame) -> Floats:
        is_all_sliced = sum(len(one.planes) for one in self._slices) == len(self.all)
        tests = np.empty((len(self.all), len(_SIDES), 8)) if is_all_sliced else self._box_tests.copy()
        for tiles, towards_sun, planes, margin in self._slices:
            in_world = planes @ frame.view.view_from_world
            tests[tiles] = box_tests(culling.swept(in_world, frame[VisibleSet].receiver_box, towards_sun, margin))
        return tests
