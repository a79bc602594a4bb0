"""The dark side of walls that meet aslant in a cell, as under a ridge or at the foot of a tent.

A probe outside sees round such a nook, which no box or single plane can say. But the nook itself is convex, so its
walls' own planes bound it. They are found with rays from a seed: a place within it that a dark probe sees.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, dot, length, normalized
from engine.gpu.layouts import constants
from engine.shadows.sky.blockers import Blockers
from engine.shadows.sky.probes import CORNERS, PHASE, is_far_brighter

WALLS = 3
"""With its seer, a nook takes four texels, which leaves the low bits of their first number free."""
_FLATNESS = 0.02
"""Spacings by which a wall may stray from its plane."""
_MOST_GAPS = 0.25
"""The share of the targets behind its planes that a seed may see. Where there are more, those are leaves or rails."""
_TARGETS = np.array([*CORNERS, *(place for place in np.indices((3, 3, 3)).reshape(3, -1).T / 2 if 0.5 in place)])
"""A cell's corners, and then the middles of its edges, its faces and itself."""
_IS_BESIDE = (np.abs(CORNERS[:, None] - _TARGETS) < 1).all(axis=2)
_TRIPLES = np.array(list(combinations(range(WALLS + 6), 3)))
_STOPS = np.array([0.4, 0.6, 0.8, 0.98])
"""Shares of the way from a seed to each tip of its nook, at which the nook is tested."""
constants("SkyNooks", NOOK_WALLS=WALLS)


class Nooks(NamedTuple):
    cells: Ints
    planes: Floats
    """(n, WALLS, 4), facing inwards, in spacings from the cell's first corner."""
    seers: Ints
    """The probe that sees each one's seed."""
    is_shut_out: Bools
    """(n, 8): the corners that are far brighter than that one, and behind a wall."""
    is_shut_in: Bools
    """(n, 8): the corners within it, if all the rest are shut out. If not, the room goes on round a corner."""


def find_nooks(
    blockers: Blockers, probes: Floats, first: Ints, spacing: float, brightness: Floats, corners: Ints, aslant: Ints
) -> Nooks:
    """In cells with a pocket, and those that are `aslant`. `corners` numbers each cell's probes."""
    is_buried = probes["is_buried"].ravel()
    darkest = corners[aslant, np.where(is_buried, np.inf, brightness)[corners[aslant]].argmin(axis=1)]
    at_corners = aslant, darkest, _places(probes, darkest)
    cells, seers, seeds = map(np.concatenate, zip(at_corners, _pockets(probes), strict=True))
    is_brighter = is_far_brighter((brightness * ~is_buried)[corners[cells]], brightness[seers, None])
    cells, seers, seeds, is_brighter = (each[is_brighter.any(axis=1)] for each in (cells, seers, seeds, is_brighter))

    homes = _places(probes, corners[cells, 0])
    homes, seeds = homes + first, seeds - homes
    spots, normals, is_met = _met_from(blockers, homes, seeds, spacing)
    is_wall = is_met & ~(~is_brighter @ _IS_BESIDE)  # Floors and furniture hide only targets beside a dark corner.
    planes, is_bounded = _planes_through(spots, normals, is_wall)
    is_inside = (planes[..., :3] @ _TARGETS.T + planes[..., 3:] >= 0).all(axis=1)
    is_solid = (~is_inside & ~is_met).sum(axis=1) < _MOST_GAPS * (~is_inside).sum(axis=1)
    found = (is_bounded & is_solid).nonzero()[0]
    found = found[_is_enclosed(blockers, homes[found], seeds[found], spacing, planes[found], is_wall[found, :8])]
    kept = found[np.unique(cells[found], return_index=True)[1]]

    is_shut_out, is_within = is_wall[kept, :8], is_inside[kept, :8] & ~is_wall[kept, :8]
    is_whole = (is_shut_out | is_within | is_buried[corners[cells[kept]]]).all(axis=1, keepdims=True)
    return Nooks(cells[kept], planes[kept], seers[kept], is_shut_out, is_within & is_whole)


def _places(probes: Floats, numbers: Ints) -> Ints:
    return np.column_stack(np.unravel_index(numbers, probes.shape))


