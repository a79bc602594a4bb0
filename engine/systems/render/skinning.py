"""Skins, morphs and displacements on the GPU."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from engine.core.errors import GraphicsError
from engine.geometry.arrays import Floats, Ints, groups, starts_of
from engine.geometry.mesh import Mesh
from engine.gpu.device import Rect
from engine.gpu.layouts import Layout
from engine.gpu.objects import RGBA32F, TABLE_WIDTH, Framebuffer, Image, Table
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.records import PosedVertices
from engine.render.systems import RenderSystem
from engine.world.draw_keys import NONE
from engine.world.extraction import DISPLACED, POSED, Drawables

_SKINNING = Shader("common/skinning.frag")
_DEFORMER = Layout(
    "Deformer",
    first_joint="int",  # Its first texel in the pose table; negative for none.
    first_weight="int",
    radius="float",
    world_from_mesh="mat3x4",
)
_JOB = Layout(
    "SkinningJob",
    first_row="int",  # Of the target.
    first_deformer="int",
    deformer_count="int",
    vertex_count="int",
    joint_sets="int",
    morph_count="int",
    max_displacement="float",
)


class SkinningSystem(RenderSystem):
    """Deforms every bent vertex once, for all cameras and passes, with one draw for a mesh's entities."""

    writes = (PosedVertices,)

    def process(self, frame: Frame) -> None:
        if frame.drawables.any_flags & (POSED | DISPLACED):
            frame.put(frame.shared_cache(_Skinner).update(frame))


class _Shape(NamedTuple):
    """What the entities of one draw have in common."""

    mesh: Mesh
    shader: str | None
    displacement: float


def _deformed(drawables: Drawables) -> Ints:
    return (drawables.flags & (POSED | DISPLACED)).nonzero()[0]


def _layout(drawables: Drawables) -> object:
    """The deformed rows, their keys and their skeletons, which most spawns leave as they are."""
    rows = _deformed(drawables)
    keys = drawables.keys.serials.take([drawables.draw_key.take(rows), drawables.shadow_key.take(rows)])
    return len(drawables), rows.tobytes(), keys.tobytes(), drawables.poses.layout


class _Plan:
    """Where each deformed vertex goes. It holds for as long as its `_layout` does."""

    def __init__(self, drawables: Drawables) -> None:
        deformed, users = _deformed(drawables), dict[_Shape, list[tuple[int, Ints]]]()
        for use, numbers in enumerate((drawables.draw_key, drawables.shadow_key)):
            for number, rows in groups(numbers.take(deformed), deformed):
                if number != NONE and (key := drawables.keys[number]).deformed:
                    shape = _Shape(key.mesh, key.shader if key.displacement else None, key.displacement)
                    users.setdefault(shape, []).append((use, rows))
        self.starts: Ints = np.zeros((2, len(drawables)), np.int64)
        """By row: the first texel of its model, and of its caster."""
        self.draws: list[tuple[_Shape, Rect, bytes]] = []
        """Each with its texels, and its `_JOB`."""
        self.height, laid = 0, list[Ints]()
        for shape, uses in users.items():
            mesh, rows = shape.mesh, np.unique(np.concatenate([rows for _, rows in uses]))
            for use, own in uses:
                self.starts[use, own] = self.height * TABLE_WIDTH + rows.searchsorted(own) * len(mesh.positions)
            job = _JOB.pack(
                first_row=self.height,
                first_deformer=sum(map(len, laid)),
                deformer_count=len(rows),
                vertex_count=len(mesh.positions),
                joint_sets=0 if mesh.joints is None else mesh.joints.shape[1] // 4,
                morph_count=mesh.morph_count,
                max_displacement=shape.displacement,
            )
            bottom, self.height = self.height, self.height - (-len(mesh.positions) * len(rows) // TABLE_WIDTH)
            self.draws.append((shape, (0, bottom, TABLE_WIDTH, self.height), job))
            laid.append(rows)
        self.rows: Ints = np.concatenate(laid)
        self.first_rows = starts_of(np.array(list(map(len, laid))))
        """Each draw's place among those."""
        self.deformers = _DEFORMER.zeros(len(self.rows))
        self.deformers["first_joint"] = self.deformers["first_weight"] = -1
        if len(posed := (drawables.flags.take(self.rows) & POSED).nonzero()[0]):
            joints, weights = drawables.poses.starts(self.rows.take(posed))
            self.deformers["first_joint"][posed] = 3 * joints
            self.deformers["first_weight"][posed] = np.where(weights < 0, -1, 3 * len(drawables.poses.joints) + weights)


class _Skinner:
    def __init__(self, frame: Frame) -> None:
        self._poses, self._deformers = Table(frame.device.objects), Table(frame.device.objects)
        self._posed: PosedVertices | None = None
        self._revision, self._uploaded = -1, b""
        self._structure: object = None
        self._layout: object = None

    def update(self, frame: Frame) -> PosedVertices:
        drawables, structure = frame.drawables, (frame.drawables.structure, len(frame.drawables))
        layout = self._layout if structure == self._structure else _layout(drawables)
        if (is_new := layout != self._layout) or not self._posed:
            self._plan = plan = _Plan(drawables)
            self._posed = PosedVertices(self._target(frame, plan.height), *plan.starts)
        changes = np.maximum.reduceat(drawables.changed_at.take(self._plan.rows), self._plan.first_rows).tolist()
        if any(are_stale := [is_new or revision > self._revision for revision in changes]):
            self._upload(drawables)
            self._deform(frame, self._posed.target, are_stale)
        self._structure, self._layout, self._revision = structure, layout, drawables.revision
        return self._posed

    def _upload(self, drawables: Drawables) -> None:
        plan, poses = self._plan, drawables.poses
        if drawables.any_flags & DISPLACED:
            plan.deformers["world_from_mesh"] = drawables.world_from_mesh.take(plan.rows, axis=0)[:, :3]
            plan.deformers["radius"] = drawables.bounds.radius.take(plan.rows)
        if (deformers := plan.deformers.tobytes()) != self._uploaded:
            self._uploaded = deformers
            self._deformers.write(plan.deformers)
        numbers: Floats = poses.joints.reshape(-1)
        self._poses.write(np.append(numbers, poses.weights.repeat(4)) if len(poses.weights) else numbers)

    def _deform(self, frame: Frame, target: Framebuffer, wanted: list[bool]) -> None:
        device = frame.device
        device.bind("pose_table", self._poses.image)
        device.bind("instance_table", self._deformers.image)
        for (mesh, code, displacement), texels, job in compress(self._plan.draws, wanted):
            device.use(_SKINNING, code, DISPLACES=displacement > 0).set(job_texels=job)
            device.bind("rest_table", frame.meshes.rest_pose(mesh))
            device.draw_to(target, texels)
            device.fill(RenderState())

    def _target(self, frame: Frame, height: int) -> Framebuffer:
        objects = frame.device.objects
        if self._posed and self._posed.target.size[1] >= height:
            return self._posed.target
        if height > objects.largest_texture:
            fault = f"skins, morphs and `displace` move {height * TABLE_WIDTH:,} vertices"
            raise GraphicsError(f"{fault}, and the driver holds {objects.largest_texture * TABLE_WIDTH:,}: bend fewer")
        return Framebuffer(objects, *(Image(objects, (TABLE_WIDTH, height), RGBA32F) for _ in range(2)))
