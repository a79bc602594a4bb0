"""Random things for the property tests. Each takes the `dice` fixture, so a failure repeats."""

import numpy as np

from engine import Transform
from engine.geometry.bounds import Bounds
from engine.geometry.viewpoint import Lens, Viewpoint


def random_matrices(dice, count):
    """With shear and mirrors."""
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = dice.normal(size=(count, 3, 3)) / 2, dice.uniform(-30, 30, (count, 3))
    return matrices


def random_view(dice):
    """From near the origin, in perspective three times out of four."""
    height = dice.uniform(10, 30) if dice.random() < 0.25 else None
    lens = Lens(dice.uniform(30, 100), 0.1, dice.uniform(30, 200), height, (640, 360))
    return Viewpoint(lens, Transform(dice.uniform(-8, 8, 3), dice.normal(size=4)).matrix)


def random_boxes(dice, count):
    centers, halves = dice.uniform(-30, 30, (3, count)), dice.uniform(0.1, 3, (3, count))
    return Bounds(np.vstack([centers, halves, np.ones(count), np.linalg.norm(halves, axis=0)]))


def random_direction(dice):
    """Along an axis, or in the plane of two, as often as not: that is where signs of zero bite."""
    way = dice.normal(size=3) * [(1, 1, 1), (1, 1, 1), (1, 1, 0), (0, 1, 0)][dice.integers(4)]
    return way / np.linalg.norm(way)


def points_in_view(dice, view, count):
    """(count, 3) points, as many near the eye as far from it, and their depths."""
    depths = np.exp(dice.uniform(np.log(view.lens.near), np.log(view.lens.far), count))
    return view.points(dice.uniform(-1, 1, (count, 2)), depths), depths


def within(box, points):
    return ((box[0] <= points) & (points <= box[1])).all(axis=-1)


def crossed(bounds, points, light):
    """(points, boxes): which boxes stand between each point and a homogeneous light."""
    ways = light[:3] - points * light[3]
    with np.errstate(divide="ignore"):
        low, high = ((bounds.center.T + side * bounds.half.T - points[:, None]) / ways[:, None] for side in (-1, 1))
    enter, leave = np.minimum(low, high).max(axis=2), np.maximum(low, high).min(axis=2)
    return np.maximum(enter, 0) <= np.minimum(leave, 1 if light[3] else np.inf)
