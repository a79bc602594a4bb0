"""The triangles that an edge or a cap turns into. They are indexed, so that each corner is worked out once."""

import numpy as np

from engine.gpu.objects import Buffer, GLObjects, VertexArray

# `volumes/volume.glsl` says where each corner is.
SIDES, FAR_FAN = (0, 1, 2, 2, 1, 3), (3, 1, 4)
NEAR_CAP, FAR_CAP = (0, 1, 2), (3, 4, 5)
WEDGE = (0, 2, 4, 1, 5, 3, 0, 4, 5, 0, 5, 1, 0, 1, 3, 0, 3, 2, 2, 3, 5, 2, 5, 4)

_LEAST_ROOM = 1024


def corner_count(triangles: tuple[int, ...]) -> int:
    return max(triangles) + 1


class PieceIndices:
    def __init__(self, objects: GLObjects) -> None:
        self._objects = objects
        self._arrays: dict[tuple[tuple[int, ...], int | None], tuple[int, VertexArray]] = {}

    def array(self, triangles: tuple[int, ...], pieces: int, kind: int | None = None) -> VertexArray:
        """With those triangles for each of at least so many pieces. For a `kind` it has chunks of its own too."""
        room, array = self._arrays.get((triangles, kind)) or (-1, None)
        if array is None or room < pieces:
            room = max(pieces + pieces // 2, _LEAST_ROOM)
            first_corners = np.arange(room, dtype=np.uint32) * corner_count(triangles)
            indices = first_corners[:, None] + np.array(triangles, np.uint32)
            array = VertexArray(self._objects, int(kind is not None), indices=Buffer(self._objects, indices))
            self._arrays[triangles, kind] = room, array
        return array
