"""Draws batches of models with `common/model.vert`, for whichever pass gives the fragment shader."""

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
        if len(self.records) < len(drawables):
            self.records = grown(self.records, len(drawables))
        rows = (drawables.changed_at > self._revision).nonzero()[0]
        self._revision = drawables.revision
        matrices = drawables.world_from_mesh.take(rows, axis=0)
        matrices[:, :3, 3] -= frame.origin
        self.records["world_from_mesh"][rows] = matrices[:, :3]
        return rows


def full_instances(frame: Frame, rows: Ints, matrices: Floats, pose_starts: Ints | None) -> Floats:
    instances = MODEL_INSTANCE.zeros(len(rows))
    instances["world_from_mesh"], instances["material"] = matrices, frame.drawables.material.take(rows)
    instances["owner"], instances["first_posed"] = owners(rows), 0 if pose_starts is None else pose_starts.take(rows)
    if frame.drawables.any_flags & PROXIED:
        instances["proxy_margin"] = frame.drawables.proxy_margin.take(rows) * frame.drawables.stretch.take(rows)
    return instances


def back_then_front(instances: Floats) -> Floats:
    """Each of `full_instances` twice: to draw its back faces, and then its front ones."""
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


def draw_batch(frame: Frame, batch: Batch, program: Program, state: RenderState) -> None:
    """Draw with the program in use. Back faces are culled if the material is one-sided."""
    key = batch.key
    if batch.material:
        program.set(material_texels=batch.material)
    if any(key.textures):
        frame.textures.bind(key, program)
        program.set(map_strengths=key.strengths)
    frame.device.set_state(facing(state, None if key.double_sided else "BACK", batch.mirrored))
    frame.meshes.draw(key.mesh, batch.instances)


def _hole_defines(key: DrawKey) -> dict[str, int]:
    """What a shader needs to find where a material has holes. The game's own `paint` may cut them by anything."""
    if key.paints_holes:
        return surface_defines(key)
    return {"POSED": key.deformed} | (texture_defines(key) if key.alpha != "opaque" else {})


def draw_depth(frame: Frame, batch: Batch, samples: int = 1, holes: bool = True) -> None:
    """Draw a batch's depth, less any `holes`, in a target with that many samples."""
    key = batch.key
    paints = holes and key.paints_holes
    defines = _hole_defines(key) if holes else {"POSED": key.deformed}
    defines |= {"DEPTH_ONLY": not paints, "OWN_MATERIAL": not batch.material, "SAMPLES": samples * (samples > 1)}
    program = frame.device.use(_DEPTH, key.shader if paints else None, **defines)
    draw_batch(frame, batch, program, DEPTH_ONLY._replace(alpha_to_coverage=samples > 1))


def draw_gbuffer(frame: Frame, batch: Batch, state: RenderState, deferred: bool) -> None:
    """Draw what `common/gbuffer.glsl` describes: with the material, if the batch is to be lit from there."""
    key, device = batch.key, frame.device
    if deferred and device.is_software and _is_flat(key):
        program = device.use(_FLAT_GBUFFER, OWN_MATERIAL=not batch.material)
    else:
        defines = surface_defines(key) if deferred else _hole_defines(key) | {"OWNER": key.proxied}
        code = key.shader if key.paints_holes else None
        program = device.use(_GBUFFER, code, DEFERRED=deferred, OWN_MATERIAL=not batch.material, **defines)
    draw_batch(frame, batch, program, state)


def _is_flat(key: DrawKey) -> bool:
    is_one_color = not any(key.textures) and key.alpha == "opaque" and key.mesh.colors is None
    return is_one_color and not (key.double_sided or key.deformed) and key.mesh.has_flat_normals
