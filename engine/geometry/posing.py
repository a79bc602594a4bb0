"""Skinning and morphing on the CPU, for rays and bounds. The picture is posed by `pose.frag`, in the same way."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.geometry.arrays import Floats, Ints, groups
from engine.geometry.mesh import Mesh


@dataclass(frozen=True)
class Pose:
    """What bends one entity's mesh."""

    joints: Floats | None
    """(j, 4, 4) matrices from the mesh's space to the entity's posed space."""
    morph_weights: Floats | None


def posed_positions(mesh: Mesh, pose: Pose) -> Floats:
    """The mesh's (n, 3) positions in that pose."""
    positions = mesh.positions.astype(float)
    if pose.morph_weights is not None and mesh.morph_positions is not None:
        positions += np.tensordot(pose.morph_weights, mesh.morph_positions, 1)
    if pose.joints is not None and mesh.joints is not None and mesh.weights is not None:
        blended = np.einsum("nk,nkij->nij", unit_weights(mesh.weights), pose.joints[mesh.joints, :3])
        positions = np.einsum("nij,nj->ni", blended[:, :, :3], positions) + blended[:, :, 3]
    return positions


def unit_weights(weights: Floats) -> Floats:
    """Skin weights that sum to one; a vertex with none follows its first joint."""
    kept = np.maximum(weights, 0)
    kept[kept.sum(axis=1) == 0, 0] = 1
    result: Floats = kept / kept.sum(axis=1, keepdims=True)
    return result


class _Reach:
    """The box of the vertices that each joint moves, and how far each morph target moves any."""

    def __init__(self, mesh: Mesh) -> None:
        offsets = np.zeros((0, 1, 3)) if mesh.morph_positions is None else mesh.morph_positions
        self.morphs: Floats = np.stack([offsets.min(axis=1), offsets.max(axis=1)])
        if mesh.joints is not None and mesh.weights is not None:
            vertex, slot = unit_weights(mesh.weights).nonzero()
            moved = {joint: mesh.positions[own] for joint, own in groups(mesh.joints[vertex, slot], vertex)}
            self.joints: Ints = np.array(list(moved))
            self.boxes = np.array([(points.min(axis=0), points.max(axis=0)) for points in moved.values()], float)


_reaches: WeakKeyDictionary[Mesh, _Reach] = WeakKeyDictionary()


def posed_bounds(mesh: Mesh, pose: Pose) -> Floats:
    """A (2, 3) box that holds the mesh in that pose, found without visiting its vertices."""
    reach = _reaches.get(mesh) or _reaches.setdefault(mesh, _Reach(mesh))
    growth = np.zeros((2, 3))
    if pose.morph_weights is not None and mesh.morph_count:
        growth = np.sort(reach.morphs * pose.morph_weights[:, None], axis=0).sum(axis=1)
    if pose.joints is None or mesh.joints is None:
        morphed: Floats = mesh.bounds + growth
        return morphed
    low, high = (reach.boxes + growth).transpose(1, 0, 2)
    matrices = pose.joints[reach.joints]
    middle = np.einsum("nij,nj->ni", matrices[:, :3, :3], (low + high) / 2) + matrices[:, :3, 3]
    half = np.einsum("nij,nj->ni", np.abs(matrices[:, :3, :3]), (high - low) / 2)
    return np.array([(middle - half).min(axis=0), (middle + half).max(axis=0)])
