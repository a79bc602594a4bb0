"""A lattice of probes, each of which knows the share of an even sky's light that reaches a surface facing six ways.

A probe's rays are kept: each got out, or met a surface that some other probe lights. Bounces are then sums over those,
with no more rays (after Majercik and others, 2019).
"""

from collections.abc import Callable

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, dot, length, normalized, wide_product
from engine.shadows.sky.blockers import Blockers

ALBEDO = 0.5
"""Of every surface, so that the result depends on geometry alone."""
PHASE = np.array([0.43, 0.47, 0.41])
"""Where in its cell each probe stands: off the round numbers that walls are built on."""
FURTHEST_WALL = 6.0
"""Spacings to which a probe looks along the axes."""

CORNERS = np.arange(8)[:, None] >> np.arange(3) & 1
AXES = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)], float)
PAIRS = np.array([(a, b) for a in range(6) for b in range(a + 1, 6) if a // 2 != b // 2])
_STRATA, _SETS, _PASSES = 8, 8, 4
_FURTHEST_SOURCE, _BOUNCES = 63, 8
_POCKETS, _FURTHEST_POCKET = 6, 4
_ENCLOSED, _INSIDE = 0.3, 0.6
"""Shares of a probe's rays: that get out, under which it takes more; and that meet backs, over which it is buried."""
_SMOOTHING = np.array([0.25, 0.12, 0.25], np.float32)
_PROBES_AT_ONCE = 256


def _ray_sets() -> Floats:
    """(passes, sets, rays, 3). A set has a ray in each equal part of the sphere. Each corner of a cell has a set."""
    order = np.arange(_SETS) * _PASSES + np.array([0, 2, 1, 3])[:, None]
    parts = np.indices((_STRATA, _STRATA)).reshape(2, -1)
    turns = order[..., None] + parts[0] * 12 + parts[1] * 20
    count = _SETS * _PASSES
    height = 1 - 2 * (parts[0] + (turns % count + 0.5) / count) / _STRATA
    angle = 2 * np.pi * (parts[1] + (turns * 7 % count + 0.5) / count) / _STRATA
    across = np.sqrt(1 - height**2)
    return np.stack([across * np.cos(angle), height, across * np.sin(angle)], axis=-1).astype(np.float32)


_DIRECTIONS = _ray_sets()
_RAYS = _DIRECTIONS.shape[2]
_WEIGHTS = np.maximum(_DIRECTIONS @ AXES.T, 0).sum(axis=(0, 1))
_WEIGHTS = (_WEIGHTS / _WEIGHTS.sum(axis=0)).T.astype(np.float32)
"""(6, rays): what each ray brings to a surface that faces each way."""

PROBE = np.dtype(
    [
        ("direct", np.float32, 6),
        ("source", np.int8, (_RAYS, 4)),  # Cells to the probe that lights what a ray met, and the way that faces.
        ("pockets", np.float32, (_POCKETS, 3)),  # Spacings to spots that it sees, and their cells' corners do not.
        ("distance", np.float32, 6),  # Spacings to the first surface along each axis.
        ("corner", np.int8, len(PAIRS)),  # Of the walls along each pair of axes.
        ("is_buried", bool),
        ("freshness", np.int8),
    ]
)
SQUARE, CUT_OFF, ONE_PLANE = 0, 1, 2
MISSING, OUTDATED, FRESH = 0, 1, 2
"""An outdated probe was traced before something changed far from it."""
_SKY = -1


def is_far_brighter(root: Floats, other: Floats) -> Bools:
    """Of two roots of shares: whether blending them through a wall would show."""
    return root > 1.25 * other + 0.004


def trace(blockers: Blockers, cells: Ints, spacing: float, pause: Callable[[], None]) -> Floats:
    """A `PROBE` for each of (n, 3) cells. It calls `pause` after every few."""
    probes, spots, seers = np.zeros(len(cells), PROBE), [np.zeros((0, 3))], [np.zeros(0, int)]
    for first in range(0, len(cells), _PROBES_AT_ONCE):
        some, own = probes[first : first + _PROBES_AT_ONCE], cells[first : first + _PROBES_AT_ONCE]
        hidden, seen_by = _gather(blockers, own, spacing, some)
        spots.append(hidden)
        seers.append(first + seen_by)
        _find_walls(blockers, (own + PHASE) * spacing, spacing, some)
        pause()
    _find_pockets(blockers, cells, spacing, probes, np.concatenate(spots), np.concatenate(seers))
    probes["freshness"] = FRESH
    return probes


def _gather(blockers: Blockers, cells: Ints, spacing: float, probes: Floats) -> tuple[Floats, Ints]:
    """Returns the spots that were met and that the nearest probe cannot see, and the probe that met each."""
    places, sets = (cells + PHASE) * spacing, (cells & 1) @ (1, 2, 4)
    origins, directions = places.repeat(_RAYS, axis=0), _DIRECTIONS[0].take(sets, axis=0).reshape(-1, 3)
    hits = blockers.cast(origins, directions)
    escapes = np.isinf(hits.distance).reshape(-1, _RAYS).astype(np.float32)
    is_buried = probes["is_buried"] = hits.is_inside.reshape(-1, _RAYS).mean(axis=1) > _INSIDE

    met = (np.isfinite(hits.distance) & ~is_buried.repeat(_RAYS)).nonzero()[0]
    normals = normalized(hits.normal.take(met, axis=0))
    spots = origins.take(met, axis=0) + directions.take(met, axis=0) * hits.distance.take(met)[:, None] * 0.99
    sources = np.rint(spots / spacing + 0.55 * normals - PHASE)
    offsets = sources - cells.take(met // _RAYS, axis=0)
    # One that is behind a wall would let light through it. The probe itself surely sees the spot.
    is_usable = blockers.is_clear(spots, (sources + PHASE) * spacing) & (np.abs(offsets) <= _FURTHEST_SOURCE).all(
        axis=1
    )
    source = np.full((len(origins), 4), (0, 0, 0, _SKY), np.int8)
    source[met, :3], source[met, 3] = offsets * is_usable[:, None], wide_product(AXES, normals.T).argmax(axis=0)
    probes["source"] = source.reshape(-1, _RAYS, 4)

    # Indoors all light comes through a few openings, which so few rays would find only now and then.
    enclosed = ((escapes.mean(axis=1) < _ENCLOSED) & ~is_buried).nonzero()[0]
    more = _DIRECTIONS[1:].take(sets.take(enclosed), axis=1).reshape(-1, 3)
    distances = blockers.cast(
        np.tile(places.take(enclosed, axis=0).repeat(_RAYS, axis=0), (_PASSES - 1, 1)), more
    ).distance
    escapes[enclosed] = (escapes[enclosed] + np.isinf(distances).reshape(_PASSES - 1, -1, _RAYS).sum(axis=0)) / _PASSES
    probes["direct"] = wide_product(_WEIGHTS, escapes.T).T
    return spots[~is_usable], met[~is_usable] // _RAYS


def _find_pockets(blockers: Blockers, cells: Ints, spacing: float, probes: Floats, spots: Floats, seers: Ints) -> None:
    """A pocket is a part of a cell that is hidden from all its corners, as under a ridge. `seers` are in order."""
    offsets = spots / spacing - PHASE - cells[seers]
    left, homes = (length(offsets) < _FURTHEST_POCKET).nonzero()[0], cells[seers] + np.floor(offsets)
    for corner in CORNERS:
        left = left[~blockers.is_clear(spots[left], (homes[left] + corner + PHASE) * spacing)]
    ranks = np.arange(len(left)) - seers[left].searchsorted(seers[left])
    probes["pockets"][seers[left], ranks % _POCKETS] = offsets[left]


def _find_walls(blockers: Blockers, places: Floats, spacing: float, probes: Floats) -> None:
    def met_at(probe: Ints, ends: Floats) -> tuple[Floats, Floats]:
        """The share of the way to each end, in spacings from its probe, that is clear; and the normal that ends it."""
        reach = length(ends) * spacing
        hits = blockers.cast(places[probe], normalized(ends), reach, any_way=True)
        return hits.distance / reach, normalized(hits.normal)

    everyone = np.arange(len(places))
    shares, normals = met_at(everyone.repeat(6), np.tile(AXES * FURTHEST_WALL, (len(places), 1)))
    distances, normals = np.minimum(shares.reshape(-1, 6), 1) * FURTHEST_WALL, normals.reshape(-1, 6, 3)

    # A slanted wall may end before the second axis would meet it. A ray between the two shows where that would be.
    for first, second in (PAIRS.T, PAIRS.T[::-1]):
        probe, pair = ((distances[:, first] < 1) & (distances[:, second] == FURTHEST_WALL)).nonzero()
        shares, met = met_at(probe, 0.7 * distances[probe, first[pair], None] * AXES[first[pair]] + AXES[second[pair]])
        probe, pair, shares, met = (values[np.isfinite(shares)] for values in (probe, pair, shares, met))
        np.minimum.at(distances, (probe, second[pair]), np.maximum(shares / (1 - 0.7 * shares), 1))
        normals[probe, second[pair]] = met

    # One plane through both lies half way to the far corner of their box; a room's own corner lies further.
    pairs = distances[:, PAIRS]
    probe, pair = ((pairs.min(axis=2) < 1) & (pairs.max(axis=2) < FURTHEST_WALL)).nonzero()
    ends = np.einsum("nk,nkj->nj", pairs[probe, pair], AXES[PAIRS[pair]])
    is_cut = np.isfinite(met_at(probe, 0.7 * ends + 1e-9)[0])
    is_flat = dot(normals[probe, PAIRS[pair, 0]], normals[probe, PAIRS[pair, 1]]) > 0.7
    probes["distance"], probes["corner"][probe, pair] = distances, is_cut * np.where(is_flat, ONE_PLANE, CUT_OFF)


def solve(probes: Floats) -> Floats:
    """(x, y, z, 6) shares, for a block of probes."""
    shape, flat = np.array(probes.shape), probes.reshape(-1)
    own, sources = np.arange(len(flat), dtype=np.int32), flat["source"].transpose(2, 1, 0)
    index, is_within = np.zeros(sources.shape[1:], np.int32), np.ones(sources.shape[1:], bool)
    for place, offsets, count in zip(np.unravel_index(own, probes.shape), sources, shape.tolist(), strict=False):
        place = place.astype(np.int32) + offsets
        index = index * count + place
        is_within &= (place >= 0) & (place < count)
    index = np.where(sources[3] == _SKY, -1, np.where(is_within, index, own) + sources[3].astype(np.int32) * len(flat))
    direct = np.ascontiguousarray(flat["direct"].T)
    shares = np.append(direct, np.float32(0))
    for _ in range(_BOUNCES):
        shares[:-1] = (direct + ALBEDO * np.einsum("wr,rn->wn", _WEIGHTS, shares.take(index))).ravel()
    return _smoothed(shares[:-1].reshape(6, -1).T.reshape(*probes.shape, 6), probes)


def _smoothed(shares: Floats, probes: Floats) -> Floats:
    """Neighbours have different rays, so averaging those that see each other takes the noise out."""
    for axis in range(3):
        along, own = shares.swapaxes(0, axis), probes.swapaxes(0, axis)
        is_open = (own["distance"][:-1, ..., 2 * axis] >= 1) & ~(own["is_buried"][:-1] | own["is_buried"][1:])
        roots = np.sqrt(along)
        flow = np.diff(roots, axis=0) * (is_open[..., None] * _SMOOTHING[axis])
        roots[:-1] += flow
        roots[1:] -= flow
        along[:] = roots * roots
    return shares
