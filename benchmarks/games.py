"""Levels like those of real games. Each takes random numbers for its layout, and a factor for how full it is."""

import math
from itertools import product

import numpy as np

from benchmarks import art
from engine import Camera, LightSource, Material, Mesh, Model, ShadowCaster, Sky, Transform


def _tour(app, dice, radius, height, pace, aim):
    """A camera that laps the origin. `aim` is what it looks at: so far inwards, upwards and onwards from itself."""
    eye, start = Transform(), dice.uniform(0, math.tau)
    app.camera = app.spawn(eye, Camera())

    @app.on_update
    def travel(dt):
        angle, (inwards, upwards, onwards) = start + pace * app.time.now / radius, aim
        x, z = math.cos(angle), math.sin(angle)
        eye.position = radius * x, height, radius * z
        eye.look_at((eye.x - inwards * x - onwards * z, height + upwards, eye.z - inwards * z + onwards * x))

    return eye


def _outdoors(app, dice, side, color):
    app.spawn(Model(Mesh.plane(side), Material(color)))
    app.spawn(sun := Transform(rotation=(-45, dice.uniform(0, 360), 0)), LightSource.sun())
    return sun


def _patrols(app, dice, centres, clip, pace, segments):
    """A figure goes round each centre. They are steered one by one, as a game's own code would."""
    coats, people = [art.masonry(dice, color, 64) for color in ((220, 70, 60), (70, 120, 220), (230, 190, 70))], []
    for index, (x, z) in enumerate(np.asarray(centres).tolist()):
        transform, animator = art.figure(app, (x, 0, z), coats[index % 3], segments)
        animator.play(clip, time=dice.random())
        people.append((transform, x, z, dice.uniform(1.5, 3.5), dice.uniform(0, math.tau)))

    @app.on_update
    def patrol(dt):
        for transform, x, z, radius, start in people:
            angle = start + pace * app.time.now / radius
            transform.position = x + radius * math.sin(angle), 0, z + radius * math.cos(angle)
            transform.yaw = math.degrees(angle) - 90


def dungeon(app, dice, factor=1):
    """Nine halls of a textured kit, with 18 skinned walkers and ten lamps, one of which follows the camera."""
    stone, oak = art.masonry(dice, (190, 180, 170), 512), art.masonry(dice, (170, 115, 65), 256)
    wall, paving = art.stonework(dice, 5, 8), art.put(art.stonework(dice, 4, 4), (0, -0.3, 2), (-90, 0, 0))
    hoops = [art.put(Mesh.torus(0.55, 0.05, 16), (0, y, 0)) for y in (0.3, 1.1)]
    cask = Mesh.merged([art.put(Mesh.cylinder(0.55, 1.4, 20), (0, 0.7, 0)), *hoops])
    cells, halls = range(-16, 17, 4), list(product((-12, 0, 12), repeat=2))
    app.spawn_many([(x, 0, z) for x in cells for z in cells], Model(paving, stone), ShadowCaster())
    runs = np.array([(along, 0, line) for along in cells for line in (-18, -6, 6, 18) if along % 12 or abs(line) > 6])
    app.spawn_many(runs, Model(wall, stone), ShadowCaster())
    app.spawn_many(runs[:, ::-1], Model(wall, stone), ShadowCaster(), rotations=[(0, 90, 0)] * len(runs))
    for x, z in halls:
        app.spawn_many(np.add((x, 0, z), dice.uniform((-5, 0, 4), (5, 0, 5), (4, 3))), Model(cask, oak), ShadowCaster())
        app.spawn(Transform((x + dice.normal(), 3.4, z)), LightSource.point(color="wheat", intensity=25, range=10))
    _patrols(app, dice, np.resize(halls, (math.ceil(18 * factor), 2)), "walk", 1.3, 20)
    app.graphics.sky = Sky(ambient=0.2)
    eye, lantern = _tour(app, dice, 12, 10, 3.5, (5, -10, 6)), Transform()
    app.spawn(lantern, LightSource.point(intensity=15, range=10))
    app.on_update(lambda dt: setattr(lantern, "position", (0.7 * eye.x, 4.5, 0.7 * eye.z)))


def forest(app, dice, factor=1):
    """500 trees of leaf cards along a path, under a sun that turns."""
    sun, bark, leaves = _outdoors(app, dice, 220, "#66703f"), art.masonry(dice, (110, 85, 60)), art.foliage(dice)
    for wood, crown in (art.tree(dice) for _ in range(4)):
        count = math.ceil(125 * factor)
        angles, radii = dice.uniform(0, math.tau, count), 70 * np.sqrt(dice.random(count))
        radii += 6 * (radii > 25)
        places = np.c_[radii * np.cos(angles), np.zeros(count), radii * np.sin(angles)]
        poses = {"rotations": dice.random((count, 1)) * (0, 360, 0), "scales": dice.uniform(0.9, 1.6, count)}
        app.spawn_many(places, Model(wood, bark), ShadowCaster(), **poses)
        app.spawn_many(places, Model(crown, leaves), ShadowCaster(), **poses)
    app.on_update(lambda dt: sun.rotate_y(0.5 * dt))
    _tour(app, dice, 28, 1.7, 3.5, (3, 0.5, 10))


def town(app, dice, factor=1):
    """144 houses, each with two meshes and a texture of its own, from the air."""
    _outdoors(app, dice, 1000, "#7d8070")
    tiles, side = [art.masonry(dice, color) for color in ((170, 80, 60), (95, 100, 115))], math.ceil(12 * factor**0.5)
    for x, z in product(14 * (np.arange(side) - (side - 1) / 2), repeat=2):
        yaw, materials = dice.normal(0, 8), (art.masonry(dice, dice.uniform(170, 255, 3)), tiles[dice.integers(2)])
        for mesh, material in zip(art.house(dice), materials, strict=True):
            app.spawn(Transform((x, 0, z), (0, yaw, 0)), Model(mesh, material), ShadowCaster())
    _tour(app, dice, 70, 32, 12, (50, -28, 15))


def horde(app, dice, factor=1):
    """200 skinned runners, no two in step."""
    _outdoors(app, dice, 90, "#8a8060")
    _patrols(app, dice, dice.uniform(-14, 14, (math.ceil(200 * factor), 2)), "run", 3.5, 6)
    _tour(app, dice, 19, 8, 3.5, (13, -8, 5))


GAMES = {level.__name__: level for level in (dungeon, forest, town, horde)}
