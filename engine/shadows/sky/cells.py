"""Lays probes out for `shaders/sky/probes.glsl`, with the part of each cell that each of its corners can see.

That part is a box, whose sides are the first surfaces along the three axes. Where a wall runs aslant, it is a plane
through them instead. So no light is blended through a wall, however thin.
"""

from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints
from engine.gpu.layouts import constants
from engine.shadows.sky.blockers import Blockers
from engine.shadows.sky.nooks import WALLS, find_nooks
from engine.shadows.sky.probes import CORNERS, FURTHEST_WALL, ONE_PLANE, PAIRS, SQUARE, is_far_brighter, solve

_ROOM = 1.5
"""Spacings of the finest level. Where an edge hides more from both its ends, there may be a room with no probe."""
_NUMBERS = np.arange(8)
_INWARDS = CORNERS + 2 * np.arange(3)
"""(8, 3): the way along each axis that leads into the cell."""
_NEIGHBOURS = _NUMBERS[:, None] ^ 1 << np.arange(3)
_STEPS = 32.0
"""The root of a closeness of one, as its byte holds it. A closeness is one over a distance in cells."""
_CLOSEST = (127 / _STEPS) ** 2
constants("SkyCells", CLOSENESS_STEP=_STEPS**-2)


class Cells(NamedTuple):
    first: Ints
    """The cell of its lowest probe."""
    counts: Ints
    texels: Floats
    """One for each corner of each cell. Its x, y and z each hold three bytes: the roots of the shares for the two ways
    along that axis, and the closeness of the surface that ends its view. They are negative for a slanted plane. Its w
    is the first texel of the cell's nook, or 0, with flags in its two low bits: 1 if the probe is not buried, and 2 if
    it is shut in. It is negative if the probe is shut out. The nooks come last: three planes and a seer each."""


def cells_of(blockers: Blockers, probes: Floats, first: Ints, spacing: float, scale: int) -> Cells:
    """`scale` is their spacing, in that of the finest level."""
    counts, roots = np.array(probes.shape) - 1, np.sqrt(solve(probes).clip(0, 1)).reshape(-1, 6)
    numbers, flat = np.arange(probes.size).reshape(probes.shape), probes.reshape(-1)
    corners = numbers[:-1, :-1, :-1].reshape(-1, 1) + numbers[tuple(CORNERS.T)]
    levels, is_buried = np.rint(255 * roots).astype(np.int32), flat["is_buried"]
    unbounded = np.column_stack([levels[:, ::2] << 16 | levels[:, 1::2] << 8 | 128, ~is_buried])
    texels = unbounded.astype(np.float32).take(corners, axis=0)

    # A wall matters only where it parts the corners, and the light differs across it. Elsewhere it shows as a step.
    brightness = roots.mean(axis=1)
    brightest = np.where(is_buried, 0, brightness).take(corners.T).max(axis=0)
    darkest = np.where(is_buried, 1, brightness).take(corners.T).min(axis=0)
    is_walled = is_far_brighter(brightest, darkest)
    own = corners[is_walled]
    is_walled[is_walled] = _is_parted(flat["distance"][own[..., None], _INWARDS] >= 1, is_buried[own])
    if scale > 1:
        is_walled |= _hidden(flat["distance"][corners[..., None], _INWARDS]).max(axis=(1, 2)) * scale > _ROOM
    walled = (is_walled | (brightest == 0)).nonzero()[0]
    closeness, is_slanted = _planes(flat["distance"], flat["corner"], corners.take(walled, axis=0))
    texels[walled, :, :3] += np.sign(closeness) * np.rint(_STEPS * np.sqrt(np.abs(closeness)))
    texels[walled, :, :3] *= 1 - 2 * is_slanted

    nooks = find_nooks(blockers, probes, first, spacing, brightness, corners, walled[is_slanted.any(axis=(1, 2))])
    texels[nooks.cells, :, 3] += 8 * len(texels) + (WALLS + 1) * np.arange(len(nooks.cells))[:, None]
    texels[nooks.cells, :, 3] += 2 * nooks.is_shut_in
    texels[nooks.cells, :, 3] *= 1 - 2 * nooks.is_shut_out
    records = np.concatenate([nooks.planes, unbounded[nooks.seers, None]], axis=1)
    return Cells(first, counts, np.concatenate([texels.reshape(-1, 4), records.reshape(-1, 4)], dtype=np.float32))


