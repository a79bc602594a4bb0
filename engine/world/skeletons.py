"""Every skinned or morphed entity's bones, morph weights and boxes, laid end to end so that all are posed at once."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.components.deformers import Morph, Skin
from engine.geometry.arrays import Bools, Floats, Ints, columns_of, determinants, spans, starts_of
from engine.geometry.mesh import Mesh
from engine.geometry.posing import reach_of

_IDENTITY = np.eye(4)[None]
UNSKINNED = -1
"""In place of a joint. The last of all joints is the identity."""


class Part:
    """What bends one entity: its model and its proxy together."""

    def __init__(self, entity: int, meshes: tuple[Mesh, ...], skin: Skin | None, morph: Morph | None) -> None:
        skin = skin if any(mesh.joints is not None for mesh in meshes) else None
        self.is_skinned, self.weights = skin is not None, morph.weights if morph else None
        self.bones = tuple(skin.joints) if skin else (entity,)
        self.inverse_binds = skin.inverse_binds if skin else _IDENTITY
        self.turns = not skin or len(meshes) > 1
        """Whether its posed space turns with its first bone, as a mesh with no skin must."""
        self.skeleton = self.bones, self.inverse_binds.tobytes(), self.is_skinned, self.turns
        """Equal for the parts of one character."""
        reaches = [reach_of(mesh) for mesh in meshes]
        self.boxes: Floats = np.concatenate([reach.boxes for reach in reaches])
        self.joints: Ints = np.concatenate(
            [one.joints if skin and len(one.joints) else np.full(len(one.boxes), UNSKINNED) for one in reaches]
        )
        """The one that moves each box."""
        self.morphs: Floats = np.zeros((0 if self.weights is None else self.weights.size, 2, 3))
        for reach in reaches:
            if len(reach.morphs) == len(self.morphs):
                self.morphs[:, 0] = np.minimum(self.morphs[:, 0], reach.morphs[:, 0])
                self.morphs[:, 1] = np.maximum(self.morphs[:, 1], reach.morphs[:, 1])


class Skeletons:
    """The tables, which hold until an entity gains or loses what bends it. Parts are in the order of `rows`."""

    def __init__(self, by_row: Mapping[int, Part]) -> None:
        parts = self.parts = list(by_row.values())
        self.rows: Ints = np.array(list(by_row), np.intp)
        numbers: dict[object, int] = {}
        self.skeleton: Ints = np.array([numbers.setdefault(part.skeleton, len(numbers)) for part in parts])
        """By part."""
        first_parts = np.unique(self.skeleton, return_index=True)[1]
        owners = [parts[place] for place in first_parts.tolist()]
        self.is_skinned: Bools = np.array([part.is_skinned for part in owners])
        self.turns: Bools = np.array([part.turns for part in owners])
        self.bone_count: Ints = np.array([len(part.bones) for part in owners])
        self.first_bone = starts_of(self.bone_count)
        self.bones: Ints = np.array([bone for part in owners for bone in part.bones], np.intp)
        """Their entities."""
        self.stand_ins: Ints = self.rows[first_parts].repeat(self.bone_count)
        """The row that takes the place of each bone, should it be destroyed."""
        self.inverse_binds: Floats = np.concatenate([part.inverse_binds for part in owners])

        self.box_count: Ints = np.array([len(part.boxes) for part in parts])
        self.boxes: Floats = np.concatenate([part.boxes for part in parts])
        self.box_joints: Ints = np.concatenate([part.joints for part in parts])
        self.weights = [part.weights.reshape(-1) for part in parts if part.weights is not None]
        """The components' own arrays."""
        self.weight_count: Ints = np.array([len(part.morphs) for part in parts])
        self.first_weight = starts_of(self.weight_count)
        self.weight_part: Ints = np.arange(len(parts)).repeat(self.weight_count)
        self.morphs: Floats = np.concatenate([part.morphs for part in parts])


class Posed(NamedTuple):
    joints: Floats
    """(bones, 3, 4), from each mesh's space to its posed space."""
    world_from_posed: Floats
    """By part, as are the rest."""
    bounds: Floats
    """In the posed space, as `Bounds.around` gives them."""
    has_mirrored_joints: Bools


