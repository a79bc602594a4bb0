"""Finds the pixels that widgets anchored in the world are drawn at."""

import numpy as np

from engine.components.transform import Transform
from engine.geometry.arrays import Floats, Ints
from engine.render.views import PlacedView
from engine.world.extraction import TRANSPARENT
from engine.world.world import World

_NOWHERE = -1e9
"""A pixel from which no widget reaches the window."""
_CLEARANCE = 0.5
"""World units by which an occluded widget is brought forward, so that its own model does not hide it."""


class Pins:
    def __init__(self, world: World) -> None:
        self._world = world
        self._rows: Ints = np.zeros(0, np.intp)
        self._own_models: tuple[Ints, Ints] = self._rows, self._rows
        """As `Hierarchy.carriers` gives them."""
        self._holds_for: object = None

    def locate(self, entities: Ints, camera: int, window: tuple[int, int]) -> Floats:
        """(n, 2) whole pixels, as of the last `sync`. What the camera cannot show is put far away."""
        view, corner = PlacedView.of(self._world, camera, window)
        projected = view.project(self._world.hierarchy.matrices.take(self._rows_of(entities))[:, :3, 3])
        pixels, is_shown = projected[:, :2], projected[:, 2:] > 0
        if view.lens.size != window:  # Outside its viewport it would show over another camera's.
            is_shown &= ((pixels >= 0) & (pixels < view.lens.size)).all(axis=1, keepdims=True)
        return np.where(is_shown & (np.abs(pixels) < -_NOWHERE), np.rint(pixels) + corner, _NOWHERE)

    def depths(self, entities: Ints, camera: int, window: tuple[int, int]) -> Floats:
        """Before which a surface hides each one's widgets. Seen from above, that goes by its head and not its feet."""
        view, rows = PlacedView.of(self._world, camera, window).view, self._rows_of(entities)
        places = self._world.hierarchy.matrices.take(rows)[:, :3, 3]
        if view.forward[1] < 0:
            places[:, 1] = np.maximum(places[:, 1], self._tops(rows))
        depths: Floats = (places - view.eye) @ view.forward - _CLEARANCE
        return depths

    def _tops(self, rows: Ints) -> Floats:
        """The height of the opaque models that each row has or carries."""
        hierarchy, drawables = self._world.hierarchy, self._world.drawables
        if (holds_for := (rows.tobytes(), hierarchy.link_revision, drawables.structure)) != self._holds_for:
            opaque = drawables.drawn_rows[drawables.flags.take(drawables.drawn_rows) & TRANSPARENT == 0]
            self._holds_for, self._own_models = holds_for, hierarchy.carriers(opaque, rows)
        (models, carriers), tops = self._own_models, np.full(len(hierarchy), -np.inf)
        bounds = drawables.bounds[models]
        np.maximum.at(tops, carriers, bounds.center[1] + bounds.half[1])
        return tops.take(rows)

    def _rows_of(self, entities: Ints) -> Ints:
        hierarchy = self._world.hierarchy
        if not np.array_equal(hierarchy.entity.take(self._rows), entities):
            try:
                self._rows = np.fromiter(map(hierarchy.rows.__getitem__, entities.tolist()), np.intp)
            except KeyError as missing:
                self._world.get(missing.args[0], Transform)  # It raises an error that names the entity.
                raise
        return self._rows
