"""Packs the tiles of every shadow map into one image."""

from functools import lru_cache

Size = tuple[int, int]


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
