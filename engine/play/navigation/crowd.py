"""Moves every agent: it plans a few routes in each step, looks along them now and then, and walks."""

from collections.abc import Iterator

import numpy as np

from engine.components.agent import Agent
from engine.components.transform_table import POSITION
from engine.geometry.arrays import Floats, Ints, groups, length
from engine.play.navigation.grid import VOID, Grid
from engine.play.navigation.level import Level
from engine.play.navigation.roster import Roster
from engine.play.navigation.search import DARK_SHORTCUT
from engine.play.navigation.steering import LEVEL, capped, kept_apart, slid, turned
from engine.world.world import World

_LOOK_EVERY, _SURVEY_EVERY, _RELIGHT_EVERY = 6, 12, 120
"""In fixed steps: how often agents look along their routes, at the colliders, and at the light."""
_SEARCHES_A_STEP = 2
_WINDOW = np.arange(-4, 24)
"""The points of its route, about its cursor, among which an agent finds itself."""
_AHEAD = np.array([0, 1, 2, 4, 8, 16])
_DRIFT = 0.25
"""A route serves until its goal has moved by this share of the way that is left."""
_CLOSE = 0.02
_SETTLE_RATE = 20.0


class Crowd:
    """All of a world's agents."""

    def __init__(self, world: World, level: Level) -> None:
        self._world, self._level, self._roster = world, level, Roster(world)
        self._now = self._level_version = 0

    def step(self, dt: float) -> None:
        self._now += 1
        is_changed, level = self._roster.refresh(self._now), self._level
        agents = self._roster.table
        if is_changed or self._now % _SURVEY_EVERY == 0:
            level.refresh()
        if level.version != self._level_version:
            self._level_version, is_changed = level.version, True
            self._ask(agents["has_goal"].nonzero()[0])
        if self._now % _RELIGHT_EVERY == 0:
            self._ask(agents["dark"].nonzero()[0])
        if must_look := is_changed or self._now % _LOOK_EVERY == 0:
            self._track_goals()
        must_look |= self._plan()
        feet = agents["position"].copy()
        for grid, rows in self._grids():
            # Characters are moved by physics, so they must be found again in every step.
            if len(lost := rows if must_look else rows[agents["steers"][rows]]):
                if must_look:
                    grid.cover_around(feet[lost[agents["node"][lost] == VOID]])
                agents["node"][lost], placed = grid.locate(feet[lost])
                feet[lost, ::2] = placed[:, ::2]
            if must_look:
                self._look(grid, rows[agents["has_route"][rows] & (agents["node"][rows] != VOID)], feet)
        self._walk(feet, dt)

    def _grids(self) -> Iterator[tuple[Grid, Ints]]:
        builds = self._roster.table["build"]
        for build, rows in groups(builds, np.arange(len(builds))):
            yield self._level.search(self._roster.builds[build]).grid, rows

    def _ask(self, rows: Ints) -> None:
        agents = self._roster.table
        agents["asked"][rows[agents["has_goal"][rows] & (agents["asked"][rows] == 0)]] = self._now

    def _track_goals(self) -> None:
        agents, world = self._roster.table, self._world
        for quarry, rows in groups(agents["quarry"], np.arange(len(agents))):
            if quarry in world.hierarchy:
                agents["goal"][rows] = self._roster.places.placements([quarry])[0][POSITION]
            elif quarry:
                agents["has_goal"][rows] = agents["has_route"][rows] = agents["asked"][rows] = 0
                for entity in agents["entity"][rows].tolist():
                    world.get(entity, Agent).target = None
        drift = length(agents["goal"] - agents["planned"])
        self._ask((drift > np.where(agents["blocked"], 0.5, _DRIFT * agents["left"] + _CLOSE)).nonzero()[0])

    def _plan(self) -> bool:
        """Serve those who have waited longest, and all who ask for the same. Returns whether there were any."""
        agents = self._roster.table
        for done in range(_SEARCHES_A_STEP):
            if not len(asking := agents["asked"].nonzero()[0]):
                return bool(done)
            first = agents[asking[agents["asked"][asking].argmin()]]
            is_alike = (agents["goal"] == first["goal"]).all(axis=1) & (agents["build"] == first["build"])
            is_alike &= agents["dark"] == first["dark"]
            is_asking = is_alike & (agents["asked"] > 0)
            # The search passes those who are nearer anyway, which saves them asking soon after.
            is_passed = agents["has_route"] & (agents["left"] <= agents["left"][is_asking].max() * (1 + _DRIFT))
            rows = (is_asking | (is_alike & is_passed)).nonzero()[0]
            search = self._level.search(self._roster.builds[first["build"]])
            is_found, routes = search.routes(agents["position"][rows], first["goal"], float(first["dark"]))
            agents["has_route"][rows], agents["blocked"][rows] = is_found, ~is_found
            agents["planned"][rows], agents["asked"][rows], agents["cursor"][rows] = agents["goal"][rows], 0, 0
            self._keep(rows[is_found], routes)
        return True

    def _keep(self, rows: Ints, points: Floats) -> None:
        roster, steps = self._roster, points.shape[1]
        if (lacking := steps - roster.routes.shape[1]) > 0:
            roster.routes = np.pad(roster.routes, ((0, 0), (0, lacking), (0, 0)), "edge")
        legs = length(np.diff(points, axis=1, append=points[:, -1:]))
        routes = np.dstack([points, legs[:, ::-1].cumsum(axis=1)[:, ::-1]])
        roster.routes[rows, :steps], roster.routes[rows, steps:] = routes, routes[:, -1:]

    def _look(self, grid: Grid, rows: Ints, feet: Floats) -> None:
        """Aim each at the furthest point ahead that it can walk straight to."""
        if not len(rows):
            return
        agents, routes, here, each = self._roster.table, self._roster.routes, feet[rows], np.arange(len(rows))
        last = routes.shape[1] - 1
        window = (agents["cursor"][rows, None] + _WINDOW).clip(0, last)
        cursors = window[each, length(routes[rows[:, None], window, :3] - here[:, None]).argmin(axis=1)]
        reach = np.where(agents["dark"][rows] > 0, DARK_SHORTCUT, _AHEAD[-1])
        ahead = routes[rows, (cursors + np.minimum(_AHEAD[:, None], reach)).clip(0, last)]
        is_in_sight = length(ahead[..., :3] - here) < 2 * _AHEAD[-1] * grid.cell
        reached = grid.walk(agents["node"][rows], here, np.where(is_in_sight[..., None], ahead[..., :3], here))
        is_clear = is_in_sight & (np.abs(grid.heights[reached] - ahead[..., 1]) <= grid.build.climb)
        aims = ahead[len(_AHEAD) - 1 - is_clear[::-1].argmax(axis=0), each]
        is_lost = ~is_clear.any(axis=0)
        agents["cursor"][rows], agents["aim"][rows] = cursors, aims[:, :3]
        agents["left"][rows] = aims[:, 3] + length((aims[:, :3] - here) * LEVEL)
        agents["has_route"][rows[is_lost]] = False
        self._ask(rows[is_lost])

    def _walk(self, feet: Floats, dt: float) -> None:
        agents, roster = self._roster.table, self._roster
        before, has_route, steers = agents["position"].copy(), agents["has_route"], agents["steers"]
        ways = (agents["aim"] - feet) * LEVEL
        to_go = agents["left"] - agents["within"]
        # Once there, it lets others nudge it a little without walking back.
        is_there = has_route & (to_go <= np.where(agents["waits"], agents["radius"] / 2, _CLOSE))
        wishes = capped(ways / dt, np.minimum(agents["speed"], to_go / dt).clip(0) * (has_route & ~is_there))
        velocities, is_queuing = kept_apart(agents, wishes, dt)
        agents["waits"] = is_there | (is_queuing & has_route)
        is_point = agents["quarry"] == 0
        is_stale = is_point & (agents["planned"] != agents["goal"]).any(axis=1)
        agents["arrived"] = np.where(is_point, agents["waits"], is_there) & ~is_stale

        after = feet.copy()
        for grid, rows in self._grids():
            nodes, ends = slid(grid, agents["node"][rows], feet[rows], velocities[rows] * dt)
            drop = np.nan_to_num(grid.heights[nodes] - ends[:, 1])
            ends[:, 1] += drop * np.where(np.abs(drop) < 1e-3, 1, 1 - np.exp(-_SETTLE_RATE * dt))
            agents["node"][rows], after[rows] = nodes, ends
        agents["left"] += (length((agents["aim"] - after) * LEVEL) - length(ways)) * has_route
        agents["velocity"] = (after - feet) * LEVEL / dt
        if len(rows := steers.nonzero()[0]):
            walks = capped((after - before)[rows] * LEVEL / dt, agents["speed"][rows]).tolist()
            for row, entity, walk in zip(rows.tolist(), agents["entity"][rows].tolist(), walks, strict=True):
                character = roster.characters[entity]
                character.walk, agents["velocity"][row] = walk, LEVEL * character.velocity
            after[rows] = before[rows]
        agents["position"] = after
        is_turning = agents["turns"] & wishes.any(axis=1)
        if len(rows := is_turning.nonzero()[0]):
            agents["rotation"][rows] = turned(agents["rotation"][rows], wishes[rows], dt)
        if len(rows := (is_turning | (after != before).any(axis=1)).nonzero()[0]):
            roster.places.put(agents["slot"][rows], np.hstack([after[rows], agents["rotation"][rows]]))
