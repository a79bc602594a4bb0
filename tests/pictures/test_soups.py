"""Volumes on random triangle soups, against rays."""

import numpy as np
import pytest
from scenery import KINDS, VOLUMES, assert_true_shadows, caster, eye, floor, light

from engine import Camera, LightSource, Material, Mesh, Transform
from engine.shadows.volumes import draws


@pytest.fixture(autouse=True)
def count_every_other_soup_by_twos(seed, monkeypatch):
    """As a level of many open meshes is counted."""
    if seed // 3 % 2:
        monkeypatch.setattr(draws, "_MANY_QUADS", -1)


def soup(dice):
    """Few vertices and many triangles, so that edges are open, shared by many, flipped, doubled and collapsed."""
    positions = dice.uniform(-1.5, 1.5, (9, 3))
    if dice.random() < 0.5:
        positions = positions.round()  # On a grid, triangles lie edge on to the light and in each other's planes.
    triangles = dice.integers(0, 9, (dice.integers(2, 14), 3))
    triangles = np.vstack([triangles, triangles[:2], triangles[:1, ::-1], [(0, 1, 2)]])
    return Mesh(positions[triangles.ravel()])


def check_soup(app, seed):
    dice = np.random.default_rng(seed)
    place = dice.uniform((-4, 0.5, -4), (4, 5, 4))
    eye(app, place, (0, 1, 0), Camera(70, height=9 if dice.random() < 0.2 else None))
    floor(app)
    for _ in range(3):
        scale = dice.choice([-1, 1, 1.5], 3)
        material = Material(double_sided=bool(dice.random() < 0.5))
        caster(
            app, soup(dice), dice.uniform((-2, 1, -2), (2, 3, 2)), dice.choice([0, 90, 37], 3), scale, material=material
        )
    lamp = light(app, None, KINDS[seed % 3], dice.uniform((-2, 2, -2), (2, 7, 2)), range=dice.choice([None, 7]))
    if seed % 6 == 0:
        app.get(lamp, Transform).rotation = (-90, 0, 0)
    for app.get(lamp, LightSource).shadows in VOLUMES.values():
        assert_true_shadows(app, expect="any", strays=3)


@pytest.mark.parametrize("seed", range(30))
def test_any_triangles_cast_exactly(new_app, seed):
    check_soup(new_app((160, 120)), seed)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(30, 500))
def test_many_more_soups_cast_exactly(new_app, seed):
    check_soup(new_app((160, 120)), seed)
