"""Every test on a caster's bounds errs on the safe side."""

import numpy as np
import pytest
from chance import crossed, points_in_view, random_boxes, random_direction, random_view, within

from engine.shadows import culling
from engine.shadows.volumes.overlap import deepest_overlap

pytestmark = [pytest.mark.parametrize("dice", range(10), indirect=True), pytest.mark.parametrize("is_lamp", [0, 1])]


def random_light(dice, is_lamp):
    return np.array([*(dice.uniform(-20, 20, 3) if is_lamp else random_direction(dice)), is_lamp])


def test_a_caster_whose_shadow_is_seen_is_kept(dice, is_lamp):
    bounds, view, light = random_boxes(dice, 200), random_view(dice), random_light(dice, is_lamp)
    scene, (points, _) = bounds.enclosure(), points_in_view(dice, view, 600)
    end = np.array([culling.end_plane(scene, light.tolist())], float)
    (kept,) = bounds.inside(culling.shadow_tests(view.planes, light[None], end, [0]))
    shades = crossed(bounds, points[within(scene, points)], light).any(axis=0)
    assert shades.any()
    assert kept[shades].all()
    assert not kept.all()


def test_a_volume_that_cuts_the_near_plane_is_counted_by_zfail(dice, is_lamp):
    bounds, view, light = random_boxes(dice, 4000), random_view(dice), random_light(dice, is_lamp)
    near_plane = view.points(dice.uniform(-1, 1, (60, 2)), np.full(60, view.lens.near))
    _, rows = culling.may_shade_eye(bounds, bounds.enclosure(), np.ones((1, 4000), bool), view, light[None])
    shades = crossed(bounds, near_plane, light).any(axis=0).nonzero()[0]
    assert len(shades)
    assert set(shades) <= set(rows)
    assert len(rows) < 4000


def test_no_ray_of_light_crosses_more_casters_than_the_deepest_overlap(dice, is_lamp):
    bounds, light = random_boxes(dice, 400), random_light(dice, is_lamp)
    deepest = deepest_overlap(bounds, np.ones(400), light)
    assert 1 < crossed(bounds, dice.uniform(-40, 40, (500, 3)), light).sum(axis=1).max() <= deepest < 400
