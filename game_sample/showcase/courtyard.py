"""The courtyard. The sun sets behind its western arcade, the gate is to the north, at -Z, and the hall south."""

import math
from dataclasses import dataclass

from engine import (
    Animator,
    App,
    LightSource,
    Material,
    Mesh,
    Model,
    ProxyMesh,
    ShadowVolumes,
    Sky,
    Transform,
)
from game_sample.art import materials, props
from game_sample.art.figures import dress_guard, dress_thief
from game_sample.art.materials import SLATE, STONE, TRIM
from game_sample.art.scenery import FIRELIGHT, spawn_banner, spawn_fireflies, spawn_solid, spawn_tree
from game_sample.art.shapes import Triple, arch_curve, band, block, lathe, placed, spandrel, tiled
from game_sample.quality import Beams, SoftAtBest
from game_sample.showcase import hall

HALF_WIDTH = 9.0
"""From the middle to each wall."""
FLAGS = "#c9c0b8"
STATUE = (-1.6, -1.9)
RING, RING_RADIUS = (-0.6, 5.0), 1.7
TREES = [((-4.6, -7.0), 1.25, "#f0a040"), ((6.6, -6.2), 1.35, "#6f9c3a"), ((-5.6, 7.4), 1.05, "#a4c850")]
POSTS = [
    (RING[0] + RING_RADIUS * math.sin(turn), RING[1] + RING_RADIUS * math.cos(turn))
    for turn in (number * math.tau / 12 for number in range(12))
]
OBSTACLES = [(STATUE, 1.5), (RING, RING_RADIUS + 0.2), *((at, 0.9) for at, _, _ in TREES), *hall.OBSTACLES]
"""The middle and the radius of each thing to walk round."""

_BAY, _ARCH, _SPRING, _ARCADE_TOP = 3.0, 1.15, 3.0, 4.7
_GLAZED_BAYS = (-4.5, 1.5)
_GATE_X, _GATE_ARCH = 2.2, 1.5


@dataclass
class Courtyard:
    lights: dict[str, int]
    statue: int
    hills: Material
    """They are unlit, as if by haze."""


def build_courtyard(app: App) -> Courtyard:
    """Spawn it, and start its lantern moving."""
    app.graphics.sky = Sky(zenith="#1f4796", horizon="#ffb070", ground="#3a3448", ambient=0.9, floor=0.2)
    _build_grounds(app, hills := Material("white", unlit=True))
    _build_arcade(app)
    _build_walls(app)
    hall.build_hall(app)
    hall.fill_with_dust(app)
    for number, ((x, z), size, color) in enumerate(TREES):
        spawn_tree(app, Transform((x, 0, z), (0, 100 * number, 0), size), color, 260)
    spawn_fireflies(app, (0, 1.5, 0), (16, 2.5, 16), 8)
    sunlight = LightSource.sun(color="#ffd2a0", intensity=13, source_radius=0.17)
    sun = app.spawn(Transform().looking_at((1, -0.36, 0.06)), sunlight, SoftAtBest(), Beams("medium"))
    lights = {"Sun": sun, "Lantern": _build_ring(app), "Spot": _build_gate(app)}
    return Courtyard(lights, _build_statue(app), hills)


def _build_grounds(app: App, haze: Material) -> None:
    app.spawn(Model(tiled([block((20, 0.2, 46), (0, -0.1, 4), FLAGS)], 6), materials.paving()))
    app.spawn(Transform((0, -1, 0)), Model(Mesh.plane(1200), Material("#d8c0d8", metallic=1, roughness=0.1)))
    hills = [(-190, -120, 55, 11), (-260, -95, 60, 8), (-150, -190, 60, 19), (-230, 55, 58, 12), (-45, -220, 55, 17)]
    slopes = (
        placed(lathe([(1, 0), (0.5, 0.65), (0.1, 1)], 7), (x, -1, z), scale=(wide, high, wide), color="#a8748c")
        for x, z, wide, high in hills
    )
    app.spawn(Model(Mesh.merged(slopes), haze))
    curb = lathe([(0.95, 0), (0.95, 0.25), (0.78, 0.25), (0.78, 0.12)], 8)
    spawn_solid(app, Mesh.merged(placed(curb, (x, 0, z), color=TRIM) for (x, z), _, _ in TREES), materials.PAINT)


def _build_arcade(app: App) -> None:
    west, quarter, pier = -HALF_WIDTH - 0.25, (0, 90, 0), _BAY - 2 * _ARCH
    ring = band(arch_curve(_ARCH - 0.04, _SPRING), arch_curve(_ARCH + 0.2, _SPRING), 0.62)
    walls, trim = [props.battlements(12, 0.5, (west, _ARCADE_TOP, -3), 90, STONE)], []
    for z in (-7.5, -4.5, -1.5, 1.5):
        walls.append(placed(spandrel(_ARCH, _SPRING, _ARCADE_TOP, 0.5), (west, 0, z), quarter, color=STONE))
        trim += [placed(ring, (west, 0, z), quarter, color=TRIM), block((0.4, 0.12, _BAY), (west, 0.9, z), TRIM)]
        trim += [placed(props.column(0.85, 0.06, TRIM, 6), (west, 0, z + 0.4 * n)) for n in range(-2, 3)]
        if z in _GLAZED_BAYS:
            spawn_solid(app, props.pane(_ARCH, 0.95, _SPRING), materials.glass(), Transform((west, 0, z), quarter))
    for z in (-9, -6, -3, 0, 3):
        walls.append(block((0.5, _ARCADE_TOP, pier), (west, _ARCADE_TOP / 2, z), STONE))
        trim += [block((0.7, 0.18, pier + 0.2), (west, y, z), TRIM) for y in (0.09, _SPRING - 0.09)]
    walls += [
        block((0.9, 6.6, 6.2), (west, 3.3, 6.45), STONE),
        props.battlements(6.2, 0.9, (west, 6.6, 6.45), 90, STONE),
    ]
    spawn_solid(app, tiled(walls, 4), materials.masonry())
    spawn_solid(app, Mesh.merged(trim), materials.PAINT)


