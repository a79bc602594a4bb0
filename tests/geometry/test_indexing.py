"""A mesh without indices loses its repeated vertices, and nothing else."""

import numpy as np

from engine import Mesh
from engine.geometry.simplify import indexed


def test_only_vertices_that_are_alike_in_every_way_become_one():
    ball = Mesh.sphere(1, 12)
    corners = ball.triangles.ravel()
    morphs = np.zeros((2, len(corners), 3))
    morphs[1, 50] = 1
    soup = Mesh(ball.positions[corners], normals=ball.normals[corners], uvs=ball.uvs[corners], morph_positions=morphs)
    few = indexed(soup)
    assert len(few.positions) == len(np.unique(np.hstack([soup.positions, soup.normals, soup.uvs]), axis=0)) + 1
    for name in ("positions", "normals", "uvs"):
        assert np.array_equal(getattr(few, name)[few.triangles.ravel()], getattr(soup, name))
    assert np.array_equal(few.morph_positions[:, few.triangles.ravel()], morphs)
    assert indexed(few) is few
