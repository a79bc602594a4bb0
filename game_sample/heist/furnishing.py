"""Spawns what stands in a level, a function for each mark on the plan."""

from collections.abc import Callable

import numpy as np

from engine import (
    App,
    Bar,
    Body,
    Collider,
    Fog,
    LightSource,
    Mesh,
    Model,
    Particles,
    ShadowVolumes,
    Sky,
    Text,
    Transform,
)
from game_sample.art import materials, props
from game_sample.art.figures import dress_guard
from game_sample.art.scenery import FIRELIGHT, spawn_fireflies, spawn_lantern, spawn_solid, spawn_tree
from game_sample.art.shapes import Triple, lathe, placed
from game_sample.heist.components import Crate, Fire, Gate, Guard, Lamp, Searchlight, Treasure, Watcher
from game_sample.heist.hud import GOLD
from game_sample.heist.levels import CELL, Level, Stop, place
from game_sample.heist.walls import STONE
from game_sample.quality import Beams, SoftAtBest

_TOWER_HEIGHT = 2.7


def furnish(app: App, level: Level) -> None:
    app.graphics.sky = Sky(zenith="#2c4488", horizon="#34406e", ground="#161a2c", ambient=0.6)
    app.graphics.exposure, app.graphics.fog = 1.25, None
    # It shines towards the camera, so that the shadows to hide in are never behind what casts them.
    moonlight = LightSource.sun(color="#a9c4ff", intensity=level.moonlight, source_radius=0.7)
    app.spawn(Transform().looking_at((0.5, -0.72, 0.72)), moonlight, SoftAtBest())
    for mark, spawn in _SPAWNERS.items():
        for cell in level.cells(mark):
            spawn(app, place(*cell))
    for stops in level.rounds:
        _spawn_guard(app, stops)
    columns, rows = len(level.plan[0]), len(level.plan)
    woods: list[tuple[float, float]] = [(column, row) for column in (-2, columns + 1) for row in range(0, rows, 3)]
    woods += [(column + 0.4, -2.6) for column in range(0, columns, 4)]
    for number, (column, row) in enumerate(woods):
        at = place(column + 0.4 * np.sin(7 * number), row, -0.1)
        spawn_tree(app, Transform(at, (0, 77 * number, 0), 0.9 + 0.1 * (number % 3)), "#4f8a58", 170, solid=True)
    spawn_fireflies(app, place(columns / 2, rows / 2, 1.2), place(columns, rows, 2), 8)


def _warning_sign(height: float) -> Text:
    return Text("?", anchor="world", offset=(0, -height), size=44, bold=True, color=GOLD, visible=False)


def _spawn_guard(app: App, stops: tuple[Stop, ...]) -> None:
    first, yaw = stops[0], stops[0].facing or 0
    guard = app.spawn(Transform(place(first.column, first.row), (0, yaw, 0)), Guard(stops, yaw), Watcher())
    app.add(guard, _warning_sign(95))
    dress_guard(app, guard, LightSource.point(color=FIRELIGHT, intensity=7, range=5.5, shadows=ShadowVolumes()))


def _spawn_tree(app: App, at: Triple) -> None:
    tree = spawn_tree(app, Transform(at, (0, 37 * at[0] + 11 * at[2], 0)), "#74b05c", 170, solid=True)
    app.add(tree, Collider.cylinder(0.25, 3))


def _spawn_pillar(app: App, at: Triple) -> None:
    pillar = spawn_solid(app, props.column(2.6, 0.42, STONE, 8), materials.PAINT, Transform(at))
    app.add(pillar, Collider.cylinder(0.55, 4))


def _spawn_crate(app: App, at: Triple) -> None:
    crate = spawn_solid(app, props.crate(), materials.PAINT, Transform((at[0], props.CRATE_SIDE / 2, at[2])))
    app.add(crate, Crate(), Body(mass=30, turns=False, damping=4), Collider.box(props.CRATE_SIDE))


