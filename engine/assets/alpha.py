"""What a texture's alpha is like."""

import numpy as np

from engine.geometry.arrays import Bools, Pixels

_CLEAR, _SOLID = 3, 240
_EDGE = 3
"""Texels of partial alpha count as an edge if they lie this near to both a mostly solid and a mostly clear one."""


def is_sharp(alpha: Pixels) -> bool:
    """Whether an image is all but wholly solid or clear, as leaves are, rather than veiled, as glass and smoke are."""
    is_partial = (alpha > _CLEAR) & (alpha < _SOLID)
    is_veil = is_partial & ~(_near(alpha >= 128) & _near(alpha < 128))
    is_much = np.abs(alpha.astype(np.int16) - 128) < 96
    is_flat = is_partial & ~_near(~is_partial)
    shown = np.count_nonzero(alpha > _CLEAR)
    return bool(np.count_nonzero(is_veil & (is_much | is_flat)) <= 0.03 * shown and is_partial.sum() <= 0.6 * shown)


def _near(marked: Bools) -> Bools:
    for _ in range(_EDGE):
        for axis in (0, 1):
            marked = marked | np.roll(marked, 1, axis) | np.roll(marked, -1, axis)
    return marked
