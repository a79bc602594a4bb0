"""Particles, as the simulation hands them to the renderer."""

from typing import NamedTuple

import numpy as np

from engine.assets.material import Texture
from engine.geometry.arrays import Floats, Ints

# The rows of `Billboards.looks`.
DIAMETER, COLOR, IS_ADDITIVE, IS_LIT, TEXTURE, LAYERS = 0, slice(1, 5), 5, 6, 7, 8


class Billboards(NamedTuple):
    """Particles run along the last axis."""

    positions: Floats
    """(3, n), in the world."""
    looks: Floats
    """(9, n) float32. A texture is a place in `textures` plus one, or 0 for a soft disc."""
    textures: tuple[Texture, ...]

    def only(self, places: Ints) -> "Billboards":
        return Billboards(self.positions.take(places, axis=1), self.looks.take(places, axis=1), self.textures)

    def box(self) -> Floats:
        """The (2, 3) corners around them all."""
        radius = self.looks[DIAMETER].max() * 0.71
        return np.array([self.positions.min(axis=1) - radius, self.positions.max(axis=1) + radius])