def _spawn_lamp(app: App, at: Triple) -> None:
    post = app.spawn(Transform(at), Model(props.column(1.35, 0.08, "white", 6), materials.IRON))
    app.add(post, Collider.cylinder(0.15, 3))
    light = LightSource.point(color="#ffc070", intensity=19, range=7.5)
    lamp = spawn_lantern(app, Transform((at[0], 1.62, at[2]), scale=1.5), light)
    app.add(lamp, Lamp(), Text(anchor="world", offset=(0, -48), size=20, bold=True, visible=False))


def _spawn_brazier(app: App, at: Triple) -> None:
    bowl = app.spawn(Transform(at), Model(props.brazier(), materials.IRON), Collider.cylinder(0.42, 3))
    light = LightSource.point(color="#ff8c42", range=15)
    flames = Particles(rate=45, burst=20, life=0.7, speed=1.2, area=(0.4, 0, 0.4), size=0.42, end_size=0.05)
    flames.color, flames.end_color, flames.glow, flames.additive = "#ffb040", "#e02808", 1.1, True
    app.spawn(Transform((0, 0.85, 0), parent=bowl), flames)
    app.spawn(Transform((0, 1.2, 0), parent=bowl), light, Fire(75))


def _spawn_treasure(app: App, at: Triple) -> None:
    plinth = spawn_solid(app, props.column(0.55, 0.26, STONE, 8), materials.PAINT, Transform(at))
    app.add(plinth, Collider.cylinder(0.35, 3))
    glints = Particles(rate=6, life=1.3, speed=0.6, area=(0.7, 0.4, 0.7), size=0.1, color=GOLD, glow=3, additive=True)
    meter = Bar(0, anchor="world", offset=(0, -62), size=(80, 10), color=GOLD, visible=False)
    cup = app.spawn(Transform((at[0], 0.6, at[2])), Model(props.chalice(), materials.GOLD), Treasure(), glints, meter)
    app.spawn(Transform((0, 0.55, 0), parent=cup), Model(props.gem(), materials.GEM))


def _spawn_gate(app: App, at: Triple) -> None:
    bars = spawn_solid(app, props.grille(1.5, 2.3, 0.25, 4), materials.BRASS, Transform(at))
    app.add(bars, Collider.box((CELL, 3, 0.3), offset=(0, 1.5, 0)))
    beacon = Particles(rate=0, life=1.6, area=(1.5, 0, 1.5), size=0.14, color="#50ffc0", glow=3, additive=True)
    app.spawn(Transform(at), Gate(bars), beacon, Collider.box((CELL, 2, 0.4), offset=(0, 1, -0.6), trigger=True))


def _spawn_searchlight(app: App, at: Triple) -> None:
    outline = [(0.95, 0), (0.75, 0.5), (0.65, _TOWER_HEIGHT - 0.5), (0.8, _TOWER_HEIGHT - 0.2), (0.8, _TOWER_HEIGHT)]
    tower = spawn_solid(app, placed(lathe(outline, 8), color=STONE), materials.PAINT, Transform(at))
    app.add(tower, Collider.cylinder(0.9, 4))
    turntable = app.spawn(Transform((at[0], _TOWER_HEIGHT + 0.5, at[2])), Watcher(), _warning_sign(60))
    light = LightSource.spot(color="#fff4dc", intensity=420, range=24, angle=23, inner_angle=19)
    beam = app.spawn(Transform((0, 0, -0.5), (-24, 0, 0), parent=turntable), light, Beams("medium"))
    app.add(turntable, Searchlight(beam))
    drum = lathe([(0.12, -0.85), (0.36, -0.6), (0.45, 0)], 10)
    forward = (-90, 0, 0)
    app.spawn(Transform(rotation=forward, parent=beam), Model(drum, materials.BRASS))
    app.spawn(Transform(rotation=forward, parent=beam), Model(Mesh.sphere(0.36, 10), materials.flame()))
    app.graphics.fog = Fog(distance=400, scattering=45, anisotropy=0.1)  # Thin, so that it hides nothing.


_SPAWNERS: dict[str, Callable[[App, Triple], None]] = {
    "T": _spawn_tree,
    "o": _spawn_pillar,
    "C": _spawn_crate,
    "L": _spawn_lamp,
    "B": _spawn_brazier,
    "$": _spawn_treasure,
    "E": _spawn_gate,
    "S": _spawn_searchlight,
}
