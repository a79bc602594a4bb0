"""Triangle meshes."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from engine.core import checks
from engine.core.errors import UsageError
from engine.geometry import primitives
from engine.geometry.arrays import Floats, Ints, length, normalized
from engine.geometry.topology import Topology

_size = checks.number(above=0)
_segments = checks.whole(3, 4096)
_shared = lru_cache(256)  # Equal calls give one mesh, so that its entities are drawn together.

VERTEX_FIELDS = ("positions", "normals", "uvs", "uvs2", "colors", "joints", "weights")
MORPH_FIELDS = ("morph_positions", "morph_normals")


def _frozen(name: str, values: ArrayLike, shape: tuple[int | None, ...], dtype: DTypeLike = np.float32) -> Floats:
    """A read-only copy of `values`, checked against `shape`, where None stands for any length."""
    try:
        with np.errstate(over="ignore", invalid="ignore"):
            array = np.array(values, dtype, order="C")
    except (TypeError, ValueError, OverflowError):
        raise UsageError(f"Mesh {name} must be an array of numbers") from None
    if array.ndim != len(shape) or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True)):
        wanted = ", ".join("n" if size is None else str(size) for size in shape)
        raise UsageError(f"Mesh {name} must have the shape ({wanted}), not {array.shape}")
    if not np.isfinite(array).all():
        raise UsageError(f"Mesh {name} hold NaN or infinity")
    array.flags.writeable = False
    return array


class Mesh:
    """Triangles that any number of entities can share. A mesh never changes: give the model a new one instead.

    Any triangles cast exact shadows: they need not be closed, connected or wound alike.

    Args:
        positions: (n, 3).
        triangles: (m, 3) indices, anticlockwise from the front. Without them, each three positions are a triangle.
        normals: (n, 3). Without them the mesh is shaded flat.
        uvs: (n, 2) texture coordinates, with (0, 0) at the image's top left.
        uvs2: (n, 2), for textures whose `uv_set` is 1.
        colors: (n, 3) or (n, 4), linear; they multiply the material's colour.
        joints: (n, 4) or (n, 8) indices into a `Skin`'s joints.
        weights: how much each of those joints moves the vertex.
        morph_positions: (targets, n, 3) offsets, which a `Morph` weighs.
        morph_normals: the same for normals.
    """

    def __init__(
        self,
        positions: ArrayLike,
        triangles: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        uvs2: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        joints: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        morph_positions: ArrayLike | None = None,
        morph_normals: ArrayLike | None = None,
    ) -> None:
        self.positions = _frozen("positions", positions, (None, 3))
        count = len(self.positions)
        indices = np.arange(count) if triangles is None else np.asarray(triangles)
        if (
            not indices.size
            or indices.size % 3
            or indices.dtype.kind not in "iu"
            or indices.shape[1:] not in ((), (3,))
        ):
            raise UsageError("Mesh triangles must be whole numbers, three to a triangle, and at least one triangle")
        if indices.min() < 0 or indices.max() >= count:
            raise UsageError(f"Mesh triangles use indices {indices.min()} to {indices.max()}, of {count} positions")
        self.triangles: Ints = _frozen("triangles", indices.reshape(-1, 3), (None, 3), np.int32)

        def optional(name: str, values: ArrayLike | None, *shape: int | None) -> Floats | None:
            return None if values is None else _frozen(name, values, shape)

        self.normals = optional("normals", normals, count, 3)
        self.uvs = optional("uvs", uvs, count, 2)
        self.uvs2 = optional("uvs2", uvs2, count, 2)
        if colors is not None and np.shape(colors) == (count, 3):
            colors = np.column_stack([np.asarray(colors), np.ones(count)])
        self.colors = optional("colors", colors, count, 4)
        self.joints = None if joints is None else _frozen("joints", joints, (count, None), np.int32)
        if (joints is None) != (weights is None):
            raise UsageError("Mesh joints and weights go together: give both or neither")
        if self.joints is not None and (self.joints.shape[1] not in (4, 8) or self.joints.min() < 0):
            raise UsageError("Mesh joints must be 4 or 8 indices a vertex, none below 0")
        self.weights = None if self.joints is None else optional("weights", weights, *self.joints.shape)
        self.morph_positions = optional("morph_positions", morph_positions, None, count, 3)
        self.morph_normals = optional("morph_normals", morph_normals, self.morph_count, count, 3)

    def __repr__(self) -> str:
        return f"<Mesh of {len(self.triangles):,} triangles>"

    def __deepcopy__(self, memo: object) -> Mesh:
        return self

    @property
    def morph_count(self) -> int:
        """How many morph targets it has."""
        return 0 if self.morph_positions is None else len(self.morph_positions)

    @cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest corner of its box, as (2, 3)."""
        is_used = np.zeros(len(self.positions), bool)
        is_used[self.triangles] = True
        used = self.positions.T.compress(is_used, axis=1)
        return np.array([used.min(axis=1), used.max(axis=1)], float)

    @cached_property
    def radius(self) -> float:
        """The radius of a sphere about the middle of `bounds` that holds it."""
        middle = self.bounds.mean(axis=0)
        return float(min(length(self.positions - middle).max(), length(self.bounds[1] - middle)))

    @cached_property
    def has_flat_normals(self) -> bool:
        """Whether it has normals, and each is that of its triangles."""
        if self.normals is None:
            return False
        for triangles in self.triangles[:: len(self.triangles) // 64 + 1], self.triangles:  # A few often settle it.
            a, b, c = self.positions[triangles.T]
            if np.abs(self.normals[triangles.T] - normalized(np.cross(b - a, c - a))).max() >= 2e-4:
                return False
        return True

    @cached_property
    def has_alpha(self) -> bool:
        """Whether any vertex's colour is less than opaque."""
        return self.colors is not None and bool(self.colors[:, 3].min() < 1)

    @cached_property
    def topology(self) -> Topology:
        """How its triangles join, once vertices that always coincide are welded."""
        identity = [self.positions]
        if self.joints is not None and self.weights is not None:
            identity += [np.where(self.weights != 0, self.joints, 0).astype(np.float32), self.weights]
        if self.morph_positions is not None:
            identity += list(self.morph_positions)
        return Topology(self.positions, self.triangles, np.hstack(identity))

    def arrays(self) -> dict[str, Any]:
        """The arrays that it has, by the names that `Mesh(...)` takes."""
        names = ("triangles", *VERTEX_FIELDS, *MORPH_FIELDS)
        return {name: array for name in names if (array := getattr(self, name)) is not None}

    def transformed(self, matrix: ArrayLike) -> Mesh:
        """A copy moved by a 4 x 4 matrix, such as `Transform(...).matrix`."""
        affine = _frozen("matrix", matrix, (4, 4), float)
        linear, arrays = affine[:3, :3], self.arrays()
        arrays["positions"] = self.positions @ linear.T + affine[:3, 3]
        if self.normals is not None:
            arrays["normals"] = normalized(self.normals @ np.linalg.pinv(linear))
        if self.morph_positions is not None:
            arrays["morph_positions"] = self.morph_positions @ linear.T
        if self.morph_normals is not None:
            arrays["morph_normals"] = self.morph_normals @ np.linalg.pinv(linear)
        if np.linalg.det(linear) < 0:
            arrays["triangles"] = self.triangles[:, ::-1]
        return Mesh(**arrays)

    @staticmethod
    def merged(meshes: Iterable[Mesh]) -> Mesh:
        """One mesh of all their triangles, with the vertex arrays that every one of them has."""
        parts = [mesh.arrays() for mesh in meshes]
        if not parts:
            raise UsageError("Mesh.merged needs at least one mesh")
        starts = np.cumsum([0, *(len(part["positions"]) for part in parts[:-1])])
        common = [name for name in VERTEX_FIELDS if all(name in part for part in parts)]
        return Mesh(
            triangles=np.concatenate([part["triangles"] + start for part, start in zip(parts, starts, strict=True)]),
            **{name: np.concatenate([part[name] for part in parts]) for name in common},
        )

    @staticmethod
    def box(size: float | checks.Vector = 1.0) -> Mesh:
        """A box about the origin: a cube, or one of `size` (x, y, z)."""
        sides = checks.vector("Mesh.box size", size) if np.ndim(size) else (size,) * 3
        return _built(primitives.box, *(_size("Mesh.box size", side) for side in sides))

    @staticmethod
    def plane(size: float | checks.Vector = 1.0) -> Mesh:
        """A square, or a rectangle of `size` (x, z), that faces up."""
        sides = checks.vector("Mesh.plane size", size, 2) if np.ndim(size) else (size,) * 2
        return _built(primitives.plane, *(_size("Mesh.plane size", side) for side in sides))

    @staticmethod
    def sphere(radius: float = 0.5, segments: int = 32) -> Mesh:
        """A ball about the origin."""
        return _built(primitives.capsule, _size("radius", radius), 0.0, _segments("segments", segments))

    @staticmethod
    def cylinder(radius: float = 0.5, height: float = 1.0, segments: int = 32) -> Mesh:
        """An upright, closed cylinder about the origin."""
        radius = _size("radius", radius)
        return _built(primitives.frustum, radius, radius, _size("height", height), _segments("segments", segments))

    @staticmethod
    def cone(radius: float = 0.5, height: float = 1.0, segments: int = 32) -> Mesh:
        """A closed cone about the origin, with its tip up."""
        sizes = _size("radius", radius), 0.0, _size("height", height)
        return _built(primitives.frustum, *sizes, _segments("segments", segments))

    @staticmethod
    def capsule(radius: float = 0.5, height: float = 2.0, segments: int = 32) -> Mesh:
        """An upright capsule about the origin; `height` includes its round ends."""
        straight = checks.number(2 * _size("radius", radius))("Mesh.capsule height", height) - 2 * radius
        return _built(primitives.capsule, radius, straight, _segments("segments", segments))

    @staticmethod
    def torus(radius: float = 0.75, thickness: float = 0.25, segments: int = 48) -> Mesh:
        """A ring about the Y axis: `radius` reaches the middle of its tube, whose own radius is `thickness`."""
        sizes = _size("radius", radius), _size("thickness", thickness)
        return _built(primitives.torus, *sizes, _segments("segments", segments))


@_shared
def _built(shape: Any, *measures: float) -> Mesh:
    positions, normals, uvs, triangles = shape(*measures)
    return Mesh(positions, triangles, normals=normals, uvs=uvs)
