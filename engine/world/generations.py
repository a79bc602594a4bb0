"""World matrices for families of transforms, with one product for each."""

from itertools import pairwise

import numpy as np

from engine.geometry.arrays import Floats, Ints, products
from engine.geometry.rotations import compose

NO_ROW = -1
"""As an index, it finds the spare row that ends each array: the world itself."""
_LEVELS = 32
"""Each level costs a few numpy calls however few rows it has, so deeper ones, as of a rope, are done together."""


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
        local, parents = compose(numbers.take(rows, axis=0)), self._parents.take(rows)
        matrices[rows[: ends[0]]] = local[: ends[0]]
        for start, end in pairwise(ends[:_LEVELS]):
            if start < end:
                matrices[rows[start:end]] = products(matrices, parents[start:end], local[start:end])
        if len(ends) > _LEVELS:
            deep = slice(ends[_LEVELS - 1], None)
            self._update_chains(matrices, rows[deep], local[deep])
        return stale.nonzero()[0]

    def _update_chains(self, matrices: Floats, rows: Ints, local: Floats) -> None:
        """Each round looks twice as far up. A row's matrix leads to the space of its `target`, or to the world."""
        target = np.full(len(self._parents), NO_ROW)
        matrices[rows], target[rows] = local, self._parents.take(rows)
        while len(rows):
            above = target.take(rows)
            matrices[rows], target[rows] = products(matrices, above, matrices.take(rows, axis=0)), target.take(above)
            rows = rows[target.take(rows) != NO_ROW]
