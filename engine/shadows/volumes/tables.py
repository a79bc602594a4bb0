"""Casters' edges and triangles on the GPU, for `volumes/silhouette.glsl` to search.

Many meshes share a page, and each is cut into chunks of one length. A chunk of a caster is one instance, so one call
draws the volumes of any number of different meshes.
"""

from collections.abc import Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.geometry.arrays import Floats, Ints, starts_of
from engine.geometry.mesh import Mesh
from engine.geometry.topology import NO_VERTEX, Topology
from engine.gpu.objects import TABLE_WIDTH, GLObjects, Table

SHARED_EDGES, RIMS, TRIANGLES = range(3)
"""The sections of a mesh's table. A rim is an edge with one triangle."""

_PAGE_ROWS = 128
_SHORT_CHUNK, _LONG_CHUNK = 18, 64  # A box has 18 edges.


class Page:
    def __init__(self, objects: GLObjects, chunk: int, rows: int) -> None:
        self.chunk, self.table, self.free_rows = chunk, Table(objects), rows
        self.table.reserve(rows)

    def add(self, texels: Floats) -> int:
        """Returns their first texel."""
        self.free_rows -= _rows_for(texels)
        self.table.write(texels, self.free_rows)
        return self.free_rows * TABLE_WIDTH


class _Place(NamedTuple):
    page: Page
    firsts: list[int]
    """Of each section, and then of the positions."""
    chunks: list[int]


class PieceTables:
    """Arrays are by the meshes' numbers. A page is only ever added to, and goes with the last of its meshes."""

    def __init__(self, objects: GLObjects) -> None:
        self._objects = objects
        self._places: WeakKeyDictionary[Mesh, _Place] = WeakKeyDictionary()
        self._open: dict[int, Page] = {}
        """By the length of its chunks."""
        self._meshes: Mapping[int, Mesh] | None = None
        self.pages: list[Page] = []
        self.version = 0

    def hold(self, meshes: Mapping[int, Mesh]) -> None:
        if meshes is self._meshes or meshes == self._meshes:  # Each camera has a mapping of its own.
            self._meshes = meshes
            return
        places = [self._places.get(mesh) or self._places.setdefault(mesh, self._add(mesh)) for mesh in meshes.values()]
        pages = {page: number for number, page in enumerate(dict.fromkeys(place.page for place in places))}
        facts = np.zeros((max(meshes, default=0) + 1, 9), np.intp)
        for number, (page, firsts, chunks) in zip(meshes, places, strict=True):
            facts[number] = pages[page], page.chunk, *firsts, *chunks
        self._meshes, self.pages, self.version = meshes, list(pages), self.version + 1
        self.page: Ints = facts[:, 0].copy()
        self.chunk: Ints = facts[:, 1].copy()
        self.first_piece: Ints = facts[:, 2:5].copy()
        """By section too, as are the `chunks`."""
        self.first_position: Ints = facts[:, 5].copy()
        self.chunks: Ints = facts[:, 6:].copy()

    def _add(self, mesh: Mesh) -> _Place:
        chunk = _SHORT_CHUNK if len(mesh.topology.edges) <= 3 * _SHORT_CHUNK else _LONG_CHUNK
        sections = [_in_whole_chunks(pieces, chunk, filler) for pieces, filler in _sections(mesh.topology)]
        texels = np.vstack([*sections, np.pad(mesh.positions, ((0, 0), (0, 1)))])
        if _rows_for(texels) > _PAGE_ROWS // 2:
            page = Page(self._objects, chunk, _rows_for(texels))
        elif chunk in self._open and self._open[chunk].free_rows >= _rows_for(texels):
            page = self._open[chunk]
        else:
            page = self._open[chunk] = Page(self._objects, chunk, _PAGE_ROWS)
        lengths = np.array([*map(len, sections), 0])
        return _Place(page, (page.add(texels) + starts_of(lengths)).tolist(), (lengths[:3] // chunk).tolist())


def _sections(topology: Topology) -> list[tuple[Ints, tuple[int, ...]]]:
    """Each, and a piece that draws nothing. A triangle is its vertices in rising order, and -1 if that reverses it."""
    edges, triangles, no_edge = topology.edges, topology.triangles, (0, 0, NO_VERTEX, NO_VERTEX)
    is_rim, rises = edges[:, 3] == NO_VERTEX, (triangles < np.roll(triangles, -1, axis=1)).sum(axis=1)
    in_order = np.column_stack([np.sort(triangles, axis=1), np.where(rises == 2, 1, -1)])
    return [(edges[~is_rim], no_edge), (edges[is_rim], no_edge), (in_order, (0, 0, 0, 0))]


def _in_whole_chunks(pieces: Ints, chunk: int, filler: tuple[int, ...]) -> Ints:
    return np.vstack([pieces, np.tile(filler, (-len(pieces) % chunk, 1))])


def _rows_for(texels: Floats) -> int:
    return -(-len(texels) // TABLE_WIDTH)
