"""The pose of each skinned or morphed entity, read from its bones and weights."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from engine.components.deformers import Morph, Skin
from engine.core.errors import UsageError
from engine.geometry.arrays import Bools, Floats, Ints
from engine.geometry.mesh import Mesh
from engine.geometry.posing import Pose
from engine.world.hierarchy import Hierarchy
from engine.world.skeletons import Part, PoseBatch, Skeletons

_NO_ROWS = np.zeros(0, np.intp)


class Poses:
    """Poses the skeletons that have changed, in one batch. The parts of one character share their bones."""

    def __init__(self, hierarchy: Hierarchy, describe: Callable[[int], str]) -> None:
        self._hierarchy, self._describe = hierarchy, describe
        self._parts: dict[int, Part] = {}
        self._tables: Skeletons | None = None
        self._on_bones: tuple[object, Bools] = None, np.zeros(0, bool)
        self.layout = 0
        """Counts the times that `starts` may have changed."""
        self.joints: Floats = np.zeros((0, 3, 4))
        """Of every skeleton, from a mesh's space to its posed space."""
        self.weights: Floats = np.zeros(0)
        """Of every morph."""

    def __contains__(self, row: int) -> bool:
        return row in self._parts

    def __getitem__(self, row: int) -> Pose:
        """It is the same object until the pose changes."""
        tables, part = self._tables, self._part_of_row.item(row)
        assert tables
        if (pose := self._poses.item(part)) is None:
            skeleton, own = tables.skeleton[part], tables.parts[part]
            joints = np.tile(np.eye(4), (len(own.bones), 1, 1))
            joints[:, :3] = self.joints[tables.first_bone[skeleton] :][: len(joints)]
            weights = None if own.weights is None else self.weights[tables.first_weight[part] :][: len(own.morphs)]
            pose = self._poses[part] = Pose(joints if own.is_skinned else None, weights)
        assert isinstance(pose, Pose)
        return pose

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
        self._parts[row], self._tables = Part(self._hierarchy.entity.item(row), meshes, skin, morph), None

    def remove(self, row: int) -> None:
        del self._parts[row]
        self._tables = None

    def placements(self, rows: Ints) -> tuple[Floats, Floats, Bools]:
        """These rows' matrices from posed space to the world, their bounds there, and which have mirrored joints."""
        parts = self._part_of_row.take(rows)
        return self._world_from_posed.take(parts, axis=0), self._bounds.take(parts, axis=0), self._mirrored.take(parts)

    def starts(self, rows: Ints) -> tuple[Ints, Ints]:
        """Where these rows' own start in `joints` and in `weights`; -1 for none."""
        tables, parts = self._tables, self._part_of_row.take(rows)
        assert tables
        first_joint = np.where(tables.is_skinned, tables.first_bone, -1).take(tables.skeleton.take(parts))
        return first_joint, np.where(tables.weight_count, tables.first_weight, -1).take(parts)

    def on_bones(self) -> Bools:
        """By row: whether a skin's bone carries it, as a hand does a shield."""
        tables, hierarchy = self._tables if self._parts else None, self._hierarchy
        if (key := (tables, hierarchy.link_revision, len(hierarchy))) != self._on_bones[0]:
            own = np.full(len(hierarchy), -1, np.int8)
            if tables:
                own[self._bone_rows[tables.is_skinned.repeat(tables.bone_count)]] = 1
            self._on_bones = key, hierarchy.inherited(own, 0) > 0
        return self._on_bones[1]

    def update(self, moved: Ints) -> Ints:
        """Pose again what has changed, and return those rows."""
        if not self._parts:
            return _NO_ROWS
        tables, hierarchy = self._tables or self._lay_out(), self._hierarchy
        is_moved = np.zeros(len(hierarchy), bool)
        is_moved[moved] = True
        if self._links != hierarchy.link_revision:
            is_moved[self._find_bones(tables)] = True
        is_stale = is_moved.take(self._bone_rows)
        chosen = np.logical_or.reduceat(is_stale, tables.first_bone)
        if tables.weights:
            old, self.weights = self.weights, np.concatenate(tables.weights)
            chosen[tables.skeleton.take(tables.weight_part[old != self.weights])] = True
        if not np.count_nonzero(chosen):
            return _NO_ROWS
        batch = self._batch_of(chosen.tobytes())
        is_whole = len(batch.bones) == len(self.joints)
        own, parts = (slice(None), slice(None)) if is_whole else (batch.bones, batch.parts)
        posed = batch.pose(hierarchy.matrices.columns(self._bone_rows[own]), self.weights)
        self.joints[own], self._world_from_posed[parts], self._bounds[parts], self._mirrored[parts] = posed
        self._poses[parts] = None
        rows: Ints = tables.rows[parts]
        return rows

    def _lay_out(self) -> Skeletons:
        tables = self._tables = Skeletons(self._parts)
        self.layout += 1
        count, self._links = len(tables.parts), -1
        self._batch_of = lru_cache(4)(partial(PoseBatch, tables))
        self._part_of_row: Ints = np.zeros(tables.rows.max() + 1, np.intp)
        self._part_of_row[tables.rows] = np.arange(count)
        self.joints, self.weights = np.zeros((len(tables.bones), 3, 4), np.float32), np.zeros(len(tables.morphs))
        self._world_from_posed: Floats = np.zeros((count, 4, 4))
        self._bounds: Floats = np.zeros((count, 7))
        self._mirrored: Bools = np.zeros(count, bool)
        self._poses = np.full(count, None, object)
        self._bone_rows: Ints = np.full(len(tables.bones), -1)
        return tables

    def _find_bones(self, tables: Skeletons) -> Ints:
        """Returns the new rows of those that are not where they were."""
        hierarchy, old, self._links = self._hierarchy, self._bone_rows.copy(), self._hierarchy.link_revision
        if len(lost := ((hierarchy.entity.take(old) != tables.bones) | (old < 0)).nonzero()[0]):
            self._bone_rows[lost] = [*map(hierarchy.rows.get, tables.bones[lost].tolist(), tables.stand_ins[lost])]
        changed: Ints = self._bone_rows[old != self._bone_rows]
        return changed
