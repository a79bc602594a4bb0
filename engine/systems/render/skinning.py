"""Skins and morphs on the GPU."""

import numpy as np

from engine.geometry.arrays import Floats
from engine.geometry.mesh import Mesh
from engine.geometry.posing import Pose
from engine.gpu.objects import RGBA32F, TABLE_WIDTH, Framebuffer, Image, Table
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.records import PosedVertices
from engine.render.systems import RenderSystem
from engine.world.draw_keys import NONE

_SKINNING = Shader("common/skinning.frag")


class SkinningSystem(RenderSystem):
    """Skins and morphs every bent vertex once, for all cameras and passes, with one draw for a mesh's entities."""

    writes = (PosedVertices,)

    def process(self, frame: Frame) -> None:
        if posed := frame.shared_cache(_Skinner).update(frame):
            frame.put(posed)


class _Skinner:
    def __init__(self, frame: Frame) -> None:
        self._poses = Table(frame.device.objects)
        self._posed: PosedVertices | None = None
        self._revision = -1

    def update(self, frame: Frame) -> PosedVertices | None:
        drawables = frame.drawables
        if not drawables.poses.by_row:
            self._posed = None
            return None
        newest = max(drawables.structure, drawables.changed_at[list(drawables.poses.by_row)].max())
        if self._posed is None or newest > self._revision or len(self._posed.drawn_start) != len(drawables):
            self._posed, self._revision = self._pose_all(frame), drawables.revision
        return self._posed

    def _pose_all(self, frame: Frame) -> PosedVertices:
        drawables, device = frame.drawables, frame.device
        users: dict[Mesh, dict[int, list[int]]] = {}  # For each mesh and row: 0 if it is drawn, 1 if it casts.
        for row in drawables.poses.by_row:
            for use, number in enumerate((drawables.draw_key[row], drawables.shadow_key[row])):
                if number != NONE and (key := drawables.keys[number]).posed:
                    users.setdefault(key.mesh, {}).setdefault(row, []).append(use)
        heights = [-(-len(mesh.positions) * len(rows) // TABLE_WIDTH) for mesh, rows in users.items()]
        target = self._target(frame, sum(heights))
        starts = np.zeros((2, len(drawables)), np.int64)
        program, bottom = device.use(_SKINNING), 0
        for (mesh, rows), height in zip(users.items(), heights, strict=True):
            for place, (row, uses) in enumerate(rows.items()):
                starts[uses, row] = bottom * TABLE_WIDTH + place * len(mesh.positions)
            joints, joint_sets = (
                (0, 0) if mesh.joints is None else (int(mesh.joints.max()) + 1, mesh.joints.shape[1] // 4)
            )
            numbers = [_pose_numbers(drawables.poses.by_row[row], joints, mesh.morph_count) for row in rows]
            # The last row of texels is filled to its end, so there must be poses for that too.
            spare = np.zeros((-(-TABLE_WIDTH // len(mesh.positions)) * len(numbers[0]), 4))
            self._poses.write(np.concatenate([*numbers, spare]))
            device.bind("pose_table", self._poses.image)
            device.bind("rest_table", frame.meshes.rest_pose(mesh))
            program.set(first_texel=bottom * TABLE_WIDTH, vertex_count=len(mesh.positions))
            program.set(joint_sets=joint_sets, joint_count=joints, morph_count=mesh.morph_count)
            device.draw_to(target, (0, bottom, TABLE_WIDTH, bottom + height))
            device.fill(RenderState())
            bottom += height
        return PosedVertices(target, starts[0], starts[1])

    def _target(self, frame: Frame, height: int) -> Framebuffer:
        if self._posed and self._posed.target.size[1] >= height:
            return self._posed.target
        objects = frame.device.objects
        return Framebuffer(objects, *(Image(objects, (TABLE_WIDTH, max(height, 1)), RGBA32F) for _ in range(2)))


def _pose_numbers(pose: Pose, joints: int, morphs: int) -> Floats:
    numbers = np.zeros((3 * joints + morphs, 4))
    numbers[: 3 * joints].reshape(-1, 3, 4)[:] = np.eye(3, 4) if pose.joints is None else pose.joints[:joints, :3]
    if pose.morph_weights is not None and morphs:
        numbers[3 * joints :, 0] = pose.morph_weights
    return numbers
