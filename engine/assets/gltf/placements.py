"""Where glTF nodes are, as the positions, rotations and scales that a `Transform` holds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.assets.description import AT_REST
from engine.assets.files import Fault
from engine.assets.gltf.accessors import accessor
from engine.assets.gltf.document import Document, Json
from engine.core.errors import UsageError
from engine.geometry.arrays import Floats, length
from engine.geometry.rotations import quaternion_of

FIELDS = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}

_SHEAR = 1e-6
"""Less than this is only the rounding of a matrix that was worked out in float32."""


def node_placements(nodes: Sequence[Json]) -> tuple[Floats, dict[int, Floats]]:
    """(nodes, 10) placements, and for each node whose matrix shears, a second that must be applied after its own."""
    placements = np.tile(AT_REST, (len(nodes), 1))
    for field, columns in FIELDS.items():
        holders, values = _gather(nodes, field, columns.stop - columns.start)
        placements[holders, columns] = values
    holders, values = _gather(nodes, "matrix", 16)
    matrices = values.reshape(-1, 4, 4).transpose(0, 2, 1)
    linear, scale = matrices[:, :3, :3], length(values.reshape(-1, 4, 4)[:, :3, :3])
    scale[:, 0] *= np.where(np.linalg.det(linear) < 0, -1, 1)
    axes = linear / scale[:, None]
    square = np.abs(axes.transpose(0, 2, 1) @ axes - np.eye(3)).max(axis=(1, 2)) < _SHEAR
    placements[holders[square]] = np.hstack([matrices[square, :3, 3], quaternion_of(axes[square]), scale[square]])

    # Any other matrix is a turn, then a stretch along the axes, then another turn.
    after, stretch, before = np.linalg.svd(linear[~square])
    for turn in (after, before):
        handedness = np.sign(np.linalg.det(turn))
        turn *= handedness[:, None, None]
        stretch *= handedness[:, None]
    placements[holders[~square]] = AT_REST
    placements[holders[~square], 3:7] = quaternion_of(before)
    outer = np.hstack([matrices[~square, :3, 3], quaternion_of(after), stretch])
    return _with_unit_rotations(placements), dict(zip(holders[~square].tolist(), outer, strict=True))


def instance_placements(document: Document, instancing: Json) -> Floats:
    """(instances, 10), from EXT_mesh_gpu_instancing."""
    arrays = {name.lower(): accessor(document, index) for name, index in instancing["attributes"].items()}
    counts = {len(array) for array in arrays.values()}
    if len(counts) != 1:
        raise UsageError("its instances' attributes must all have one count")
    document.source.spend(80 * max(counts))
    placements = np.tile(AT_REST, (max(counts), 1))
    for field in FIELDS.keys() & arrays.keys():
        placements[:, FIELDS[field]] = arrays[field]
    return _with_unit_rotations(placements)


def _with_unit_rotations(placements: Floats) -> Floats:
    sizes = length(placements[:, 3:7])
    placements[sizes == 0, 6] = 1  # Some exporters write zeros for no turn.
    off = (sizes > 0) & (np.abs(sizes - 1) > 1e-12)
    placements[off, 3:7] /= sizes[off, None]
    return placements


def _gather(nodes: Sequence[Json], field: str, width: int) -> tuple[Any, Floats]:
    """The nodes that have a field, and its numbers."""
    holders = [index for index, node in enumerate(nodes) if field in node]
    if (values := _numbers([nodes[index][field] for index in holders], width)) is None:
        culprit = next(index for index in holders if _numbers([nodes[index][field]], width) is None)
        raise Fault(f"the {field} of nodes[{culprit}] is not {width} finite numbers")
    return np.array(holders, int), values


def _numbers(rows: list[Any], width: int) -> Floats | None:
    try:
        values = np.array(rows or np.zeros((0, width)), float)
    except (TypeError, ValueError, OverflowError):
        return None
    return values if values.shape == (len(rows), width) and np.isfinite(values).all() else None
