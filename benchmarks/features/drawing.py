"""Entities, drawing and shadows."""

import tempfile
from pathlib import Path

import numpy as np

import engine
from benchmarks import art
from benchmarks.features.staging import CRATE, bobbing, each_frame, lamplit, props, sizes, spread
from engine import Collider, LightSource, Material, Mesh, Model, ShadowCaster, Transform

# Entities


@sizes(300, 30_000)
def still(app, count):
    """Props that stand still"""
    props(app, count)


@sizes(100, 3000)
def moved(app, count):
    """Props moved one by one"""
    bobbing(app, props(app, count))


@sizes(100, 3000)
def turned(app, count):
    """Props aimed with `look_at`"""
    each_frame(app, props(app, count), lambda one, now: one.look_at((now, 5, 0)), Transform)


@sizes(1000, 30_000)
def arrays(app, count):
    """Props moved through `app.transforms`"""
    many = app.transforms(props(app, count))
    app.on_update(lambda dt: setattr(many, "positions", many.positions + np.array((0, dt / 9, 0))))


@sizes(100, 10_000)
def carried(app, count):
    """Props on a parent that turns"""
    app.spawn_many(spread(count), Model(CRATE), ShadowCaster(), parent=app.spawn(table := Transform()))
    app.on_update(lambda dt: table.rotate_y(9 * dt))


@sizes(10, 300)
def spawned(app, count):
    """Props spawned and destroyed in each frame"""

    def drop(place, now):
        entity = app.spawn(Transform(place), Model(CRATE), ShadowCaster())
        app.after(0.2, lambda: app.destroy(entity))

    each_frame(app, spread(count).tolist(), drop)


@sizes(10, 300)
def files(app, count):
    """Props saved, loaded and destroyed in each frame"""
    props(app, count)
    for floor, _ in app.each(Collider):  # A file cannot hold it, and saving would warn of that.
        app.remove(floor, Collider)
    folder = tempfile.TemporaryDirectory()

    @app.on_update
    def round_trip(dt):
        app.save(path := Path(folder.name, "world.glb"))
        app.destroy(app.load(path))


# Drawing


@sizes(30, 1000)
def meshes(app, count):
    """Distinct meshes"""
    for index, place in enumerate(spread(count)):
        app.spawn(Transform(place), Model(Mesh.cone(0.3, 1 + index / count, 8)), ShadowCaster())


@sizes(30, 1000)
def textures(app, count):
    """Distinct textures"""
    dice = np.random.default_rng(0)
    for place in spread(count):
        app.spawn(Transform(place), Model(CRATE, art.masonry(dice, (200, 150, 120), 32)), ShadowCaster())


@sizes(30, 1000)
def recoloured(app, count):
    """Materials recoloured"""
    materials = [Material() for _ in range(count)]
    for place, material in zip(spread(count), materials, strict=True):
        app.spawn(Transform(place), Model(CRATE, material), ShadowCaster())
    each_frame(app, materials, lambda one, now: setattr(one, "color", (now % 1, 0.5, 0.5)))


@sizes(1000, 80_000)
def remeshed(app, count):
    """Triangles of a mesh that is replaced"""
    ball = Mesh.sphere(3, max(round(count**0.5), 4))

    def swell(model, now):
        model.mesh = Mesh(ball.positions * (1 + now % 1), ball.triangles, normals=ball.normals)

    each_frame(app, props(app, 1, mesh=ball), swell, Model)


@sizes(10, 1000)
def glass(app, count):
    """Panes of stained glass"""
    props(app, count, mesh=Mesh.box((1, 2, 0.05)), material=Material("red", transmission=1))


@sizes(100, 10_000)
def cutouts(app, count):
    """Cards of leaves"""
    props(app, count, mesh=Mesh.plane(), material=art.foliage(np.random.default_rng(0)))


@sizes(2, 16)
def shaders(app, count):
    """Materials with their own GLSL"""
    for index, place in enumerate(spread(count)):
        code = f"void paint(inout Surface surface) {{ surface.color.r = fract(surface.time + {index / count}); }}"
        app.spawn(Transform(place), Model(CRATE, Material(shader=code)), ShadowCaster())


@sizes(100, 10_000)
def atmosphere(app, count):
    """Props under fog, bloom and ambient occlusion"""
    props(app, count)
    app.graphics.fog, app.graphics.bloom, app.graphics.ambient_occlusion = engine.Fog(), 0.5, engine.AmbientOcclusion()


@sizes(1, 6)
def post_effects(app, count):
    """Post effects"""
    for _ in range(count - sum(isinstance(system, engine.PostEffect) for system in app.renderer.systems)):
        app.renderer.systems.add(engine.PostEffect("vec3 effect(vec2 uv) { return 0.9 * light_at(uv); }"))


@sizes(1, 6)
def viewports(app, count):
    """More cameras, in viewports"""
    props(app, 300)
    for index, place in enumerate(spread(count, 9)):
        app.spawn(Transform(place, (-60, 0, 0)), engine.Camera(viewport=(index / count, 0, 1 / count, 0.3)))


@sizes(1, 6)
def monitors(app, count):
    """Render textures, each of one layer"""
    props(app, 300, engine.Layers("watched"))
    for place in spread(count, 9):
        feed = engine.RenderTexture((256, 256))
        app.spawn(Transform(place, (-60, 0, 0)), engine.Camera(target=feed, layers="watched"))
        app.spawn(Transform(place), Model(Mesh.plane(3), Material(texture=feed, unlit=True)))


# Shadows


def _sunlit(preset):
    def feature(app, count):
        bobbing(app, props(app, count)[::10])
        for _, sun in app.each(LightSource):
            sun.shadows = engine.PRESETS[preset]

    feature.__name__, feature.__doc__ = preset, f"Props, a tenth of them moving, under a `{preset}` sun"
    return feature


for _preset in ("map", "vsm", "pcss", "volume", "blurred", "wedge"):
    sizes(100, 10_000)(_sunlit(_preset))


@sizes(3, 40)
def map_lamps(app, count):
    """Lamps with maps"""
    lamplit(app, count, "map")


@sizes(3, 40)
def volume_lamps(app, count):
    """Lamps with volumes"""
    lamplit(app, count, "volume")


@sizes(3, 40)
def moving_lamps(app, count):
    """Lamps with maps that move"""
    bobbing(app, lamplit(app, count, "map"))


@sizes(30, 1000)
def proxies(app, count):
    """Moving props that cast by proxy"""
    bobbing(app, props(app, count, engine.ProxyMesh.simplified(100), mesh=Mesh.torus(0.4, 0.15)))
