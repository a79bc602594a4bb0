"""Rotations round-trip between every form that they are kept in."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from engine.geometry import rotations

pytestmark = pytest.mark.parametrize("dice", range(5), indirect=True)


def matrices_of(turns):
    return Rotation.from_quat(turns).as_matrix()


def quaternions(dice, count=200):
    values = dice.normal(size=(count, 4))
    values[:4] = np.eye(4)  # Half turns are where a trace-based conversion fails.
    return values / np.linalg.norm(values, axis=1, keepdims=True)


def test_a_matrix_is_a_rotation_and_gives_its_quaternion_back(dice):
    turns = quaternions(dice)
    matrices = rotations.compose(np.hstack([np.zeros((200, 3)), turns, np.ones((200, 3))]))[:, :3, :3]
    assert np.allclose(matrices @ matrices.swapaxes(1, 2), np.eye(3))
    assert np.allclose(np.linalg.det(matrices), 1)
    assert np.allclose(np.abs(np.vecdot(rotations.quaternion_of(matrices), turns)), 1)


def test_a_product_of_quaternions_is_the_product_of_their_matrices(dice):
    for second, first in quaternions(dice, 40).reshape(-1, 2, 4):
        product = matrices_of(np.array(rotations.multiply(second, first)))
        assert np.allclose(product, matrices_of(second) @ matrices_of(first))


def test_angles_are_roll_then_pitch_then_yaw(dice):
    for turn in quaternions(dice, 40):
        pitch, yaw, roll = (
            matrices_of(np.array(rotations.about(axis, degrees)))
            for axis, degrees in zip(np.eye(3).tolist(), rotations.angles_of(turn), strict=True)
        )
        assert np.allclose(yaw @ pitch @ roll, matrices_of(turn))


def test_plain_floats_turn_and_face_as_matrices_do(dice):
    for turn, (way, up) in zip(quaternions(dice), dice.normal(size=(200, 2, 3)), strict=True):
        assert np.allclose(rotations.turned(turn * 3, way), matrices_of(turn) @ way)
        assert np.allclose(rotations.facing(way, up), rotations.quaternion_of(rotations.basis_along(way, up)))


def test_a_composed_matrix_scales_then_turns_then_moves(dice):
    places, turns, scales = dice.normal(size=(200, 3)), quaternions(dice), dice.normal(size=(200, 3))
    matrices = rotations.compose(np.hstack([places, turns * 3, scales]))
    assert np.allclose(matrices[:, :3, :3], matrices_of(turns) * scales[:, None])
    assert np.allclose(matrices[:, :, 3], np.column_stack([places, np.ones(200)]))


def test_slerp_goes_the_short_way_at_an_even_pace(dice):
    start, end, share = quaternions(dice), quaternions(dice)[::-1], dice.random(200)
    between = rotations.slerp(start, end, share)

    def angle(a, b):
        return np.arccos(np.minimum(np.abs(np.vecdot(a, b)), 1))

    assert np.allclose(angle(start, between), share * angle(start, end), atol=1e-6)
    assert np.allclose(angle(between, end), (1 - share) * angle(start, end), atol=1e-6)
