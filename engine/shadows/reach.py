"""Where casters' shadows can reach: tests on their bounds, which all err on the safe side.

A light is homogeneous: its position and 1, or the direction towards it and 0.
"""

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints
from engine.geometry.bounds import Bounds
from engine.geometry.viewpoint import Viewpoint

_GRID = 48


def _squared(columns: Floats) -> Floats:
    result: Floats = np.einsum("in,in->n", columns, columns)
    return result


def touching(bounds: Bounds, box: Floats) -> Bools:
    """Which boxes meet the box of (2, 3) corners."""
    low, high = box[:, :, None]
    meets: Bools = (np.abs(bounds.center - (low + high) / 2) <= bounds.half + (high - low) / 2).all(axis=0)
    return meets


def in_range(bounds: Bounds, position: Floats, reach: float) -> Bools:
    """Which boxes come within `reach` of a lamp."""
    return _squared(np.maximum(np.abs(bounds.center - position[:, None]) - bounds.half, 0)) <= reach * reach


def end_plane(scene: Floats, light: Floats) -> Floats:
    """A plane just outside the scene's (2, 3) box, facing it, where volumes can end.

    For a sun it is the face that light crosses the box to soonest; for a lamp it is the floor.
    """
    size = scene[1] - scene[0]
    size = size + 1e-3 * size.max()
    axis = 1 if light[3] else int((np.abs(light[:3]) / np.maximum(size, 1e-30)).argmax())
    sign = 1.0 if light[3] or light[axis] > 0 else -1.0
    plane = np.zeros(4)
    plane[axis], plane[3] = sign, size[axis] - sign * scene[int(sign > 0), axis]
    return plane


def shadows_in_view(
    bounds: Bounds, outside: Floats, planes: Floats, light: Floats, end: Floats, spread: float
) -> Bools:
    """Which casters' shadows may enter the frustum, given how far each is `outside` each of its `planes`.

    `spread` widens the shadows: a lamp's radius, or the tangent of a sun's.
    """
    # A shadow only comes nearer a plane if its light is further outside than its caster is.
    approach = np.maximum(spread - planes @ light, 0)[:, None]
    if not light[3]:  # For a sun that is a rate, so it counts for as far as the shadow goes.
        approach = approach * ((np.append(end[:3], np.abs(end[:3])) @ bounds.numbers[:6] + end[3]) / (end @ light))
    enters: Bools = (outside <= approach).all(axis=0)
    return enters


def may_shade_eye(bounds: Bounds, view: Viewpoint, near_box: Floats, light: Floats) -> Ints:
    """The casters whose volumes may cut the near plane, in its (2, 3) box: z-pass would start with a wrong count."""
    start, radius = view.eye + view.forward * view.lens.near, view.lens.near_radius * 1.01
    along = light[:3] - start * light[3]
    offset = bounds.center - start[:, None]
    share = np.maximum(along / max(float(along @ along), 1e-30) @ offset, 0)
    if light[3]:
        np.minimum(share, 1, out=share)
    suspects: Ints = (_squared(offset - along[:, None] * share) <= (bounds.radius + radius) ** 2).nonzero()[0]
    if not len(suspects):
        return suspects
    # Spheres are loose around floors and walls, so ask the boxes too.
    far_box = light[:3] if light[3] else near_box + along * (radius + float((share + bounds.radius)[suspects].max()))
    swept = np.array([np.minimum(near_box, far_box)[0], np.maximum(near_box, far_box)[1]])
    return suspects[touching(bounds[suspects], swept + np.array([[-0.01], [0.01]]) * radius)]


def pixel_at_shadow(bounds: Bounds, view: Viewpoint, light: Floats, end: Floats, reach: float) -> Floats:
    """How far each caster's surface can be off before its shadow, where that is nearest the eye, is off by a pixel."""
    away = bounds.center * light[3] - light[:3, None]
    distance = np.maximum(np.sqrt(_squared(away)), 1e-30)
    away = away / distance
    descent = np.maximum(-end[:3] @ away, 1e-3)
    travel = np.maximum(np.minimum((end[:3] @ bounds.center + end[3]) / descent, reach - distance), 0)
    depth = view.forward @ bounds.center - view.forward @ view.eye
    nearest = depth + np.minimum(view.forward @ away * travel, 0) - bounds.radius
    magnified = (distance + travel) / np.maximum(distance - bounds.radius, 1e-3 * distance) if light[3] else 1
    sizes: Floats = view.pixel_size(nearest) / magnified
    return sizes


def deepest_overlap(bounds: Bounds, layers: Floats, light: Floats, across: Floats) -> float:
    """At least the most `layers` that one ray of light crosses. `across` is two unit vectors square to a sun."""
    if not len(layers):
        return 0
    if light[3]:
        offset = bounds.center - light[:3, None]
        distance = np.maximum(np.sqrt(_squared(offset)), 1e-30)
        middle = offset[::2] / distance  # Directions, seen from above.
        half = np.where(bounds.radius < distance, 1.42 * bounds.radius / distance, 2)
        low, high = np.maximum(middle - half, -1), np.minimum(middle + half, 1)
    else:
        middle, half = across @ bounds.center, np.minimum(np.abs(across) @ bounds.half, bounds.radius)
        low, high = middle - half, middle + half
    start = low.min(axis=1, keepdims=True)
    scale = (_GRID - 1.5) / np.maximum(high.max(axis=1, keepdims=True) - start, 1e-30)
    (x0, y0), (x1, y1) = ((low - start) * scale).astype(int), ((high - start) * scale).astype(int) + 1
    # Add each rectangle at its corners, and sum along both axes.
    cells = np.concatenate([y0 * _GRID + x0, y1 * _GRID + x1, y0 * _GRID + x1, y1 * _GRID + x0])
    steps = np.bincount(cells, np.concatenate([layers, layers, -layers, -layers]), _GRID * _GRID)
    return float(steps.reshape(_GRID, _GRID).cumsum(axis=0).cumsum(axis=1).max())
