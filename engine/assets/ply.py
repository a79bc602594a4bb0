"""PLY, binary and text."""

import io
import re
import struct
from dataclasses import replace
from typing import Any

import numpy as np
from trimesh.exchange.ply import load_ply

from engine.assets.description import Description, Node, Part
from engine.assets.files import Fault, Source
from engine.assets.material import Texture
from engine.assets.mtl import image_beside
from engine.assets.polygons import PLAIN, filled, linear_colors, parsing, side_by_side, text_of
from engine.geometry.arrays import Floats, groups
from engine.geometry.mesh import Mesh

_CODES = {
    **dict(zip(("char", "uchar", "short", "ushort", "int", "uint", "float", "double"), "bBhHiIfd", strict=True)),
    **dict(zip(("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"), "bBhHiIfd", strict=True)),
}
_UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))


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


def _elements(header: list[list[str]], body: bytes) -> dict[str, Any]:
    """trimesh's tables as they are in the file: its own mesh has the polygons fanned."""

    def parse(lines: list[list[str]], rows: bytes) -> dict[str, Any]:
        text = "\n".join(map(" ".join, lines)).replace("element edge", "element unused")  # Edges would need scipy.
        found = load_ply(io.BytesIO(f"{text}\nend_header\n".encode() + rows), skip_materials=True, fix_texture=False)
        tables: dict[str, Any] = found["metadata"]["_ply_raw"]
        return tables

    if header[1][1] == "ascii":
        rows = [row for row in body.splitlines() if row.strip()]
        if len(rows) < (wanted := sum(int(words[2]) for words in header if words[0] == "element")):
            raise Fault(f"it is cut short, at {len(rows):,} of its {wanted:,} rows", "copy or export it again")
        return parse(header, b"\n".join(rows))
    try:
        return parse(header, body)
    except ValueError:  # In binary, trimesh needs every face to have as many corners as the first.
        return parse([header[0], ["format", "ascii", "1.0"], *header[2:]], _as_text(header, body))


def _as_text(header: list[list[str]], body: bytes) -> bytes:
    order = ">" if "big" in header[1][1] else "<"
    layouts: list[tuple[int, list[list[str]]]] = []
    for words in header:
        if words[0] == "element":
            layouts.append((int(words[2]), []))
        elif words[0] == "property":
            layouts[-1][1].append([_CODES[word] for word in words[1:-1] if word != "list"])
    if sum(count * max(len(codes), 1) for count, codes in layouts) > len(body):
        raise Fault("its counts are more than the file can hold", "copy or export it again")
    stream, rows = io.BytesIO(body), []

    def take(code: str, count: int = 1) -> tuple[Any, ...]:
        layout = f"{order}{count}{code}"
        return struct.unpack(layout, stream.read(min(struct.calcsize(layout), len(body))))

    for count, codes in layouts:
        for _ in range(count):
            row: list[Any] = []
            for first, *listed in codes:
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
