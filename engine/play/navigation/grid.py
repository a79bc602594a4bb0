"""The graph of places to stand, for one build of walker. A tile is made when a search first needs it."""

import itertools
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.core.errors import UsageError
from engine.geometry.arrays import Floats, Ints, grown
from engine.play.navigation.heightfield import APRON, TILE, Build, Spans, floors, rasterise
from engine.play.navigation.obstacles import Obstacle, Obstacles

Tile: TypeAlias = tuple[int, int]

VOID = 0
"""The node that stands for no floor. Missing links lead to it, and it leads nowhere else."""
MOVES = np.array(list(itertools.product((-1, 0, 1), repeat=2)))
"""The x and z of each of a node's links."""
SNAP = 6
"""How many columns away a floor is looked for, from a point that is on none."""
_STAY, _STRAIGHT = 4, [1, 3, 5, 7]
_DIAGONALS = {0: (1, 3), 2: (1, 5), 6: (7, 3), 8: (7, 5)}
_MOST_TILES = 10_000
_PAGE = TILE * TILE
_PAGE_COLUMNS = np.array(list(np.ndindex(TILE, TILE)))
_AROUND = np.array(list(itertools.product(range(-SNAP, SNAP + 1), repeat=2)))
_TILE_KEY = np.array([1 << 32, 1])


