"""Volumes close, whatever the triangles."""

from collections import Counter

import numpy as np
import pytest
from chance import random_matrices

from engine import Mesh
from engine.geometry.arrays import placed
from engine.shadows.volumes import silhouettes, styles

pytestmark = [pytest.mark.parametrize("dice", range(10), indirect=True), pytest.mark.parametrize("is_lamp", [0, 1])]


def soup(dice):
    """Few vertices and many triangles, so that edges are open, shared by many, flipped, doubled and collapsed."""
    return Mesh(dice.normal(size=(7, 3))[dice.integers(0, 7, 60)])


def extruded(dice, mesh, side, is_lamp):
    """One caster's silhouette edges and near cap, its matrix and the light."""
    matrix, light = random_matrices(dice, 1), np.array([*dice.normal(size=3) * 200, is_lamp])
    faces = silhouettes.facing(mesh.topology, mesh.positions, matrix, light)
    once, twice = silhouettes.silhouette(mesh.topology, mesh.positions, faces, side)
    caps = silhouettes.caps(mesh.topology, mesh.positions, faces, side, np.linalg.det(matrix) < 0)
    return np.concatenate([once.corners, twice.corners, twice.corners]), caps.corners, matrix, light


def directed(edges):
    """How much more often each edge is run along one way than the other."""
    ends = [(tuple(a), tuple(b)) for a, b in edges.tolist()]
    return Counter(ends) - Counter((b, a) for a, b in ends)


def rim(triangles):
    return directed(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2).reshape(-1, 2, 3))


def test_the_silhouette_of_any_soup_is_the_rim_of_its_cap(dice, is_lamp):
    edges, cap, _, _ = extruded(dice, soup(dice), styles.BOTH_SIDES, is_lamp)
    assert len(edges)
    assert directed(edges) == rim(cap)


@pytest.mark.parametrize("side", [styles.NEAR_SIDE, styles.FAR_SIDE])
def test_either_side_of_a_solid_closes_a_volume(dice, is_lamp, side):
    ring = Mesh.torus(segments=9)
    edges, cap, _, _ = extruded(dice, ring, side, is_lamp)
    assert 0 < len(cap) < len(ring.triangles)
    assert directed(edges) == rim(cap)


def test_a_cap_faces_the_light(dice, is_lamp):
    _, cap, matrix, light = extruded(dice, soup(dice), styles.BOTH_SIDES, is_lamp)
    a, b, c = placed(cap.reshape(-1, 3), matrix).reshape(-1, 3, 3).swapaxes(0, 1)
    assert (np.vecdot(np.cross(b - a, c - a), light[:3] - a * is_lamp) > 0).all()
