"""Reads a model of any format, once for as long as it does not change."""

import importlib
from pathlib import Path

import numpy as np

from engine.assets import limits
from engine.assets.description import Description
from engine.assets.files import Fault, PathLike, Progress, Source, reporting

READERS = {".glb": "gltf.scene", ".gltf": "gltf.scene", ".obj": "obj", ".stl": "stl", ".ply": "ply"}
"""Each module has a `describe(source)`, and is imported when it is first needed."""

_KEPT_FILES, _KEPT_BYTES, _BYTES_A_NODE = 512, 256 << 20, 500
_kept: dict[tuple[Path, Path | None], Description] = {}


def read(path: PathLike, root: PathLike | None = None, progress: Progress | None = None) -> Description:
    """What the file holds. The result is shared between callers, who must not change it."""
    key = Path(path).absolute(), None if root is None else Path(root).absolute()
    description = _kept.pop(key, None)
    if description is None or description.stale:
        with reporting(path):
            description = _describe(Source(*key, progress))
    while _kept and (len(_kept) >= _KEPT_FILES or sum(kept.size for kept in _kept.values()) > _KEPT_BYTES):
        del _kept[next(iter(_kept))]
    _kept[key] = description
    return description


def _describe(source: Source) -> Description:
    if (reader := READERS.get(source.path.suffix.lower())) is None:
        source.read()  # That it is missing would be the better news.
        raise Fault(f"its name does not end in one of {', '.join(READERS)}", "export it as glTF")
    with np.errstate(all="ignore"):  # Whatever overflows is refused by name later.
        description: Description = importlib.import_module(f"engine.assets.{reader}").describe(source)
        fits = (np.abs(description.file_from_node) < limits.MAGNITUDE).all(axis=(1, 2))
        fits &= (np.abs(description.placements) < limits.MAGNITUDE).all(axis=1)
    if not fits.all():
        name = description.nodes[fits.argmin()].name
        raise Fault(f"{f'node {name!r}' if name else 'a node'} is moved or scaled beyond {limits.MAGNITUDE:g}")
    meshes = {part.mesh for node in description.nodes for part in node.parts}
    if any(np.abs(mesh.positions).max() >= limits.MAGNITUDE for mesh in meshes):
        raise Fault(f"a mesh has positions beyond {limits.MAGNITUDE:g}")
    description.warnings, description.stamps = source.warnings, source.stamps
    description.size = source.array_bytes + source.image_bytes + _BYTES_A_NODE * len(description.nodes)
    return description
