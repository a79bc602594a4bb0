"""The roofed hall south of the courtyard. The sky reaches it only by the door and the western windows."""

import numpy as np

from engine import App, Camera, Fog, LightSource, Mesh, Model, Transform
from game_sample.art import materials, props
from game_sample.art.figures import dress_guard, dress_thief
from game_sample.art.materials import SLATE, STONE, TRIM
from game_sample.art.scenery import FIRELIGHT, spawn_banner, spawn_fireflies, spawn_solid
from game_sample.art.shapes import arch_curve, band, block, placed, spandrel, tiled

WEST, EAST, NORTH, SOUTH = -9.0, 3.0, 10.0, 26.0
"""The inner faces of its walls."""
DOOR_X, DOOR_ARCH = -2.5, 1.4
_HEIGHT, _RIDGE, _BAY = 7.4, 3.4, 4.0
_WINDOWS, _GLAZED = (12.0, 16.0, 20.0, 24.0), (12.0, 20.0, 24.0)
_ARCH, _SILL, _SPRING = 0.85, 1.5, 4.3
_MIDDLE = ((WEST + EAST) / 2, (NORTH + SOUTH) / 2)
_ARCADES = (-5.8, EAST - 0.3)
_COLUMNS = [(x, z) for x in _ARCADES for z in (14.0, 18.0, 22.0)]
_THIEF, _GUARD, _TREASURE, _CRATE = (-2.9, 19.7), (-2.4, 14.2), (-3.4, 16.3), (-7.9, 22.0)
OBSTACLES = [*((at, 0.45) for at in (*_COLUMNS, _THIEF, _GUARD, _TREASURE)), (_CRATE, 0.85)]


def build_hall(app: App) -> None:
    walls, trim = (west + rest for west, rest in zip(_windows(app), _walls(), strict=True))
    spawn_solid(app, tiled(walls, 4), materials.masonry())
    spawn_solid(app, Mesh.merged([*trim, *_roof()]), materials.PAINT)
    for x in (WEST + 1.5, DOOR_X + 3.2):
        spawn_banner(app, Transform((x, 5.6, NORTH + 0.08), scale=1.4))
    _furnish(app)


def fill_with_dust(app: App) -> None:
    """Fog is the same everywhere, so it thickens as the camera comes in at the door, and the eye adapts."""
    fog = app.graphics.fog = Fog(color="#0a0c1c", anisotropy=0.1)

    @app.on_update(late=True)
    def follow_camera(dt: float) -> None:
        z = next((eye.z for _, _, eye in app.each(Camera, Transform)), 0)
        inside = min(max((z - NORTH + 2) / 4, 0), 1)
        fog.distance, fog.scattering = 300 / (1 + 6 * inside), 0.4 + 0.9 * inside
        app.graphics.exposure = 1.15 + 0.6 * inside

    follow_camera(0)


def _furnish(app: App) -> None:
    spawn_solid(app, props.crate(), materials.PAINT, Transform((_CRATE[0], 0.6, _CRATE[1]), (0, 14, 0), 0.8))
    plinth = spawn_solid(
        app, props.column(0.9, 0.24, TRIM, 8), materials.PAINT, Transform((_TREASURE[0], 0, _TREASURE[1]))
    )
    cup = spawn_solid(app, props.chalice(), materials.GOLD, Transform((0, 0.9, 0), parent=plinth))
    app.spawn(Transform((0, 0.55, 0), parent=cup), Model(props.gem(), materials.GEM))
    dress_thief(app, app.spawn(Transform((_THIEF[0], 0, _THIEF[1]), (0, -105, 0))))
    lantern = LightSource.point(color=FIRELIGHT, intensity=12, range=7, source_radius=0.06)
    dress_guard(app, app.spawn(Transform((_GUARD[0], 0, _GUARD[1]), (0, -150, 0))), lantern)
    spawn_fireflies(app, (_MIDDLE[0], 2, _MIDDLE[1]), (10, 3, 14), 6)


