"""Fits a sun's cascades to what is seen.

Cascades end at fixed depths and each has a fixed texel, on a grid that only the sun can move, so shadows cannot shimmer
however the camera slides or turns. Only the window onto that grid follows the view, and it moves in coarse steps, so
that static casters need not be drawn again for many frames. For the same reason a cascade lags behind a sun that turns,
until its shadows are half a texel out.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from operator import sub
from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Floats, power_of_two_above
from engine.geometry.viewpoint import Lens, Viewpoint
from engine.gpu.layouts import constants
from engine.shadows.maps.packing import Rect, Size
from engine.shadows.maps.projections import BORDER, Axes, MapView, Projection, Vector, along
from engine.shadows.maps.sun_grid import SunGrid

MOST_CASCADES = 8
RATIO = 2.5
"""From one cascade's far end to the next's."""
BLEND = 0.1
"""The share of a cascade's depth over which it fades into the next."""

constants("Cascades", CASCADE_RATIO=RATIO, CASCADE_BLEND=BLEND)

_FIRST_DEPTH = 30  # In near planes: nothing nearer gets a cascade of its own.
_PIXELS_PER_TEXEL = 0.7  # At a cascade's far end.
_STEP = 128  # Texels.
_MOST_LAG_TEXELS = 0.5
_MOST_LAG_RADIANS = 0.005  # The shader turns a lagging cascade to first order.
_MOST_WASTE = 1.5  # A window is kept while it has at most so many times the texels that are needed.
BRIEF = 2
"""A cascade with a `lifetime` of fewer frames is drawn for this frame alone."""
_WORLD_AXES = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)
_EVERYWHERE = (0, 0, 0, 1)  # A plane that every point is in front of.

Span = tuple[float, float]


def _span(box: Sequence[float], axis: Sequence[float]) -> Span:
    """The least and most that a box, given as its lowest corner and then its highest, reaches along an axis."""
    (left, bottom, back, right, top, front), (x, y, z) = box, axis
    middle = x * (left + right) + y * (bottom + top) + z * (back + front)
    size = abs(x) * (right - left) + abs(y) * (top - bottom) + abs(z) * (front - back)
    return (middle - size) / 2, (middle + size) / 2


def _overlap(a: Span, b: Span) -> Span:
    return a[0] if a[0] > b[0] else b[0], a[1] if a[1] < b[1] else b[1]


class _FrustumAxis(NamedTuple):
    """The view's frustum, projected onto one axis, and the limits of all shadows along it."""

    low: float
    high: float
    """Its ends at a depth of zero."""
    falls: float
    rises: float
    """How far those move for each unit of depth."""
    least: float
    most: float


def _frustum_along(view: Viewpoint, axes: Sequence[Vector], limits: list[Span]) -> list[_FrustumAxis]:
    (across, up), opens, found = view.lens.half_size.tolist(), view.lens.perspective, []
    eye, (right, high, back) = view.eye.tolist(), view.axes.tolist()
    for axis, (least, most) in zip(axes, limits, strict=True):
        at, advance = along(axis, eye), -along(axis, back)
        size = abs(along(axis, right)) * across + abs(along(axis, high)) * up
        half, widening = (0, size) if opens else (size, 0)
        found.append(_FrustumAxis(at - half, at + half, advance - widening, advance + widening, least, most))
    return found


def _shaded_part(frustum: list[_FrustumAxis], start: float, end: float) -> tuple[list[float], list[float]] | None:
    """The least and the most along each axis, of its slice between two depths; None if no shadow can be there."""
    lows, highs = [], []
    for low, high, falls, rises, least, most in frustum:
        low, high = low + falls * (end if falls < 0 else start), high + rises * (start if rises < 0 else end)
        low, high = low if low > least else least, high if high < most else most
        if low > high:
            return None
        lows.append(low)
        highs.append(high)
    return lows, highs


def _slices(view: Viewpoint, receivers: Sequence[float]) -> list[tuple[float, float, float]]:
    """Each cascade's first and last depth, and the depth at which its texel is matched to a pixel."""
    lens, (*back, offset) = view.lens, view.view_from_world[2].tolist()
    low, high = _span(receivers, back)
    nearest, furthest = max(-high - offset, lens.near), min(-low - offset, lens.far)
    if furthest < nearest:
        return []
    if not lens.perspective:
        return [(nearest, furthest, furthest)]
    first = math.ceil(math.log(max(nearest, _FIRST_DEPTH * lens.near), RATIO))
    last = max(math.ceil(math.log(furthest, RATIO)), first)
    slices = []
    for split in range(max(first, last + 1 - MOST_CASCADES), last + 1):
        slices.append((nearest, min(end := RATIO**split, furthest), end))
        nearest = end * (1 - BLEND)
    return slices


@lru_cache(64)
def slice_planes(lens: Lens, first_split: int, count: int, margins: tuple[tuple[int, float], ...]) -> Floats:
    """(n, 6, 4), in the view's own space: for each of some cascades, planes its margin outside all that
    `maps/maps.glsl` looks up in it.
    """
    planes = []
    for cascade, margin in margins:
        end = RATIO ** (first_split + cascade)
        near = (0, 0, -1, -end / RATIO * (1 - BLEND)) if cascade else _EVERYWHERE
        far = (0, 0, 1, end) if cascade < count - 1 else _EVERYWHERE
        planes.append(np.add([*lens.planes[:4], near, far], (0, 0, 0, margin)))
    return np.array(planes)


