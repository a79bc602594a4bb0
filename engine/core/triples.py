"""Three plain floats: for one vector, they are many times quicker than numpy."""

from math import isfinite
from typing import Any, TypeAlias

from numpy import ndarray

from engine.core import checks

Triple: TypeAlias = tuple[float, float, float]

_SEQUENCES = tuple, list


def triple(name: str, value: Any) -> Triple:
    """`checks.vector`, with a short way for the usual kinds, for what a game calls thousands of times a frame."""
    try:
        x, y, z = value if isinstance(value, _SEQUENCES) else value.tolist() if isinstance(value, ndarray) else ()
        if type(total := x + y + z + 0.0) is float and isfinite(total):
            return 1.0 * x, 1.0 * y, 1.0 * z
    except (TypeError, ValueError):
        pass
    x, y, z = checks.vector(name, value)
    return x, y, z