def _windows(app: App) -> tuple[list[Mesh], list[Mesh]]:
    """The western wall's masonry and trim. Its glass is spawned."""
    west, quarter, pier = WEST - 0.25, (0, 90, 0), _BAY / 2 - _ARCH
    ring = band(arch_curve(_ARCH - 0.04, _SPRING), arch_curve(_ARCH + 0.2, _SPRING), 0.62)
    walls, trim = [], []
    for z in _WINDOWS:
        walls += [block((0.5, _HEIGHT, pier), (west, _HEIGHT / 2, z + way * (_ARCH + pier / 2))) for way in (-1, 1)]
        walls.append(block((0.5, _SILL, 2 * _ARCH), (west, _SILL / 2, z)))
        walls.append(placed(spandrel(_ARCH, _SPRING, _HEIGHT, 0.5), (west, 0, z), quarter))
        trim += [placed(ring, (west, 0, z), quarter, color=TRIM), block((0.8, 0.14, 2.1), (west, _SILL, z), TRIM)]
        if z in _GLAZED:
            spawn_solid(app, props.pane(_ARCH, _SILL, _SPRING), materials.glass(), Transform((west, 0, z), quarter))
    return [placed(wall, color=STONE) for wall in walls], trim


def _walls() -> tuple[list[Mesh], list[Mesh]]:
    """The masonry and trim of the other three, and of the arcades inside."""
    (x, z), north, half = _MIDDLE, NORTH - 0.5, _HEIGHT / 2
    left, right, start, end = DOOR_X - DOOR_ARCH, DOOR_X + DOOR_ARCH, WEST - 0.5, EAST + 0.5
    walls = [
        block((left - start, _HEIGHT, 1), ((left + start) / 2, half, north)),
        block((end - right, _HEIGHT, 1), ((right + end) / 2, half, north)),
        placed(spandrel(DOOR_ARCH, 2.6, _HEIGHT, 1), (DOOR_X, 0, north)),
        *(block((2.4, _HEIGHT, 1.6), (start - 1.2, half, corner)) for corner in (NORTH, SOUTH)),  # Buttresses.
        block((0.5, _HEIGHT, SOUTH - NORTH), (EAST + 0.25, half, z)),
        block((end - start, _HEIGHT, 0.5), (x, half, SOUTH + 0.25)),
    ]
    eaves = np.array([(start - x, 0), (0, 0), (end - x, 0)])
    gable = band(eaves, eaves + np.array([(0, 0.1), (0, _RIDGE + 0.1), (0, 0.1)]), SOUTH - NORTH + 1.5)
    walls.append(placed(gable, (x, _HEIGHT, z - 0.25)))
    doorway = band(arch_curve(DOOR_ARCH - 0.04, 2.6), arch_curve(DOOR_ARCH + 0.3, 2.6), 1.14)
    trim = [placed(doorway, (DOOR_X, 0, north), color=TRIM)]
    trim += [placed(props.column(4.6, 0.3, TRIM), (x, 0, z)) for x, z in _COLUMNS]
    arch = spandrel(_BAY / 2, 4.6, _HEIGHT, 0.6)
    walls += [placed(arch, (x, 0, z), (0, 90, 0)) for x in _ARCADES for z in _WINDOWS]
    return [placed(wall, color=STONE) for wall in walls], trim


def _roof() -> list[Mesh]:
    (x, z), half = _MIDDLE, (EAST - WEST) / 2 + 0.9
    slopes = np.array([(-half, -0.2), (0, _RIDGE), (half, -0.2)])
    slates = band(slopes, np.add(slopes, (0, 0.3)), SOUTH - NORTH + 2.4)
    beams = [block((EAST - WEST, 0.4, 0.3), (x, _HEIGHT - 0.2, NORTH + 2 * n), "#6b4a30") for n in range(1, 8)]
    return [placed(slates, (x, _HEIGHT, z - 0.25), color=SLATE), *beams]
