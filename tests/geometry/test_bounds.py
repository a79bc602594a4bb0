"""Bounds hold their meshes, and frustum culling never drops what is in view."""

import numpy as np
import pytest
from chance import random_matrices, random_view

from engine import Mesh
from engine.geometry.arrays import placed
from engine.geometry.bounds import Bounds

pytestmark = pytest.mark.parametrize("dice", range(8), indirect=True)


def scattered(dice, count=300):
    """The bounds of one mesh under many matrices, and its (count, vertices, 3) points under each."""
    mesh, matrices, bounds = Mesh(dice.normal(size=(30, 3)) + 1), random_matrices(dice, count), Bounds(count)
    bounds.place(np.arange(count), np.tile(Bounds.around((mesh,)), (count, 1)), matrices)
    return bounds, placed(mesh.positions, matrices).reshape(count, -1, 3)


def test_boxes_and_spheres_hold_their_meshes_under_shear_and_mirrors(dice):
    bounds, points = scattered(dice)
    offsets = points - bounds.center.T[:, None]
    assert (np.abs(offsets) <= bounds.half.T[:, None] + 1e-5).all()
    assert (np.linalg.norm(offsets, axis=2) <= bounds.radius[:, None] + 1e-5).all()
    low, high = bounds.enclosure()
    assert ((low - 1e-5 <= points) & (points <= high + 1e-5)).all()


def test_frustum_culling_is_conservative(dice):
    (bounds, points), view = scattered(dice), random_view(dice)
    x, y, depth = view.project(points.reshape(-1, 3)).T
    (width, height), lens = view.lens.size, view.lens
    on_screen = (x > 0) & (x < width) & (y > 0) & (y < height) & (depth > lens.near) & (depth < lens.far)
    seen, kept = on_screen.reshape(len(points), -1).any(axis=1), bounds.inside(view.box_tests)
    assert seen.any()
    assert kept[seen].all()
    assert not kept.all()
