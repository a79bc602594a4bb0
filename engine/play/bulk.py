"""Many entities at once."""

import copy
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.components.transform import Transform
from engine.components.transform_journal import note_writes
from engine.components.transform_table import POSITION, ROTATION, SCALE, TABLE
from engine.core import checks
from engine.core.errors import UsageError
from engine.geometry.arrays import Floats, normalized
from engine.geometry.rotations import from_angles
from engine.world.world import World


def _rows_of(name: str, array: Floats, count: int, *widths: int) -> Floats:
    """`array` as `count` rows of one of those widths. One row stands for all."""
    if array.shape[:-1] not in ((), (count,)) or not array.ndim or array.shape[-1] not in widths:
        wanted = " or ".join(f"({count}, {width})" for width in widths)
        raise UsageError(f"{name} must have the shape {wanted}, not {array.shape}")
    return np.broadcast_to(array, (count, array.shape[-1]))


def _quaternions(values: ArrayLike, count: int) -> Floats:
    given = _rows_of("rotations", checks.array("rotations", values), count, 3, 4)
    if given.shape[1] == 4:
        if not given.any(axis=1).all():
            raise UsageError("rotations hold a quaternion of all zeros: no turn is (0, 0, 0, 1)")
        return normalized(given)
    return np.column_stack(from_angles(*given.T))


def _scales(values: ArrayLike, count: int) -> Floats:
    scales = checks.array("scales", values)
    if scales.ndim == 0 or (scales.shape == (count,) and count != 3):
        scales = scales[..., None]
    return np.broadcast_to(_rows_of("scales", scales, count, 3, 1), (count, 3))


class _Gathered(np.ndarray[Any, Any]):
    """A copy of scattered rows that stores itself again when it is indexed and assigned to."""

    store: Callable[[Floats], None] | None = None

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, value)
        if self.store:
            self.store(self)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array


class Transforms:
    """The transforms of many entities as arrays, from `App.transforms`. Keep it between frames.

    Each array can be assigned, `many.positions += steps`, or assigned into, `many.positions[:, 1] = heights`.
    """

    __slots__ = ("_held", "_rows")

    def __init__(self, transforms: Iterable[Transform]) -> None:
        self._held = list(transforms)  # While they live, their rows go to no other transform.
        self._rows = np.array([transform.row for transform in self._held], np.intp)

    def __len__(self) -> int:
        return len(self._rows)

    def _gather(self, part: slice, field: str) -> Floats:
        gathered: _Gathered = TABLE[self._rows, part].view(_Gathered)
        gathered.store = lambda values: setattr(self, field, values)
        return gathered

    def _store(self, part: slice, values: Floats) -> None:
        TABLE[self._rows, part] = values
        note_writes(self._rows)

    @property
    def positions(self) -> Floats:
        """(n, 3)."""
        return self._gather(POSITION, "positions")

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self._store(POSITION, _rows_of("positions", checks.array("positions", values), len(self), 3))

    @property
    def rotations(self) -> Floats:
        """Read as (n, 4) quaternions; assigned as those or as (n, 3) degrees, as in `Transform`."""
        return self._gather(ROTATION, "rotations")

    @rotations.setter
    def rotations(self, values: ArrayLike) -> None:
        self._store(ROTATION, _quaternions(values, len(self)))

    @property
    def scales(self) -> Floats:
        """(n, 3). One number, or one for each entity, can be assigned too; just three are taken as x, y and z."""
        return self._gather(SCALE, "scales")

    @scales.setter
    def scales(self, values: ArrayLike) -> None:
        self._store(SCALE, _scales(values, len(self)))


def spawn_many(
    world: World,
    positions: ArrayLike,
    components: tuple[object, ...],
    rotations: ArrayLike | None,
    scales: ArrayLike,
    parent: int | None,
) -> list[int]:
    """An entity at each position, with its own shallow copy of each component."""
    if any(type(component) is Transform for component in components):
        raise UsageError("spawn_many makes each entity's Transform: give it positions, rotations and scales instead")
    positions = checks.array("positions", positions)
    if positions.shape == (0,):
        return []
    if positions.ndim != 2:
        raise UsageError(f"positions must have the shape (n, 3), not {positions.shape}")
    transforms = [Transform(parent=parent) for _ in range(len(positions))]
    many = Transforms(transforms)
    many.positions, many.scales = positions, scales
    if rotations is not None:
        many.rotations = rotations
    return [world.spawn(transform, *map(copy.copy, components)) for transform in transforms]
