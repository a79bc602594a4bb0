"""Fits a sun's cascades to what is seen.

Cascades end at fixed depths and each has a fixed texel, on a grid fixed to the world, so shadows cannot shimmer
however the camera slides or turns. Only the window onto that grid follows the view, and it moves in coarse steps, so
that still casters need not be drawn again for many frames.
"""

import math

import numpy as np

from engine.geometry.arrays import Floats
from engine.geometry.viewpoint import Viewpoint
from engine.shadows.map_views import BORDER, MapView, Projection, axes_along, power_of_two_above

MOST_CASCADES = 8
BLEND = 0.1
"""The share of a cascade's depth over which it fades into the next."""

_RATIO = 2.5  # From one cascade's far end to the next's.
_FIRST_DEPTH = 30  # In near planes: nothing nearer gets a cascade of its own.
_PIXELS_PER_TEXEL = 0.7  # At a cascade's far end.
_STEP = 128  # Texels.


def _extent(box: Floats, axes: Floats) -> Floats:
    """The (..., 2, axes) lowest and highest that (..., 2, 3) boxes reach along each axis."""
    middle, half = box.sum(axis=-2) / 2 @ axes.T, (box[..., 1, :] - box[..., 0, :]) / 2 @ np.abs(axes.T)
    return np.stack([middle - half, middle + half], axis=-2)


def _slices(view: Viewpoint, receivers: Floats) -> list[tuple[float, float, float]]:
    """Each cascade's first and last depth, and the depth at which its texel is matched to a pixel."""
    nearest, furthest = (_extent(receivers, view.axes[2:])[::-1, 0] * -1 - view.forward @ view.eye).tolist()
    nearest, furthest = max(nearest, view.lens.near), min(furthest, view.lens.far)
    if furthest < nearest:
        return []
    if not view.lens.perspective:
        return [(nearest, furthest, furthest)]
    last = math.ceil(math.log(max(furthest, _FIRST_DEPTH * view.lens.near), _RATIO))
    first = math.ceil(math.log(max(nearest, _FIRST_DEPTH * view.lens.near), _RATIO))
    ends = [_RATIO**rung for rung in range(max(first, last + 1 - MOST_CASCADES), last + 1)]
    starts = [nearest, *(end * (1 - BLEND) for end in ends[:-1])]
    return [(start, min(end, furthest), end) for start, end in zip(starts, ends, strict=True)]


def fit_cascades(
    view: Viewpoint,
    direction: tuple[float, ...],
    receivers: Floats,
    casters: Floats,
    detail: float,
    spread: float,
    largest_side: int,
) -> Projection:
    """`receivers` and `casters` are (2, 3) boxes; `spread` is the tangent of the sun's radius, if shadows are soft."""
    axes = axes_along(direction)
    whole, shading = _extent(np.array([receivers, casters]), axes)
    near, far = min(whole[0, 2], shading[0, 2]), max(whole[1, 2], shading[1, 2])
    step = power_of_two_above(max(far - near, 1e-3 * (shading[1] - shading[0]).max())) / 8
    near, far = (math.floor(near / step - 0.01) * step, math.ceil(far / step + 0.01) * step)
    slices = _slices(view, receivers)
    if not slices:
        return Projection(None, direction, near, far, ())

    depths = np.array(slices)
    corners = view.corners(depths[:, :2]).reshape(-1, 8, 3)
    box = np.stack([np.maximum(corners.min(axis=1), receivers[0]), np.minimum(corners.max(axis=1), receivers[1])], 1)
    across, boxed = corners @ axes[:2].T, _extent(box, axes[:2])
    penumbra = spread * (far - near)
    low = np.maximum(np.maximum(across.min(axis=1), boxed[:, 0]), shading[0, :2] - penumbra)
    high = np.minimum(np.minimum(across.max(axis=1), boxed[:, 1]), shading[1, :2] + penumbra)
    empty = (box[:, 0] > box[:, 1]).any(axis=1) | (low > high).any(axis=1)

    # Small pictures get the texels of a middling one, and large ones no more than memory allows.
    height = view.lens.size[1]
    texels = view.pixel_size(depths[:, 2]) * (_PIXELS_PER_TEXEL / detail * height / min(max(height, 720), 1080))
    if not view.lens.perspective:
        texels = 2 ** (np.round(np.log2(texels / _PIXELS_PER_TEXEL) * 2) / 2)  # In steps, for a zooming camera.
    views = tuple(
        None if nothing else _window(first, last, texel, penumbra, largest_side)
        for nothing, first, last, texel in zip(
            empty.tolist(), low.tolist(), high.tolist(), texels.tolist(), strict=True
        )
    )
    return Projection(None, direction, near, far, views, tuple(end for *_, end in slices))


def _window(low: list[float], high: list[float], texel: float, penumbra: float, largest_side: int) -> MapView:
    """The whole steps of the grid that hold a rectangle, with texels doubled for as long as that is too large."""
    while True:
        border = BORDER + min(penumbra / texel, _STEP)
        x0, y0 = (math.floor((value / texel - border) / _STEP) * _STEP for value in low)
        x1, y1 = (math.ceil((value / texel + border) / _STEP) * _STEP for value in high)
        if max(x1 - x0, y1 - y0) <= largest_side:
            return MapView((x1 - x0, y1 - y0), 1 / texel, (-(x0 + x1) / 2, -(y0 + y1) / 2))
        texel *= 2