def _pockets(probes: Floats) -> tuple[Ints, Ints, Floats]:
    """Each cell that has any, the nearest probe that sees into one, and the place that it sees, in the lattice.

    Those outside the block go to the nearest cell, as points there do in the shader.
    """
    offsets, counts = probes["pockets"].reshape(probes.size, -1, 3), np.array(probes.shape) - 1
    seers, slots = np.nonzero(offsets.any(axis=2))
    places, nearest_first = _places(probes, seers) + offsets[seers, slots], length(offsets[seers, slots]).argsort()
    cells = np.ravel_multi_index(tuple(np.floor(places).astype(int).T), tuple(counts), "clip")
    chosen = nearest_first[np.unique(cells[nearest_first], return_index=True)[1]]
    return cells[chosen], seers[chosen], places[chosen]


def _met_from(blockers: Blockers, cells: Ints, seeds: Floats, spacing: float) -> tuple[Floats, Floats, Bools]:
    """On the way from each seed to each target: where in the cell a surface is met, its normal, and whether one is."""
    ways = _TARGETS - seeds[:, None]
    origins, directions = ((cells + seeds + PHASE) * spacing).repeat(len(_TARGETS), axis=0), normalized(ways)
    hits = blockers.cast(origins, directions.reshape(-1, 3), length(ways).ravel() * spacing, any_way=True)
    distances = hits.distance.reshape(-1, len(_TARGETS)) / spacing
    spots = seeds[:, None] + directions * np.nan_to_num(distances, posinf=0)[..., None]
    return spots, normalized(hits.normal).reshape(ways.shape), np.isfinite(distances)


def _planes_through(spots: Floats, normals: Floats, is_wall: Bools) -> tuple[Floats, Bools]:
    """Also says where so few planes hold all those spots, as they do not on a curved surface."""
    planes, rows, is_left = np.zeros((len(spots), WALLS, 4)), np.arange(len(spots)), is_wall.copy()
    for plane in planes.swapaxes(0, 1):
        chosen = is_left.argmax(axis=1)
        plane[:, :3] = normals[rows, chosen] * is_left[rows, chosen, None]
        plane[:, 3] = -dot(plane[:, :3], spots[rows, chosen])
        is_left &= np.abs(dot(spots, plane[:, None, :3]) + plane[:, 3:]) > _FLATNESS
    return planes, is_left.sum(axis=1) == 0


def _is_enclosed(
    blockers: Blockers, cells: Ints, seeds: Floats, spacing: float, planes: Floats, is_shut_out: Bools
) -> Bools:
    """False where planes reach past a wall that was not met, to a place that a brighter corner sees."""
    nook, tips = _tips(planes, np.minimum(seeds, (0, -0.5, 0)), np.maximum(seeds, 1))
    places = (seeds[nook, None] + _STOPS[:, None] * (tips - seeds[nook])[:, None]).reshape(-1, 3)
    nook, origins = nook.repeat(len(_STOPS)), cells + PHASE
    is_hidden = ~blockers.is_clear((origins + seeds)[nook] * spacing, (origins[nook] + places) * spacing)
    place, corner = (is_shut_out[nook] & is_hidden[:, None]).nonzero()
    nook, places = nook[place], places[place]
    is_seen = blockers.is_clear((origins[nook] + CORNERS[corner]) * spacing, (origins[nook] + places) * spacing)
    return ~np.isin(np.arange(len(cells)), nook[is_seen])


def _tips(planes: Floats, low: Floats, high: Floats) -> tuple[Ints, Floats]:
    """The vertices of each nook's part of a box, and whose they are."""
    sides = np.zeros((len(planes), 6, 4))
    sides[..., :3], sides[..., 3] = np.r_[np.eye(3), -np.eye(3)], np.c_[-low, high]
    bounds = np.concatenate([planes, sides], axis=1)
    nook, triple = (np.abs(np.linalg.det(bounds[:, _TRIPLES, :3])) > 1e-3).nonzero()
    meeting = bounds[nook[:, None], _TRIPLES[triple]]
    tips = np.linalg.solve(meeting[..., :3], -meeting[..., 3:])
    is_within = (bounds[nook, :, :3] @ tips + bounds[nook, :, 3:] > -1e-6).all(axis=(1, 2))
    return nook[is_within], tips[is_within, :, 0]
