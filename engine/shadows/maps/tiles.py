"""The atlas's tiles as arrays, and which casters each needs."""

import math
from array import array
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, get_args

import numpy as np

from engine.components.techniques import Faces, ShadowMaps
from engine.geometry.arrays import Bools, Floats, Ints, dot, wide_product
from engine.geometry.bounds import Bounds, box_tests
from engine.geometry.viewpoint import Lens
from engine.gpu.device import Rect
from engine.render.frame import Frame
from engine.render.records import VisibleSet
from engine.shadows import culling
from engine.shadows.maps.cascades import slice_planes
from engine.shadows.maps.packing import joined
from engine.shadows.maps.projections import BORDER, Projection
from engine.shadows.maps.records import FittedMap
from engine.shadows.maps.requests import Selection

_TESTS_AT_ONCE = 1 << 19
_NO_LAMP = 0, 0, 0, 1, math.inf
_FACES = {name: number for number, name in enumerate(get_args(Faces))}
# A view's four sides and its far end, in its clip space. Every box passes the sixth: it is there so that these
# planes can be swapped for a slice's six.
_SIDES = np.array([(1, 0, 0, 1), (-1, 0, 0, 1), (0, 1, 0, 1), (0, -1, 0, 1), (0, 0, -1, 1), (0, 0, 0, 1)], float)


class Tile(NamedTuple):
    """Two tiles that are equal get the same depths, tints and moments from the same casters."""

    rect: Rect
    projection: Projection
    view: int
    selection: Selection
    settings: ShadowMaps
    tinted: bool


class _MapTiles:
    """One map's part of `Tiles`, which is carried over while other maps change."""

    def __init__(self, fitted: FittedMap, size: tuple[int, int], lens: Lens) -> None:
        projection, settings, (width, height) = fitted.projection, fitted.settings, size
        lamp_range, depths = (projection.far, 1) if projection.position else (0, projection.far - projection.near)
        self.tiles: list[Tile] = []
        self.numbers = array("d")
        margins = []
        for index, (view, rect) in enumerate(zip(projection.views, fitted.rects, strict=True)):
            if view and rect:
                (x0, y0, x1, y1), texel = rect, 1 / view.scale
                placement = (x1 - x0) / width, (y1 - y0) / height, (x1 + x0) / width - 1, (y1 + y0) / height - 1
                self.tiles.append(Tile(rect, projection.only(index), index, fitted.selection, settings, fitted.tinted))
                self.numbers.extend(projection.tile_from_world(index))
                self.numbers.extend((*placement, lamp_range, texel, texel / depths, view.lifetime))
                margins.append((index, (BORDER + settings.normal_bias) * texel * (lamp_range or 1)))
        # PCSS and tints read far from the surface's own texel, and variance maps heed casters behind it too.
        is_local = settings.filter not in ("pcss", "vsm") and not fitted.tinted
        self.margin = max(margin for _, margin in margins) if is_local and margins else math.inf
        """The furthest that its filter reads, in the world."""
        self.slice_planes: Floats | None = None
        """For a sun, (tiles, 6, 4) in the view's own space: round the part of the view that reads each tile."""
        if self.margin < math.inf and not projection.position:
            self.slice_planes = slice_planes(lens, projection.first_split, len(projection.views), tuple(margins))


