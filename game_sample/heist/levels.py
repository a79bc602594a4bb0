"""The levels, as plans seen from above with north at the top. Each character is a square of `CELL` metres.

#  wall      G  stained glass   =  railings   E  the way out   o  pillar   T  tree          ,  grass
@  the thief $  treasure        C  crate      L  lamp          B  brazier  S  searchlight   .  paving
"""

from collections.abc import Iterator
from dataclasses import dataclass

CELL = 2.0
NORTH, WEST, SOUTH, EAST = 0.0, 90.0, 180.0, 270.0


@dataclass(frozen=True)
class Stop:
    """A place on a guard's round."""

    column: float
    row: float
    seconds: float = 0.0
    """How long he stays."""
    facing: float | None = None
    """Degrees to the left of north that he turns to while there."""


@dataclass(frozen=True)
class Level:
    key: str
    """Its name in saved progress."""
    name: str
    lesson: str
    moonlight: float
    plan: tuple[str, ...]
    rounds: tuple[tuple[Stop, ...], ...]
    """One for each guard."""

    def at(self, column: int, row: int) -> str:
        """A space, outside the plan."""
        return self.plan[row][column] if 0 <= row < len(self.plan) and 0 <= column < len(self.plan[row]) else " "

    def cells(self, marks: str) -> Iterator[tuple[int, int]]:
        """The column and row of each square that has one of these marks."""
        for row, line in enumerate(self.plan):
            yield from ((column, row) for column, mark in enumerate(line) if mark in marks)


def place(column: float, row: float, height: float = 0.0) -> tuple[float, float, float]:
    """The point of the world above the middle of a square."""
    return column * CELL, height, row * CELL


LEVELS = (
    Level(
        "orchard",
        "The Orchard",
        "The moon gives you away. Slip from shadow to shadow while their backs are turned.",
        moonlight=2.5,
        plan=(
            "##########E##",
            "#$..#.......#",
            "#...=.,T,...#",
            "#,T,..,,,..$#",
            "#,,,,...##=##",
            "#,,T,,T,....#",
            "#,,,,,,,.T$.#",
            "####.##..,,.#",
            "#@..........#",
            "#############",
        ),
        rounds=(
            (Stop(8, 8, 1.5, WEST), Stop(8, 5, 0), Stop(11, 5, 1.5, SOUTH), Stop(11, 8, 0)),
            (Stop(9, 1.2, 1.5, NORTH), Stop(5.2, 1.2, 5, WEST)),
            (Stop(4.5, 4, 3.5, SOUTH), Stop(4.5, 4, 4.5, NORTH + 20)),
        ),
    ),
    Level(
        "storehouse",
        "The Storehouse",
        "Make your own dark. Put out the lamps, and push a crate at the fire that will not go out.",
        moonlight=0.36,
        plan=(
            "##E############",
            "#.....#...$#,,#",
            "#$.L..#.C..#T,#",
            "#.....###.#####",
            "#.....C.....B.#",
            "#.o.o.#########",
            "#.....=.......#",
            "##.####....L.$#",
            "#...L....o....#",
            "#@............#",
            "###############",
        ),
        rounds=(
            (Stop(13, 3.7, 9, WEST),),
            (Stop(8, 6, 4.5, EAST - 20), Stop(8, 6, 3, WEST)),
            (Stop(4.6, 1, 3, WEST + 20), Stop(4.6, 3.2, 0), Stop(1.2, 4, 2, NORTH), Stop(4.6, 3.2, 0)),
        ),
    ),
    Level(
        "chapel",
        "The Chapel",
        "Shadows move with the searchlight. Stone will hide you from it; stained glass will not.",
        moonlight=0.42,
        plan=(
            "#######E#######",
            "#$..#.....#..$#",
            "#...G.L...G...#",
            "#.#G#.....#G#.#",
            "#.............#",
            "#..o.......C..#",
            "#T#....S....G.#",
            "#,G.........#.#",
            "#,,,.#GG#..,T,#",
            "###,.......,,,#",
            "#@.....$..L...#",
            "###############",
        ),
        rounds=(
            (Stop(2, 4.2, 2, SOUTH), Stop(12, 4.2, 2, SOUTH)),
            (Stop(13, 5, 2, WEST), Stop(13, 10, 2, WEST)),
        ),
    ),
)
