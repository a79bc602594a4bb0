"""The colours of a clear day, by the sun's elevation in degrees."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.core import checks

# An elevation; the zenith; the horizon; the glow on the sun's side; and the share of the ground's colour that shows.
_DAY = np.array(
    [
        (-18, 0.005, 0.009, 0.026, 0.014, 0.021, 0.044, 0.00, 0.00, 0.00, 0.03),
        (-9, 0.008, 0.015, 0.055, 0.030, 0.034, 0.080, 0.10, 0.03, 0.03, 0.06),
        (-3, 0.025, 0.045, 0.150, 0.130, 0.100, 0.190, 0.70, 0.15, 0.03, 0.15),
        (1, 0.050, 0.100, 0.280, 0.360, 0.230, 0.270, 1.10, 0.30, 0.02, 0.30),
        (7, 0.080, 0.170, 0.420, 0.560, 0.440, 0.400, 0.90, 0.38, 0.04, 0.55),
        (18, 0.090, 0.230, 0.570, 0.560, 0.620, 0.700, 0.35, 0.22, 0.06, 0.85),
        (45, 0.090, 0.250, 0.660, 0.540, 0.680, 0.850, 0.14, 0.12, 0.08, 1.00),
    ]
)
_OPTICAL_DEPTH = (0.025, 0.065, 0.15)
"""Of the air straight overhead, for red, green and blue."""


class Daylight(NamedTuple):
    zenith: list[float]
    horizon: list[float]
    glow: list[float]
    ground_share: float


@lru_cache(maxsize=1)
def daylight_at(elevation: float) -> Daylight:
    numbers = [float(np.interp(elevation, _DAY[:, 0], column)) for column in _DAY.T[1:]]
    return Daylight(numbers[:3], numbers[3:6], numbers[6:9], numbers[9])


def sunlight_color(elevation: float) -> tuple[float, ...]:
    """What the air leaves of white sunlight from so many degrees above the horizon: for the sun's `color`."""
    elevation = checks.number(-90, 90)("the sun's elevation", elevation)
    above = max(elevation, 0)
    air_mass = 1 / (math.sin(math.radians(above)) + 0.50572 * (above + 6.07995) ** -1.6364)  # Kasten and Young.
    risen = min(max(elevation + 1, 0) / 2, 1)
    return tuple(risen * min(math.exp(depth * (1 - air_mass)), 1) for depth in _OPTICAL_DEPTH)