class Tiles:
    def __init__(self, maps: list[FittedMap], size: tuple[int, int], lens: Lens, old: "Tiles | None") -> None:
        """Suns' maps must come first, and an `old` one be of the same atlas."""
        known = old._by_map if old and old.lens is lens else {}
        self.maps = maps
        self.lens: Lens = lens
        self._by_map: dict[FittedMap, _MapTiles] = {one: known.get(one) or _MapTiles(one, size, lens) for one in maps}
        parts = self._by_map.values()
        self.all = [tile for part in parts for tile in part.tiles]
        numbers = np.frombuffer(b"".join([part.numbers for part in parts])).reshape(-1, 24)
        self.tile_from_world: Floats = numbers[:, :16].reshape(-1, 4, 4)
        self.placements: Floats = numbers[:, 16:20].astype(np.float32)
        self.lamp_range: Floats = numbers[:, 20]
        self._texel_size: Floats = numbers[:, 21]
        """In the world for a sun, and at a distance of one for a lamp."""
        self.texel_depth: Floats = numbers[:, 22]
        """The same, in linear depth."""
        self.lifetime: Floats = numbers[:, 23]
        self.has_suns, self.has_lamps = not maps[0].projection.position, bool(maps[-1].projection.position)
        self.culls_faces = any(one.settings.faces != "both" for one in maps)
        self.follows_view = any(part.margin < math.inf for part in parts)
        """Whether the casters that are `seen` can change when only the camera moves."""
        self._selections = list(dict.fromkeys(one.selection for one in maps))
        self._selects = self._selections != [Selection()]

    def places_in(self, old: "Tiles") -> list[int]:
        """Each tile's place among another's, or -1."""
        at = {tile.rect: place for place, tile in enumerate(old.all)}
        return [place if (place := at.get(tile.rect, -1)) >= 0 and old.all[place] == tile else -1 for tile in self.all]

    @cached_property
    def faces(self) -> Ints:
        return np.array([_FACES[tile.settings.faces] for tile in self.all])

    @cached_property
    def _map(self) -> Ints:
        """Each tile's place in `maps`."""
        return np.arange(len(self.maps)).repeat([len(part.tiles) for part in self._by_map.values()])

    @cached_property
    def _selection(self) -> Ints:
        return np.array([self._selections.index(one.selection) for one in self.maps]).take(self._map)

    @cached_property
    def _box_tests(self) -> Floats:
        planes = _SIDES @ self.tile_from_world
        if self.has_lamps:
            lamps = slice(int(np.count_nonzero(self.lamp_range == 0)), None)
            planes[lamps, 4] = -self.tile_from_world[lamps, 3]
            planes[lamps, 4, 3] += self.lamp_range[lamps]
        return box_tests(planes)

    @cached_property
    def _lamps(self) -> Floats:
        """By map: its lamp's position and 1, and then its margin, which for a sun is endless."""
        parts = self._by_map.items()
        return np.array([(*at, 1, part.margin) if (at := one.projection.position) else _NO_LAMP for one, part in parts])

    def rects(self, places: Iterable[int]) -> list[Rect]:
        """That cover those tiles, and nothing else."""
        return joined([self.all[place].rect for place in places])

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

        What is drawn for this frame alone need only be in the tiles where its shadow is `seen`.
        """
        if not (len(tiles) and len(rows)):
            return tiles[:0], rows[:0]
        bounds, culls = frame.drawables.bounds_of(rows), frame.graphics.savings.culling
        tests = self._tests_of_seen(frame) if seen and self.has_suns else self._box_tests
        lamps_see = self._seen_by_lamps(frame, bounds) if seen and self.has_lamps and self.follows_view else None
        selected = np.array([one.of(frame.drawables, rows) for one in self._selections]) if self._selects else None
        step, found = max(1, _TESTS_AT_ONCE // (len(_SIDES) * len(rows))), []
        for first in range(0, len(tiles), step):
            some = tiles[first : first + step]
            inside = bounds.inside(tests.take(some, axis=0))
            if lamps_see is not None:
                inside &= lamps_see.take(self._map.take(some), axis=0)
            if not culls:
                inside[:] = True
            if selected is not None:
                inside &= selected.take(self._selection.take(some), axis=0)
            tile, caster = inside.nonzero()
            found.append((some.take(tile), rows.take(caster)))
        if len(found) == 1:
            return found[0]
        return np.concatenate([tile for tile, _ in found]), np.concatenate([row for _, row in found])

    def _tests_of_seen(self, frame: Frame) -> Floats:
        """Cascades overlap widely, but each is read by only one slice of the view."""
        tests, first = [], 0
        for fitted, part in self._by_map.items():
            if part.slice_planes is not None and fitted.projection.basis:
                in_world = part.slice_planes @ frame.view.view_from_world
                towards_sun = [*(-axis for axis in fitted.projection.basis[2]), 0]
                tests.append(
                    box_tests(culling.swept(in_world, frame[VisibleSet].receiver_box, towards_sun, part.margin))
                )
            else:
                tests.append(self._box_tests[first : first + len(part.tiles)])
            first += len(part.tiles)
        return tests[0] if len(tests) == 1 else np.concatenate(tests)

    def _seen_by_lamps(self, frame: Frame, bounds: Bounds) -> Bools:
        """(maps, casters). A caster lies between its lamp and its shadow, so it is inside any plane that both are."""
        view, lamps = frame.view, self._lamps
        least = np.minimum(lamps[:, :4].dot(view.planes.T), -lamps[:, 4:])
        seen: Bools = np.logical_and.reduce(wide_product(view.box_tests, bounds.numbers) >= least[:, :, None], 1)
        return seen
