"""Where one can stand in a tile: triangles are rasterised into spans on a lattice of columns, much as Recast does."""

import math
from typing import NamedTuple

import numpy as np

from engine.components.agent import Agent
from engine.components.body import Character
from engine.geometry.arrays import Bools, Floats, Ints, dot, length, spans
from engine.play.navigation.obstacles import Obstacle

TILE = 32
"""Columns along a tile's side."""
APRON = 1
"""Columns round a tile that are rasterised with it, as its own depend on their neighbours."""
_SIDE = TILE + 2 * APRON
_PAIRS_AT_ONCE = 100_000


class Build(NamedTuple):
    """The measures of whoever walks, and what it meets."""

    radius: float
    height: float
    step: float
    slope: float
    layers: frozenset[str]
    mask: frozenset[str] | None

    @staticmethod
    def of(agent: Agent, character: Character | None = None) -> "Build":
        """The radius is rounded up, so that walkers of about one size share a grid."""
        walker = character or agent
        radius = math.ceil(max(walker.radius, 0.1) * 20 - 1e-6) / 20
        masks = [frozenset(mask) for mask in (agent.mask, walker.mask) if mask is not None]
        mask = frozenset.intersection(*masks) if masks else None
        return Build(radius, walker.height, walker.step, walker.slope, frozenset(walker.layers), mask)

    def meets(self, obstacle: Obstacle) -> bool:
        """As in physics, each must be in the other's mask."""
        is_seen = self.mask is None or not self.mask.isdisjoint(obstacle.layers)
        return is_seen and (obstacle.mask is None or not self.layers.isdisjoint(obstacle.mask))

    @property
    def cell(self) -> float:
        """The distance between columns. Diagonal neighbours are a radius apart, so no wall fits between two."""
        return self.radius / 1.4

    @property
    def climb(self) -> float:
        """The most that neighbouring floors may differ by."""
        return max(self.step, self.cell * math.tan(math.radians(self.slope))) + 1e-3


class Spans(NamedTuple):
    """What an obstacle puts in a tile."""

    solid: Floats
    """Rows of column, bottom, top, and whether the top is gentle: what each column passes through."""
    near: Floats
    """Rows of column, bottom and top: what is within a radius of each column."""


