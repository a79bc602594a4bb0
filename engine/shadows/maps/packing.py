"""Packs the tiles of every shadow map into one image."""

from collections.abc import Hashable, Iterable
from functools import lru_cache

Size = tuple[int, int]
Rect = tuple[int, int, int, int]

_HEIGHT_STEP = 1024  # So that the atlas is seldom made again.
_ALIGNMENT = 64  # A cutout's dither repeats by as much.


@lru_cache(8)
def pack(sizes: tuple[Size, ...], width: int) -> tuple[list[Size], int]:
    """The lower left corner of each tile, and the height that they need in all.

    Tallest first, each goes to the lowest free rectangle that holds it, and what is left of that is cut in two.
    """
    corners = [(0, 0)] * len(sizes)
    free: list[tuple[int, int, int, int]] = []
    height = 0
    for index in sorted(range(len(sizes)), key=lambda index: (-sizes[index][1], -sizes[index][0])):
        across, up = sizes[index]
        if space := next((space for space in free if across <= space[2] and up <= space[3]), None):
            free.remove(space)
        else:
            space, height = (0, height, width, up), height + up
        x, y, room_across, room_up = space
        corners[index] = x, y
        leftovers = (x + across, y, room_across - across, room_up), (x, y + up, across, room_up - up)
        free += [rest for rest in leftovers if rest[2] and rest[3]]
    return corners, height


class AtlasLayout:
    """Leaves each tile where it is for as long as the others fit round it, as a tile that moves is drawn again."""

    def __init__(self) -> None:
        self.size: Size = (0, 0)
        self.rects: dict[Hashable, Rect] = {}
        self._sizes: dict[Hashable, Size] = {}

    def arrange(self, sizes: dict[Hashable, Size], width: int, tallest: int) -> None:
        """The tiles must `pack` within `tallest`."""
        if sizes == self._sizes:
            return
        corners, needed = pack(tuple(sizes.values()), width)
        height = min(-(-needed // _HEIGHT_STEP) * _HEIGHT_STEP, tallest)
        self.rects = {key: rect for key, rect in self.rects.items() if sizes.get(key) == self._sizes[key]}
        self._sizes = sizes
        if not height <= self.size[1] <= min(2 * height, tallest):
            self.size, self.rects = (width, height), {}
        if not (self.rects and self._fit_in()):
            self.rects = {key: _rect(corner, sizes[key]) for key, corner in zip(sizes, corners, strict=True)}

    def _fit_in(self) -> bool:
        """Put each new tile in the lowest gap, if they all find one."""
        for key in sorted((key for key in self._sizes if key not in self.rects), key=self._sizes.__getitem__)[::-1]:
            (across, up), taken = self._sizes[key], list(self.rects.values())
            for y in sorted({0, *(_aligned(rect[3]) for rect in taken)}):
                x = 0
                for left, _, right, _ in sorted(rect for rect in taken if rect[1] < y + up and y < rect[3]):
                    if left >= x + across:
                        break
                    x = max(x, _aligned(right))
                if x + across <= self.size[0] and y + up <= self.size[1]:
                    self.rects[key] = _rect((x, y), (across, up))
                    break
            else:
                return False
        return True


def joined(rects: Iterable[Rect]) -> list[Rect]:
    """The same texels, with tiles that stand side by side as one. A cube's six then take one clear, or one copy."""
    found: list[Rect] = []
    for left, bottom, right, top in rects:
        start = found.pop()[0] if found and found[-1][1:] == (bottom, left, top) else left
        found.append((start, bottom, right, top))
    return found


def halved(rect: Rect) -> Rect:
    """A tile's place among tints or moments, which have half the resolution."""
    return rect[0] // 2, rect[1] // 2, rect[2] // 2, rect[3] // 2


def _aligned(edge: int) -> int:
    return edge + -edge % _ALIGNMENT


def _rect(corner: Size, size: Size) -> Rect:
    return *corner, corner[0] + size[0], corner[1] + size[1]
