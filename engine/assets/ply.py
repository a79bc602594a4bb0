"""PLY, binary and text. It is parsed here, as trimesh fans concave faces and cannot read mixed ones in binary."""

import re
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from engine.assets.description import Description, Node, Part
from engine.assets.files import Fault, Source
from engine.assets.images import image_beside
from engine.assets.material import Texture
from engine.assets.polygons import PLAIN, filled, linear_colors, parsing, side_by_side
from engine.assets.text import lines_of, refuse_wide_text
from engine.core import checks
from engine.geometry.arrays import Floats, Ints, groups, starts_of
from engine.geometry.mesh import Mesh

_CODES = {
    **dict(zip(("char", "uchar", "short", "ushort", "int", "uint", "float", "double"), "bBhHiIfd", strict=True)),
    **dict(zip(("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64"), "bBhHiIfd", strict=True)),
}
_UV_NAMES = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))


class _Lists(NamedTuple):
    """A property with a list in each row."""

    sizes: Ints
    items: Floats
    """All of them, row after row."""


Properties: TypeAlias = dict[str, list[np.dtype[Any]]]
"""Each has one type, or two for a list: its length's and its items'."""
Element: TypeAlias = dict[str, Any]
"""Each property's column, or its `_Lists`."""


def describe(source: Source) -> Description:
    data = source.read()
    refuse_wide_text(data)
    if not (end := re.search(rb"end_header[ \t]*(\r\n|\n|\r)", data)):
        raise Fault("it is cut short, or is not PLY in binary or UTF-8: it has no end_header")
    source.spend(4 * len(data))
    head, body = "\n".join(lines_of(data[: end.start()])), data[end.end() :]
    header = [words for line in head.splitlines() if (words := line.split()) and words[0] != "comment"]
    with parsing("PLY"):
        elements = _elements(header, body)
        mesh = _mesh(elements["vertex"], elements["face"]) if elements.get("face") else None
    material = PLAIN if mesh is None or mesh.colors is None else replace(PLAIN, color=(1, 1, 1))
    named = re.search(r"(?im)^comment\s+TextureFile\s+(.*\S)", head)
    if named and (pixels := image_beside(source, named[1])) is not None:
        material = replace(PLAIN, color=(1, 1, 1), texture=Texture(pixels))
    return side_by_side([Node(parts=(Part(mesh, material),))] if mesh else [])


def _elements(header: list[list[str]], body: bytes) -> dict[str, Element]:
    is_text, order = header[1][1] == "ascii", ">" if "big" in header[1][1] else "<"
    layouts: list[tuple[str, int, Properties]] = []
    for words in header:
        if words[0] == "element":
            layouts.append((words[1], checks.whole(0)("an element's count", int(words[2])), {}))
        elif words[0] == "property":
            layouts[-1][2][words[-1]] = [np.dtype(order + _CODES[word]) for word in words[1:-1] if word != "list"]
    if not is_text and sum(count * max(len(properties), 1) for _, count, properties in layouts) > len(body):
        raise Fault("its counts are more than the file can hold", "copy or export it again")
    if is_text:  # Its numbers become a binary body of doubles, so that one reader serves both.
        rows, wanted = [row for row in body.splitlines() if row.strip()], sum(count for _, count, _ in layouts)
        if len(rows) < wanted:
            raise Fault(f"it is cut short, at row {len(rows):,} of its {wanted:,}", "copy or export it again")
        body = np.fromstring(b" ".join(rows[:wanted]), sep=" ").tobytes()
    elements, start = {}, 0
    for name, count, properties in (layout for layout in layouts if layout[1]):
        stored = (
            {field: [np.dtype(float)] * len(kinds) for field, kinds in properties.items()} if is_text else properties
        )
        elements[name], start = _element(body, start, count, stored)
        for field, (kind, *is_list) in properties.items():
            if not is_list:
                elements[name][field] = elements[name][field].astype(kind)
    return elements