def rasterise(obstacle: Obstacle, tile: tuple[int, int], build: Build) -> Spans:
    # Across, the unit is the cell, and columns are at whole numbers.
    flat = obstacle.corners[..., ::2] / build.cell - 0.5 - (np.multiply(tile, TILE) - APRON)
    radius = build.radius / build.cell
    first = np.ceil(flat.min(axis=1) - radius).clip(0, _SIDE).astype(np.intp)
    sizes = (np.floor(flat.max(axis=1) + radius).clip(-1, _SIDE - 1).astype(np.intp) + 1 - first).clip(0)
    normals = np.cross(*(obstacle.corners[:, 1:] - obstacle.corners[:, :1]).swapaxes(0, 1))
    is_gentle = np.abs(normals[:, 1]) >= (math.cos(math.radians(build.slope)) - 1e-3) * length(normals)
    counts, solid, near = sizes.prod(axis=1), [], []
    for batch in np.array_split(np.arange(len(flat)), counts.sum() // _PAIRS_AT_ONCE + 1):
        triangle, place = batch.repeat(counts[batch]), spans(np.zeros_like(batch), counts[batch])
        at = first[triangle] + np.column_stack(np.divmod(place, sizes[triangle, 1]))
        column, corners, ys = at @ (_SIDE, 1), flat[triangle] - at[:, None], obstacle.corners[triangle, :, 1]
        is_hit, y = _crossings(corners, ys)
        solid.append(np.column_stack([column, y, y, is_gentle[triangle]])[is_hit])
        bottom, top = _edge_heights(corners, ys, radius)
        near.append(np.column_stack([column, bottom, top])[bottom <= top])
    through = np.concatenate(solid)
    return Spans(_filled(through) if obstacle.is_convex else through, np.concatenate(near))


def _crossings(corners: Floats, ys: Floats) -> tuple[Bools, Floats]:
    """Which (n, 3, 2) triangles cover the origin, and at what height."""
    ahead, behind = np.roll(corners, -1, axis=1), np.roll(corners, 1, axis=1)
    areas = ahead[..., 0] * behind[..., 1] - ahead[..., 1] * behind[..., 0]
    whole = areas.sum(axis=1)
    is_seen = np.abs(whole) > 1e-6
    weights = areas / np.where(is_seen, whole, 1)[:, None]
    return is_seen & (weights >= -1e-6).all(axis=1), (weights * ys).sum(axis=1)


def _edge_heights(corners: Floats, ys: Floats, radius: float) -> tuple[Floats, Floats]:
    """The lowest and highest that each triangle's edges get within a radius of the origin."""
    along, rise = np.roll(corners, -1, axis=1) - corners, np.roll(ys, -1, axis=1) - ys
    square = np.maximum(dot(along, along), 1e-12)
    middle = -dot(corners, along) / square
    room = middle**2 - (dot(corners, corners) - radius**2 + 1e-6) / square
    half = np.sqrt(room.clip(0))
    enters, leaves = np.maximum(middle - half, 0), np.minimum(middle + half, 1)
    is_near, ends = (room > 0) & (enters <= leaves), (ys + enters * rise, ys + leaves * rise)
    bottom, top = np.where(is_near, np.minimum(*ends), np.inf), np.where(is_near, np.maximum(*ends), -np.inf)
    return bottom.min(axis=1), top.max(axis=1)


def _filled(solid: Floats) -> Floats:
    """A convex shape's crossings of each column, as one span."""
    solid = solid[np.lexsort((solid[:, 2], solid[:, 0]))]
    _, first, counts = np.unique(solid[:, 0], return_index=True, return_counts=True)
    filled: Floats = solid[first + counts - 1]
    filled[:, 1] = solid[first, 1]
    return filled


def floors(parts: list[Spans], build: Build) -> Floats:
    """(storeys, TILE * TILE) heights at which there is room to stand, with NaN for none."""
    heights, is_gentle = _open_tops(np.concatenate([part.solid for part in parts]), build.height)
    inner = slice(APRON, -APRON)
    own = heights[inner, inner]
    is_surrounded, gentle_beside, highest = np.isfinite(own), np.zeros(own.shape, int), own
    for x, z in np.ndindex(3, 3):
        window = slice(x, x + TILE), slice(z, z + TILE), None
        is_joined = np.abs(heights[window] - own[..., None]) <= build.climb
        if 1 in (x, z):  # Keep back from ledges.
            is_surrounded &= is_joined.any(axis=-1)
        gentle_beside += (is_joined & is_gentle[window]).any(axis=-1)
        highest = np.maximum(highest, np.where(is_joined, heights[window], -np.inf).max(axis=-1))
    # A steep spot among gentle ones is only a bevel or a groove.
    stands = np.full(heights.shape, np.nan)
    stands[inner, inner] = np.where(is_surrounded & (is_gentle[inner, inner] | (gentle_beside > 3)), own, np.nan)

    # What is within a step of the next stair up is no wall.
    knees = np.full(heights.shape, np.nan)
    knees[inner, inner] = highest + build.climb
    near = np.concatenate([part.near for part in parts])
    x, z = np.divmod(near[:, 0].astype(np.intp), _SIDE)
    wall, storey = ((near[:, 2:] > knees[x, z]) & (near[:, 1:2] < stands[x, z] + build.height)).nonzero()
    stands[x[wall], z[wall], storey] = np.nan
    packed: Floats = np.sort(stands[inner, inner].reshape(TILE * TILE, -1), axis=1).T
    return packed[: np.isfinite(packed).any(axis=1).sum()]


def _open_tops(solid: Floats, headroom: float) -> tuple[Floats, Bools]:
    """The tops of spans with that much room above, by x, z and storey; and which are gentle."""
    solid = solid[np.lexsort((solid[:, 2] + 1e-4 * solid[:, 3], solid[:, 0]))]
    column = solid[:, 0].astype(np.intp)
    rank = _ranks(column)
    bottoms = np.full((_SIDE * _SIDE, rank.max(initial=0) + 2), np.inf)
    bottoms[column, rank] = solid[:, 1]
    ceilings = np.minimum.accumulate(bottoms[:, ::-1], axis=1)[:, ::-1]
    is_open = ceilings[column, rank + 1] >= solid[:, 2] + headroom
    solid, column = solid[is_open], column[is_open]
    rank = _ranks(column)
    shape, index = (_SIDE, _SIDE, rank.max(initial=0) + 1), (*np.divmod(column, _SIDE), rank)
    heights, is_gentle = np.full(shape, np.nan), np.zeros(shape, bool)
    heights[index], is_gentle[index] = solid[:, 2], solid[:, 3]
    return heights, is_gentle


def _ranks(keys: Ints) -> Ints:
    """Each sorted key's place among its equals."""
    return np.arange(len(keys)) - np.searchsorted(keys, keys)
