"""STL, binary and text."""

import io

from trimesh.exchange.stl import load_stl_ascii, load_stl_binary

from engine.assets.description import Description, Node, Part
from engine.assets.files import Fault, Source
from engine.assets.polygons import PLAIN, parsing, side_by_side
from engine.assets.text import lines_of, refuse_wide_text
from engine.geometry.mesh import Mesh

_HEADER_BYTES, _FACE_BYTES = 84, 50


def describe(source: Source) -> Description:
    data = source.read()
    count = int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little")
    size = _HEADER_BYTES + count * _FACE_BYTES
    source.spend(len(data))
    with parsing("STL"):
        # Binary files start with "solid" too, but four letters of text would be a count of over 150 million.
        if size <= len(data):
            found = load_stl_binary(io.BytesIO(bytes(80) + data[80:size]))
        elif b"endsolid" in data.lower():
            found = load_stl_ascii(io.StringIO("\n".join(lines_of(data))))
        else:
            refuse_wide_text(data)
            raise Fault("it is cut short, or is not STL in binary or UTF-8", "copy or export it again")
        solids = found["geometry"].values() if "geometry" in found else [found]
        nodes = [Node(solid["metadata"].get("name"), parts=(Part(Mesh(solid["vertices"]), PLAIN),)) for solid in solids]
    return side_by_side(nodes)
