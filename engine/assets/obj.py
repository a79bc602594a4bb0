"""Wavefront OBJ.

It is parsed here, as trimesh fans concave faces, counts relative indices from the end of the file, and cannot name
the line of a fault.
"""

import re
from array import array
from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from engine.assets.description import Description, Node, Part
from engine.assets.files import Fault, Source
from engine.assets.mtl import MaterialLibrary
from engine.assets.polygons import filled, linear_colors, parsing, side_by_side
from engine.assets.text import statements
from engine.geometry.arrays import Floats, Ints, starts_of
from engine.geometry.mesh import Mesh
from engine.geometry.topology import weld

_LISTS = ("v", "vt", "vn")
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_ROWS = {kind: re.compile(rf"{_NUMBER}(?: {_NUMBER}){{{1 if kind == 'vt' else 2},}}", re.ASCII) for kind in _LISTS}
_CORNERS = {("v",): "N", ("v", "vt"): "N/N", ("v", "vn"): "N//N", ("v", "vt", "vn"): "N/N/N"}
_FACES = {form: re.compile(f"{one}( {one})*".replace("N", "[1-9][0-9]{0,9}")) for form, one in _CORNERS.items()}


class _Group(NamedTuple):
    name: str | None
    material: str | None
    corners: int
    form: tuple[str, ...]
    """The lists that each corner has an index into."""


class _Rows:
    """Rows of numbers, kept as one text: a string for each would take several times the memory."""

    def __init__(self) -> None:
        self._text = bytearray()
        self.lines = array("I")
        """Where each is in the file."""

    def __len__(self) -> int:
        return len(self.lines)

    def add(self, line: int, row: str) -> None:
        self._text += row.encode() + b"\n"
        self.lines.append(line)

    def numbers(self, dtype: type) -> Any:
        return np.fromstring(bytes(self._text).replace(b"/", b" "), dtype, sep=" ")

    def counts(self) -> Ints:
        """Of the numbers in each row."""
        letters = np.frombuffer(self._text, np.uint8)
        return np.diff(np.flatnonzero(letters[letters <= ord(" ")] == ord("\n")), prepend=-1)


Lists: TypeAlias = dict[str, _Rows]


def describe(source: Source) -> Description:
    library = MaterialLibrary(source)
    lists, groups = _lists_and_groups(source, library)
    if not groups:
        return side_by_side([])
    source.spend(32 * sum(map(len, (*lists.values(), *groups.values()))))
    source.progress(0.4, "reading faces")
    meshes: dict[str | None, dict[str | None, list[Mesh]]] = {}
    with parsing("OBJ"):
        tables = {kind: _table(rows, width) for (kind, rows), width in zip(lists.items(), (6, 2, 3), strict=True)}
        for group, faces in groups.items():
            mesh = _mesh(tables, group, _indices(group, faces, lists))
            meshes.setdefault(group.name, {}).setdefault(group.material, []).append(mesh)
    source.progress(0.6, "reading images")
    return side_by_side([
        Node(name, parts=tuple(Part(mesh, library[material]) for material in own for mesh in _merged(own[material])))
        for name, own in meshes.items()
    ])  # fmt: skip


def _lists_and_groups(source: Source, library: MaterialLibrary) -> tuple[Lists, dict[_Group, _Rows]]:
    """The rows of numbers by their kind, and the faces by their group."""
    lists: Lists = {kind: _Rows() for kind in _LISTS}
    groups: dict[_Group, _Rows] = defaultdict(_Rows)
    name = material = None
    has_objects, data = False, source.read()
    line_count = data.count(b"\n") + 1
    for line, keyword, rest in statements(data):
        if not line % 50_000:
            source.progress(0.4 * min(line / line_count, 1), "reading lines")
        if keyword in lists:
            if not _ROWS[keyword].fullmatch(row := " ".join(rest.partition("#")[0].split())):
                raise Fault(f"line {line} lacks the numbers of a {keyword}, with points for decimals: {rest!r:.60}")
            lists[keyword].add(line, row)
        elif keyword == "f":
            corners = [corner.rstrip("/") for corner in rest.partition("#")[0].split()]
            face = " ".join([_absolute(corner, lists) for corner in corners] if "-" in rest else corners)
            form = next((form for form, pattern in _FACES.items() if pattern.fullmatch(face)), None)
            if form is None or len(corners) < 3:
                raise Fault(f"line {line} is not a face of three or more vertices that exist: {rest!r:.60}")
            groups[_Group(name, material, len(corners), form)].add(line, face)
        elif keyword == "o" or (keyword == "g" and not has_objects):
            name, has_objects = rest or None, keyword == "o"
        elif keyword == "usemtl":
            material = rest
        elif keyword == "mtllib":
            library.read(rest)
        elif keyword in ("p", "l", "curv", "surf"):
            source.warn("its points, lines and curves are not drawn")
    return lists, groups


def _table(rows: _Rows, width: int) -> Floats:
    """The first numbers of each row, with NaN for those that it lacks."""
    counts = rows.counts()
    numbers = np.append(rows.numbers(float), np.nan)
    places = starts_of(counts)[:, None] + np.arange(width)
    table: Floats = numbers[np.where(np.arange(width) < counts[:, None], places, -1)]
    return table


def _indices(group: _Group, faces: _Rows, lists: Lists) -> Ints:
    """(faces, corners, lists), from 0."""
    indices: Ints = faces.numbers(np.int64).reshape(len(faces), group.corners, -1)
    for kind, highest in zip(group.form, indices.max(axis=1).T, strict=True):
        if highest.max() > len(lists[kind]):
            line = faces.lines[highest.argmax()]
            raise Fault(f"line {line} uses {kind} number {highest.max():,}, of {len(lists[kind]):,}")
    return indices - 1


def _absolute(corner: str, lists: Lists) -> str:
    return "/".join(
        str(len(lists[kind]) + 1 + int(index)) if re.fullmatch(r"-[1-9]\d{0,9}", index) else index
        for kind, index in zip(_LISTS, corner.split("/"), strict=False)
    )


def _mesh(tables: dict[str, Floats], group: _Group, indices: Ints) -> Mesh:
    """Corners with the same indices are one vertex."""
    corners = indices.reshape(-1, len(group.form))
    kept, polygons = np.unique(weld(corners), return_inverse=True)
    columns = {kind: tables[kind][own] for kind, own in zip(group.form, corners[kept].T, strict=True)}
    positions, colors, uvs = columns["v"][:, :3], columns["v"][:, 3:], columns.get("vt")
    has_color = ~np.isnan(colors[:, 2:])
    if has_color.any():  # Vertices without one are left white.
        colors = linear_colors(np.where(has_color, colors / (255 if np.nanmax(tables["v"][:, 3:]) > 1 else 1), 1))
    return Mesh(
        positions,
        filled(positions, polygons.reshape(-1, group.corners)),
        normals=columns.get("vn"),
        uvs=None if uvs is None else uvs * (1, -1) + (0, 1),
        colors=colors if has_color.any() else None,
    )


def _merged(meshes: list[Mesh]) -> list[Mesh]:
    """As few as keep every vertex array."""
    alike: dict[tuple[str, ...], list[Mesh]] = {}
    for mesh in meshes:
        alike.setdefault(tuple(mesh.arrays()), []).append(mesh)
    return [Mesh.merged(same) for same in alike.values()]
