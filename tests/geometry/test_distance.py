"""How far a proxy strays from its model."""

import pytest

from engine import Mesh
from engine.geometry.distance import furthest_from


@pytest.mark.parametrize(
    ("model", "proxy", "distance"),
    [
        (Mesh.sphere(1, 128), Mesh.box(2), 3**0.5 - 1),
        (Mesh.box(2), Mesh.sphere(1), 1 - 3**-0.5),
        (Mesh.plane(2), Mesh.plane(3), 0.5**0.5),
        (Mesh.torus(), Mesh.torus(), 0),
    ],
)
def test_it_matches_geometry(model, proxy, distance):
    assert furthest_from(model, proxy) == pytest.approx(distance, abs=0.03)
