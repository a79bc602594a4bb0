"""PLY, binary and text."""

import io
import re
import struct
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from trimesh.exchange.ply import load_ply

from engine.assets.description import Description, Node, Part
from engine.assets.files import Fault, Source
from engine.assets.material import Texture
from engine.assets.mtl import image_beside
from engine.assets.polygons import PLAIN, filled, linear_colors, parsing, side_by_side, text_of
from engine.core import checks
from engine.geometry.arrays import Floats, groups
from engine.geometry.mesh import Mesh

_CODES = {
    **dict(zip(("char", "uchar", "short", "ushort", "int", "uint", "float", "double"), "bBhHiIfd", strict=True)),
    **dict(zip(("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"), "bBhHiIfd", strict=True)),
}
_UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))

Header: TypeAlias = list[list[str]]
Layouts: TypeAlias = list[tuple[int, list[list[str]]]]
"""Each element's count and properties. A property is one `struct` code, or two for a list: its length and its items."""


def describe(source: Source) -> Description:
    data = source.read()
    if not (end := re.search(rb"end_header[ \t]*(\r\n|\n|\r)", data)):
        raise Fault("it is cut short, or is not PLY in binary or UTF-8: it has no end_header")
    source.spend(4 * len(data))
    head, body = text_of(data[: end.start()]), data[end.end() :]
    header = [words for line in head.splitlines() if (words := line.split()) and words[0] != "comment"]
    with parsing("PLY"):
        elements = _elements(header, body)
        mesh = _mesh(elements["vertex"], elements["face"]) if elements.get("face", {}).get("length") else None
    material = PLAIN if mesh is None or mesh.colors is None else replace(PLAIN, color=(1, 1, 1))
    named = re.search(r"(?im)^comment\s+TextureFile\s+(.*\S)", head)
    if named and (pixels := image_beside(source, named[1])) is not None:
        material = replace(PLAIN, color=(1, 1, 1), texture=Texture(pixels))
    return side_by_side([Node(parts=(Part(mesh, material),))] if mesh else [])


def _elements(header: Header, body: bytes) -> dict[str, Any]:
    layouts = _layouts(header)
    if header[1][1] == "ascii":
        rows = [row for row in body.splitlines() if row.strip()]
        wanted = sum(count for count, _ in layouts)
        if len(rows) < wanted or not _is_whole(rows[wanted - 1].split(), layouts):
            raise Fault(f"it is cut short, at row {len(rows):,} of its {wanted:,}", "copy or export it again")
        return _tables(header, b"\n".join(rows[:wanted]))
    if sum(count * max(len(properties), 1) for count, properties in layouts) > len(body):
        raise Fault("its counts are more than the file can hold", "copy or export it again")
    try:
        return _tables(header, body)
    except ValueError:  # In binary, trimesh needs every face to have as many corners as the first.
        text = _as_text(layouts, ">" if "big" in header[1][1] else "<", body)
        return _tables([header[0], ["format", "ascii", "1.0"], *header[2:]], text)


def _tables(header: Header, body: bytes) -> dict[str, Any]:
    """The elements as they are in the file. Under their own names, trimesh would go on to fan the faces."""
    text = "\n".join(map(" ".join, header)).replace("\nelement ", "\nelement _")
    found = load_ply(io.BytesIO(f"{text}\nend_header\n".encode() + body), skip_materials=True)
    return {name[1:]: table for name, table in found["metadata"]["_ply_raw"].items()}


def _layouts(header: Header) -> Layouts:
    layouts: Layouts = []
    for words in header:
        if words[0] == "element":
            layouts.append((checks.whole(0)("an element's count", int(words[2])), []))
        elif words[0] == "property":
            layouts[-1][1].append([_CODES[word] for word in words[1:-1] if word != "list"])
    return layouts


def _is_whole(last_row: list[bytes], layouts: Layouts) -> bool:
    end = 0
    for _, *listed in next((properties for count, properties in reversed(layouts) if count), []):
        end += 1 + (int(last_row[end]) if listed and end < len(last_row) else 0)
    return end <= len(last_row)


def _as_text(layouts: Layouts, order: str, body: bytes) -> bytes:
    stream, rows = io.BytesIO(body), []

    def take(code: str, count: int = 1) -> tuple[Any, ...]:
        layout = f"{order}{count}{code}"
        return struct.unpack(layout, stream.read(min(struct.calcsize(layout), len(body))))

    for count, properties in layouts:
        for _ in range(count):
            row: list[Any] = []
            for first, *listed in properties:
                row += take(first)
                row += take(listed[0], row[-1]) if listed else ()
            rows.append(" ".join(map(str, row)))
    return "\n".join(rows).encode()


def _columns(element: dict[str, Any], *names: str) -> Floats | None:
    has_all = element["properties"].keys() >= set(names)
    return np.column_stack([element["data"][name] for name in names]) if has_all else None


def _colors(element: dict[str, Any]) -> Floats | None:
    encoded = _columns(element, "red", "green", "blue")
    if encoded is None:
        return None
    return linear_colors(encoded / (1 if encoded.dtype.kind == "f" else np.iinfo(encoded.dtype).max))


def _lists(faces: dict[str, Any], name: str) -> Any:
    """One list a face: a table if they are of one length, and otherwise an array of arrays."""
    column = faces["data"][name]
    column = column["f1"] if column.dtype.names else column
    return column if column.dtype == object else column.reshape(faces["length"], -1)


def _mesh(vertices: dict[str, Any], faces: dict[str, Any]) -> Mesh:
    polygons = _lists(faces, "vertex_indices" if "vertex_indices" in faces["properties"] else "vertex_index")
    is_ragged = polygons.dtype == object
    sizes = np.array([len(one) for one in polygons]) if is_ragged else np.full(len(polygons), polygons.shape[1])
    corners = (np.concatenate(polygons) if is_ragged else polygons.ravel()).astype(np.int64)
    if corners.min() < 0 or corners.max() >= vertices["length"]:
        raise Fault(f"a face uses a vertex that is not among its {vertices['length']:,}")
    uvs = next((found for names in _UV_NAMES if (found := _columns(vertices, *names)) is not None), None)
    arrays: dict[str, Any] = {"positions": _columns(vertices, *"xyz"), "normals": _columns(vertices, "nx", "ny", "nz")}
    arrays |= {"uvs": uvs, "colors": _colors(vertices)}
    face_colors = _colors(faces)
    if face_colors is not None or "texcoord" in faces["properties"]:  # Each corner needs a vertex of its own.
        arrays = {name: None if array is None else array[corners] for name, array in arrays.items()}
        corners = np.arange(len(corners))
        if face_colors is not None:
            arrays["colors"] = face_colors.repeat(sizes, axis=0)
        if "texcoord" in faces["properties"]:
            arrays["uvs"] = np.concatenate(list(_lists(faces, "texcoord"))).reshape(-1, 2)
    if arrays["uvs"] is not None:
        arrays["uvs"] = arrays["uvs"] * (1, -1) + (0, 1)
    triangles = [
        filled(arrays["positions"], corners[starts[:, None] + np.arange(size)])
        for size, starts in groups(sizes, np.cumsum(sizes) - sizes)
        if size >= 3
    ]
    return Mesh(triangles=np.concatenate(triangles), **arrays)