def fit_cascades(
    view: Viewpoint,
    grid: SunGrid,
    receiver_box: Floats,
    caster_box: Floats,
    detail: float,
    spread: float,
    largest_side: int,
    last: Projection | None = None,
) -> Projection:
    """The boxes are (2, 3) corners. `spread` is the tangent of the sun's radius, if its shadows are soft. Cascades of
    the `last` frame are kept for as long as they serve.

    There are so few numbers here that plain floats are several times faster than arrays.
    """
    receivers, casters, lens = receiver_box.ravel().tolist(), caster_box.ravel().tolist(), view.lens
    x_axis, y_axis, z_axis = grid.axes
    (near, far), (first_caster, last_caster) = _span(receivers, z_axis), _span(casters, z_axis)
    near, far = min(near, first_caster), max(far, last_caster)
    step = power_of_two_above(max(far - near, 1e-3 * max(map(sub, casters[3:], casters)))) / 8
    near, far = math.floor(near / step - 0.01) * step, math.ceil(far / step + 0.01) * step
    penumbra = spread * (far - near)

    # Small pictures get the texels of a middling one, and large ones no more than memory allows.
    unit_texel = 2 * lens.half_size.item(1) / min(max(lens.size[1], 720), 1080) / detail
    (left, right), (bottom, top) = _span(casters, x_axis), _span(casters, y_axis)
    # Along the world's x, y and z a shadow is among the receivers; along the map's x and y it is behind the casters.
    limits = [*zip(receivers[:3], receivers[3:], strict=True), (left - penumbra, right + penumbra)]
    limits.append((bottom - penumbra, top + penumbra))
    frustum = _frustum_along(view, (*_WORLD_AXES, x_axis, y_axis), limits)

    lag_a_texel = _MOST_LAG_TEXELS / _longest_ray(receivers, casters, z_axis) if grid.may_lag else 0.0
    old = dict(enumerate(last.views, last.first_split)) if last and (last.near, last.far) == (near, far) else {}
    views: list[MapView | None] = []
    slices = _slices(view, receivers)
    first_split = round(math.log(max(slices[0][2], 1e-30), RATIO)) if slices else 0
    for split, (start, end, matched) in enumerate(slices, first_split):
        # An orthographic view's texel goes in steps, for a camera that zooms.
        texel = (
            unit_texel * matched * _PIXELS_PER_TEXEL
            if lens.perspective
            else 2 ** (round(2 * math.log2(unit_texel)) / 2)
        )
        if not (part := _shaded_part(frustum, start, end)):
            views.append(None)
            continue
        (*low, left, bottom), (*high, right, top) = part
        x, y = _overlap(_span(low + high, x_axis), (left, right)), _overlap(_span(low + high, y_axis), (bottom, top))
        if x[0] > x[1] or y[0] > y[1]:
            views.append(None)
            continue
        shift = grid.shift(split, map(_clamped_middle, low, high, casters, casters[3:]))
        most_lag = min(lag_a_texel * texel, _MOST_LAG_RADIANS)
        # A lagging grid has turned about the pivot, so its window must have that much to spare.
        border = min(penumbra, _STEP * texel) + 2 * most_lag * math.dist(low, high)
        size, scale, center, window = _window(x, y, shift, texel, border, largest_side)
        if (kept := old.get(split)) and kept.scale == scale and _serves(kept, window, grid.axes, most_lag):
            views.append(kept)
        else:
            lifetime = most_lag / grid.pace if grid.pace else math.inf
            views.append(MapView(size, scale, center, window, grid.axes, lifetime))
    return Projection(None, grid.axes, near, far, tuple(views), first_split)


def _clamped_middle(low: float, high: float, least: float, most: float) -> float:
    return min(max((low + high) / 2, least), most)


def _longest_ray(receivers: Sequence[float], casters: Sequence[float], way: Sequence[float]) -> float:
    """How far light can go from a caster to a receiver."""
    sizes = (max(receivers[i + 3], casters[i + 3]) - min(receivers[i], casters[i]) for i in range(3))
    return min([size / abs(part) for size, part in zip(sizes, way, strict=True) if part]) + 1e-30


def _serves(kept: MapView, needed: Rect, axes: Axes, most_lag: float) -> bool:
    assert kept.axes
    (left, bottom, right, top), (x0, y0, x1, y1) = needed, kept.window
    lag = 0 if kept.axes is axes else max(map(math.dist, kept.axes, axes))  # The grid also twists about the sun's rays.
    if lag > (most_lag if kept.lifetime >= BRIEF else 0):
        return False
    holds = x0 <= left and y0 <= bottom and right <= x1 and top <= y1
    return holds and (x1 - x0) * (y1 - y0) <= _MOST_WASTE * (right - left) * (top - bottom)


def _whole_steps(low: float, high: float) -> tuple[int, int]:
    return math.floor(low / _STEP) * _STEP, math.ceil(high / _STEP) * _STEP


def _window(
    x: Span, y: Span, shift: tuple[float, float], texel: float, border: float, largest_side: int
) -> tuple[Size, float, tuple[float, float], Rect]:
    """The whole steps of the grid that hold a rectangle, with texels doubled for as long as that is too large.

    Returns the first four fields of its `MapView`.
    """
    x, y = (x[0] + shift[0], x[1] + shift[0]), (y[0] + shift[1], y[1] + shift[1])
    while True:
        margin = BORDER + border / texel
        x0, x1 = _whole_steps(x[0] / texel - margin, x[1] / texel + margin)
        y0, y1 = _whole_steps(y[0] / texel - margin, y[1] / texel + margin)
        if max(x1 - x0, y1 - y0) <= largest_side:
            center = shift[0] / texel - (x0 + x1) / 2, shift[1] / texel - (y0 + y1) / 2
            return (x1 - x0, y1 - y0), 1 / texel, center, (x0, y0, x1, y1)
        texel *= 2