def _planes(distances: Floats, kinds: Ints, corners: Ints) -> tuple[Floats, Bools]:
    """For each corner and axis: the closeness of what ends its view, and whether that is part of one slanted plane."""
    ahead, behind = distances[corners[..., None], _INWARDS], distances[corners[..., None], _INWARDS ^ 1]
    pairs = np.zeros((*corners.shape, 6, 6), np.int8)
    pairs[..., PAIRS[:, 0], PAIRS[:, 1]] = pairs[..., PAIRS[:, 1], PAIRS[:, 0]] = kinds[corners]
    own, inwards = _NUMBERS[:, None, None], _INWARDS[:, :, None]
    nears = pairs[:, own, inwards, _INWARDS[:, None]] != SQUARE
    # A wall that falls away along an axis is met by going back along it.
    recedes = pairs[:, own, inwards, _INWARDS[:, None] ^ 1] == ONE_PLANE
    recedes &= (ahead < 1)[..., None] & (ahead >= 1)[..., None, :]
    recedes &= (behind < FURTHEST_WALL)[..., None, :] & ~nears.any(axis=2, keepdims=True)
    is_slanted = np.asarray((nears | recedes | recedes.swapaxes(2, 3)).any(axis=3))
    limited = np.where(is_slanted, ahead, _round_corners(ahead))
    closeness = 1 / (np.where(recedes.any(axis=2), -behind, limited) + 1e-9)
    steepest = np.abs(closeness * is_slanted).max(axis=2, keepdims=True)
    closeness = np.where(is_slanted, closeness / np.maximum(steepest / _CLOSEST, 1), closeness)
    return closeness.clip(-_CLOSEST, _CLOSEST), is_slanted


def _hidden(distances: Floats) -> Floats:
    """How much of each corner's three edges neither end can see."""
    hidden: Floats = np.maximum(1 - distances - distances[:, _NEIGHBOURS, np.arange(3)], 0)
    return hidden


def _is_parted(is_open: Bools, is_buried: Bools) -> Bools:
    """Whether anything stands between a cell's probes, other than what some are buried in."""
    rooms, is_free = _rooms(is_open), ~is_buried
    is_split = np.where(is_free, rooms, 0).max(axis=1) > np.where(is_free, rooms, 7).min(axis=1)
    is_parted: Bools = is_split | (~is_open & is_free[..., None] & is_free[:, _NEIGHBOURS]).any(axis=(1, 2))
    return is_parted


def _rooms(is_open: Bools) -> Ints:
    """For each corner, the lowest that the cell's open edges join it to."""
    rooms = np.tile(_NUMBERS, (len(is_open), 1))
    for axis in (0, 1, 2) * 3:
        rooms = np.where(is_open[..., axis], np.minimum(rooms, rooms[:, _NEIGHBOURS[:, axis]]), rooms)
    return rooms


def _round_corners(distances: Floats) -> Floats:
    """Takes (cells, 8, 3). A probe off a building's corner misses it along every axis, and would see right into it.

    So where it cannot reach some other corner along the cell's edges, it sees no further than that one's neighbours.
    """
    rooms = _rooms(is_open := distances >= 1)
    limited = distances.copy()
    for across in (3, 5, 6, 7):
        axes, opposite = CORNERS[across].nonzero()[0].tolist(), _NUMBERS ^ across
        looks_in = (rooms != rooms[:, opposite]) & is_open[..., axes].all(axis=2)
        for axis in axes:
            neighbours = np.where(looks_in, distances[:, opposite ^ 1 << axis, axis], np.inf)
            np.minimum(limited[..., axis], neighbours, out=limited[..., axis])
    return limited
