"""Reads a model of any format, once for as long as it is in use and does not change."""

import gc
import importlib
from pathlib import Path
from typing import TypeAlias
from weakref import WeakValueDictionary

import numpy as np

from engine.assets import limits
from engine.assets.description import Description
from engine.assets.files import Fault, PathLike, Progress, Source, reporting

READERS = {".glb": "gltf.scene", ".gltf": "gltf.scene", ".obj": "obj", ".stl": "stl", ".ply": "ply"}
"""Each module has a `describe(source)`, and is imported when it is first needed."""

_KEPT_FILES, _KEPT_BYTES, _BYTES_A_NODE = 512, 256 << 20, 500
_Key: TypeAlias = tuple[Path, Path | None]


class _Library:
    """Every file that is in use, and the last few that were read, since a game may be about to use them again."""

    def __init__(self) -> None:
        self._alive: WeakValueDictionary[_Key, Description] = WeakValueDictionary()
        self._recent: dict[_Key, Description] = {}
        self._unswept_bytes = 0

    def get(self, key: _Key, progress: Progress | None) -> Description:
        self._recent.pop(key, None)
        description = self._alive.get(key)
        if description is None or description.stale:
            self._sweep()
            description = self._alive[key] = _describe(Source(*key, progress))
            self._unswept_bytes += description.size
            for asset in description.assets():
                vars(asset)["_file"] = description  # Whatever holds the asset keeps the file alive.
        recent = self._recent
        while recent and (len(recent) >= _KEPT_FILES or sum(kept.size for kept in recent.values()) > _KEPT_BYTES):
            del recent[next(iter(recent))]
        recent[key] = description
        return description

    def _sweep(self) -> None:
        """A file and its assets are a cycle of few, large objects, which Python's collector is in no hurry to free."""
        if self._unswept_bytes > _KEPT_BYTES:
            self._unswept_bytes = 0
            gc.collect()


_library = _Library()


def read(path: PathLike, root: PathLike | None = None, progress: Progress | None = None) -> Description:
    """What the file holds. The result is shared between callers, who must not change it."""
    with reporting(path):
        try:
            key = Path(path).parent.resolve() / Path(path).name, None if root is None else Path(root).resolve()
        except (OSError, ValueError, RuntimeError):
            raise Fault("it is not a usable file name", "check the name and the folder") from None
        return _library.get(key, progress)


def _describe(source: Source) -> Description:
    if (reader := READERS.get(source.path.suffix.lower())) is None:
        source.read()  # If it is missing too, say that instead.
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