class Grid:
    """Nodes come in pages, one for each storey of a tile, so a change rewrites only the pages near it."""

    def __init__(self, obstacles: Obstacles, build: Build) -> None:
        self._obstacles, self.build, self.cell = obstacles, build, build.cell
        self.heights: Floats = np.full(_PAGE, np.nan)
        self.columns: Ints = np.zeros((_PAGE, 2), np.intp)
        self.links: NDArray[np.int32] = np.zeros((_PAGE, len(MOVES)), np.int32)
        self.version = 0
        """Counts changes to the nodes."""
        self._spans: dict[Tile, dict[Obstacle, Spans]] = {}
        self._pages: dict[Tile, list[int]] = {}
        self._free: list[int] = []
        self._index_pages()

    def cover(self, low: Floats, high: Floats) -> None:
        """Make any tiles that are missing between two corners, each an x and a z."""
        (left, back), (right, front) = self._tile_range(np.array([low, high]), 0).tolist()
        if (right - left + 1) * (front - back + 1) > _MOST_TILES:
            across, along = (high - low).tolist()
            raise UsageError(f"a path cannot be searched for over {across:.0f} by {along:.0f} units: go in stages")
        wanted = itertools.product(range(left, right + 1), range(back, front + 1))
        if missing := [tile for tile in wanted if tile not in self._spans]:
            self._spans |= {tile: {} for tile in missing}
            for tile, obstacle in self._overlaps(missing, list(self._obstacles.by_entity.values())):
                self._spans[tile][obstacle] = rasterise(obstacle, tile, self.build)
            self._rebuild(missing)

    def cover_around(self, points: Floats) -> None:
        """Make the tiles that `locate` needs for those points."""
        reach = (SNAP + 1) * self.cell
        for place in points[:, ::2]:
            self.cover(place - reach, place + reach)

    def change(self, gone: list[Obstacle], come: list[Obstacle]) -> bool:
        """Returns whether that has changed where one can stand."""
        tiles, version = list(self._spans), self.version
        left, entered = self._overlaps(tiles, gone), self._overlaps(tiles, come)
        for tile, obstacle in left:
            del self._spans[tile][obstacle]
        for tile, obstacle in entered:
            self._spans[tile][obstacle] = rasterise(obstacle, tile, self.build)
        self._rebuild(sorted({tile for tile, _ in left + entered}))
        return self.version != version

    def column_of(self, points: Floats) -> Ints:
        return np.floor(points[..., ::2] / self.cell).astype(np.intp)

    def points(self, nodes: Ints) -> Floats:
        points = np.empty((*nodes.shape, 3))
        points[..., ::2], points[..., 1] = (self.columns[nodes] + 0.5) * self.cell, self.heights[nodes]
        return points

    def locate(self, points: Floats) -> tuple[Ints, Floats]:
        """The node under each point or else the nearest, which may be `VOID`; and the point brought onto that."""
        columns, build = self.column_of(points), self.build
        nodes = self._level_with(columns, points[:, 1], build.height / 2)
        placed = points.copy()
        if len(off := (nodes == VOID).nonzero()[0]):
            nearby = self._storeys(columns[off, None] + _AROUND).reshape(len(off), -1)
            offsets = self.points(nearby) - points[off, None]
            offsets[(self.columns[nearby] == columns[off, None]).all(axis=-1), ::2] = 0
            # A point in the air is likelier to be over its floor than beside or under it.
            is_fit = (offsets[..., 1] <= build.height / 2) & (offsets[..., 1] >= -2 * build.height)
            best = np.where(is_fit, offsets**2 @ (1, 0.1, 1), np.inf).argmin(axis=1)
            each = np.arange(len(off))
            nodes[off] = np.where(is_fit[each, best], nearby[each, best], VOID)
            moved = off[(nodes[off] != VOID) & (self.columns[nodes[off]] != columns[off]).any(axis=1)]
            placed[moved] = self.points(nodes[moved])
        placed[:, 1] = np.where(nodes == VOID, points[:, 1], self.heights[nodes])
        return nodes, placed

    def walk(self, nodes: Ints, starts: Floats, ends: Floats) -> Ints:
        """Where straight walks from points on those nodes end: `VOID` if anything is in the way."""
        ways = ends - starts
        count = int(np.abs(ways[..., ::2]).max(initial=0) / self.cell * 1.01) + 1
        columns = self.column_of(starts + np.multiply.outer(np.arange(count + 1) / count, ways))
        for move in (columns[1:] - columns[:-1]) @ (3, 1) + _STAY:
            nodes = self.links[nodes, move]
        return nodes

    def _tile_range(self, corners: Floats, apron: float) -> Ints:
        return np.floor((corners / self.cell + [[-apron], [apron]]) / TILE).astype(np.intp)

    def _overlaps(self, tiles: list[Tile], obstacles: list[Obstacle]) -> list[tuple[Tile, Obstacle]]:
        obstacles = list(filter(self.build.meets, obstacles))
        if not (tiles and obstacles):
            return []
        ranges = self._tile_range(np.array([one.bounds for one in obstacles]), APRON + self.build.radius / self.cell)
        places = np.array(tiles)[:, None]
        pairs = np.argwhere(((ranges[:, 0] <= places) & (places <= ranges[:, 1])).all(axis=2))
        return [(tiles[tile], obstacles[obstacle]) for tile, obstacle in pairs.tolist()]

    def _rebuild(self, tiles: list[Tile]) -> None:
        if changed := [tile for tile in tiles if self._fill(tile)]:
            self._index_pages()
            nearby = {(x + dx, z + dz) for x, z in changed for dx, dz in MOVES.tolist()}
            nodes = _nodes_of([page for tile in nearby for page in self._pages.get(tile, ())]).ravel()
            self._link(nodes[np.isfinite(self.heights[nodes])])
            self.version += 1

    def _fill(self, tile: Tile) -> bool:
        """Returns whether its floors differ from before."""
        parts, old = list(self._spans[tile].values()), self._pages.get(tile, [])
        storeys, nodes = floors(parts, self.build) if parts else np.zeros((0, _PAGE)), _nodes_of(old)
        if np.array_equal(storeys, self.heights[nodes], equal_nan=True):
            return False
        self.heights[nodes], self.links[nodes] = np.nan, VOID
        self._free += reversed(old)
        self._pages[tile] = [self._take_page() for _ in storeys]
        nodes = _nodes_of(self._pages[tile])
        self.heights[nodes], self.columns[nodes] = storeys, _PAGE_COLUMNS + np.multiply(tile, TILE)
        return True

    def _take_page(self) -> int:
        if not self._free:
            pages = len(self.heights) // _PAGE
            more = pages + pages // 4 + 4
            self._free = list(reversed(range(pages, more)))
            self.heights = grown(self.heights, more * _PAGE, np.nan)
            self.columns, self.links = grown(self.columns, more * _PAGE), grown(self.links, more * _PAGE)
        return self._free.pop()

    def _index_pages(self) -> None:
        """The last row is for any tile that has no floor."""
        tiles = sorted(self._pages)
        self._keys = np.append(np.array(tiles, np.int64).reshape(-1, 2) @ _TILE_KEY, np.iinfo(np.int64).max)
        self._first_nodes = np.zeros((len(tiles) + 1, max([1, *map(len, self._pages.values())])), np.intp)
        for row, tile in enumerate(tiles):
            self._first_nodes[row, : len(self._pages[tile])] = self._pages[tile]
        self._first_nodes *= _PAGE

    def _storeys(self, columns: Ints) -> Ints:
        """Every node in those columns, along a new last axis. Some have no height."""
        tiles, inside = np.divmod(columns, TILE)
        keys = tiles @ _TILE_KEY
        rows = self._keys.searchsorted(keys)
        nodes: Ints = self._first_nodes[np.where(self._keys[rows] == keys, rows, -1)] + (inside @ (TILE, 1))[..., None]
        return nodes

    def _level_with(self, columns: Ints, heights: Floats, tolerance: float) -> Ints:
        nodes = self._storeys(columns)
        is_level = np.abs(self.heights[nodes] - heights[:, None]) <= tolerance
        found: Ints = (nodes * is_level).max(axis=1)
        return found

    def _link(self, nodes: Ints) -> None:
        links, columns, heights = self.links, self.columns[nodes], self.heights[nodes]
        links[nodes, _STAY] = nodes
        for move in _STRAIGHT:
            links[nodes, move] = self._level_with(columns + MOVES[move], heights, self.build.climb)
        for move, (across, along) in _DIAGONALS.items():  # Both ways round must be open, so no corner is cut.
            one, other = links[links[nodes, across], along], links[links[nodes, along], across]
            links[nodes, move] = np.where(one == other, one, VOID)


def _nodes_of(pages: list[int]) -> Ints:
    return np.array(pages, np.intp)[:, None] * _PAGE + np.arange(_PAGE)
