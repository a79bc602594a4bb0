"""Wavefront OBJ.

trimesh fans the faces of a group unless all have the same corners, and counts relative indices from the end of the
file. So it is handed the faces in groups that are alike, with absolute indices, and gives back whole polygons.
"""

import io
import re
from typing import Any, NamedTuple

import numpy as np
from trimesh.exchange.obj import load_obj

from engine.assets.description import Description, Node, Part
from engine.assets.files import Fault, Source
from engine.assets.mtl import MaterialLibrary, statements
from engine.assets.polygons import filled, linear_colors, parsing, side_by_side
from engine.geometry.mesh import Mesh

_LISTS = ("v", "vt", "vn")
_INDEX = r"[1-9]\d*"
_CORNERS = re.compile(rf"(?:{_INDEX}(?:/{_INDEX}(?:/{_INDEX})?|//{_INDEX})?(?: |$))+")


class _Group(NamedTuple):
    name: str | None
    material: str | None
    corners: int
    slashes: int
    gaps: int
    """Corners with a normal but no texture coordinate."""


def describe(source: Source) -> Description:
    library = MaterialLibrary(source)
    lists, groups = _sorted(source, library)
    if not groups:
        return side_by_side([])
    lines = [f"{kind} {numbers}" for kind in _LISTS for numbers in lists[kind]]
    for number, faces in enumerate(groups.values()):
        lines += [f"o {number}", *faces]
    source.spend(32 * len(lines))
    source.progress(0.3, "reading faces")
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


def _sorted(source: Source, library: MaterialLibrary) -> tuple[dict[str, list[str]], dict[_Group, list[str]]]:
    """The lines of numbers by their kind, and the faces by their group."""
    lists: dict[str, list[str]] = {kind: [] for kind in _LISTS}
    groups: dict[_Group, list[str]] = {}
    name = material = None
    has_objects = False
    for line, keyword, rest in statements(source.read()):
        if keyword in lists:
            lists[keyword].append(rest.partition("#")[0])
        elif keyword == "f":
            corners = [corner.rstrip("/") for corner in rest.partition("#")[0].split()]
            face = " ".join([_absolute(corner, lists) for corner in corners] if "-" in rest else corners)
            if not _CORNERS.fullmatch(face):
                raise Fault(f"line {line} is not a face of vertices that exist: {rest!r:.60}")
            if len(corners) >= 3:
                group = _Group(name, material, len(corners), face.count("/"), face.count("//"))
                groups.setdefault(group, []).append(f"f {face}")
        elif keyword == "o" or (keyword == "g" and not has_objects):
            name, has_objects = rest or None, keyword == "o"
        elif keyword == "usemtl":
            material = rest
        elif keyword == "mtllib":
            library.read(rest)
        elif keyword in ("p", "l", "curv", "surf"):
            source.warn("its points, lines and curves are not drawn")
    if groups and not lists["v"]:
        raise Fault("it has faces but no vertices")
    return lists, groups


def _absolute(corner: str, lists: dict[str, list[str]]) -> str:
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
