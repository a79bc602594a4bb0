"""Draws batches of models with `common/model.vert`, for whichever pass gives the fragment shader."""

import math
import re
from functools import lru_cache

import numpy as np

from engine.geometry.arrays import Floats, Ints
from engine.gpu.program import Program
from engine.gpu.state import State, facing
from engine.render.frame import Batch, Frame
from engine.render.row_table import owners
from engine.render.systems import Stage
from engine.world.draw_keys import Look


def full_instances(frame: Frame, rows: Ints, matrices: Floats, pose_starts: Ints | None) -> Floats:
    """All that `common/model.vert` can read of an instance. Most need only the first part, their (n, 12) `matrices`."""
    instances = np.zeros((len(rows), 28), np.float32)
    instances[:, :12], instances[:, 12:24] = matrices, frame.drawables.material.take(rows, axis=0)
    instances[:, 24], instances[:, 25] = owners(rows), 0 if pose_starts is None else pose_starts.take(rows)
    return instances


def back_then_front(instances: Floats) -> Floats:
    """Each of `full_instances` twice: to draw its back faces, and then its front ones."""
    twice = instances.repeat(2, axis=0)
    twice[::2, 26], twice[1::2, 26] = -1, 1
    return twice


def texture_defines(look: Look) -> dict[str, int]:
    """What a shader needs to find a look's base colour and alpha."""
    mesh, textured = look.mesh, any(look.textures) or look.shader is not None
    return {
        "COLOR_MAP": look.textures[0] is not None,
        "TEXTURED": textured,
        "UVS": textured and mesh.uvs is not None,
        "UVS2": textured and mesh.uvs2 is not None,
        "COLORS": mesh.colors is not None,
        "CUTOUT": look.alpha == "cutout",
        "BLEND": look.alpha == "blend",
    }


def surface_defines(look: Look) -> dict[str, int]:
    """What a shader needs for all of a look's material."""
    _, finish, normal, occlusion, emission = look.textures
    return texture_defines(look) | {
        "POSED": look.posed,
        "NORMALS": look.mesh.normals is not None,
        "OWNER": look.proxied,
        "RECEIVES": look.receives,
        "UNLIT": look.unlit,
        "TRANSPARENT": look.transparent,
        "FINISH_MAP": finish is not None,
        "NORMAL_MAP": normal is not None,
        "OCCLUSION_MAP": occlusion is not None,
        "EMISSION_MAP": emission is not None,
        **_user_functions(look.shader or ""),
    }


@lru_cache(64)
def _user_functions(code: str) -> dict[str, int]:
    code = re.sub(r"//.*|/\*(?s:.*?)\*/", "", code)
    return {
        "OWN_PAINT": bool(re.search(r"\bvoid\s+paint\s*\(", code)),
        "OWN_SHADE": bool(re.search(r"\bvec3\s+shade\s*\(", code)),
    }


def draw_batch(stage: Stage, batch: Batch, program: Program, state: State) -> None:
    """Draw with the program in use. Back faces are culled if the look is one-sided."""
    look = batch.look
    if batch.material:
        color, emission, finish = batch.material
        program.set(material_color=color, material_emission=emission, material_finish=finish)
    if any(look.textures):
        stage.textures.bind(look.textures, program)
        program.set(map_strengths=look.strengths)
    program.set(self_shadowed=look.self_shadowed)
    stage.device.set_state(facing(state, None if look.double_sided else "BACK", batch.mirrored))
    stage.meshes.draw(look.mesh, batch.instances)


def _hole_defines(look: Look) -> dict[str, int]:
    """What a shader needs to find where a look has holes. The game's own `paint` may cut them by anything."""
    return surface_defines(look) if look.shader else texture_defines(look) | {"POSED": look.posed}


def draw_depth(stage: Stage, batch: Batch, state: State, record: bool = False, holes: bool = True) -> None:
    """Draw a batch's depth, less any `holes`, and if `record` each sample's depth and owner."""
    look = batch.look
    holes = holes and (look.alpha != "opaque" or look.shader is not None)
    defines: dict[str, int] = {"POSED": look.posed, "DEPTH_ONLY": not (record or holes)}
    if holes:
        defines |= _hole_defines(look) | {"OWN_MATERIAL": not batch.material, "SOFT_CUT": state.alpha_to_coverage}
    defines |= {"HOLES": holes, "OWNER": record and look.proxied}
    program = stage.device.use("common/model.vert", "common/depth.frag", user_code=look.shader if holes else None, **defines)
    draw_batch(stage, batch, program, state)


def draw_surface(stage: Stage, batch: Batch, state: State, deferred: bool) -> None:
    """Draw what `common/gbuffer.glsl` describes."""
    look = batch.look
    is_one_color = deferred and not any(look.textures) and look.alpha == "opaque" and look.mesh.colors is None
    if is_one_color and not (look.double_sided or look.posed) and look.mesh.has_flat_normals:
        program = stage.device.use("common/flat_surface.vert", "common/flat_surface.frag", OWN_MATERIAL=not batch.material)
    else:
        defines = surface_defines(look) if deferred else _hole_defines(look) | {"OWNER": look.proxied}
        packed = _packed(batch.material) if is_one_color and batch.material else {}
        defines |= {"DEFERRED": deferred, "OWN_MATERIAL": not batch.material, "PACKED_MATERIAL": bool(packed)}
        program = stage.device.use("common/model.vert", "common/gbuffer.frag", user_code=look.shader, **defines)
        program.set(**packed)
    draw_batch(stage, batch, program, state)


@lru_cache(256)
def _packed(material: tuple[tuple[float, ...], ...]) -> dict[str, int]:
    """A material's bytes, as `common/packing.glsl` would work them out for every pixel."""
    color, _, (metallic, roughness, *_) = material
    shares = *map(math.sqrt, color[:3]), metallic, max(roughness, 0.01)
    *paint, rough = (int(min(share, 1) * 255 + 0.5) for share in shares)
    return {"packed_paint": int.from_bytes(paint, "little", signed=True), "packed_roughness": rough}
