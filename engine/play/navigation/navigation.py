"""Navigation as a game sees it: `App.navigation`. Nothing is loaded or measured until something needs it."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from engine.components.agent import Agent
from engine.components.body import Character
from engine.components.layers import DEFAULT_LAYER, LayerNames
from engine.core import checks
from engine.geometry.arrays import Floats
from engine.play.lighting import Lighting
from engine.world.world import World

if TYPE_CHECKING:
    from engine.play.navigation.crowd import Crowd
    from engine.play.navigation.level import Level


class Navigation:
    """Finds paths round the colliders as they stand, and moves agents in each fixed step."""

    def __init__(self, world: World, lighting: Lighting) -> None:
        self._world, self._lighting, self._agents = world, lighting, world.all(Agent)

    def path(
        self,
        start: checks.Vector,
        end: checks.Vector,
        *,
        dark: float = 0.0,
        radius: float = 0.35,
        height: float = 1.8,
        step: float = 0.35,
        slope: float = 50.0,
        layers: LayerNames = DEFAULT_LAYER,
        mask: LayerNames | None = None,
    ) -> Floats | None:
        """The (n, 3) corners of a short walk over the ground from `start` to `end`, or None if there is no way.

        An end that is in the air or against a wall is moved to the nearest place to stand. The keywords are `Agent`'s.
        """
        from engine.play.navigation.heightfield import Build

        ends = np.array([checks.vector("start", start), checks.vector("end", end)])
        walker = Agent(dark=dark, radius=radius, height=height, step=step, slope=slope, layers=layers, mask=mask)
        self._level.refresh()
        search = self._level.search(Build.of(walker))
        is_found, routes = search.routes(ends[:1], ends[1], walker.dark)
        return search.straightened(routes[0], walker.dark) if is_found[0] else None

    # The rest is for the engine's own loop.

    @property
    def in_use(self) -> bool:
        """Whether a fixed step has anything to do."""
        return bool(self._agents)

    def process(self, dt: float) -> None:
        """Take one fixed step."""
        self._crowd.step(dt)

    @cached_property
    def _level(self) -> Level:
        from engine.play.navigation.level import Level

        return Level(self._world, self._brightness)

    @cached_property
    def _crowd(self) -> Crowd:
        from engine.play.navigation.crowd import Crowd

        return Crowd(self._world, self._level)

    def _brightness(self, points: Floats) -> Floats:
        """Nobody can hide in a walker's shadow, least of all that walker."""
        return self._lighting.at_points(points, ignore=[*self._agents, *self._world.all(Character)])
