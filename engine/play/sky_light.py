"""The sky's part of a light query."""

from collections.abc import Callable

import numpy as np

from engine.components.graphics import Graphics
from engine.geometry.arrays import Floats
from engine.render.sky_inputs import ZENITH_OVERHEAD, sky_inputs
from engine.shadows.sky.blockers import Blockers, Candidates
from engine.shadows.sky.clipmap import finest_spacing
from engine.shadows.sky.paths import traced_shares
from engine.world.world import World

_PATHS = 256


class SkyLight:
    def __init__(self, world: World, graphics: Callable[[], Graphics]) -> None:
        self._world, self._graphics = world, graphics
        self._blockers, self._revision = Blockers(), -1

    def shares(self, points: Floats) -> Floats:
        """Of the sky's light, for surfaces that face up, as of the world's last `sync`."""
        drawables, sky = self._world.drawables, self._graphics().sky
        rows = np.union1d(drawables.drawn_rows, drawables.caster_rows)
        if not (sky.shadows and len(rows) and len(points)):
            return np.ones(len(points))
        if drawables.revision != self._revision:
            spacing = finest_spacing(drawables.bounds[rows].enclosure())
            found = Candidates.of(drawables, Candidates.rows_of(drawables, spacing))
            self._blockers.update(found, points[0], at_once=self._revision < 0)
            self._revision = drawables.revision
        shares = traced_shares(self._blockers, points, np.tile((0.0, 1, 0), (len(points), 1)), _PATHS)
        return sky.floor + (1 - sky.floor) * shares

    def color(self) -> Floats:
        """The colour and intensity of a sun overhead that would light the ground as the whole sky does."""
        graphics = self._graphics()
        zenith, horizon, *_ = sky_inputs(graphics, self._world.lights)
        mixed = ZENITH_OVERHEAD * np.array(zenith) + (1 - ZENITH_OVERHEAD) * np.array(horizon)
        color: Floats = np.pi * graphics.sky.ambient * mixed
        return color
