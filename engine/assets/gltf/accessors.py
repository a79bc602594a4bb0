"""glTF's typed views of its bytes, as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.assets.gltf.document import Document, Json, buffer_view, natural, reads
from engine.core.errors import UsageError

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}

_ZEROS_A_BYTE = 16
"""An accessor with no bytes is all zeros. A real one is as long as some mesh in the file, even a compressed one."""


@reads("accessors")
def accessor(document: Document, entry: Json) -> NDArray[Any]:
    """(count, width) numbers. It may be a view of the file, so it must not be written."""
    count, dtype = natural(entry, "count"), _component(entry)
    if entry["type"] not in WIDTHS:
        raise UsageError(f"its type cannot be {entry['type']!r:.40}")
    width = WIDTHS[entry["type"]]
    if "bufferView" in entry:
        values = _elements(document, entry, count, width, dtype)
    elif count * width > max(_ZEROS_A_BYTE * document.source.file_bytes, 1 << 16):
        raise UsageError(f"its count of {count:,} is more than the file can hold")
    else:
        values = np.zeros((count, width), dtype)
    document.source.spend(4 * values.size)
    if sparse := entry.get("sparse"):
        changes = natural(sparse, "count")
        places = _elements(document, sparse["indices"], changes, 1, _component(sparse["indices"]))[:, 0]
        if changes and not 0 <= places.min() <= places.max() < count:
            raise UsageError(f"its sparse indices reach {places.max()}, but its count is {count}")
        values = values.copy()
        values[places] = _elements(document, sparse["values"], changes, width, dtype)
    if dtype.kind == "f" and not np.isfinite(values).all():
        raise UsageError("it holds NaN or infinity")
    return scaled(values, entry)


def scaled(values: NDArray[Any], entry: Json) -> NDArray[Any]:
    """Integers as shares of their greatest value, if the accessor says that they are normalized."""
    if entry.get("normalized") and values.dtype.kind in "iu":
        values = np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
    return values


def _component(entry: Json) -> np.dtype[Any]:
    if entry["componentType"] not in COMPONENTS:
        raise UsageError(f"its componentType cannot be {entry['componentType']!r:.40}")
    return np.dtype(COMPONENTS[entry["componentType"]])


def _elements(document: Document, entry: Json, count: int, width: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    data, stride = buffer_view(document, entry["bufferView"])
    start, size = natural(entry, "byteOffset", 0), width * dtype.itemsize
    if 0 < stride < size:
        raise UsageError(f"its elements of {size} bytes overlap at a byteStride of {stride}")
    if (end := start + (count - 1) * (stride or size) + size) > len(data):
        raise UsageError(f"its {count:,} elements run to byte {end:,} of a bufferView of {len(data):,}")
    return np.ndarray((count, width), dtype, data, start, (stride or size, dtype.itemsize))
