"""Tiles never overlap, and a lamp's tiles see all round it."""

import numpy as np
import pytest
from chance import random_direction

from engine.shadows.maps.packing import AtlasLayout, joined, pack
from engine.shadows.maps.projections import lamp_projection

pytestmark = pytest.mark.parametrize("dice", range(8), indirect=True)


def test_packed_tiles_never_overlap(dice):
    sizes = tuple(map(tuple, dice.integers(1, 30, (80, 2)).tolist()))
    corners, height = pack(sizes, 64)
    used = np.zeros((height, 64), int)
    for (x, y), (across, up) in zip(corners, sizes, strict=True):
        used[y : y + up, x : x + across] += 1
    assert used.max() == 1
    assert used.sum() == np.prod(sizes, axis=1).sum()


@pytest.mark.parametrize("angle", [20, 60, 180])
def test_every_way_that_a_lamp_shines_is_in_one_of_its_tiles(dice, angle):
    position, direction = dice.normal(size=3), random_direction(dice)
    projection = lamp_projection(tuple(position), tuple(direction), angle, 10.0, 10.0, 64, False)
    ways = dice.normal(size=(2000, 3))
    ways = ways[ways @ direction >= np.cos(np.radians(angle)) * np.linalg.norm(ways, axis=1)]
    points = np.column_stack([position + ways, np.ones(len(ways))])
    clip = np.array(
        [points @ np.reshape(projection.tile_from_world(view), (4, 4)).T for view in range(len(projection.views))]
    )
    assert (np.abs(clip[..., :2]) < clip[..., 3:]).all(axis=2).any(axis=0).all()


def test_tiles_keep_their_places_while_others_come_go_and_grow(dice):
    layout, sizes, moved, kept = AtlasLayout(), {}, 0, 0
    for _ in range(60):
        old = dict(layout.rects)
        sizes = sizes | {dice.integers(14): tuple((64 * dice.integers(1, 9, 2)).tolist())}
        sizes.pop(dice.integers(14, 40) % 30, None)
        layout.arrange(sizes, 2048, 4096)
        used = np.zeros(layout.size, np.int8)
        for key, (left, bottom, right, top) in layout.rects.items():
            used[left:right, bottom:top] += 1
            if key in old and sizes[key] == (old[key][2] - old[key][0], old[key][3] - old[key][1]):
                moved, kept = moved + (old[key] != layout.rects[key]), kept + 1
        assert used.max() <= 1
        assert used.sum() == sum(across * up for across, up in sizes.values())
    assert moved < 0.1 * kept


def test_joined_tiles_cover_the_same_texels(dice):
    sizes = [(side, side) for side in dice.choice([1, 2, 4], 8).repeat(6).tolist()]
    corners, height = pack(tuple(sizes), 16)
    tiles = [(x, y, x + a, y + b) for (x, y), (a, b) in zip(corners, sizes, strict=True) if dice.random() < 0.8]
    covered = np.zeros((2, height, 16), int)
    for times, rects in zip(covered, (tiles, joined(tiles)), strict=True):
        for left, bottom, right, top in rects:
            times[bottom:top, left:right] += 1
    assert np.array_equal(*covered)
    assert len(joined(tiles)) < len(tiles)
