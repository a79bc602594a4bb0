"""The pose of each skinned or morphed entity, read from its bones and weights."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.components.deformers import Morph, Skin
from engine.core.errors import UsageError
from engine.geometry.arrays import Floats, Ints
from engine.geometry.mesh import Mesh
from engine.geometry.posing import Pose, posed_bounds
from engine.world.hierarchy import Hierarchy


@dataclass
class _Bent:
    meshes: tuple[Mesh, ...]
    skin: Skin | None
    morph: Morph | None
    bones: Ints
    """Their rows, which hold for as long as `Hierarchy.entity` shows the same entities there."""
    bone_entities: bytes = b""
    state: bytes = b""


class Poses:
    """A skinned entity is posed in the space of its first bone; one that only morphs, in its own."""

    def __init__(self, hierarchy: Hierarchy, describe: Callable[[int], str]) -> None:
        self._hierarchy, self._describe = hierarchy, describe
        self._bent: dict[int, _Bent] = {}
        self._placements: dict[int, tuple[Floats, tuple[float, ...]]] = {}
        self.by_row: dict[int, Pose] = {}

    def bends(self, entity: int, mesh: Mesh, skin: Skin | None, morph: Morph | None) -> bool:
        """Whether these components act on the mesh. Raises if they do not fit it."""
        if skin and mesh.joints is not None and mesh.joints.max() >= len(skin.joints):
            fault = f"its mesh uses joint {mesh.joints.max()}, but its Skin has only {len(skin.joints)}"
            raise UsageError(f"{self._describe(entity)}: {fault}")
        if morph and mesh.morph_count and morph.weights.shape != (mesh.morph_count,):
            fault = f"its mesh has {mesh.morph_count} morph targets, but its Morph has {morph.weights.size} weights"
            raise UsageError(f"{self._describe(entity)}: {fault}")
        return bool((skin and mesh.joints is not None) or (morph and mesh.morph_count))

    def add(self, row: int, meshes: tuple[Mesh, ...], skin: Skin | None, morph: Morph | None) -> None:
        skinned = any(mesh.joints is not None for mesh in meshes)
        self._bent[row] = _Bent(meshes, skin if skinned else None, morph, np.zeros(0, np.intp))

    def remove(self, row: int) -> None:
        for table in (self._bent, self._placements, self.by_row):
            table.pop(row, None)

    def placement(self, row: int) -> tuple[Floats, tuple[float, ...]]:
        """The matrix from the row's posed space to the world, and its bounds there as `Bounds.around` gives them."""
        return self._placements[row]

    def update(self) -> list[int]:
        """Pose again what has changed, and return those rows."""
        changed = []
        for row, bent in self._bent.items():
            own = self._hierarchy.world_from_local[row]
            bones = self._hierarchy.world_from_local.take(self._bone_rows(row, bent), axis=0)
            weights = bent.morph.weights.copy() if bent.morph else None
            state = own.tobytes() + bones.tobytes() + (b"" if weights is None else weights.tobytes())
            if state != bent.state:
                bent.state = state
                self._pose(row, bent, own.copy(), bones, weights)
                changed.append(row)
        return changed

    def _bone_rows(self, row: int, bent: _Bent) -> Ints:
        """A bone that has been destroyed is stood in for by the entity itself."""
        hierarchy = self._hierarchy
        if bent.skin and (not len(bent.bones) or hierarchy.entity[bent.bones].tobytes() != bent.bone_entities):
            bent.bones = np.array([hierarchy.rows.get(joint, row) for joint in bent.skin.joints])
            bent.bone_entities = np.array(bent.skin.joints, np.intp).tobytes()
        return bent.bones

    def _pose(self, row: int, bent: _Bent, world_from_posed: Floats, bones: Floats, weights: Floats | None) -> None:
        joints = None
        if bent.skin:
            world_from_mesh = bones @ bent.skin.inverse_binds
            # An unskinned proxy follows the first bone. One that is scaled to nothing lends only its position.
            world_from_posed = world_from_mesh[0].copy()
            if abs(np.linalg.det(world_from_posed)) < 1e-24:
                world_from_posed[:3, :3] = np.eye(3)
            joints = np.linalg.inv(world_from_posed) @ world_from_mesh
        pose = self.by_row[row] = Pose(joints, weights)
        corners = [corner for mesh in bent.meshes for corner in posed_bounds(mesh, pose).tolist()]
        spans = [(min(values), max(values)) for values in zip(*corners, strict=True)]
        half = [(high - low) / 2 for low, high in spans]
        self._placements[row] = world_from_posed, (*((low + high) / 2 for low, high in spans), *half, math.hypot(*half))
