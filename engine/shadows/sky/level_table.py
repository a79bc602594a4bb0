"""A clipmap's blocks on the GPU, as `shaders/sky/probes.glsl` reads them."""

from array import array
from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Floats, starts_of
from engine.gpu.layouts import Layout
from engine.gpu.objects import TABLE_WIDTH, GLObjects, Table
from engine.shadows.sky.cells import Cells
from engine.shadows.sky.clipmap import SIZE, SPACINGS, STEP, Block
from engine.shadows.sky.probes import PHASE

_LEVEL = Layout(
    "SkyLevel",
    origin="vec3",  # Its first probe, from the eye.
    inverse_spacing="float",
    counts="vec3",  # Of cells.
    first_texel="int",
    middle="vec3",  # Of the box where it is used.
    half_size="vec3",
)
_NO_LEVEL = _LEVEL.numbers(counts=(1, 1, 1))


class _Extent(NamedTuple):
    """A block along one axis, in the world. It is used within `reach` of the eye, and to its edge where it can move no
    further.
    """

    start: float
    end: float
    reach: float
    least_eye: float
    most_eye: float
    sinking: float
    """How far it is used beyond its start: at the bottom of the world."""

    def around(self, eye: float) -> tuple[float, float, float]:
        """Its start and the middle of the part that is used, from the eye; and half the size of that."""
        middle = min(max(eye, self.least_eye), self.most_eye)
        low, high = max(self.start, middle - self.reach) - self.sinking, min(self.end, middle + self.reach)
        return self.start - eye, (low + high) / 2 - eye, (high - low) / 2


def _extents(block: Block) -> list[_Extent]:
    spacing, (first, counts, _), (lowest, highest) = block
    start, reach = (first + PHASE) * spacing, np.where(highest - lowest > SIZE, SIZE / 2 - STEP, SIZE) * spacing
    eyes = (lowest + PHASE) * spacing + reach, (highest + PHASE) * spacing - reach
    sinking = (first == lowest) * (0, 3 * spacing, 0)
    return [_Extent(*axis) for axis in np.array([start, start + counts * spacing, reach, *eyes, sinking]).T.tolist()]


class LevelTable:
    def __init__(self, objects: GLObjects) -> None:
        self.table = Table(objects)
        self.has_had_blocks, self.version = False, 0
        self._blocks: list[Block] = []
        self._uploaded: dict[int, Cells] = {}
        self._levels: list[tuple[list[_Extent], dict[str, float | list[float]]]] = []

    def show(self, blocks: list[Block]) -> None:
        if blocks is self._blocks:
            return
        heights = np.array([-(-len(block.cells.texels) // TABLE_WIDTH) for block in blocks], int)
        old, rows = {} if self.table.reserve(int(heights.sum())) else self._uploaded, starts_of(heights).tolist()
        self._blocks, self._uploaded, self._levels = blocks, {}, []
        self.version += 1
        self.has_had_blocks |= bool(blocks)
        for row, block in zip(rows, blocks, strict=True):
            cells = self._uploaded[row] = block.cells
            if old.get(row) is not cells:
                self.table.write(cells.texels, row)
            fields = {"inverse_spacing": 1 / block.spacing, "counts": cells.counts.tolist()}
            self._levels.append((_extents(block), fields | {"first_texel": row * TABLE_WIDTH}))

    def levels(self, eye: Floats, has_ground: bool) -> bytes:
        """`SkyShadows.levels`."""
        numbers, at = [len(self._levels), has_ground, 0.0, 0.0], eye.tolist()
        for extents, fields in self._levels:
            origin, middle, half_size = zip(*map(_Extent.around, extents, at), strict=True)
            numbers += _LEVEL.numbers(origin=origin, middle=middle, half_size=half_size, **fields)
        return array("f", [*numbers, *_NO_LEVEL * (len(SPACINGS) - len(self._levels))]).tobytes()