def _build_walls(app: App) -> None:
    edge, high = HALF_WIDTH + 0.5, 4.7
    left, right = _GATE_X - _GATE_ARCH, _GATE_X + _GATE_ARCH
    beside_hall = edge - hall.EAST - 0.5
    walls = [
        block((left + edge, high, 1), ((left - edge) / 2, high / 2, -edge), STONE),
        block((edge - right, high, 1), ((right + edge) / 2, high / 2, -edge), STONE),
        placed(spandrel(_GATE_ARCH, 2.4, high, 1), (_GATE_X, 0, -edge), color=STONE),
        block((1, high, 2 * edge), (edge, high / 2, 0), STONE),
        block((beside_hall, high, 1), (edge - beside_hall / 2, high / 2, edge), STONE),
        props.battlements(beside_hall, 1, (edge - beside_hall / 2, high, edge), 0, STONE),
        props.battlements(2 * edge, 1, (0, high, -edge), 0, STONE),
        props.battlements(2 * edge - 1.3, 1, (edge, high, 0), 90, STONE),
        block((12, 7.5, 4), (1, 3.75, -17.5), STONE),
        props.battlements(12, 0.6, (1, 7.5, -15.7), 0, STONE),
    ]
    spawn_solid(app, tiled(walls, 4), materials.masonry())
    turrets: list[tuple[float, float, Triple]] = [(1.3, 6.6, (-9.6, 0, -9.9)), (1.3, 6.6, (9.9, 0, -9.9))]
    turrets += [(1.6, 10, (-5, 0, -17)), (1.6, 10, (7, 0, -17))]
    spawn_solid(app, tiled((props.turret(*sizes, STONE, SLATE) for sizes in turrets), 4), materials.masonry())
    hung = [Transform((_GATE_X + x, 4.3, -8.85)) for x in (-2.7, 2.7)]
    hung += [Transform((-8.72, 5.6, z), (0, 90, 0), 1.3) for z in (4.5, 8.2)]
    for place in hung:
        spawn_banner(app, place)
    trim = [block((1.15, 0.07, 0.07), (_GATE_X + x, 4.3, -8.85), "#3c2a20") for x in (-2.7, 2.7)]
    trim.append(placed(band(arch_curve(1.46, 2.4), arch_curve(1.8, 2.4), 1.14), (_GATE_X, 0, -edge), color=TRIM))
    spawn_solid(app, Mesh.merged(trim), materials.PAINT)
    for at, yaw in (((-2.2, 0.6, -8.2), 8), ((-0.8, 0.6, -8.1), -12)):
        spawn_solid(app, props.crate(), materials.PAINT, Transform(at, (0, yaw, 0), 0.8))


def _build_gate(app: App) -> int:
    spawn_solid(app, props.grille(3, 3.9, 0.375, 8), materials.IRON, Transform((_GATE_X, 0, -9.5)))
    beam = LightSource.spot(color="#8fc8ff", intensity=680, range=20, angle=32, source_radius=0.03)
    return app.spawn(Transform((_GATE_X - 0.8, 4.4, -14.2)).looking_at((_GATE_X + 0.6, 0, -6)), beam)


def _build_statue(app: App) -> int:
    x, z = STATUE
    steps = [(1.5, 0), (1.5, 0.16), (1.15, 0.16), (1.15, 0.32), (0.6, 0.32), (0.45, 0.5), (0.42, 0.95), (0.62, 1.1)]
    spawn_solid(app, placed(lathe([*steps, (0.62, 1.2)], 8), (x, 0, z), color=TRIM), materials.PAINT)
    statue = spawn_solid(app, props.knot(), materials.BRASS, Transform((x, 2.45, z), (0, 62, 0)))
    app.add(statue, ProxyMesh.simplified(1200))
    thief = app.spawn(Transform((x + 2.0, 0, z + 0.1), (0, -170, 0)))
    dress_thief(app, thief)
    return statue


def _build_ring(app: App) -> int:
    """A guard who paces inside a ring of posts, so that their shadows wheel across the paving."""
    posts = (placed(props.column(1.25, 0.1, TRIM, 8), (x, 0, z)) for x, z in POSTS)
    spawn_solid(app, Mesh.merged(posts), materials.PAINT)
    pivot = app.spawn(Transform((RING[0], 0, RING[1])))
    guard = app.spawn(Transform((-0.75, 0, 0.3), parent=pivot))
    flame = LightSource.point(color=FIRELIGHT, intensity=17, range=8, source_radius=0.06, shadows=ShadowVolumes())
    lantern = dress_guard(app, guard, flame)
    app.get(guard, Animator).play("walk", speed=0.6)

    @app.on_update
    def pace(dt: float) -> None:
        app.get(pivot, Transform).rotate_y(-40 * dt)

    return lantern
