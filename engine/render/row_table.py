"""Float32 copies of the world's rows, as the GPU wants them."""

import numpy as np

from engine.geometry.arrays import Floats, Ints, grown
from engine.render.frame import Frame


def owners(rows: Ints) -> Ints:
    """What tells a proxy's model from other surfaces: never 0, and small enough for a 16-bit texel."""
    numbers: Ints = rows % 65535 + 1
    return numbers


class RowTable:
    """A row starts with the three rows of its matrix, less the frame's origin; its keeper fills in the rest."""

    def __init__(self, width: int) -> None:
        self.numbers: Floats = np.zeros((0, width), np.float32)
        self._revision, self._origin = -1, b""

    def refresh(self, frame: Frame) -> Ints:
        """Bring the matrices up to date, and return the rows that were not."""
        drawables = frame.drawables
        if self._origin != frame.origin.tobytes():
            self._revision, self._origin = -1, frame.origin.tobytes()
        if len(self.numbers) < len(drawables):
            self.numbers = grown(self.numbers, len(drawables))
        rows = (drawables.changed_at > self._revision).nonzero()[0]
        self._revision = drawables.revision
        matrices = drawables.world_from_mesh.take(rows, axis=0).reshape(-1, 16)
        matrices[:, 3:12:4] -= frame.origin
        self.numbers[rows, :12] = matrices[:, :12]
        return rows
