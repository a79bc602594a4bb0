"""Cascades cover the view, on a grid that the camera cannot move."""

import numpy as np
import pytest
from chance import points_in_view, random_direction, random_view, within

from engine.shadows.maps.cascades import BLEND, RATIO, fit_cascades, slice_planes
from engine.shadows.maps.projections import BORDER
from engine.shadows.maps.sun_grid import SunGrid

pytestmark = pytest.mark.parametrize("dice", range(20), indirect=True)

SCENE = np.array([(-90.0, -20, -70), (60, 25, 110)])


def fitted(view, direction):
    return fit_cascades(view, SunGrid(tuple(direction.tolist())), SCENE, SCENE, 1.0, 0.0, 4096)


def lookups(dice, view, projection):
    """Each cascade, with points of the scene that the shader may look up in it."""
    points, depths = points_in_view(dice, view, 2000)
    splits = np.log(depths * (1 + BLEND * dice.random(2000))) / np.log(RATIO) - projection.first_split + 1
    chosen = splits.clip(0, len(projection.views) - 1).astype(int)
    return [(index, points[(chosen == index) & within(SCENE, points)]) for index in set(chosen[within(SCENE, points)])]


def test_all_that_is_seen_lies_inside_its_cascade_with_room_for_the_filter(dice):
    projection = fitted(view := random_view(dice), random_direction(dice))
    found = lookups(dice, view, projection)
    assert found
    for index, points in found:
        clip = np.column_stack([points, np.ones(len(points))]) @ np.reshape(projection.tile_from_world(index), (4, 4)).T
        half = np.divide(projection.views[index].size, 2)
        assert (np.abs(clip[:, :2]) * half <= half - BORDER + 1e-6).all()
        assert (np.abs(clip[:, 2]) < 1).all()


def test_a_swaying_sun_leaves_no_cascade_turned_further_than_the_shader_can_follow(dice):
    def way(y, z):
        return (1 - y * y - z * z) ** 0.5, y, z

    view, grid, projection = random_view(dice), SunGrid(way(-0.001, 0.004)), None
    # Passing close to the x axis twists the grid, which then untwists for as long as the sun sways.
    for frame in range(400):
        grid.turn_to(way(-0.001, -0.004 + 2e-4 * (frame % 2)))
        projection = fit_cascades(view, grid, SCENE, SCENE, 0.1, 0.0, 4096, projection)
        assert all(np.abs(np.subtract(one.axes, grid.axes)).max() <= 0.005 for one in projection.views if one)


def test_a_slice_s_planes_hold_all_that_reads_its_cascade(dice):
    projection = fitted(view := random_view(dice), random_direction(dice))
    for index, points in lookups(dice, view, projection):
        planes = (
            slice_planes(view.lens, projection.first_split, len(projection.views), ((index, 0),))[0]
            @ view.view_from_world
        )
        assert (points @ planes[:, :3].T + planes[:, 3] >= -1e-9).all()


def test_a_point_keeps_its_place_within_a_texel_wherever_the_camera_goes(dice):
    direction, point, places = random_direction(dice), (*dice.uniform(-5, 5, 3), 1), {}
    first = random_view(dice)
    for _ in range(6):
        projection = fitted(type(first)(first.lens, np.linalg.inv(random_view(dice).view_from_world)), direction)
        for index, view in enumerate(projection.views):
            if view:
                texel = ((np.reshape(projection.tile_from_world(index), (4, 4)) @ point)[:2] + 1) / 2 * view.size
                assert texel % 1 == pytest.approx(places.setdefault(view.scale, texel % 1), abs=1e-6)
    assert places
