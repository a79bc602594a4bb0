"""Turns a level's plan into stone: a few merged meshes to draw, and plain boxes to bump into."""

from collections.abc import Iterator
from itertools import groupby

from engine import App, Collider, Mesh, Model, Transform
from game_sample.art import materials, props
from game_sample.art.scenery import spawn_solid
from game_sample.art.shapes import Triple, block, placed, spandrel, tiled
from game_sample.heist.levels import CELL, Level, place

STONE, CAPSTONE, _FLAGS, _LAWN, _FIELDS = "#b9b2ac", "#8e8c98", "#c4c0bc", "#7aa860", "#3c5a48"
_HEIGHT, _THICKNESS = 2.5, 0.7
_PARAPET = 0.7
"""The height of the southern wall, which the camera looks over."""
_WALLS = "#G=E"
_ARCH, _SPRING = 0.78, 1.5


def build_ground(app: App, level: Level) -> None:
    width, _, depth = place(len(level.plan[0]) - 1, len(level.plan) - 1)
    app.spawn(Transform((width / 2, -0.5, depth / 2)), Collider.box((width + 20, 1, depth + 20)))

    def patches(cells: list[tuple[int, int]], color: str) -> list[Mesh]:
        return [placed(Mesh.plane(CELL), place(*cell), color=color) for cell in cells]

    road = [(column, row - step) for column, row in level.cells("E") for step in range(1, 7)]
    paved = patches([*level.cells("#G=Eo@$CLBS."), *road], _FLAGS)
    app.spawn(Model(tiled(paved, 6), materials.paving()))
    fields = placed(Mesh.plane(140), (width / 2, -0.1, depth / 2), color=_FIELDS)
    app.spawn(Model(tiled([*patches(list(level.cells(",T")), _LAWN), fields], 6), materials.grass()))


def build_walls(app: App, level: Level) -> None:
    stones = []
    for (x, _, z), length, yaw in _runs(level):
        is_parapet = yaw == 0 and z == place(0, len(level.plan) - 1)[2]
        # Walls that cross differ a little, so that their tops do not fight.
        height = _PARAPET if is_parapet else _HEIGHT + 0.02 * (yaw != 0)
        stones.append(block((length, height, _THICKNESS), (x, height / 2, z), STONE, (0, yaw, 0)))
        stones.append(props.battlements(length + 0.1, _THICKNESS - 0.1, (x, height, z), yaw, CAPSTONE, 0.3))
        app.spawn(Transform((x, 1.5, z), (0, yaw, 0)), Collider.box((length, 3, _THICKNESS)))
    for column, row in level.cells("G=E"):
        at, mark = place(column, row), level.at(column, row)
        turn = (0, 0 if level.at(column - 1, row) in _WALLS else 90, 0)
        if mark == "=":
            spawn_solid(app, props.grille(CELL, 2.2, 0.33, 2), materials.IRON, Transform(at, turn))
        else:
            stones.append(placed(_archway(), at, turn))
        if mark == "G":
            spawn_solid(app, props.pane(_ARCH, 0, _SPRING), materials.glass(), Transform(at, turn))
        if mark != "E":
            app.spawn(Transform(at, turn), Collider.box((CELL, 3, _THICKNESS), offset=(0, 1.5, 0)))
    spawn_solid(app, tiled(stones, 4), materials.masonry())


def _archway() -> Mesh:
    jamb, depth = CELL / 2 - _ARCH, 0.3
    jambs = [block((jamb, _HEIGHT, depth), (side * (_ARCH + jamb / 2), _HEIGHT / 2, 0)) for side in (-1, 1)]
    return placed(Mesh.merged([*jambs, spandrel(_ARCH, _SPRING, _HEIGHT, depth, 8)]), color=STONE)


def _runs(level: Level) -> Iterator[tuple[Triple, float, float]]:
    """The middle, length and yaw of each straight stretch of plain wall."""
    columns = ["".join(marks) for marks in zip(*level.plan, strict=True)]
    for lines, yaw in ((list(level.plan), 0), (columns, 90)):
        padded = [f" {line} " for line in (" " * len(lines[0]), *lines, " " * len(lines[0]))]
        for across, (before, line, after) in enumerate(zip(padded, padded[1:], padded[2:], strict=False)):
            for mark, group in groupby(range(len(line)), key=line.__getitem__):
                first, *_, last = 2 * list(group)
                if mark != "#" or (first == last and line[first - 1] not in _WALLS and line[last + 1] not in _WALLS):
                    continue
                reaches = []
                for end, beyond in ((first, first - 1), (last, last + 1)):
                    is_corner = line[beyond] not in _WALLS and (before[end] in _WALLS or after[end] in _WALLS)
                    reaches.append((_THICKNESS / 2 - 0.01) / CELL if is_corner else 0.5)
                start, stop = first - 1 - reaches[0], last - 1 + reaches[1]
                middle = (start + stop) / 2
                yield place(across, middle) if yaw else place(middle, across), (stop - start) * CELL, yaw
