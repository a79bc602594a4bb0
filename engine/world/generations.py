"""World matrices for families of transforms, with one product for each."""

from itertools import pairwise

import numpy as np

from engine.geometry.arrays import Floats, Ints
from engine.geometry.rotations import compose_columns

NO_ROW = -1
"""As an index, it finds the spare row that ends each array: the world itself."""
_LEVELS = 32
"""Each level costs a few numpy calls however few rows it has, so deeper ones, as of a rope, are done together."""


def _carry(columns: Floats, above: Ints, own: Floats) -> Floats:
    """The top three rows of `columns[above] @ own`, for (4, 4, n) matrices: numpy is fastest along the last axis."""
    product: Floats = np.einsum("ijn,jkn->ikn", columns[:3].take(above, axis=2), own)
    return product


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
        self._order = levels.argsort(kind="stable")
        self._ends = np.bincount(levels).cumsum()
        """Of each level, in that order."""

    def update(self, matrices: Floats, numbers: Floats, changed: Ints) -> Ints:
        """Recompute the world `matrices` of the changed rows and of all that they carry, and return those rows."""
        stale = np.zeros(len(self._parents), bool)
        stale[changed] = True
        for above in self._ancestors:
            stale |= stale.take(above)
        places = stale.take(self._order).nonzero()[0]
        rows, ends = self._order.take(places), places.searchsorted(self._ends).tolist()
        parents = self._parents.take(rows)

        # The matrices to work on: the stale rows', and after them those of their parents that have stayed still.
        still = parents[ends[0] :][~stale.take(parents[ends[0] :])]
        sources = np.concatenate([rows, still])
        columns = compose_columns(numbers.take(sources, axis=0))
        columns[:, :, len(rows) :] = matrices.take(still, axis=0).transpose(1, 2, 0)
        column_of = np.empty(len(stale), np.intp)
        column_of[sources] = np.arange(len(sources))
        above = column_of.take(parents)

        for start, end in pairwise(ends[:_LEVELS]):
            if start < end:
                columns[:3, :, start:end] = _carry(columns, above[start:end], columns[:, :, start:end])
        if len(ends) > _LEVELS:
            _carry_chains(columns, np.arange(ends[_LEVELS - 1], len(rows)), above[ends[_LEVELS - 1] :])
        matrices[rows] = columns[:, :, : len(rows)].transpose(2, 0, 1)
        return stale.nonzero()[0]


def _carry_chains(columns: Floats, places: Ints, above: Ints) -> None:
    """Each round looks twice as far up. A matrix leads to the space of its `target`, or else to the world."""
    target = np.full(columns.shape[2], NO_ROW)
    target[places] = above
    while len(places):
        above = target.take(places)
        columns[:3, :, places] = _carry(columns, above, columns.take(places, axis=2))
        target[places] = above = target.take(above)
        places = places[above != NO_ROW]
