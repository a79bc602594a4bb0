"""Wavefront OBJ.

trimesh fans the faces of a group unless all have the same corners, and counts relative indices from the end of the
file. So it is handed the faces in groups that are alike, with absolute indices, and gives back whole polygons.
"""

import io
import re
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from trimesh.exchange.obj import load_obj

from engine.assets.description import Description, Node, Part
from engine.assets.files import Fault, Source
from engine.assets.mtl import MaterialLibrary, statements
from engine.assets.polygons import filled, linear_colors, parsing, side_by_side
from engine.geometry.mesh import Mesh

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


Lists: TypeAlias = dict[str, list[str]]
Faces: TypeAlias = dict[int, str]
"""By their lines in the file."""


def describe(source: Source) -> Description:
    library = MaterialLibrary(source)
    lists, groups = _sorted(source, library)
    if not groups:
        return side_by_side([])
    lines = [f"{kind} {numbers}" for kind in _LISTS for numbers in lists[kind]]
    for number, (group, faces) in enumerate(groups.items()):
        _check_indices(group, faces, lists)
        lines += [f"o {number}", *(f"f {face}" for face in faces.values())]
    source.spend(32 * len(lines))
    source.progress(0.4, "reading faces")
    meshes: dict[str | None, dict[str | None, list[Mesh]]] = {}
    with parsing("OBJ"):
        found = load_obj(io.StringIO("\n".join(lines)), skip_materials=True, split_objects=True)["geometry"]
        for number, group in enumerate(groups):
            meshes.setdefault(group.name, {}).setdefault(group.material, []).append(_mesh(found[str(number)], group))
    source.progress(0.6, "reading images")
    return side_by_side([
        Node(name, parts=tuple(Part(mesh, library[material]) for material in own for mesh in _merged(own[material])))
        for name, own in meshes.items()
    ])  # fmt: skip


def _sorted(source: Source, library: MaterialLibrary) -> tuple[Lists, dict[_Group, Faces]]:
    """The rows of numbers by their kind, and the faces by their group."""
    lists: Lists = {kind: [] for kind in _LISTS}
    groups: dict[_Group, Faces] = {}
    name = material = None
    has_objects, data = False, source.read()
    line_count = data.count(b"\n") + 1
    for line, keyword, rest in statements(data):
        if not line % 50_000:
            source.progress(0.4 * min(line / line_count, 1), "reading lines")
        if keyword in lists:
            lists[keyword].append(row := " ".join(rest.partition("#")[0].split()))
            if not _ROWS[keyword].fullmatch(row):
                raise Fault(f"line {line} lacks the numbers of a {keyword}, with points for decimals: {rest!r:.60}")
        elif keyword == "f":
            corners = [corner.rstrip("/") for corner in rest.partition("#")[0].split()]
            face = " ".join([_absolute(corner, lists) for corner in corners] if "-" in rest else corners)
            form = next((form for form, pattern in _FACES.items() if pattern.fullmatch(face)), None)
            if form is None or len(corners) < 3:
                raise Fault(f"line {line} is not a face of three or more vertices that exist: {rest!r:.60}")
            groups.setdefault(_Group(name, material, len(corners), form), {})[line] = face
        elif keyword == "o" or (keyword == "g" and not has_objects):
            name, has_objects = rest or None, keyword == "o"
        elif keyword == "usemtl":
            material = rest
        elif keyword == "mtllib":
            library.read(rest)
        elif keyword in ("p", "l", "curv", "surf"):
            source.warn("its points, lines and curves are not drawn")
    return lists, groups


def _check_indices(group: _Group, faces: Faces, lists: Lists) -> None:
    indices = np.fromstring(" ".join(faces.values()).replace("/", " "), np.int64, sep=" ")
    for kind, highest in zip(group.form, indices.reshape(len(faces), group.corners, -1).max(axis=1).T, strict=True):
        if highest.max() > len(lists[kind]):
            line = list(faces)[highest.argmax()]
            raise Fault(f"line {line} uses {kind} number {highest.max():,}, of {len(lists[kind]):,}")


def _absolute(corner: str, lists: Lists) -> str:
    return "/".join(
        str(len(lists[kind]) + 1 + int(index)) if re.fullmatch(r"-[1-9]\d{0,9}", index) else index
        for kind, index in zip(_LISTS, corner.split("/"), strict=False)
    )


def _mesh(found: dict[str, Any], group: _Group) -> Mesh:
    positions, colors = found["vertices"], found.get("vertex_colors")
    uvs = getattr(found["visual"], "uv", None)
    return Mesh(
        positions,
        filled(positions, found["faces"].reshape(-1, group.corners)),
        normals=found.get("vertex_normals"),
        uvs=None if uvs is None else np.column_stack([uvs[:, 0], 1 - uvs[:, 1]]),
        colors=None if colors is None else linear_colors(colors / (255 if colors.max() > 1 else 1)),
    )


def _merged(meshes: list[Mesh]) -> list[Mesh]:
    """As few as keep every vertex array."""
    alike: dict[tuple[str, ...], list[Mesh]] = {}
    for mesh in meshes:
        alike.setdefault(tuple(mesh.arrays()), []).append(mesh)
    return [Mesh.merged(same) for same in alike.values()]
