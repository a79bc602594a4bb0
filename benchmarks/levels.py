"""The levels that speed is measured on. Each takes a factor by which to grow the thing that it stresses."""

import numpy as np

from engine import Camera, LightSource, Mesh, Model, Name, ShadowCaster, Transform


def _scatter(app, meshes, count, spacing, movers):
    """Props at random on a floor that grows with their number, under a camera that does not."""
    dice, side = np.random.default_rng(0), spacing * count**0.5
    app.spawn(Transform((0, -0.25, 0)), Model(Mesh.box((side + 4, 0.5, side + 4))), ShadowCaster())
    places = dice.uniform((-side / 2, 0.8, -side / 2), (side / 2, 1.6, side / 2), (count, 3))
    for index, (place, turn) in enumerate(zip(places, dice.normal(size=(count, 4)), strict=True)):
        name = [Name("mover")] * (index // len(meshes) % round(1 / movers) == 0)
        app.spawn(Transform(place, turn), Model(meshes[index % len(meshes)]), ShadowCaster(), *name)
    return side


def _look(app, height, back):
    app.camera = app.spawn(Transform((0, height, back)).looking_at((0, 0, back - 1.7 * height)), Camera(far=400))


def _sun(app):
    app.spawn(Transform().looking_at((-3, -4, 2)), LightSource.sun())


_PROPS = (Mesh.box(), Mesh.sphere(0.55, 36), Mesh.torus(0.5, 0.18, 32), Mesh.cone(0.5, 1.2, 12))


def props(app, factor=1):
    """200 props, a tenth of them moving, under a sun."""
    _scatter(app, _PROPS, 200 * factor, 2.2, 0.1)
    _look(app, 12, 22)
    _sun(app)


def lamps(app, factor=1):
    """The same props under 8 lamps."""
    side = _scatter(app, _PROPS, 200, 2.2, 0.1)
    _look(app, 12, 22)
    places = np.random.default_rng(1).uniform(
        (-0.45 * side, 4, -0.45 * side), (0.45 * side, 4, 0.45 * side), (8 * factor, 3)
    )
    app.spawn_many(places, LightSource.point(range=10, intensity=30 / factor))


def crowd(app, factor=1):
    """10,000 crates, a tenth of them moving, under a sun."""
    _scatter(app, [Mesh.box()], 10_000 * factor, 2.4, 0.1)
    _look(app, 22, 70)
    _sun(app)


def statues(app, factor=1):
    """12 moving boulders of 80,000 triangles each, under a sun."""
    ball = Mesh.sphere(1, round(284 * factor**0.5))
    x, y, z = ball.positions.T
    bumps = 1 + 0.1 * np.sin(7 * x) * np.sin(6 * y) * np.sin(8 * z)
    _scatter(app, [Mesh(ball.positions * bumps[:, None], ball.triangles, normals=ball.normals)], 12, 3.6, 1)
    _look(app, 8, 12)
    _sun(app)


LEVELS = {level.__name__: level for level in (props, lamps, crowd, statues)}
