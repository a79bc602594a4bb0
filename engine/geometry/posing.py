"""Skinning and morphing on the CPU, for rays and bounds. `common/skinning.frag` does the same for the picture."""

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
    if pose.joints is not None and mesh.joints is not None:
        joints, weights = reach_of(mesh).influences
        blended = np.einsum("kn,knj->nj", weights, pose.joints.reshape(-1, 16).take(joints, axis=0)).reshape(-1, 4, 4)
        positions = np.einsum("nij,nj->ni", blended[:, :3, :3], positions) + blended[:, :3, 3]
    return positions


def unit_weights(weights: Floats) -> Floats:
    """Skin weights that sum to one; a vertex with none follows its first joint."""
    kept = np.maximum(weights, 0)
    kept[kept.sum(axis=1) == 0, 0] = 1
    result: Floats = kept / kept.sum(axis=1, keepdims=True)
    return result


class Reach:
    """What bounds a mesh in any pose, without a visit to its vertices.

    Attributes:
        joints: those that move any vertex; none if it is not skinned.
        boxes: (n, 2, 3) corners, at rest, round the vertices that each of those moves, or else one round all.
        morphs: (targets, 2, 3), the least and the most that each morph target adds to any position.
    """

    def __init__(self, mesh: Mesh) -> None:
        offsets = np.zeros((0, 1, 3)) if mesh.morph_positions is None else mesh.morph_positions
        self.morphs: Floats = np.stack([offsets.min(axis=1), offsets.max(axis=1)], axis=1)
        self.joints: Ints = np.zeros(0, np.intp)
        self.boxes: Floats = mesh.bounds[None]
        if mesh.joints is not None and mesh.weights is not None:
            weights = unit_weights(mesh.weights)
            used, (vertex, slot) = weights.any(axis=0), weights.nonzero()
            self.influences: tuple[Ints, Floats] = mesh.joints.T[used], weights.T[used].astype(float)
            moved = {joint: mesh.positions[own] for joint, own in groups(mesh.joints[vertex, slot], vertex)}
            self.joints = np.array(list(moved))
            self.boxes = np.array([(points.min(axis=0), points.max(axis=0)) for points in moved.values()], float)


_reaches: WeakKeyDictionary[Mesh, Reach] = WeakKeyDictionary()


def reach_of(mesh: Mesh) -> Reach:
    return _reaches.get(mesh) or _reaches.setdefault(mesh, Reach(mesh))
