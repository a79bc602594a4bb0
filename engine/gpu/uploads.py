"""Tables for arrays that come and go from frame to frame."""

from engine.geometry.arrays import Floats
from engine.gpu.objects import GLObjects, Image, Table

_FEW = 8
"""Idle tables that are always kept, as making one can stall a driver."""


class Uploads:
    """Gives each array a table of its own, since rewriting one that a draw has yet to read makes a driver wait."""

    def __init__(self, objects: GLObjects) -> None:
        self._objects, self._frame_number = objects, -1
        self._in_use: dict[int, tuple[Floats, Table]] = {}
        """By the array's id."""
        self._last_in_use: dict[int, tuple[Floats, Table]] = {}
        self._spare: list[Table] = []

    def begin(self, frame_number: int) -> None:
        """The tables that the last frame did not read may be filled again."""
        if frame_number != self._frame_number:
            freed = [table for key, (_, table) in reversed(self._last_in_use.items()) if key not in self._in_use]
            self._spare = self._spare[-_FEW:] + freed
            self._frame_number, self._last_in_use, self._in_use = frame_number, self._in_use, {}

    def image_of(self, values: Floats) -> Image:
        """The array must never change: if it was here in the last frame too, it is not sent again."""
        if not (upload := self._in_use.get(id(values)) or self._last_in_use.get(id(values))):
            upload = values, self._spare.pop() if self._spare else Table(self._objects)
            upload[1].write(values)
        self._in_use[id(values)] = upload
        return upload[1].image
