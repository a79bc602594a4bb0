"""Builds a glTF file's tables and its one buffer."""

import base64
import json
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.assets.gltf.accessors import COMPONENTS, WIDTHS
from engine.assets.gltf.document import GLB_CHUNK, GLB_HEADER, Json

VERTICES, INDICES = 34962, 34963
"""What a bufferView may be bound as."""

_COMPONENT_CODES = {dtype: code for code, dtype in COMPONENTS.items()}
_TYPES = {width: name for name, width in WIDTHS.items()}


class Packer:
    def __init__(self, asset: Json) -> None:
        self.json: Json = {"asset": asset}
        self._buffer = bytearray()
        self._indices: dict[tuple[str, Hashable], int] = {}

    def add(self, kind: str, entry: Json) -> int:
        """Append to a table, and return the index."""
        holder = self.extend(self.json, "KHR_lights_punctual") if kind == "lights" else self.json
        holder.setdefault(kind, []).append(entry)
        return len(holder[kind]) - 1

    def once(self, kind: str, key: Hashable, make: Callable[[], Json]) -> int:
        """`add`, unless something with that key is in the table already."""
        if (kind, key) not in self._indices:
            self._indices[kind, key] = self.add(kind, make())
        return self._indices[kind, key]

    def extend(self, entry: Json, name: str, **fields: Any) -> Json:
        """Give an entry an extension, and declare it."""
        if name not in (used := self.json.setdefault("extensionsUsed", [])):
            used.append(name)
        extension: Json = entry.setdefault("extensions", {}).setdefault(name, fields)
        return extension

    def view(self, data: bytes, target: int | None = None) -> int:
        entry = {"buffer": 0, "byteOffset": len(self._buffer), "byteLength": len(data)}
        self._buffer += _padded(data, b"\0")
        return self.add("bufferViews", entry | ({"target": target} if target else {}))

    def accessor(self, values: ArrayLike, dtype: str = "<f4", target: int | None = None, bounded: bool = False) -> int:
        """Store (count,) or (count, width) numbers. glTF wants positions and times to be `bounded`."""
        array = np.asarray(values, dtype)
        array = array.reshape(len(array), -1)
        data = array.tobytes()

        def make() -> Json:
            entry = {"bufferView": self.view(data, target), "componentType": _COMPONENT_CODES[dtype]}
            bounds = {"min": array.min(axis=0).tolist(), "max": array.max(axis=0).tolist()} if bounded else {}
            return {**entry, "count": len(array), "type": _TYPES[array.shape[1]], **bounds}

        return self.once("accessors", (data, array.shape, dtype, target, bounded), make)

    def as_glb(self) -> bytes:
        chunks = [(b"JSON", _padded(self._text({}), b" ")), (b"BIN\0", bytes(self._buffer))]
        body = b"".join(GLB_CHUNK.pack(len(data), kind) + data for kind, data in chunks if data)
        return GLB_HEADER.pack(b"glTF", 2, GLB_HEADER.size + len(body)) + body

    def as_gltf(self) -> bytes:
        return self._text({"uri": "data:application/octet-stream;base64," + base64.b64encode(self._buffer).decode()}, 1)

    def _text(self, buffer: Json, indent: int | None = None) -> bytes:
        buffers = {"buffers": [{"byteLength": len(self._buffer), **buffer}]} if self._buffer else {}
        return json.dumps(self.json | buffers, indent=indent, separators=(",", ":"), allow_nan=False).encode()


def _padded(data: bytes, filler: bytes) -> bytes:
    return data + filler * (-len(data) % 4)
