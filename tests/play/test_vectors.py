"""The vectors that components' fields give back."""

import numpy as np
import pyrr
import pytest

from engine import Body, Character, LightSource, Particles, Text, Transform, UsageError


@pytest.mark.parametrize(
    "line", ["v * 2", "2 * v", "v + w", "w + v", "v - w", "w - v", "v * w", "v / 2", "6 / v", "-v"]
)
@pytest.mark.parametrize("kind", [tuple, list, np.array])
def test_they_calculate_as_arrays_do(line, kind):
    found = eval(line, {"v": Body(velocity=(1, 2, 3)).velocity, "w": kind([0, 5, 1])})
    assert list(found) == list(eval(line, {"v": np.array([1, 2, 3]), "w": np.array([0, 5, 1])}))


def test_they_compare_and_hash_as_tuples_do():
    body = Body(velocity=(1, 2, 3))
    body.velocity += (0, 5, 0)
    body.velocity *= 2
    assert (body.velocity == (2, 14, 6)) is True
    assert body.velocity in {(2, 14, 6)}
    assert (body.velocity.x, body.velocity.y, body.velocity.z) == (2, 14, 6)


def test_every_kind_of_field_has_them(app):
    fields = Character().walk, Text().offset, Particles().direction, LightSource.sun().color, app.physics.gravity
    for field in fields:
        assert field * 2 == tuple(2 * number for number in field)


def test_lengths_must_match():
    with pytest.raises(UsageError, match="must be 3 finite numbers"):
        Body().velocity + (1, 2)  # noqa: RUF005 (it is a sum)


@pytest.mark.parametrize("scale", [1, 0.1, (1, 2, 5)])
def test_a_matrix_gives_its_rotation_whatever_its_scale(scale):
    matrix = Transform((1, 2, 3), (20, 70, -40), scale).matrix
    for given in (matrix, pyrr.Matrix44(matrix.T.copy())):
        assert Transform(rotation=given).angles == pytest.approx((20, 70, -40))
