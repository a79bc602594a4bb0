"""Closed shapes to build with. Each has normals, coordinates and colours, so any of them merge into one draw."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine import Material, Mesh, Transform

Array: TypeAlias = NDArray[Any]
Triple: TypeAlias = tuple[float, float, float]


def unit(vectors: Array) -> Array:
    scaled: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled


def placed(
    mesh: Mesh, at: Triple = (0, 0, 0), turn: Triple = (0, 0, 0), scale: float | Triple = 1.0, color: str | None = None
) -> Mesh:
    """A moved copy, painted `color` if one is given."""
    arrays, count = mesh.transformed(Transform(at, turn, scale).matrix).arrays(), len(mesh.positions)
    arrays.setdefault("uvs", np.zeros((count, 2)))
    if color or "colors" not in arrays:
        arrays["colors"] = np.tile(Material(color or "white").color, (count, 1))
    return Mesh(**arrays)


def block(size: Triple, at: Triple, color: str = "white", turn: Triple = (0, 0, 0)) -> Mesh:
    """A box whose middle is `at`."""
    return placed(Mesh.box(), at, turn, size, color)


def tiled(meshes: Iterable[Mesh], metres: float) -> Mesh:
    """One mesh, over which a texture repeats every so many metres, in level courses."""
    arrays = Mesh.merged(meshes).arrays()
    (x, y, z), facing = arrays["positions"].T, np.abs(arrays["normals"]).argmax(axis=1)
    arrays["uvs"] = np.column_stack([np.where(facing == 0, z, x), np.where(facing == 1, z, -y)]) / metres
    return Mesh(**arrays)


def _grid_triangles(rows: int, columns: int) -> Array:
    """Triangles between rows of points. Each row closes on itself."""
    row, column = (index.ravel() for index in np.mgrid[: rows - 1, :columns])
    here, beside = row * columns + column, row * columns + (column + 1) % columns
    return np.column_stack([here, beside, beside + columns, here, beside + columns, here + columns]).reshape(-1, 3)


def faceted(corners: Array) -> Mesh:
    """A flat-shaded mesh of (n, 3, 3) corners, less any triangles that have no area."""
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    has_area = np.linalg.norm(normals, axis=1) > 1e-10
    return placed(Mesh(corners[has_area].reshape(-1, 3), normals=unit(normals[has_area]).repeat(3, axis=0)))


def lathe(outline: Sequence[tuple[float, float]], sides: int = 12) -> Mesh:
    """(radius, height) pairs, from bottom to top, turned about Y and closed at both ends."""
    radius, height = np.array([(0, outline[0][1]), *outline, (0, outline[-1][1])]).T[..., None]
    angle = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    points = np.stack([radius * np.sin(angle), height + 0 * angle, radius * np.cos(angle)], axis=-1)
    return faceted(points.reshape(-1, 3)[_grid_triangles(len(radius), sides)])


def band(inner: ArrayLike, outer: ArrayLike, depth: float) -> Mesh:
    """The solid between two curves of (x, y) that run from left to right, `depth` thick in z."""
    curves = np.stack([inner, inner, outer, outer], axis=1)
    faces = np.broadcast_to(np.array([1, -1, -1, 1])[:, None] * depth / 2, (len(curves), 4, 1))
    points = np.concatenate([curves, faces], axis=-1).reshape(-1, 3)
    ends = np.array([(0, 2, 1), (0, 3, 2)])
    return faceted(points[np.vstack([_grid_triangles(len(curves), 4), ends, ends[:, ::-1] + len(points) - 4])])


def arch_curve(radius: float, spring: float, steps: int = 12) -> Array:
    """A half circle from left to right, whose ends are at the height `spring`."""
    angle = np.linspace(np.pi, 0, steps + 1)
    return np.column_stack([radius * np.cos(angle), spring + radius * np.sin(angle)])


def spandrel(radius: float, spring: float, top: float, depth: float, steps: int = 12) -> Mesh:
    """The wall above a round arch."""
    curve = arch_curve(radius, spring, steps)
    return band(curve, curve * (1, 0) + (0, top), depth)


def tube(path: Array, radii: Array, sides: int) -> Mesh:
    """A smooth, closed loop along (n, 3) points, which must never head along Z. `radii` is (n, sides)."""
    along = unit(np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0))
    across = unit(np.cross(along, (0, 0, 1)))
    angle = np.arange(sides)[:, None] * 2 * np.pi / sides
    rings = across[:, None] * np.cos(angle) + np.cross(along, across)[:, None] * np.sin(angle)
    points = path[:, None] + rings * radii[..., None]
    slopes = [np.roll(points, -1, axis) - np.roll(points, 1, axis) for axis in (1, 0)]
    triangles = _grid_triangles(len(path) + 1, sides) % (len(path) * sides)
    return Mesh(points.reshape(-1, 3), triangles, normals=unit(np.cross(slopes[0], slopes[1])).reshape(-1, 3))


def limb(start: Triple, end: Triple, radii: tuple[float, float], color: str, sides: int = 6) -> Mesh:
    """A tapering rod between two points."""
    reach = float(np.linalg.norm(np.subtract(end, start)))
    rod = placed(lathe([(radii[0], 0), (radii[1], reach)], sides), turn=(-90, 0, 0), color=color)
    return rod.transformed(Transform(start).looking_at(end).matrix)