class PoseBatch:
    """Some of the skeletons, with the indices that pose them. It is kept for as long as the same ones move.

    A skinned entity is posed about its first bone, where float32 is enough. With a proxy it is posed in that bone's
    own space, and one that only morphs in its own.
    """

    def __init__(self, tables: Skeletons, flags: bytes) -> None:
        """`flags` has a bool for each skeleton."""
        chosen, self._tables = np.frombuffer(flags, bool), tables
        self._bone_count, self._is_skinned = tables.bone_count[chosen], tables.is_skinned[chosen]
        self.bones = spans(tables.first_bone[chosen], self._bone_count)
        binds, self._first_bone = tables.inverse_binds.take(self.bones, axis=0), starts_of(self._bone_count)
        self._inverse_binds = np.ascontiguousarray(binds.transpose(1, 2, 0), np.float32)
        self._first_binds = binds.take(self._first_bone, axis=0)
        self._turning = tables.turns[chosen].nonzero()[0]
        self._turning_bones = spans(self._first_bone.take(self._turning), self._bone_count.take(self._turning))
        self.parts: Ints = chosen.take(tables.skeleton).nonzero()[0]
        self._skeleton = (chosen.cumsum() - 1).take(tables.skeleton.take(self.parts))

        box_count = tables.box_count.take(self.parts)
        boxes = spans(starts_of(tables.box_count).take(self.parts), box_count)
        joints, (low, high) = tables.box_joints.take(boxes), tables.boxes.take(boxes, axis=0).transpose(1, 2, 0)
        first_bones = self._first_bone.take(self._skeleton).repeat(box_count)
        self._box_joints = np.where(joints == UNSKINNED, len(self.bones), joints + first_bones)
        self._centers, self._halves = np.ascontiguousarray([(low + high) / 2, (high - low) / 2], np.float32)
        self._first_box, self._box_parts = starts_of(box_count), self.parts.repeat(box_count)

    def pose(self, bones: Floats, weights: Floats) -> Posed:
        """Takes these bones' (3, 4, n) world matrices, which it changes, and all morph weights."""
        origins, world_from_posed = bones[:, 3, self._first_bone], _IDENTITY.repeat(len(self._first_bone), axis=0)
        world_from_posed[:, :3, 3] = origins.T
        bones[:, 3] -= origins.repeat(self._bone_count, axis=1)
        if len(self._turning):
            world_from_posed[self._turning] @= self._turn(bones)
        joints = np.empty((3, 4, len(self.bones) + 1), np.float32)
        np.einsum("ijn,jkn->ikn", bones.astype(np.float32), self._inverse_binds, out=joints[:, :, :-1])
        joints[:, :, -1] = _IDENTITY[0, :3]
        is_mirrored = self._unmirror(joints, world_from_posed)

        moving = joints.take(self._box_joints, axis=2)
        linear, (centers, halves) = moving[:, :3], self._morphed_boxes(weights)
        centers = np.einsum("ijn,jn->in", linear, centers) + moving[:, 3]
        halves = np.einsum("ijn,jn->in", np.abs(linear), halves)
        low = np.minimum.reduceat(centers - halves, self._first_box, axis=1)
        high = np.maximum.reduceat(centers + halves, self._first_box, axis=1)
        bounds = np.empty((7, len(self.parts)))
        bounds[:3], bounds[3:6] = (low + high) / 2, (high - low) * 0.50001
        bounds[6] = np.sqrt(np.einsum("in,in->n", bounds[3:6], bounds[3:6]))
        return Posed(
            joints[:, :, :-1].transpose(2, 0, 1), world_from_posed.take(self._skeleton, axis=0), bounds.T, is_mirrored
        )

    def _unmirror(self, joints: Floats, world_from_posed: Floats) -> Bools:
        """Move each first joint's mirroring to its posed space. Returns which parts still have mirrored joints."""
        volumes = determinants(joints[:, :3])
        if np.minimum.reduce(volumes) >= 0:
            return np.zeros(len(self.parts), bool)
        signs = np.where((volumes.take(self._first_bone) < 0) & self._is_skinned, -1, 1)
        world_from_posed[:, :, 0] *= signs[:, None]
        by_joint = np.append(signs.repeat(self._bone_count), 1)
        joints[0] *= by_joint
        is_mirrored: Bools = np.minimum.reduceat((volumes * by_joint).take(self._box_joints), self._first_box) < 0
        return is_mirrored

    def _turn(self, bones: Floats) -> Floats:
        """Take the bones of the skeletons that turn into their first one's space, and return the way back."""
        counts, own = self._bone_count.take(self._turning), _IDENTITY.repeat(len(self._turning_bones), axis=0)
        own[:, :3] = bones[:, :, self._turning_bones].transpose(2, 0, 1)
        first = own.take(starts_of(counts), axis=0) @ self._first_binds.take(self._turning, axis=0)
        # A first bone that is scaled flat lends only its position.
        is_flat = np.abs(np.linalg.det(first)) <= 1e-9 * np.linalg.norm(first[:, :3, :3], axis=(1, 2)) ** 3
        spaces = np.where(is_flat[:, None, None], _IDENTITY, first)
        bones[:, :, self._turning_bones] = columns_of(np.linalg.inv(spaces).repeat(counts, axis=0) @ own)
        return np.where(self._is_skinned[self._turning, None, None], spaces, first)

    def _morphed_boxes(self, weights: Floats) -> tuple[Floats, Floats]:
        if not len(weights):
            return self._centers, self._halves
        tables = self._tables
        growth = np.zeros((len(tables.parts), 2, 3))
        np.add.at(growth, tables.weight_part, np.sort(tables.morphs * weights[:, None, None], axis=1))
        low, high = growth.take(self._box_parts, axis=0).transpose(1, 2, 0)
        return self._centers + (low + high) / 2, self._halves + (high - low) / 2
