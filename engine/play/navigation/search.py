"""Shortest routes over a grid. One search outwards from a goal serves all who are going there."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, dijkstra

from engine.geometry.arrays import Bools, Floats, Ints, length
from engine.play.navigation.grid import MOVES, SNAP, VOID, Grid

Brightness: TypeAlias = Callable[[Floats], Floats]

DARK_SHORTCUT = 4
"""The most nodes that a route through the dark is straightened over, as a longer shortcut might cross the light."""
_SHORTCUT = 96
_TRIES = (32, 24), (64, 128), (384, np.inf)
"""In cells: how far beside its ends a route is looked for at each try, and how long a detour it may make."""
_DARK_DETOUR = 64
_ZIGZAG = 1.09
"""The most that keeping to eight directions lengthens a straight line."""
_HALF_LIT = 0.25
"""The brightness that counts as half way to bright."""
_LENGTHS = np.maximum(np.hypot(*MOVES.T), 1)


class Search:
    """Distances here are in cells."""

    def __init__(self, grid: Grid, brightness: Brightness) -> None:
        self.grid, self._brightness, self._version = grid, brightness, -1

    def routes(self, starts: Floats, goal: Floats, dark: float) -> tuple[Bools, Floats]:
        """Which starts have a way to the goal, and (n, steps, 3) points for those, each padded with its last."""
        grid, ends = self.grid, np.vstack([starts, goal])
        grid.cover_around(ends[grid.locate(ends)[0] == VOID])
        is_grounded = grid.locate(ends)[0] != VOID
        if not is_grounded[-1]:
            return np.zeros(len(starts), bool), np.zeros((0, 1, 3))
        places = ends[is_grounded, ::2]
        for margin, detour in _TRIES:
            low, high = places.min(axis=0) - margin * grid.cell, places.max(axis=0) + margin * grid.cell
            grid.cover(low, high)
            self._catch_up()
            nodes, placed = grid.locate(ends)
            origins, last = nodes[:-1], int(nodes[-1])
            is_found = np.zeros(len(starts), bool)
            is_hopeful = (origins != VOID) & ~self._are_parted(origins, last, low, high)
            if not is_hopeful.any():
                break
            straight = length(placed[:-1] - placed[-1])[is_hopeful].max() / grid.cell
            limit = _ZIGZAG * straight + detour
            distances, onward = dijkstra(self._graph, indices=last, return_predecessors=True, limit=limit)
            is_found = is_hopeful & np.isfinite(distances[origins])
            if (is_found == is_hopeful).all():
                break
            self._label(last)
            for origin in origins[is_hopeful & ~is_found].tolist():
                self._label(origin)
        if not is_found.any():
            return is_found, np.zeros((0, 1, 3))
        if dark:
            onward = self._through_dark(origins[is_found], last, distances[origins[is_found]].max(), dark)
        onward[last] = last
        trail = [origins[is_found]]
        while (trail[-1] != last).any():
            trail.append(onward[trail[-1]])
        route = np.array([*trail, trail[-1]]).T
        points = np.where((route == last)[..., None], placed[-1], grid.points(route))
        points[:, 0] = placed[:-1][is_found]
        return is_found, points

    def straightened(self, route: Floats, dark: float) -> Floats:
        """Just the corners of one route."""
        grid, corners, at = self.grid, [route[0]], 0
        route = route[: max(int((route != route[-1]).any(axis=1).sum()), 1) + 1]
        nodes = grid.locate(route)[0]
        while at < len(route) - 1:
            ahead = slice(at + 1, at + 1 + (DARK_SHORTCUT if dark else _SHORTCUT))
            is_clear = grid.walk(nodes[at : at + 1], route[at], route[ahead]) == nodes[ahead]
            # A shortcut keeps to the ground, so the foot and head of a stair are corners.
            ways = route[ahead] - route[at]
            runs = np.maximum(length(ways * (1, 0, 1)), 1e-9)
            misses = np.abs(np.outer(ways[:, 1] / runs, runs) - ways[:, 1])
            is_clear &= np.tril(misses).max(axis=1) <= grid.build.climb
            at += 1 + int(is_clear.nonzero()[0].max(initial=0))
            corners.append(route[at])
        points: Floats = np.array(corners)
        legs = np.diff(points, axis=0)
        return np.delete(points, 1 + (length(np.cross(legs[:-1], legs[1:])) < 1e-9).nonzero()[0], axis=0)

    def _catch_up(self) -> None:
        if self._version != self.grid.version:
            self._version, count = self.grid.version, len(self.grid.links)
            self._graph = self._weighted(np.tile(_LENGTHS, count))
            self._islands = np.zeros(count, np.intp)
            """Each node's island, or 0 where no search has failed and so nobody has asked."""
            self._shores = [np.array([[-np.inf] * 2, [np.inf] * 2])]

    def _weighted(self, costs: Floats) -> csr_array:
        links = self.grid.links
        starts = np.arange(0, links.size + 1, len(MOVES), dtype=np.int32)
        return csr_array((costs.ravel(), links.ravel(), starts), shape=(len(links),) * 2)

    def _label(self, node: int) -> None:
        if not self._islands[node]:
            members = breadth_first_order(self._graph, node, return_predecessors=False)
            members = members[members != VOID]
            self._islands[members] = len(self._shores)
            columns = self.grid.columns[members]
            self._shores.append(np.array([columns.min(axis=0) - SNAP, columns.max(axis=0) + SNAP]) * self.grid.cell)

    def _are_parted(self, origins: Ints, goal: int, low: Floats, high: Floats) -> Bools:
        """Whether either end is known to be on an island that lacks the other, and that more tiles would not grow."""
        shores, here, there = np.array(self._shores), self._islands[origins], self._islands[goal]
        is_whole = np.minimum(shores[:, 0] - low, high - shores[:, 1]).min(axis=1) > 0
        parted: Bools = (here != there) & (is_whole[here] | is_whole[there])
        return parted

    def _through_dark(self, origins: Ints, goal: int, shortest: float, dark: float) -> Ints:
        """Each node's next. Light is measured only where a detour could be worth it, up to about twice the way."""
        grid, longest = self.grid, shortest + min(dark * shortest, shortest + _DARK_DETOUR) + 1
        there = dijkstra(self._graph, indices=goal, limit=longest)
        here = dijkstra(self._graph, indices=origins, limit=longest, min_only=True)
        nodes = (here + there <= longest).nonzero()[0]
        nodes = nodes[nodes != VOID]
        light = self._brightness(grid.points(nodes) + np.array([0, grid.build.height / 2, 0]))
        tolls = np.full(len(grid.links), np.inf)
        tolls[nodes] = 1 + dark * light / (light + _HALF_LIT)
        graph = self._weighted(tolls[grid.links] * _LENGTHS)
        onward: Ints = dijkstra(graph, indices=goal, return_predecessors=True, limit=(1 + dark) * longest)[1]
        return onward
