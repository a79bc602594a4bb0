"""The same share of the sky's light as the probes give, by tracing whole paths: for light queries, and to compare."""

import numpy as np

from engine.geometry.arrays import GOLDEN_ANGLE, Floats, normalized
from engine.shadows.sky.blockers import Blockers
from engine.shadows.sky.probes import ALBEDO

_BOUNCES, _RAYS_AT_ONCE = 7, 1 << 16


def traced_shares(blockers: Blockers, points: Floats, normals: Floats, paths: int) -> Floats:
    """For surfaces with these unit normals. A zero normal takes the light from every way alike."""
    step = max(_RAYS_AT_ONCE // paths, 1)
    parts = [_shares(blockers, points[i : i + step], normals[i : i + step], paths) for i in range(0, len(points), step)]
    return np.concatenate([np.zeros(0), *parts])


def _shares(blockers: Blockers, points: Floats, normals: Floats, paths: int) -> Floats:
    dice, total = np.random.default_rng(0), np.zeros(len(points))
    height, angle = 1 - 2 * (np.arange(paths) + 0.5) / paths, np.arange(paths) * GOLDEN_ANGLE
    across = np.sqrt(1 - height**2)
    on_sphere = np.tile(np.column_stack([across * np.cos(angle), height, across * np.sin(angle)]), (len(points), 1))
    owner, points, normals = np.arange(len(points)).repeat(paths), points.repeat(paths, 0), normals.repeat(paths, 0)
    for bounce in range(_BOUNCES):
        directions = normalized(normals + on_sphere)  # A point on a sphere that touches the surface is cosine-weighted.
        hits = blockers.cast(points, directions)
        goes_on = np.isfinite(hits.distance)
        total += np.bincount(owner[~goes_on], minlength=len(total)) * ALBEDO**bounce
        owner, normals = owner[goes_on], normalized(hits.normal[goes_on])
        points = points[goes_on] + directions[goes_on] * hits.distance[goes_on, None] * 0.995
        on_sphere = normalized(dice.normal(size=points.shape))
    return total / paths
