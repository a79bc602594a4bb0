"""Whether so many of a light's volumes may overlap that the stencil would wrap round to no shadow."""

import math
from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import BOX_CORNERS, Bools, Floats
from engine.geometry.bounds import Bounds
from engine.geometry.rotations import basis_along
from engine.render.frame import Frame
from engine.render.records import VisibleSet
from engine.shadows.volumes.selection import Selection, Styles

STENCIL_LIMIT = 256
_GRID = 48
_SUN_SLACK = 0.004
"""Radians that a sun may turn before its static casters' overlap is found again."""
_NO_LIGHT_YET = [math.inf] * 4


class _KeptBound(NamedTuple):
    """A bound on casters whose boxes were widened, so that it outlasts small moves."""

    key: object
    numbers: Floats
    drift: float
    """How far any of those `Bounds.numbers` may change. The boxes were widened by four times as much."""
    deepest: float

    def holds(self, key: object, numbers: Floats) -> bool:
        return key == self.key and bool(np.abs(numbers - self.numbers).max(initial=0) <= self.drift)


class _Casters(NamedTuple):
    """Bounds on the count that some of a light's casters can make. `among` is for `Styles.rows`."""

    frame: Frame
    known: Styles
    light: Floats

    def bounds(self, among: Bools) -> Bounds:
        return self.frame.drawables.bounds_of(self.known.rows.compress(among))

    def total(self, among: Bools) -> float:
        """As if all were in one line."""
        return float(self.known.depth_complexity.compress(among).sum())  # A long dot product would wake BLAS's threads.

    def deepest(self, among: Bools, margin: float = 0) -> float:
        bounds = self.bounds(among).widened(margin) if margin else self.bounds(among)
        return deepest_overlap(bounds, self.known.depth_complexity.compress(among), self.light)


class Overlap:
    """Keeps one light's bound on its static casters, and a still sun's on its dynamic ones while they move little."""

    def __init__(self) -> None:
        self._light = self._found_from = _NO_LIGHT_YET
        self._holds_for: object = None
        self._static = 0.0
        self._dynamic = _KeptBound(None, np.zeros(0), 0, 0)

    def may_overflow(self, frame: Frame, known: Styles, selection: Selection) -> bool:
        """Rough bounds on the count are tried before closer ones."""
        casters, matters = _Casters(frame, known, selection.light.vector), selection.matters
        vector = casters.light.tolist()
        slack, pace, self._light = 0 if vector[3] else _SUN_SLACK, math.dist(vector, self._light), vector
        if (pace > slack or self._holds_for is None) and casters.total(matters) < STENCIL_LIMIT:
            return False
        if pace > slack:  # Nothing would be worth keeping.
            return casters.deepest(matters) >= STENCIL_LIMIT
        visible = frame[VisibleSet]
        margin = slack * math.dist(*visible.caster_box.tolist()) / 2  # As far as that turn can shift a caster's rays.
        is_static = visible.mobility.is_static.take(known.rows)
        room = STENCIL_LIMIT - self._of_static(casters, selection, is_static, slack, margin)
        dynamic = matters > is_static
        if casters.total(dynamic) < room or casters.total(matters) < STENCIL_LIMIT:
            return False
        if margin and not pace and self._of_dynamic(casters, dynamic, margin) < room:
            return False
        # A turning sun's static bound has room to spare, which the casters that matter may do without.
        return casters.deepest(dynamic) >= room and (not pace or casters.deepest(matters) >= STENCIL_LIMIT)

    def _of_static(
        self, casters: _Casters, selection: Selection, is_static: Bools, slack: float, margin: float
    ) -> float:
        """It holds until more come to rest, or the light has moved by more than the `slack`."""
        mobility, lights, number = casters.frame[VisibleSet].mobility, casters.frame.lights, selection.light.number
        holds_for = mobility.arrivals, lights.range.item(number), lights.caster_layers[number]
        if holds_for != self._holds_for or math.dist(self._light, self._found_from) > slack:
            self._holds_for, self._found_from = holds_for, self._light
            self._static = casters.deepest(selection.in_range & is_static, margin)
        return self._static

    def _of_dynamic(self, casters: _Casters, dynamic: Bools, margin: float) -> float:
        holds_for, now = (casters.known, self._light, dynamic.tobytes()), casters.bounds(dynamic).numbers
        if not self._dynamic.holds(holds_for, now):
            self._dynamic = _KeptBound(holds_for, now.copy(), margin, casters.deepest(dynamic, 4 * margin))
        return self._dynamic.deepest


def deepest_overlap(bounds: Bounds, complexity: Floats, light: Floats) -> float:
    """An upper bound on the surfaces that one ray of light crosses."""
    if not len(complexity):
        return 0
    if light[3]:
        low, high = _angles_from(light[:3], bounds)
        start, scale = np.array([[-2 * np.pi], [-np.pi / 2]]), np.array([[_GRID / 2], [_GRID - 1.5]]) / np.pi
    else:
        across = basis_along(light[:3], (1, 0, 0)).T[:2]
        middle, half = across @ bounds.center, np.minimum(np.abs(across) @ bounds.half, bounds.radius)
        low, high = middle - half, middle + half
        start = low.min(axis=1, keepdims=True)
        scale = (_GRID - 1.5) / np.maximum(high.max(axis=1, keepdims=True) - start, 1e-30)
    (x0, y0), (x1, y1) = ((low - start) * scale).astype(int), ((high - start) * scale).astype(int) + 1
    # Add each rectangle at its corners, and sum along both axes. Rows hold two turns round a lamp, which then fold.
    x1, width = np.minimum(x1, x0 + _GRID), 2 * _GRID + 1 if light[3] else _GRID
    cells = np.concatenate([y0 * width + x0, y1 * width + x1, y0 * width + x1, y1 * width + x0])
    steps = np.bincount(cells, np.concatenate([complexity, complexity, -complexity, -complexity]), _GRID * width)
    sums = steps.reshape(_GRID, width).cumsum(axis=0).cumsum(axis=1)
    return float((sums[:, :_GRID] + sums[:, _GRID:-1] if light[3] else sums).max())


def _angles_from(lamp: Floats, bounds: Bounds) -> tuple[Floats, Floats]:
    """(2, n) twice: the least and the most azimuth and elevation at which a lamp sees each box."""
    (x, y, z), (wide, tall, deep) = bounds.center - lamp[:, None], bounds.half
    nearest = np.hypot(np.maximum(abs(x) - wide, 0), np.maximum(abs(z) - deep, 0))
    furthest, bottom, top = np.hypot(abs(x) + wide, abs(z) + deep), y - tall, y + tall
    # Each upright edge, from the way to the box's middle.
    edge_x, edge_z = x + wide * BOX_CORNERS[:4, 1:2], z + deep * BOX_CORNERS[:4, 2:]
    turns = np.arctan2(x * edge_z - z * edge_x, x * edge_x + z * edge_z)
    azimuth, is_around = np.arctan2(z, x), nearest == 0
    left, right = np.where(is_around, -np.pi, turns.min(axis=0)), np.where(is_around, np.pi, turns.max(axis=0))
    lowest = np.arctan2(bottom, np.where(bottom < 0, nearest, furthest))
    highest = np.arctan2(top, np.where(top > 0, nearest, furthest))
    return np.array([azimuth + left, lowest]), np.array([azimuth + right, highest])
