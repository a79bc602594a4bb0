"""Fits a sun's cascades to what is seen.

Cascades end at fixed depths and each has a fixed texel, on a grid fixed to the world, so shadows cannot shimmer
however the camera slides or turns. Only the window onto that grid follows the view, and it moves in coarse steps, so
that still casters need not be drawn again for many frames.
"""

import math
from collections.abc import Sequence

import numpy as np

from engine.geometry.arrays import Floats
from engine.geometry.viewpoint import Lens, Viewpoint
from engine.shadows.map_views import BORDER, MapView, Projection, axes_along, power_of_two_above

MOST_CASCADES = 8
RATIO = 2.5
"""From one cascade's far end to the next's."""
BLEND = 0.1
"""The share of a cascade's depth over which it fades into the next."""

_FIRST_DEPTH = 30  # In near planes: nothing nearer gets a cascade of its own.
_PIXELS_PER_TEXEL = 0.7  # At a cascade's far end.
_STEP = 128  # Texels.
_EVERYWHERE = (0, 0, 0, 1)  # As a plane.

Span = tuple[float, float]


def _span(box: Sequence[Span], axis: Sequence[float]) -> Span:
    """The lowest and highest that a box, given as its span along x, y and z, reaches along an axis."""
    low = high = 0.0
    for (first, last), part in zip(box, axis, strict=True):
        low, high = (low + first * part, high + last * part) if part > 0 else (low + last * part, high + first * part)
    return low, high


def _common(a: Span, b: Span) -> Span:
    return max(a[0], b[0]), min(a[1], b[1])


def _slices(view: Viewpoint, receivers: Sequence[Span]) -> list[tuple[float, float, float]]:
    """Each cascade's first and last depth, and the depth at which its texel is matched to a pixel."""
    lens, eye_depth = view.lens, float(view.forward @ view.eye)
    nearest, furthest = _span(receivers, view.forward.tolist())
    nearest, furthest = _common((nearest - eye_depth, furthest - eye_depth), (lens.near, lens.far))
    if furthest < nearest:
        return []
    if not lens.perspective:
        return [(nearest, furthest, furthest)]
    first, last = (math.ceil(math.log(max(depth, _FIRST_DEPTH * lens.near), RATIO)) for depth in (nearest, furthest))
    ends = [RATIO**rung for rung in range(max(first, last + 1 - MOST_CASCADES), last + 1)]
    starts = [nearest, *(end * (1 - BLEND) for end in ends[:-1])]
    return [(start, min(end, furthest), end) for start, end in zip(starts, ends, strict=True)]


def slice_planes(lens: Lens, projection: Projection, cascade: int, margin: float) -> Floats:
    """(6, 4), in the view's own space: planes a `margin` outside all that `maps.glsl` looks up in a cascade."""
    end = RATIO ** (projection.first_rung + cascade)
    near = (0, 0, -1, -end / RATIO * (1 - BLEND)) if cascade else _EVERYWHERE
    far = (0, 0, 1, end) if cascade < len(projection.views) - 1 else _EVERYWHERE
    planes: Floats = np.add([*lens.planes[:4], near, far], (0, 0, 0, margin))
    return planes


def fit_cascades(
    view: Viewpoint,
    direction: tuple[float, ...],
    receiver_box: Floats,
    caster_box: Floats,
    detail: float,
    spread: float,
    largest_side: int,
) -> Projection:
    """The boxes are (2, 3) corners. `spread` is the tangent of the sun's radius, if its shadows are soft.

    There are so few numbers here that plain floats are several times faster than arrays.
    """
    receivers, casters, lens = receiver_box.T.tolist(), caster_box.T.tolist(), view.lens
    x_axis, y_axis, z_axis = axes_along(direction).tolist()
    (near, far), (first_caster, last_caster) = _span(receivers, z_axis), _span(casters, z_axis)
    near, far = min(near, first_caster), max(far, last_caster)
    step = power_of_two_above(max(far - near, *(1e-3 * (high - low) for low, high in casters))) / 8
    near, far = math.floor(near / step - 0.01) * step, math.ceil(far / step + 0.01) * step
    penumbra = spread * (far - near)
    shaded = [(low - penumbra, high + penumbra) for low, high in (_span(casters, x_axis), _span(casters, y_axis))]

    # Along the world's three axes and the map's two: the eye, and how fast the view goes ahead and opens with depth.
    axes = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), x_axis, y_axis])
    turned = axes @ view.axes.T
    frustum = list(
        zip(
            (axes @ view.eye).tolist(),
            (-turned[:, 2]).tolist(),
            (np.abs(turned[:, :2]) @ lens.half_size).tolist(),
            strict=True,
        )
    )
    # Small pictures get the texels of a middling one, and large ones no more than memory allows.
    unit_texel = 2 * float(lens.half_size[1]) / min(max(lens.size[1], 720), 1080) / detail

    views, slices = [], _slices(view, receivers)
    for start, end, matched in slices:
        a, b = (start, end) if lens.perspective else (1, 1)
        spans = [
            (
                eye + min(start * ahead - a * opens, end * ahead - b * opens),
                eye + max(start * ahead + a * opens, end * ahead + b * opens),
            )
            for eye, ahead, opens in frustum
        ]
        box = list(map(_common, spans[:3], receivers))
        x, y = (_common(_common(spans[3 + i], shaded[i]), _span(box, axis)) for i, axis in enumerate((x_axis, y_axis)))
        # An orthographic texel goes in steps, for a camera that zooms.
        texel = (
            unit_texel * matched * _PIXELS_PER_TEXEL
            if lens.perspective
            else 2 ** (round(2 * math.log2(unit_texel)) / 2)
        )
        is_empty = any(low > high for low, high in (*box, x, y))
        views.append(None if is_empty else _window(x, y, texel, penumbra, largest_side))
    return Projection(
        None, direction, near, far, tuple(views), round(math.log(max(slices[0][2], 1e-30), RATIO)) if slices else 0
    )


def _window(x: Span, y: Span, texel: float, penumbra: float, largest_side: int) -> MapView:
    """The whole steps of the grid that hold a rectangle, with texels doubled for as long as that is too large."""
    while True:
        border = BORDER + min(penumbra / texel, _STEP)
        x0, y0 = (math.floor((value / texel - border) / _STEP) * _STEP for value in (x[0], y[0]))
        x1, y1 = (math.ceil((value / texel + border) / _STEP) * _STEP for value in (x[1], y[1]))
        if max(x1 - x0, y1 - y0) <= largest_side:
            return MapView((x1 - x0, y1 - y0), 1 / texel, (-(x0 + x1) / 2, -(y0 + y1) / 2))
        texel *= 2
