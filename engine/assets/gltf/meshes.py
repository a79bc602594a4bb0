"""glTF meshes and their primitives."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.assets.description import Part
from engine.assets.files import Fault
from engine.assets.gltf.accessors import accessor, scaled
from engine.assets.gltf.document import Document, Json, buffer_view, extension, natural, reads
from engine.assets.gltf.materials import material
from engine.assets.material import Material
from engine.core.errors import UsageError
from engine.geometry.arrays import Ints
from engine.geometry.mesh import Mesh
from engine.geometry.simplify import indexed

ATTRIBUTES = {
    "POSITION": "positions",
    "NORMAL": "normals",
    "TEXCOORD_0": "uvs",
    "TEXCOORD_1": "uvs2",
    "COLOR_0": "colors",
}
MORPH_ATTRIBUTES = {"POSITION": "morph_positions", "NORMAL": "morph_normals"}
TRIANGLES, STRIP, FAN = 4, 5, 6

_MOST_INFLUENCES = 8
_PLAIN = Material()
"""For primitives with none. glTF's own default is bare metal, which shows shadows poorly."""


@reads("meshes")
def mesh_parts(document: Document, entry: Json) -> tuple[Part, ...]:
    parts = []
    for written in entry["primitives"]:
        primitive = {field: value for field, value in written.items() if field != "extras"} | document.own(written)
        if natural(primitive, "mode", TRIANGLES) < TRIANGLES:
            document.source.warn("its points and lines are not drawn")
        elif "POSITION" in primitive["attributes"]:
            # Exporters repeat a primitive for each material that it is shown in.
            key = Mesh, repr([value for field, value in sorted(primitive.items()) if field != "material"])
            if key not in document.decoded:
                document.decoded[key] = _mesh(document, primitive)
            if mesh := document.decoded[key]:
                look = material(document, primitive["material"]) if "material" in primitive else _PLAIN
                parts.append(Part(mesh, look))
    return tuple(parts)


def _mesh(document: Document, primitive: Json) -> Mesh | None:
    mode, attributes = natural(primitive, "mode", TRIANGLES), primitive["attributes"]
    found: dict[str, NDArray[Any]] = {}
    if packed := extension(primitive, "KHR_draco_mesh_compression"):
        mode, (indices, found) = TRIANGLES, _unpack_draco(document, packed, attributes)
    for name, index in attributes.items():
        if name not in found and (name in ATTRIBUTES or name.startswith(("JOINTS_", "WEIGHTS_"))):
            found[name] = accessor(document, index)
    count = len(found["POSITION"])
    if not packed:
        indices = accessor(document, primitive["indices"]).ravel() if "indices" in primitive else np.arange(count)
    if not len(triangles := _triangles(indices, mode)):
        return None
    targets = primitive.get("targets", ())
    document.source.spend(
        4 * (triangles.size + sum(array.size for array in found.values())) + 24 * count * len(targets)
    )
    arrays = {field: found[name] for name, field in ATTRIBUTES.items() if name in found}
    for name, field in MORPH_ATTRIBUTES.items():
        if name in found and any(name == "POSITION" or name in target for target in targets):
            still = np.zeros((count, 3), np.float32)
            arrays[field] = np.stack([accessor(document, one[name]) if name in one else still for one in targets])
    mesh = Mesh(triangles=triangles, **arrays, **_influences(found))
    return mesh if mesh.joints is None or packed or "indices" in primitive else indexed(mesh)


def _triangles(indices: Ints, mode: int) -> Ints:
    if mode == TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    first = np.arange(max(len(indices) - 2, 0))
    if mode == STRIP:
        return indices[np.column_stack([first, first + 1 + first % 2, first + 2 - first % 2])]
    if mode == FAN:
        return indices[np.column_stack([first + 1, first + 2, 0 * first])]
    raise UsageError(f"a primitive's mode cannot be {mode}")


def _influences(found: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """The joints and weights of every set, or the strongest eight if there are more."""
    sets = [name.removeprefix("JOINTS") for name in sorted(found) if name.startswith("JOINTS_")]
    if not sets:
        return {}
    joints, weights = (np.hstack([found[kind + number] for number in sets]) for kind in ("JOINTS", "WEIGHTS"))
    if joints.shape[1] > _MOST_INFLUENCES:
        strongest = np.argsort(-weights, axis=1)[:, :_MOST_INFLUENCES]
        joints, weights = (np.take_along_axis(array, strongest, axis=1) for array in (joints, weights))
    return {"joints": np.where(weights != 0, joints, 0), "weights": weights}  # Unused slots can hold any number.


def _unpack_draco(document: Document, packed: Json, attributes: Json) -> tuple[Ints, dict[str, NDArray[Any]]]:
    try:
        import DracoPy
    except ImportError:
        raise Fault("its meshes are compressed with Draco", "run pip install DracoPy") from None
    data = bytes(buffer_view(document, packed["bufferView"])[0])
    try:
        decoded = DracoPy.decode(data)
    except MemoryError:
        raise
    except Exception:  # DracoPy's errors have no base of their own.
        raise UsageError("its Draco data is damaged") from None
    found = {}
    for name, number in packed["attributes"].items():
        if (attribute := decoded.get_attribute_by_unique_id(number)) is None:
            raise UsageError(f"its Draco data lacks {name}")
        found[name] = scaled(np.asarray(attribute["data"]), document.entry("accessors", attributes[name]))
    return np.asarray(decoded.faces).ravel(), found
