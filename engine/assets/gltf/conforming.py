"""The nearest that glTF allows to meshes and keys that break its rules. What keeps them is returned as it is."""

from typing import Any

import numpy as np

from engine.assets.clips import Track
from engine.geometry.arrays import Floats, Ints, length
from engine.geometry.mesh import Mesh
from engine.geometry.posing import unit_weights

_UNIT_ERROR, _SUM_ERROR = 5e-4, 2e-7
"""What Khronos's validator lets pass, in a vector's length and in a sum of weights."""


def conforming_arrays(mesh: Mesh, uv_sets: int) -> dict[str, Any]:
    """A mesh's arrays, for a material that reads so many sets of UVs."""
    arrays = mesh.arrays()
    if uv_sets or mesh.uvs2 is not None:
        arrays.setdefault("uvs", np.zeros((len(mesh.positions), 2)))
    if uv_sets > 1:
        arrays.setdefault("uvs2", arrays["uvs"])
    if mesh.colors is not None:
        arrays["colors"] = mesh.colors.clip(0, 1)
    if mesh.normals is None:
        arrays.pop("morph_normals", None)
    else:
        arrays["normals"] = unit(mesh.normals)
    if mesh.joints is not None and mesh.weights is not None:
        arrays["joints"], arrays["weights"] = _influences(mesh.joints, mesh.weights)
    return arrays


def conforming_track(track: Track) -> Track:
    """With times from 0 that rise even as 32-bit floats, and rotations of unit length."""
    # The bits of floats above 0 count up as their values do.
    bits, steps = np.abs(track.times.clip(0)).astype(np.float32).view(np.int32), np.arange(len(track.times))
    times = (np.maximum.accumulate(bits - steps) + steps).astype(np.int32).view(np.float32)
    values = unit(track.values) if track.channel == "rotation" else track.values
    if len(times) == 1 and track.interpolation == "cubic":
        return Track(track.target, track.channel, times, values, "step")
    if np.array_equal(times, track.times.astype(np.float32)) and np.array_equal(values, track.values):
        return track
    return Track(track.target, track.channel, times, values, track.interpolation, tangents=track.tangents)


def unit(vectors: Floats, error: float = _UNIT_ERROR) -> Floats:
    """One of no length points along the last axis, which for a quaternion is no turn."""
    sizes = length(vectors.astype(float))[:, None]
    scaled = np.where(sizes > 0, vectors / np.where(sizes > 0, sizes, 1), np.eye(vectors.shape[1])[-1])
    return np.where(np.abs(sizes - 1) > error, scaled, vectors)


def _influences(joints: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Each joint once, with weights that sum to one."""
    shares = unit_weights(weights.astype(float))
    for slot in range(1, joints.shape[1]):
        for earlier in range(slot):
            moved = shares[:, slot] * ((joints[:, slot] == joints[:, earlier]) & (shares[:, earlier] > 0))
            shares[:, earlier] += moved
            shares[:, slot] -= moved
    is_right = np.abs(shares - weights).sum(axis=1, keepdims=True) < _SUM_ERROR
    shares = np.where(is_right & (weights >= 0), weights, shares)
    return np.where(shares > 0, joints, 0), shares