def _element(body: bytes, start: int, count: int, properties: Properties) -> tuple[Element, int]:
    """And where it ends. Rows are read in runs, for as long as their lists have the lengths of the run's first."""
    runs, most = [], count
    while count:
        row = _row_type(body, start, properties)
        run = np.frombuffer(body, row, max(min(most, count, (len(body) - start) // row.itemsize), 1), start)
        for field in (field for field, kinds in properties.items() if len(kinds) == 2):
            differs = run[f"{field} size"] != row[field].shape[0]
            run = run[: differs.argmax()] if differs.any() else run
        runs.append(run)
        start, count, most = start + run.nbytes, count - len(run), 16 * len(run)

    def joined(field: str) -> Floats:
        return np.concatenate([run[field].ravel() for run in runs])

    return {
        field: _Lists(joined(f"{field} size").astype(int), joined(field)) if len(kinds) == 2 else joined(field)
        for field, kinds in properties.items()
    }, start


def _row_type(body: bytes, start: int, properties: Properties) -> np.dtype[Any]:
    fields: list[tuple[Any, ...]] = []
    for field, (kind, *items) in properties.items():
        if not items:
            fields.append((field, kind))
            start += kind.itemsize
            continue
        size = np.frombuffer(body, kind, 1, start).item()
        size = checks.whole(0, len(body))("a list's length", size if size % 1 else int(size))  # Text gives floats.
        fields += [(f"{field} size", kind), (field, items[0], (size,))]
        start += kind.itemsize + size * items[0].itemsize
    return np.dtype(fields)


def _columns(element: Element, *names: str) -> Floats | None:
    return np.column_stack([element[name] for name in names]) if element.keys() >= set(names) else None


def _colors(element: Element) -> Floats | None:
    encoded = _columns(element, "red", "green", "blue")
    if encoded is None:
        return None
    return linear_colors(encoded / _full_scale(encoded))


def _full_scale(colors: Floats) -> int:
    """The number that stands for white. Scanners write 0 to 255 in floats and in 32-bit integers too."""
    if colors.dtype.kind == "f":
        return 255 if colors.max() > 1 and not (colors % 1).any() else 1
    return 255 if colors.itemsize == 4 and colors.max() <= 255 else int(np.iinfo(colors.dtype.name).max)


def _mesh(vertices: Element, faces: Element) -> Mesh:
    sizes, corners = faces["vertex_indices" if "vertex_indices" in faces else "vertex_index"]
    if not (corners.min() >= 0 and corners.max() < len(vertices["x"])):
        raise Fault(f"a face uses a vertex that is not among its {len(vertices['x']):,}")
    corners = corners.astype(np.int64)
    uvs = next((found for names in _UV_NAMES if (found := _columns(vertices, *names)) is not None), None)
    arrays: dict[str, Any] = {"positions": _columns(vertices, *"xyz"), "normals": _columns(vertices, "nx", "ny", "nz")}
    arrays |= {"uvs": uvs, "colors": _colors(vertices)}
    face_colors = _colors(faces)
    if face_colors is not None or "texcoord" in faces:  # Each corner needs a vertex of its own.
        arrays = {name: None if array is None else array[corners] for name, array in arrays.items()}
        corners = np.arange(len(corners))
        if face_colors is not None:
            arrays["colors"] = face_colors.repeat(sizes, axis=0)
        if "texcoord" in faces:
            arrays["uvs"] = faces["texcoord"].items.reshape(-1, 2)
    if arrays["uvs"] is not None:
        arrays["uvs"] = arrays["uvs"] * (1, -1) + (0, 1)
    triangles = [
        filled(arrays["positions"], corners[starts[:, None] + np.arange(size)])
        for size, starts in groups(sizes, starts_of(sizes))
        if size >= 3
    ]
    return Mesh(triangles=np.concatenate(triangles), **arrays)
