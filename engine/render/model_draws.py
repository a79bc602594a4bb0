"""Draws batches of models with `common/model.vert`, for whichever pass gives the fragment shader."""

from collections.abc import Callable, Hashable, Mapping
from typing import TypeAlias

import numpy as np

from engine.geometry.arrays import Floats, Ints, grown
from engine.gpu.layouts import InstanceLayout, constants
from engine.gpu.program import Program, Shader
from engine.gpu.state import DEPTH_ONLY, RenderState, facing
from engine.render.frame import Frame
from engine.render.records import Batch, PosedVertices
from engine.world.draw_keys import MATERIAL, DrawKey
from engine.world.extraction import PROXIED
from engine.world.material_code import traits_of

MODEL_VERTEX = "common/model.vert"
MODEL_INSTANCE = InstanceLayout(
    "ModelInstance",
    world_from_mesh="mat3x4",
    material=MATERIAL,
    owner="float",
    first_posed="int",
    only_side="float",  # -1 to draw its back faces, and 1 its front ones.
    proxy_margin="float",  # How far its proxy may stray from it.
)
MATRIX_ONLY = MODEL_INSTANCE.up_to("material")
"""All that most batches need."""

MOST_OWNERS = 65535
constants("Owners", MOST_OWNERS=float(MOST_OWNERS))

PHASE_A_UNIT = (3.137, 5.719, 4.373)
"""How fast a cutout's dither changes with its entity's position."""
constants("Dither", PHASE_A_UNIT=PHASE_A_UNIT)

Defines: TypeAlias = Mapping[str, int | str]

_NO_ROWS = np.zeros(0, np.intp)
_COVERING = DEPTH_ONLY._replace(alpha_to_coverage=True)
_RECORDING, _ON_OWN_DEPTH = RenderState(depth="LESS", depth_write=True), RenderState(depth="EQUAL")
_AS_DECAL = _RECORDING._replace(depth="LEQUAL")  # A cutout covers a surface that it lies in.
_DEPTH = Shader("common/depth.frag", MODEL_VERTEX)
_GBUFFER = Shader("common/gbuffer.frag", MODEL_VERTEX)
_FLAT_GBUFFER = Shader("common/gbuffer_flat.frag", "common/gbuffer_flat.vert")


def owners(rows: Ints) -> Ints:
    """What tells a proxy's model from other surfaces: never 0, and small enough for a 16-bit texel."""
    numbers: Ints = rows % MOST_OWNERS + 1
    return numbers


class RowRecords:
    """A float32 record for each row of the world, whose `world_from_mesh` is kept up to date, less the origin."""

    def __init__(self, dtype: np.dtype[np.void]) -> None:
        self.records: Floats = np.zeros(0, dtype)
        self._revision, self._origin = -1, b""

    def refresh(self, frame: Frame) -> Ints:
        """Returns the rows that were out of date."""
        drawables = frame.drawables
        if self._origin != frame.origin.tobytes():
            self._revision, self._origin = -1, frame.origin.tobytes()
        if self._revision == drawables.revision and len(self.records) == len(drawables):
            return _NO_ROWS
        if len(self.records) < len(drawables):
            self.records = grown(self.records, len(drawables))
        rows = (drawables.changed_at > self._revision).nonzero()[0]
        self._revision = drawables.revision
        matrices = drawables.world_from_mesh.take(rows, axis=0)
        matrices[:, :3, 3] -= frame.origin
        self.records["world_from_mesh"][rows] = matrices[:, :3]
        return rows


class FullInstances(RowRecords):
    """Each row's whole `MODEL_INSTANCE`."""

    def __init__(self, frame: Frame) -> None:
        super().__init__(MODEL_INSTANCE.dtype)
        self._material_revision = -1

    def of(self, frame: Frame, rows: Ints, pose_starts: Ints | None) -> Floats:
        drawables = frame.drawables
        if len(changed := self.refresh(frame)) and drawables.any_flags & PROXIED:
            self.records["owner"][changed] = owners(changed)
            self.records["proxy_margin"][changed] = drawables.proxy_margin[changed] * drawables.stretch[changed]
        if self._material_revision != drawables.material_revision:
            self._material_revision, self.records["material"] = drawables.material_revision, drawables.material
        instances = self.records.take(rows)
        if pose_starts is not None:
            instances["first_posed"] = pose_starts.take(rows)
        return instances


def back_then_front(instances: Floats) -> Floats:
    """Each of `FullInstances` twice: to draw its back faces, and then its front ones."""
    twice = instances.repeat(2)
    twice["only_side"][::2], twice["only_side"][1::2] = -1, 1
    return twice


def bind_poses(frame: Frame) -> PosedVertices | None:
    """A system that draws meshes calls this first."""
    if posed := frame.get(PosedVertices):
        frame.device.bind("posed_positions", posed.target.colors[0])
        frame.device.bind("posed_normals", posed.target.colors[1])
    return posed


