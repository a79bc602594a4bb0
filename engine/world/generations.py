"""World matrices for families of transforms, with one product for each."""

from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Floats, Ints
from engine.geometry.rotations import compose_columns

NO_ROW = -1
"""As an index, it finds the spare row that ends each array: the world itself."""
_LEVELS = 32
"""Each level costs a few numpy calls however few rows it has, so deeper ones, as of a rope, are done together."""


def _carry(columns: Floats, above: Ints, own: Floats) -> Floats:
    """The top three rows of `columns[above] @ own`, for (4, 4, n) matrices: numpy is fastest along the last axis."""
    parents = columns[:3].take(above, axis=2)
    product: Floats = np.einsum("ijn,jkn->ikn", parents[:, :3], own[:3])
    product[:, 3] += parents[:, 3]
    return product


class _Plan(NamedTuple):
    """The matrices to work on, as columns: the stale rows' level by level, and then their parents' that are not."""

    rising: Ints
    """The stale rows."""
    sources: Ints
    """Each column's row."""
    levels: list[tuple[slice, Ints]]
    """The columns of each below the first, and those of their parents."""
    chains: tuple[Ints, Ints] | None
    """The same for all that are deeper than `_LEVELS`."""


class Generations:
    """A hierarchy's rows in the order of their depth. It holds until any of them gets another parent."""

    def __init__(self, parent_rows: Ints) -> None:
        self._parents = above = np.append(parent_rows, NO_ROW)
        self._ancestors: list[Ints] = []
        """Each row's ancestor 1, 2, 4 and so on levels up, so a chain 5,000 deep takes 13."""
        depths = (above != NO_ROW).astype(np.intp)
        while np.maximum.reduce(above) != NO_ROW:
            self._ancestors.append(above)
            depths, above = depths + depths.take(above), above.take(above)
        levels = np.minimum(depths[:-1], _LEVELS).astype(np.uint8)
        # The same things move in frame after frame.
        self._plan = lru_cache(4)(partial(_plan, self._parents, levels.argsort(kind="stable"), np.bincount(levels)))

    def update(self, matrices: Floats, numbers: Floats, changed: Ints) -> Ints:
        """Recompute the world `matrices` of the changed rows and of all that they carry, and return those rows."""
        stale = np.zeros(len(self._parents), bool)
        stale[changed] = True
        for above in self._ancestors:
            stale |= stale.take(above)
        rising, sources, levels, chains = self._plan(stale.tobytes())
        columns, count = compose_columns(numbers.take(sources, axis=0)), len(rising)
        if count < len(sources):
            columns[:, :, count:] = matrices.take(sources[count:], axis=0).transpose(1, 2, 0)
        for level, above in levels:
            columns[:3, :, level] = _carry(columns, above, columns[:, :, level])
        if chains:
            _carry_chains(columns, *chains)
        matrices.reshape(-1, 16)[sources[:count], :12] = columns.reshape(16, -1)[:12, :count].T
        return rising


def _plan(all_parents: Ints, order: Ints, level_sizes: Ints, flags: bytes) -> _Plan:
    """`order` lists the rows level by level, and `flags` has a bool for each that says whether it is stale."""
    stale = np.frombuffer(flags, bool)
    places = stale.take(order).nonzero()[0]
    rows, ends = order.take(places), places.searchsorted(level_sizes.cumsum()).tolist()
    parents = all_parents.take(rows)
    sources = np.concatenate([rows, parents[ends[0] :][~stale.take(parents[ends[0] :])]])
    column_of = np.empty(len(stale), np.intp)
    column_of[sources] = np.arange(len(sources))
    above, deep = column_of.take(parents), ends[:_LEVELS][-1]
    levels = [(slice(start, end), above[start:end]) for start, end in pairwise(ends[:_LEVELS]) if start < end]
    chains = (np.arange(deep, len(rows)), above[deep:]) if deep < len(rows) else None
    return _Plan(stale.nonzero()[0], sources, levels, chains)


def _carry_chains(columns: Floats, places: Ints, above: Ints) -> None:
    """Each round looks twice as far up. A matrix leads to the space of its `target`, or else to the world."""
    target = np.full(columns.shape[2], NO_ROW)
    target[places] = above
    while len(places):
        above = target.take(places)
        columns[:3, :, places] = _carry(columns, above, columns.take(places, axis=2))
        target[places] = above = target.take(above)
        places = places[above != NO_ROW]
