"""One step's motion for all agents at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from engine.geometry.arrays import GOLDEN_ANGLE, Bools, Floats, Ints, length, sum_by
from engine.geometry.rotations import slerp
from engine.play.navigation.grid import VOID, Grid

LEVEL = np.array([1.0, 0.0, 1.0])
_SLIDES = np.array([(1.0, 0.0, 1.0), (1.0, 0.0, 0.0), (0.0, 0.0, 1.0), (0.0, 0.0, 0.0)])[:, None]
_ELBOW_ROOM = 1.15
"""In the sum of two radii: how near two agents come before they give way to each other."""
_TURN_RATE = 12.0
_GOAL_KEY = np.array([1, np.e, np.pi])


def kept_apart(agents: NDArray[Any], wishes: Floats, dt: float) -> tuple[Floats, Bools]:
    """The wished velocities, changed so as not to overlap; and who has come up behind one that waits for its goal."""
    positions, radii, count = agents["position"], agents["radius"], len(agents)
    is_queuing = np.zeros(count, bool)
    pairs = cKDTree(positions[:, ::2]).query_pairs(2 * _ELBOW_ROOM * radii.max(), output_type="ndarray")
    if not len(pairs):
        return wishes, is_queuing
    one, other = np.concatenate([pairs, pairs[:, ::-1]]).T
    offsets, room = positions[one] - positions[other], radii[one] + radii[other]
    gaps = length(offsets * LEVEL)
    is_near = (gaps < _ELBOW_ROOM * room) & (np.abs(offsets[:, 1]) < agents["height"][one] * 0.75)
    one, other, offsets, room, gaps = (array[is_near] for array in (one, other, offsets, room, gaps))
    away = offsets * LEVEL / np.maximum(gaps, 1e-9)[:, None]
    if len(same := (gaps < 1e-9).nonzero()[0]):
        away[same, 0], away[same, 2] = np.cos(one[same] * GOLDEN_ANGLE), np.sin(one[same] * GOLDEN_ANGLE)
    is_behind = (agents["goal"][one] == agents["goal"][other]).all(axis=1)
    is_behind &= agents["left"][one] > agents["left"][other]
    is_queuing[one[is_behind & agents["waits"][other]]] = True
    if is_queuing.any():  # They gather round the goal, and do not trail back from it.
        _, party = np.unique(agents["goal"] @ _GOAL_KEY, return_inverse=True)
        gathered = np.bincount(party, agents["waits"])[party]
        is_queuing &= agents["left"] <= agents["within"] + radii * (1 + 2 * np.sqrt(gathered))
    wishes = wishes * ~is_queuing[:, None]
    # Speed towards another turns into speed round it. Head on, both go right; of two rivals, the nearer goes first.
    closing = (-(wishes[one] * away).sum(axis=1)).clip(0) * (gaps < room * np.where(is_behind, _ELBOW_ROOM, 1.05))
    aside = away[:, ::-1] * (1, 0, -1)
    aside *= np.where((wishes[one] * aside).sum(axis=1) < -0.2 * closing, -1, 1)[:, None]
    pushes = (away + aside * np.where(is_behind, 0.3, 0.7)[:, None]) * closing[:, None]
    pushes /= np.bincount(one[closing > 0], minlength=count).clip(1)[one, None]
    pushes += away * ((room - gaps).clip(0) * 0.4 / dt)[:, None]
    velocities = wishes + sum_by(one, pushes, count)
    return capped(velocities, agents["speed"]), is_queuing


def capped(vectors: Floats, most: Floats) -> Floats:
    return vectors * np.minimum(1, most / np.maximum(length(vectors), 1e-12))[:, None]


def slid(grid: Grid, nodes: Ints, starts: Floats, moves: Floats) -> tuple[Ints, Floats]:
    """The nodes and points that those moves reach, along any wall that they meet."""
    ends = starts + moves * _SLIDES
    reached = grid.walk(nodes, starts, ends)
    best = np.where(reached == VOID, -1, length(ends - starts)).argmax(axis=0), np.arange(len(nodes))
    return reached[best], np.where((nodes == VOID)[:, None], starts, ends[best])


def turned(rotations: Floats, ways: Floats, dt: float) -> Floats:
    """A little further towards facing those ways."""
    half = np.arctan2(-ways[:, 0], -ways[:, 2]) / 2
    facing = np.zeros_like(rotations)
    facing[:, 1], facing[:, 3] = np.sin(half), np.cos(half)
    return slerp(rotations, facing, 1 - np.exp(-_TURN_RATE * dt))
