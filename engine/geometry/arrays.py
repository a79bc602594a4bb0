"""Array types, and small operations on many vectors at once."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]

BOX_CORNERS: Floats = np.array([(x, y, z) for x in (-1.0, 1.0) for y in (-1.0, 1.0) for z in (-1.0, 1.0)])
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
"""Turning by it each time spreads any number of points evenly."""
PRODUCTS_AT_ONCE = 1 << 17
"""A larger matrix product wakes BLAS's threads, which then spin on the other cores for many frames."""
FEW_ROWS = 8
"""Up to so many, a sum is quicker for each in plain floats than for all at once in numpy."""
_IS_HIGH = BOX_CORNERS > 0
_SAME_COLUMN = np.eye(4)[:, None]
_NEXT, _PREVIOUS = np.array([1, 2, 0]), np.array([2, 0, 1])


def power_of_two_above(value: float) -> float:
    return float(2.0 ** math.ceil(math.log2(max(value, 1e-30))))


def dot(a: Floats, b: Floats) -> Floats:
    result: Floats = np.vecdot(a, b)
    return result


def length(vectors: Floats) -> Floats:
    result: Floats = np.sqrt(dot(vectors, vectors))
    return result


def normalized(vectors: Floats) -> Floats:
    """Unit vectors along the last axis; zero vectors stay zero."""
    result: Floats = vectors / np.maximum(length(vectors), 1e-30)[..., None]
    return result


def by_rows(formula: Callable[..., Sequence[Any]], table: Floats) -> Floats:
    """(m, n): the m numbers that plain arithmetic makes of each of n rows. It is given floats, or whole columns."""
    if 0 < len(table) <= FEW_ROWS:
        return np.array([formula(*row) for row in table.tolist()]).T
    return np.array(formula(*np.ascontiguousarray(table.T)))


def lesser(a: Any, b: Any) -> Any:
    """Of two floats or two arrays."""
    return np.minimum(a, b) if isinstance(a, np.ndarray) else a if a < b else b


def greater(a: Any, b: Any) -> Any:
    """Of two floats or two arrays."""
    return np.maximum(a, b) if isinstance(a, np.ndarray) else a if a > b else b


def sum_by(index: Ints, values: Floats, count: int) -> Floats:
    """Add the rows of `values` into `count` rows, as `index` says."""
    return np.stack([np.bincount(index, column, count) for column in values.T], axis=1)


def runs(keys: Ints) -> Iterator[tuple[int, slice]]:
    """Each stretch of equal neighbours in `keys`, as its key and its place."""
    if len(keys):
        first = 0
        for last in [*(keys[1:] != keys[:-1]).nonzero()[0].tolist(), len(keys) - 1]:
            yield keys.item(last), slice(first, last + 1)
            first = last + 1


def starts_of(counts: Ints) -> Ints:
    """Where each of some runs starts, if they are laid end to end."""
    starts: Ints = counts.cumsum() - counts
    return starts


def spans(starts: Ints, counts: Ints) -> Ints:
    """The indices of several runs, one after another."""
    indices: Ints = (starts - starts_of(counts)).repeat(counts) + np.arange(counts.sum())
    return indices


def is_constant(keys: Ints) -> bool:
    """Comparing bytes is several times quicker than any of numpy's reductions."""
    return keys[1:].tobytes() == keys[:-1].tobytes()


def are_all(flags: Bools) -> bool:
    """Searching bytes is several times quicker than `flags.all()`."""
    return False not in flags.tobytes()


def groups(keys: Ints, items: Ints) -> Iterator[tuple[int, Ints]]:
    """`items` split by their keys, in the keys' order."""
    if len(keys) and is_constant(keys):
        return iter([(keys.item(0), items)])
    order = keys.argsort(kind="stable")
    ordered = items.take(order)
    return ((key, ordered[place]) for key, place in runs(keys.take(order)))


def box_corners(boxes: Floats) -> Floats:
    """(..., 8, 3): every corner of boxes that are given as (..., 2, 3), lowest and highest."""
    return np.where(_IS_HIGH, boxes[..., 1:, :], boxes[..., :1, :])


def placed(points: Floats, matrices: Floats) -> Floats:
    """(n, 3) points under a 4 x 4 matrix; or under each of (m, 4, 4) in turn, as (m * n, 3)."""
    moved: Floats = points @ matrices[..., :3, :3].swapaxes(-1, -2) + matrices[..., None, :3, 3]
    return moved.reshape(-1, 3)


def wide_product(matrix: Floats, columns: Floats) -> Floats:
    """`matrix @ columns`, in parts that BLAS works out on this thread."""
    step = max(PRODUCTS_AT_ONCE // matrix.size, 16)
    if columns.shape[1] <= step:
        result: Floats = matrix.dot(columns)
        return result
    result = np.empty((*matrix.shape[:-1], columns.shape[1]))
    for first in range(0, columns.shape[1], step):
        np.matmul(matrix, columns[:, first : first + step], out=result[..., first : first + step])
    return result


def products(table: Floats, index: Ints, matrices: Floats) -> Floats:
    """`table[index] @ matrices`, for 4 x 4s. Where `index` has long runs, one wide product for each is far faster."""
    if len(index) < 200 or np.count_nonzero(index[1:] != index[:-1]) * 50 > len(index):
        result: Floats = table.take(index, axis=0) @ matrices
        return result
    flat, result = matrices.reshape(-1, 16), np.empty((len(index), 16))
    for key, run in runs(index):
        wide = (table[key].T[:, None, :, None] * _SAME_COLUMN).reshape(16, 16)
        for first in range(run.start, run.stop, PRODUCTS_AT_ONCE // wide.size):
            part = slice(first, min(first + PRODUCTS_AT_ONCE // wide.size, run.stop))
            np.matmul(flat[part], wide, out=result[part])
    return result.reshape(-1, 4, 4)


def cofactors(linear: Floats) -> tuple[Floats, Floats]:
    """Of (3, 3, n) matrices, and their determinants. An inverse is the one transposed, over the other."""
    after, before = linear.take(_NEXT, axis=0), linear.take(_PREVIOUS, axis=0)
    found = after.take(_NEXT, axis=1) * before.take(_PREVIOUS, axis=1)
    found -= after.take(_PREVIOUS, axis=1) * before.take(_NEXT, axis=1)
    return found, np.einsum("jn,jn->n", linear[0], found[0])


def determinants(linear: Any) -> Floats:
    """Of (3, 3, n) matrices, or of one."""
    (a, b, c), (d, e, f), (g, h, i) = linear
    found: Floats = a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g)
    return found


def columns_of(matrices: Floats) -> Floats:
    """(n, 4, 4) affine matrices as (3, 4, n), as numpy is many times faster along long rows than across short ones."""
    return np.ascontiguousarray(matrices[:, :3].transpose(1, 2, 0))


def grown(array: NDArray[Any], rows: int, fill: float | NDArray[Any] = 0) -> NDArray[Any]:
    """`array` with its first axis lengthened to `rows`."""
    result = np.full((rows, *array.shape[1:]), fill, array.dtype)
    result[: len(array)] = array
    return result
