"""Finds the pixels that widgets anchored in the world are drawn at."""

import numpy as np

from engine.components.transform import Transform
from engine.geometry.arrays import Floats, Ints
from engine.geometry.viewpoint import Viewpoint
from engine.render.views import PlacedView
from engine.world.world import World

_NOWHERE = -1e9
"""A pixel from which no widget reaches the window."""
_SHORT = 0.999
"""So that the depth buffer's rounding cannot put a model before its own bounds."""
_CLEARANCE = 0.5
"""World units by which a widget is brought forward of its entity, so that what it stands against does not hide it."""


class Pins:
    def __init__(self, world: World) -> None:
        self._world = world
        self._rows: Ints = np.zeros(0, np.intp)
        self._carried: tuple[object, Ints, Ints] = None, self._rows, self._rows

    def locate(self, entities: Ints, camera: int, window: tuple[int, int], hides: bool) -> tuple[Floats, Floats]:
        """(n, 2) whole pixels, as of the last `sync`. What the camera cannot show is put far away.

        If any of them `hides`, also the (n,) depths before which a surface hides each.
        """
        (view, corner), rows = PlacedView.of(self._world, camera, window), self._rows_of(entities)
        projected = view.project(self._world.hierarchy.matrices.take(rows)[:, :3, 3])
        pixels, is_shown = projected[:, :2], projected[:, 2:] > 0
        if view.lens.size != window:  # Outside its viewport it would show over another camera's.
            is_shown &= ((pixels >= 0) & (pixels < view.lens.size)).all(axis=1, keepdims=True)
        depths = np.minimum(projected[:, 2] - _CLEARANCE, self._fronts(view, rows)) if hides else projected[:, 2]
        return np.where(is_shown & (np.abs(pixels) < -_NOWHERE), np.rint(pixels) + corner, _NOWHERE), depths

    def _fronts(self, view: Viewpoint, rows: Ints) -> Floats:
        """The depth at which each row's own models start: seen from above, a head is far nearer than the feet."""
        hierarchy, drawables = self._world.hierarchy, self._world.drawables
        if (key := (rows.tobytes(), hierarchy.link_revision, drawables.structure)) != self._carried[0]:
            pinned = np.full(len(hierarchy), -1)
            pinned[rows] = rows
            carriers = hierarchy.inherited(pinned, len(hierarchy)).take(drawables.drawn_rows)
            self._carried = key, drawables.drawn_rows[carriers < len(hierarchy)], carriers[carriers < len(hierarchy)]
        (_, models, carriers), fronts = self._carried, np.full(len(hierarchy), np.inf)
        bounds = drawables.bounds_of(models)
        starts = view.forward @ bounds.center - np.minimum(abs(view.forward) @ bounds.half, bounds.radius)
        np.minimum.at(fronts, carriers, _SHORT * (starts - view.forward @ view.eye))
        return fronts.take(rows)

    def _rows_of(self, entities: Ints) -> Ints:
        hierarchy = self._world.hierarchy
        if not np.array_equal(hierarchy.entity.take(self._rows), entities):
            try:
                self._rows = np.fromiter(map(hierarchy.rows.__getitem__, entities.tolist()), np.intp)
            except KeyError as missing:
                self._world.get(missing.args[0], Transform)  # It raises an error that names the entity.
                raise
        return self._rows
