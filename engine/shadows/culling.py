"""Where casters' shadows can reach: tests on their bounds, which all err on the safe side.

A light is homogeneous: its position and 1, or the direction towards it and 0. Lights that are tested together
are all suns or all lamps.
"""

from collections.abc import Sequence

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, dot, length
from engine.geometry.bounds import Bounds, box_tests
from engine.geometry.viewpoint import Viewpoint

_CONSTANT = np.eye(8)[6]
_NO_PAIRS = np.zeros(0, np.intp), np.zeros(0, np.intp)


def _squared(columns: Floats) -> Floats:
    result: Floats = np.einsum("in,in->n", columns, columns)
    return result


def in_range(bounds: Bounds, lights: Floats, ranges: Floats) -> Bools:
    """(lights, n): which boxes come within each light's range."""
    if min(ranges.tolist()) == np.inf:
        return np.ones((len(lights), len(bounds.radius)), bool)
    gaps = np.maximum(np.abs(bounds.center - lights[:, :3, None]) - bounds.half, 0)
    reached: Bools = np.einsum("lin,lin->ln", gaps, gaps) <= (ranges * ranges)[:, None]
    return reached


def end_plane(scene: Floats, light: Sequence[float]) -> list[float]:
    """A plane just outside the scene's (2, 3) box and facing it, where a light's shadows can end.

    For a sun it is the face that light crosses the box to soonest; for a lamp it is the floor.
    """
    ((left, bottom, back), (right, top, front)), (x, y, z, is_lamp) = scene.tolist(), light
    margin = 1e-3 * max(right - left, top - bottom, front - back) + 1e-30
    paces = abs(x) / (right - left + margin), abs(y) / (top - bottom + margin), abs(z) / (front - back + margin)
    if is_lamp or paces[1] == max(paces):
        return [0, 1, 0, margin - bottom] if is_lamp or y > 0 else [0, -1, 0, margin + top]
    if paces[0] >= paces[2]:
        return [1, 0, 0, margin - left] if x > 0 else [-1, 0, 0, margin + right]
    return [0, 0, 1, margin - back] if z > 0 else [0, 0, -1, margin + front]


def box_planes(box: Floats) -> Floats:
    """The (6, 4) planes of a box of (2, 3) corners, facing inwards."""
    return np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), np.concatenate([-box[0], box[1]])])


def swept(planes: Floats, scene: Floats, sun: Sequence[float], margin: float) -> Floats:
    """Sweep (..., 4) planes towards the sun: a caster is inside the result if its shadow can be inside the planes."""
    x, y, z, height = end_plane(scene, sun)
    descent = x * sun[0] + y * sun[1] + z * sun[2]
    # A shadow's length is its caster's height over the end plane, divided by `descent`.
    approach = np.minimum(planes.dot(np.array(sun)), 0)[..., None]
    turned: Floats = planes - approach * np.array([x / descent, y / descent, z / descent, (height + margin) / descent])
    return turned


def shadow_tests(planes: Floats, lights: Floats, ends: Floats, spreads: list[float]) -> Floats:
    """(lights, planes, 8): `box_tests` that a caster passes if its shadow may get within the planes.

    `spreads` widen the shadows: lamps' radii, or suns' tangents.
    """
    # A shadow only comes nearer a plane if its light is further outside than its caster is.
    approach = np.maximum(np.array(spreads)[:, None] - lights.dot(planes.T), 0)[:, :, None]
    # For a sun that is a rate, which counts for as far as the shadow goes: its caster's height over the end plane.
    travel = _CONSTANT if lights[0, 3] else (box_tests(ends) / dot(ends, lights)[:, None])[:, None]
    tests: Floats = box_tests(planes) + approach * travel
    return tests


def may_shade_eye(bounds: Bounds, box: Floats, among: Bools, view: Viewpoint, lights: Floats) -> tuple[Ints, Ints]:
    """Those (light, caster) pairs whose volumes may cut the near plane: z-pass would start with a wrong count.

    `box` is around all casters.
    """
    top, lowest = box.item(1, 1), view.eye.item(1) - 1.01 * (view.lens.near + view.lens.near_radius)
    if lowest > top and all(y > top * is_lamp for _, y, _, is_lamp in lights.tolist()):
        return _NO_PAIRS  # The eye and the lights are above everything, as in many games.
    start, radius = view.eye + view.forward * view.lens.near, view.lens.near_radius * 1.01
    towards, offset = lights[:, :3] - start * lights[:, 3:], bounds.center - start[:, None]
    distance = length(towards)[:, None] + 1e-30
    ahead = towards / distance @ offset
    nearest = np.minimum(np.maximum(ahead, 0), distance) if lights[0, 3] else np.maximum(ahead, 0)
    clearance = bounds.radius + radius
    light, row = (among & (_squared(offset) - clearance * clearance <= nearest * (2 * ahead - nearest))).nonzero()
    if not len(row):
        return light, row
    # Spheres are loose around floors and walls, so ask the boxes too.
    way = towards[light].T * (1 if lights[0, 3] else nearest[light, row] + clearance[row])
    gap = np.abs(offset[:, row] - way / 2) - np.abs(way) / 2 - bounds.half[:, row]
    meets = (gap <= radius).all(axis=0)
    return light[meets], row[meets]


def pixel_at_shadow(bounds: Bounds, view: Viewpoint, light: Floats, end: Floats, light_range: float) -> Floats:
    """How far each caster's surface can be off before its shadow, where that is nearest the eye, is off by a pixel."""
    center = bounds.center
    nearest, height = view.sphere_depths(bounds), end[:3].dot(center) + end[3]
    if not light[3]:
        approach = max(view.forward.dot(light[:3]), 0) / max(end.dot(light), 1e-3)
        return view.pixel_size(nearest - approach * np.maximum(height, 0))
    away = center - light[:3, None]
    distance = np.maximum(np.sqrt(_squared(away)), 1e-30)
    away /= distance
    travel = np.maximum(np.minimum(height / np.maximum(-end[:3] @ away, 1e-3), light_range - distance), 0)
    magnified = (distance + travel) / np.maximum(distance - bounds.radius, 1e-3 * distance)
    sizes: Floats = view.pixel_size(nearest + np.minimum(view.forward @ away * travel, 0)) / magnified
    return sizes
