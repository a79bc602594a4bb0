"""Rays towards a light's disc and over a hemisphere, spread evenly for each pixel and differently between them."""

import numpy as np

from engine.geometry.arrays import GOLDEN_ANGLE, Floats, normalized


class Discs:
    """A unit disc square to each of (n, 3) unit axes."""

    def __init__(self, axes: Floats) -> None:
        turn, self._stratum = np.random.default_rng(0).random((2, len(axes), 1))
        x = normalized(np.cross(axes, np.where(np.abs(axes[:, 1:2]) < 0.9, (0, 1, 0), (1, 0, 0))))
        self._x = x * np.cos(2 * np.pi * turn) + np.cross(axes, x) * np.sin(2 * np.pi * turn)
        self._y = np.cross(axes, self._x)

    def point(self, index: int, count: int) -> tuple[Floats, Floats]:
        """One of `count` points on each disc: its (n, 3) offset, and the (n, 1) square of that offset's length."""
        squared, angle = (index + self._stratum) / count, index * GOLDEN_ANGLE
        return (self._x * np.cos(angle) + self._y * np.sin(angle)) * np.sqrt(squared), squared
