"""Array types, and small operations on many vectors at once."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Bools: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]

BOX_CORNERS: Floats = np.array([(x, y, z) for x in (-1.0, 1.0) for y in (-1.0, 1.0) for z in (-1.0, 1.0)])


def dot(a: Floats, b: Floats) -> Floats:
    result: Floats = np.einsum("...i,...i->...", a, b)
    return result


def length(vectors: Floats) -> Floats:
    result: Floats = np.sqrt(dot(vectors, vectors))
    return result


def normalized(vectors: Floats) -> Floats:
    """Unit vectors along the last axis; zero vectors stay zero."""
    result: Floats = vectors / np.maximum(length(vectors), 1e-30)[..., None]
    return result


def sum_by(index: Ints, values: Floats, count: int) -> Floats:
    """Add the rows of `values` into `count` rows, as `index` says."""
    return np.stack([np.bincount(index, column, count) for column in values.T], axis=1)


def runs(keys: Ints) -> Iterator[tuple[int, slice]]:
    """Each stretch of equal neighbours in `keys`, as its key and its place."""
    if len(keys):
        starts = [0, *((keys[1:] != keys[:-1]).nonzero()[0] + 1).tolist()]
        for start, end in zip(starts, [*starts[1:], len(keys)], strict=True):
            yield int(keys[start]), slice(start, end)


def groups(keys: Ints, items: Ints) -> Iterator[tuple[int, Ints]]:
    """`items` split by their keys, in the keys' order."""
    order = keys.argsort(kind="stable")
    ordered = items[order]
    return ((key, ordered[place]) for key, place in runs(keys[order]))


def grown(array: NDArray[Any], rows: int, fill: float = 0) -> NDArray[Any]:
    """`array` with its first axis lengthened to `rows`."""
    result = np.full((rows, *array.shape[1:]), fill, array.dtype)
    result[: len(array)] = array
    return result