def texture_defines(key: DrawKey) -> dict[str, int]:
    """What a shader needs to find a key's base colour and alpha."""
    mesh, color, textured = key.mesh, key.textures.color, any(key.textures) or key.shader is not None
    return {
        "COLOR_MAP": key.textures.color is not None,
        "TEXTURED": textured,
        "UVS": textured and mesh.uvs is not None,
        "UVS2": textured and mesh.uvs2 is not None,
        "COLORS": mesh.colors is not None,
        "PREMULTIPLIED": key.is_premultiplied,
        "CLEAR_WEIGHT": key.clear_weight,
        "COVERAGE_MAP": key.cutoff is not None,
        "SHARP_ALPHA": key.alpha == "cutout" and key.cutoff is None and bool(color and color.has_sharp_alpha),
        "CUTOUT": key.alpha == "cutout",
        "BLEND": key.alpha == "blend",
    }


def surface_defines(key: DrawKey) -> dict[str, int]:
    """What a shader needs for all of a key's material."""
    return texture_defines(key) | {
        "POSED": key.deformed,
        "NORMALS": key.mesh.normals is not None,
        "LEANS": key.self_shadowed and key.mesh.normals is not None and not key.mesh.has_flat_normals,
        "OWNER": key.proxied,
        "RECEIVES": key.receives,
        "UNLIT": key.unlit,
        "BACKLIT": key.backlit,
        "TRANSPARENT": key.transparent,
        **{f"{slot.upper()}_MAP": texture is not None for slot, texture in key.textures._asdict().items()},
        "OWN_PAINT": traits_of(key.shader).paints,
        "OWN_SHADE": traits_of(key.shader).shades,
        "PAINTS_HOLES": key.paints_holes,
    }


def use_program(
    frame: Frame, batch: Batch, purpose: Hashable, variant: Callable[[], tuple[Shader, str | None, Defines]]
) -> Program:
    """Choose a batch's program. `variant` is asked only the first time that its key is drawn for that purpose."""
    use = frame.device, purpose, not batch.material, not batch.merged
    if program := batch.memo.get(use):
        return frame.device.use_again(program)
    shader, code, defines = variant()
    program = frame.device.use(shader, code, OWN_MATERIAL=not batch.material, POOLED=bool(batch.merged), **defines)
    batch.memo[use] = program
    return program


def draw_batch(frame: Frame, batch: Batch, program: Program, state: RenderState) -> None:
    """Draw with the program in use. Back faces are culled if the material is one-sided."""
    key = batch.key
    if batch.material:
        program.set(material_texels=batch.material)
    if any(key.textures):
        frame.textures.bind(key, program, batch.memo)
    frame.device.set_state(facing(state, None if key.double_sided else "BACK", batch.mirrored))
    if batch.merged:
        batch.merged.submit(frame.device, frame.number)
    else:
        frame.meshes.draw(batch.mesh, batch.instances)


def _hole_defines(key: DrawKey) -> dict[str, int]:
    """What a shader needs to find where a material has holes. The game's own `paint` may cut them by anything."""
    if key.paints_holes:
        return surface_defines(key)
    return {"POSED": key.deformed} | (texture_defines(key) if key.alpha != "opaque" else {})


def draw_depth(frame: Frame, batch: Batch, samples: int = 1, holes: bool = True) -> None:
    """Draw a batch's depth, less any `holes`, in a target with that many samples."""
    key = batch.key

    def variant() -> tuple[Shader, str | None, Defines]:
        paints = holes and key.paints_holes
        defines = _hole_defines(key) if holes else {"POSED": key.deformed}
        defines |= {"DEPTH_ONLY": not paints, "SAMPLES": samples * (samples > 1)}
        return _DEPTH, key.shader if paints else None, defines

    program = use_program(frame, batch, (_DEPTH, samples, holes), variant)
    draw_batch(frame, batch, program, _COVERING if samples > 1 else DEPTH_ONLY)


def draw_gbuffer(frame: Frame, batch: Batch, deferred: bool, samples: int, has_depth: bool = False) -> None:
    """Draw what `common/gbuffer.glsl` describes: with the material, if the batch is to be lit from there.

    A cutout that `has_depth` in the target already is drawn only on that.
    """
    key = batch.key

    def variant() -> tuple[Shader, str | None, Defines]:
        if deferred and frame.device.is_software and _is_flat(key):
            return _FLAT_GBUFFER, None, {"IN_HALVES": samples > 1}
        defines = surface_defines(key) if deferred else _hole_defines(key) | {"OWNER": key.proxied}
        if key.alpha == "cutout" and not has_depth:
            defines |= {"CUTS_HOLES": 1, "SAMPLES": samples * (samples > 1)}
        return (
            _GBUFFER,
            key.shader if key.paints_holes else None,
            defines | {"DEFERRED": deferred, "IN_HALVES": samples > 1},
        )

    program = use_program(frame, batch, (_GBUFFER, deferred, key.double_sided, samples, has_depth), variant)
    recording = _AS_DECAL if key.alpha == "cutout" else _RECORDING
    draw_batch(frame, batch, program, _ON_OWN_DEPTH if has_depth else recording)


def _is_flat(key: DrawKey) -> bool:
    is_one_color = not any(key.textures) and key.alpha == "opaque" and key.mesh.colors is None
    return is_one_color and not (key.double_sided or key.deformed) and key.mesh.has_flat_normals
