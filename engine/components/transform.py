"""Where an entity is."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import atan2, cos, hypot, isfinite, pi, sin
from typing import Any, Literal, Protocol, Self, TypeAlias

import numpy as np

from engine.components.transform_journal import Loan, note_write
from engine.components.transform_table import (
    CELLS,
    MEMORY,
    POSITION,
    ROTATION,
    ROW_BYTES,
    SCALE,
    TABLE,
    WIDTH,
    free_row,
    read_row,
    take_row,
    write_row,
)
from engine.core import checks
from engine.core.checks import Vector
from engine.core.errors import UsageError
from engine.core.triples import triple
from engine.geometry import rotations
from engine.geometry.arrays import Floats, normalized

_finite = checks.number()
_entity = checks.optional(checks.entity)

Front: TypeAlias = Literal["-z", "+z", "+x", "-x"]
_UP = (0.0, 1.0, 0.0)
_FRONT_TURNS = {side: rotations.about(_UP, 90 * turns) for turns, side in enumerate(("-z", "+x", "+z", "-x"))}
"""The turn that brings each side round to -Z."""
_front = checks.one_of(*_FRONT_TURNS)
_DEGREES_A_RADIAN = 180 / pi


class Family(Protocol):
    """What a transform needs of the world that holds it."""

    def transform_of(self, entity: int) -> Transform: ...

    def reparent(self, child: Transform, parent: int | None) -> None: ...


def _component(index: int) -> Any:
    return property(lambda self: float(self[index]), lambda self, value: self.__setitem__(index, value))


class Vec(np.ndarray[Any, Any]):
    """A numpy view of part of a transform, with `x`, `y` and `z`. Writing to it moves the entity."""

    __slots__ = ("_loan",)
    _loan: Loan
    x, y, z = _component(0), _component(1), _component(2)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array.view(Vec)


def _quaternion(value: Any) -> tuple[float, ...]:
    """Any rotation that users may give, as a unit quaternion."""
    shape = getattr(value, "shape", None) or (len(value) if hasattr(value, "__len__") else 0,)
    if shape in ((3, 3), (4, 4)):
        matrix = np.array(value, float)[:3, :3]
        is_pyrr = type(value).__module__.startswith("pyrr")  # pyrr's matrices act on row vectors.
        axes = normalized(matrix if is_pyrr else matrix.T)  # A scale would skew the quaternion.
        value = rotations.quaternion_of(axes.T)
    elif shape != (4,):
        degrees = triple("Transform.rotation (degrees about x, y and z, or a quaternion)", value)
        return rotations.from_angles(*degrees)
    parts = checks.vector("Transform.rotation", value, 4)
    size = hypot(*parts)
    if size == 0:
        raise UsageError("Transform.rotation cannot be a quaternion of all zeros: no turn is (0, 0, 0, 1)")
    return parts if abs(size - 1) < 1e-12 else tuple(part / size for part in parts)


def _scale(value: Any) -> tuple[float, ...]:
    if type(value) is float and isfinite(value):
        return value, value, value
    if hasattr(value, "__len__"):
        return triple("Transform.scale", value)
    return (_finite("Transform.scale", value),) * 3


class Transform:
    """An entity's position, rotation and scale, relative to its parent. Y is up, and forward is -Z.

    Args:
        position: x, y and z.
        rotation: degrees about x, y and z (roll first, then pitch, then yaw); a quaternion (x, y, z, w); or a matrix.
        scale: one number, or one for each axis. A negative one mirrors.
        parent: the entity that carries this one.
    """

    __slots__ = ("_cell", "_entity", "_family", "_parent", "row")

    def __init__(
        self,
        position: Vector = (0.0, 0.0, 0.0),
        rotation: Vector = rotations.IDENTITY,
        scale: float | Vector = 1.0,
        parent: int | None = None,
    ) -> None:
        place = triple("Transform.position, as in Transform((1, 2, 3)),", position)
        numbers = (*place, *(rotation if rotation is rotations.IDENTITY else _quaternion(rotation)), *_scale(scale))
        self._parent: int | None = None if parent is None else _entity("Transform.parent", parent)
        self._family: Family | None = None
        self._entity = 0
        self.row = take_row()
        """Its row in the table of all transforms."""
        self._cell = self.row * WIDTH
        write_row(self.row * ROW_BYTES, *numbers)

    def __del__(self, free: Callable[[int], None] = free_row) -> None:
        if hasattr(self, "row"):
            free(self.row)

    def __reduce__(self) -> tuple[Any, ...]:
        return Transform, (self.position.tolist(), self.rotation.tolist(), self.scale.tolist(), self._parent)

    def __repr__(self) -> str:
        position, rotation, scale = (tuple(TABLE[self.row, part].round(4).tolist()) for part in _PARTS)
        return f"Transform({position}, {rotation}, {scale}, parent={self._parent})"

    def _view(self, part: slice) -> Vec:
        view = Vec(part.stop - part.start, float, MEMORY, (self._cell + part.start) * CELLS.itemsize)
        view._loan = Loan(self, self.row)
        return view

    def _turn(self) -> rotations.Quaternion:
        cell = self._cell
        return CELLS[cell + 3], CELLS[cell + 4], CELLS[cell + 5], CELLS[cell + 6]

    def _turn_to(self, quaternion: tuple[float, ...]) -> None:
        cell = self._cell
        CELLS[cell + 3], CELLS[cell + 4], CELLS[cell + 5], CELLS[cell + 6] = quaternion
        note_write(self.row)

    def _turned(self, vector: tuple[float, ...]) -> Floats:
        return np.array(rotations.turned(self._turn(), vector))

    @property
    def x(self) -> float:
        """`position[0]`, and the quickest way to it."""
        return CELLS[self._cell]

    @x.setter
    def x(self, value: float) -> None:
        CELLS[self._cell] = value if type(value) is float and isfinite(value) else _finite("Transform.x", value)
        note_write(self.row)

    @property
    def y(self) -> float:
        """`position[1]`, and the quickest way to it."""
        return CELLS[self._cell + 1]

    @y.setter
    def y(self, value: float) -> None:
        CELLS[self._cell + 1] = value if type(value) is float and isfinite(value) else _finite("Transform.y", value)
        note_write(self.row)

    @property
    def z(self) -> float:
        """`position[2]`, and the quickest way to it."""
        return CELLS[self._cell + 2]

    @z.setter
    def z(self, value: float) -> None:
        CELLS[self._cell + 2] = value if type(value) is float and isfinite(value) else _finite("Transform.z", value)
        note_write(self.row)

    @property
    def position(self) -> Vec:
        """Can be assigned, or changed in place. Use `.copy()` to keep a value."""
        return self._view(POSITION)

    @position.setter
    def position(self, value: Vector) -> None:
        cell = self._cell
        CELLS[cell], CELLS[cell + 1], CELLS[cell + 2] = triple("Transform.position", value)
        note_write(self.row)

    @property
    def rotation(self) -> Vec:
        """Assigned in any form, but read as a quaternion (x, y, z, w). For degrees, use `angles` or `yaw`."""
        return self._view(ROTATION)

    @rotation.setter
    def rotation(self, value: Vector) -> None:
        self._turn_to(_quaternion(value))

    @property
    def angles(self) -> tuple[float, float, float]:
        """The rotation as degrees about x, y and z: pitch, yaw and roll. Assign them to `rotation`."""
        return rotations.angles_of(self._turn())

    @property
    def yaw(self) -> float:
        """Degrees to the left of -Z that it faces. Assigning keeps its pitch and roll."""
        cell = self._cell
        if CELLS[cell + 3] or CELLS[cell + 5]:
            return self.angles[1]
        y, w = CELLS[cell + 4], CELLS[cell + 6]
        return atan2(2.0 * y * w, w * w - y * y) * _DEGREES_A_RADIAN

    @yaw.setter
    def yaw(self, degrees: float) -> None:
        if type(degrees) is not float or not isfinite(degrees):
            degrees = _finite("Transform.yaw", degrees)
        cell = self._cell
        if CELLS[cell + 3] or CELLS[cell + 5]:
            pitch, _, roll = self.angles
            self._turn_to(rotations.from_angles(pitch, degrees, roll))
        else:  # It is upright, as most things that turn are.
            CELLS[cell + 4] = sin(half := degrees * rotations.HALF_DEGREE)
            CELLS[cell + 6] = cos(half)
            note_write(self.row)

    @property
    def scale(self) -> Vec:
        """Along its own x, y and z."""
        return self._view(SCALE)

    @scale.setter
    def scale(self, value: float | Vector) -> None:
        cell = self._cell
        CELLS[cell + 7], CELLS[cell + 8], CELLS[cell + 9] = _scale(value)
        note_write(self.row)

    @property
    def parent(self) -> int | None:
        """The entity that carries this one. Assigning keeps the numbers, so the entity may jump."""
        return self._parent

    @parent.setter
    def parent(self, entity: int | None) -> None:
        entity = _entity("Transform.parent", entity)
        if self._family:
            self._family.reparent(self, entity)
        self._parent = entity

    @property
    def matrix(self) -> Floats:
        """The 4 x 4 matrix from its own space to its parent's, for column vectors."""
        matrix: Floats = rotations.compose(TABLE[self.row : self.row + 1])[0]
        return matrix

    def _ancestors(self) -> Iterator[Transform]:
        link = self
        while link._parent is not None and link._family:
            yield (link := link._family.transform_of(link._parent))

    @property
    def world_matrix(self) -> Floats:
        """The same, to the world, as things stand now."""
        matrices = rotations.compose(TABLE[[self.row, *(ancestor.row for ancestor in self._ancestors())]])
        matrix: Floats = matrices[0]
        for ancestor in matrices[1:]:
            matrix = ancestor @ matrix
        return matrix

    @property
    def world_position(self) -> Floats:
        """Its place in the world, as a copy."""
        x, y, z = self.x, self.y, self.z
        for ancestor in self._ancestors():
            left, bottom, back, *turn, wide, high, deep = read_row(ancestor.row * ROW_BYTES)
            x, y, z = rotations.turned(turn, (x * wide, y * high, z * deep))
            x, y, z = x + left, y + bottom, z + back
        return np.array((x, y, z))

    @property
    def forward(self) -> Floats:
        """Where it faces (its -Z), in its parent's space."""
        return self._turned((0.0, 0.0, -1.0))

    @property
    def right(self) -> Floats:
        """Its +X, in its parent's space."""
        return self._turned((1.0, 0.0, 0.0))

    @property
    def up(self) -> Floats:
        """Its +Y, in its parent's space."""
        return self._turned((0.0, 1.0, 0.0))

    def look_at(self, target: Vector, up: Vector = (0, 1, 0), *, front: Front = "-z") -> None:
        """Turn to face a point in its parent's space. Facing its own position changes nothing.

        `front` is the side that is turned to the point: "+z" for a glTF character.
        """
        is_turned = _front("front", front) != "-z"
        (x, y, z), cell = triple("the target", target), self._cell
        x, y, z = x - CELLS[cell], y - CELLS[cell + 1], z - CELLS[cell + 2]
        if x or y or z:
            facing = rotations.facing((x, y, z), _UP if type(up) is tuple and up == (0, 1, 0) else triple("up", up))
            self._turn_to(rotations.multiply(facing, _FRONT_TURNS[front]) if is_turned else facing)

    def looking_at(self, target: Vector, up: Vector = (0, 1, 0), *, front: Front = "-z") -> Self:
        """`look_at`, returning the transform, for use in `spawn`."""
        self.look_at(target, up, front=front)
        return self

    def rotate(self, axis: Vector, degrees: float) -> None:
        """Turn about an axis of its parent's space, anticlockwise as seen from the axis's tip."""
        direction = triple("the axis", axis)
        if not any(direction):
            raise UsageError("the axis of a turn cannot be (0, 0, 0)")
        self._rotate(direction, degrees)

    def _rotate(self, axis: tuple[float, ...], degrees: float) -> None:
        turn = rotations.about(axis, _finite("degrees", degrees))
        x, y, z, w = rotations.multiply(turn, self._turn())
        size = hypot(x, y, z, w) or 1.0
        self._turn_to((x / size, y / size, z / size, w / size))

    def rotate_x(self, degrees: float) -> None:
        """Turn about its parent's X axis."""
        self._rotate((1.0, 0.0, 0.0), degrees)

    def rotate_y(self, degrees: float) -> None:
        """Turn about its parent's Y axis."""
        self._rotate((0.0, 1.0, 0.0), degrees)

    def rotate_z(self, degrees: float) -> None:
        """Turn about its parent's Z axis."""
        self._rotate((0.0, 0.0, 1.0), degrees)


_PARTS = (POSITION, ROTATION, SCALE)
