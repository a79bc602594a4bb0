"""Finds the pixels that widgets anchored in the world are drawn at."""

import numpy as np

from engine.components.transform import Transform
from engine.geometry.arrays import Floats, Ints
from engine.render.views import PlacedView
from engine.world.world import World

_NOWHERE = -1e9
"""A pixel from which no widget reaches the window."""


class Pins:
    def __init__(self, world: World) -> None:
        self._world = world
        self._rows: Ints = np.zeros(0, np.intp)

    def locate(self, entities: Ints, camera: int, window: tuple[int, int]) -> tuple[Floats, Floats]:
        """(n, 2) whole pixels and (n,) depths, as of the last `sync`. What the camera cannot show is put far away."""
        view, corner = PlacedView.of(self._world, camera, window)
        projected = view.project(self._world.hierarchy.matrices.take(self._rows_of(entities))[:, :3, 3])
        pixels, is_shown = projected[:, :2], projected[:, 2:] > 0
        if view.lens.size != window:  # Outside its viewport it would show over another camera's.
            is_shown &= ((pixels >= 0) & (pixels < view.lens.size)).all(axis=1, keepdims=True)
        return np.where(is_shown & (np.abs(pixels) < -_NOWHERE), np.rint(pixels) + corner, _NOWHERE), projected[:, 2]

    def _rows_of(self, entities: Ints) -> Ints:
        hierarchy = self._world.hierarchy
        if not np.array_equal(hierarchy.entity.take(self._rows), entities):
            try:
                self._rows = np.fromiter(map(hierarchy.rows.__getitem__, entities.tolist()), np.intp)
            except KeyError as missing:
                self._world.get(missing.args[0], Transform)  # It raises an error that names the entity.
                raise
        return self._rows
