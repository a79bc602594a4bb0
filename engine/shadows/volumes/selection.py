"""How each caster's volume is to be drawn, as a number that casters drawn alike share."""

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints
from engine.render.frame import Frame
from engine.shadows.lod import has_levels
from engine.shadows.volumes.silhouettes import BOTH_SIDES, FAR_SIDE, NEAR_SIDE
from engine.world.draw_keys import NONE
from engine.world.extraction import CUTOUT, DOUBLE_SIDED, PROXIED, TRANSLUCENT

# A style holds its caster's look's number, above these bits.
ZFAIL, CAPPED, FROM_FAR_SIDE, FROM_NEAR_SIDE, STYLE_BITS = 1, 2, 4, 8, 4


def side_of(style: int) -> int:
    return FAR_SIDE if style & FROM_FAR_SIDE else NEAR_SIDE if style & FROM_NEAR_SIDE else BOTH_SIDES


class VolumeStyles:
    """By row. It holds until the world's structure changes."""

    def __init__(self, frame: Frame) -> None:
        drawables, numbers, flags = frame.drawables, frame.drawables.cast, frame.drawables.flags
        self.casts: Bools = (numbers != NONE) & (flags & (CUTOUT | TRANSLUCENT) == 0)
        """Whether volumes can show its shadow."""
        facts = np.zeros((3, drawables.looks.limit + 1), int)  # The spare one answers for NONE.
        for number in np.bincount(numbers[self.casts]).nonzero()[0].tolist():
            look = drawables.looks[number]
            solid = frame.graphics.savings.solids and not look.posed and look.mesh.topology.solid
            facts[:, number] = solid, look.mesh.topology.layers, not (look.posed or has_levels(frame, look))
        solid, layers, keeps_shape = facts.take(numbers, axis=1)

        # A z-pass volume needs no caps if its caster hides them, which it cannot if it is unseen or seen through.
        unseen = (drawables.look == NONE) | (flags & PROXIED != 0)
        self.whole: Ints = numbers << STYLE_BITS | CAPPED * (unseen | (flags & DOUBLE_SIDED == 0))
        """With every triangle casting, which is right wherever the eye and the light are."""
        # A solid casts from its far side, where no cap can fight with a lit surface. That leaves its inside lit, so
        # one that is unseen casts from its near side instead.
        half = numbers << STYLE_BITS | np.where(unseen, FROM_NEAR_SIDE | CAPPED, FROM_FAR_SIDE)
        self.usual: Ints = np.where(solid, half, self.whole)
        self.from_near_side: Ints = (self.casts & (self.usual & FROM_NEAR_SIDE != 0)).nonzero()[0]
        self.layers: Floats = layers.astype(float)
        """The most that each may add to a count."""
        self.keepable: Bools = self.casts & (keeps_shape != 0) & (self.usual & CAPPED == 0)
