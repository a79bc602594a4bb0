"""World matrices for families of transforms, with one product for each."""

from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.components.transform_table import WIDTH
from engine.geometry.arrays import Floats, Ints
from engine.geometry.rotations import top_rows
from engine.world.matrices import Columns, WorldMatrices

NO_ROW = -1
"""As an index, it finds the spare row that ends each array: the world itself."""
_LEVELS = 32
"""Each level costs a few numpy calls however few rows it has, so deeper ones, as of a rope, are done together."""
_NUMBERS = np.arange(WIDTH)[:, None]


def _carry(columns: Floats, above: Ints, own: Floats) -> Floats:
    """`columns[above] @ own`, for matrices as `Columns` holds them."""
    parents = columns.take(above, axis=2)
    product: Floats = np.einsum("jin,kjn->kin", parents[:3], own)
    product[3] += parents[3]
    return product


class _Plan(NamedTuple):
    """The matrices to work on, as columns: the stale rows' level by level, and then their parents' that are not."""

    rising: Ints
    """The stale rows."""
    sources: Ints
    """Each column's row."""
    column_of: Ints
    """The other way round, or -1."""
    cells: Ints
    """(10, n): where each column's numbers are among all rows'. One gather by these also transposes them."""
    levels: list[tuple[slice, Ints]]
    """The columns of each below the first, and those of their parents."""
    chains: tuple[Ints, Ints] | None
    """The same for all that are deeper than `_LEVELS`."""


class Generations:
    """A hierarchy's rows in the order of their depth. It holds until any of them gets another parent."""

    def __init__(self, parent_rows: Ints) -> None:
        self._parents = above = np.append(parent_rows, NO_ROW)
        ancestors: list[Ints] = []  # Each row's, 1, 2, 4 and so on levels up, so a chain 5,000 deep takes 13.
        depths = (above != NO_ROW).astype(np.intp)
        while np.maximum.reduce(above) != NO_ROW:
            ancestors.append(above)
            depths, above = depths + depths.take(above), above.take(above)
        levels = np.minimum(depths[:-1], _LEVELS).astype(np.uint8)
        plan = partial(_plan, self._parents, ancestors, levels.argsort(kind="stable"), np.bincount(levels))
        self._plan = lru_cache(4)(plan)  # The same things move in frame after frame.

    def update(self, matrices: WorldMatrices, numbers: Floats, changed: Ints) -> Ints:
        """Recompute the world `matrices` of the changed rows and of all that they carry. Returns those rows."""
        is_changed = np.zeros(len(self._parents), bool)
        is_changed[changed] = True
        rising, sources, column_of, cells, levels, chains = self._plan(is_changed.tobytes())
        rows = top_rows(*numbers.take(cells))
        columns, count = np.array([rows[axis::4] for axis in range(4)]), len(rising)
        if count < len(sources):
            columns[:, :, count:] = matrices.take(sources[count:])[:, :3].T
        for level, above in levels:
            columns[:, :, level] = _carry(columns, above, columns[:, :, level])
        if chains:
            _carry_chains(columns, *chains)
        matrices.replace(Columns(rising, columns, column_of, sources))
        return rising


def _plan(all_parents: Ints, ancestors: list[Ints], order: Ints, level_sizes: Ints, flags: bytes) -> _Plan:
    """`order` lists the rows level by level, and `flags` has a bool for each that says whether it has changed."""
    stale = np.frombuffer(flags, bool)
    for above in ancestors:
        stale = stale | stale.take(above)
    places = stale.take(order).nonzero()[0]
    rows, ends = order.take(places), places.searchsorted(level_sizes.cumsum()).tolist()
    parents = all_parents.take(rows)
    sources = np.concatenate([rows, parents[ends[0] :][~stale.take(parents[ends[0] :])]])
    column_of = np.full(len(stale), -1)
    column_of[sources] = np.arange(len(sources))
    above, deep = column_of.take(parents), ends[:_LEVELS][-1]
    levels = [(slice(start, end), above[start:end]) for start, end in pairwise(ends[:_LEVELS]) if start < end]
    chains = (np.arange(deep, len(rows)), above[deep:]) if deep < len(rows) else None
    return _Plan(stale.nonzero()[0], sources, column_of, sources * WIDTH + _NUMBERS, levels, chains)


def _carry_chains(columns: Floats, places: Ints, above: Ints) -> None:
    """Each round looks twice as far up. A matrix leads to the space of its `target`, or else to the world."""
    target = np.full(columns.shape[2], NO_ROW)
    target[places] = above
    while len(places):
        above = target.take(places)
        columns[:, :, places] = _carry(columns, above, columns.take(places, axis=2))
        target[places] = above = target.take(above)
        places = places[above != NO_ROW]
