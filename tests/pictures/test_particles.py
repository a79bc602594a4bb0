"""Particles take light and shadows, fade at surfaces, and can be textured and carried."""

import numpy as np
import pytest
from scenery import EVERY, at, caster, eye, floor, light, linear, over

from engine import Camera, Layers, Material, Mesh, Model, Particles, Sky, Texture, Transform

NIGHT = {"zenith": "black", "horizon": "black", "ground": "black", "ambient": 0}


def blob(app, place, *more, **fields):
    fields = {"rate": 0, "burst": 1, "speed": 0, "variety": 0, "size": 1, "life": 99} | fields
    return app.spawn(Transform(place), Particles(**fields), *more)


def picture_of(app):
    app.step()
    return linear(app.screenshot())


@over(EVERY)
@pytest.mark.parametrize("kind", ["sun", "point", "spot"])
def test_smoke_is_lit_and_shadowed_and_sparks_are_not(app, shadows, kind):
    eye(app, (0, 2, 8), (0, 2, 0))
    app.graphics.sky = Sky(**NIGHT)
    floor(app, 1)
    caster(app, Mesh.box((3, 0.1, 4)), (-1.8, 4.5, 0))
    light(app, shadows, kind, (0, 12, 0), intensity=2 if kind == "sun" else 208)
    for x in (-2, 2):
        blob(app, (x, 2, 0))
    blob(app, (-3.2, 2, 0), color=(0.25, 0.25, 0.25), glow=2)
    picture = picture_of(app)[..., 0]
    assert [at(app, picture, (x, 2, 0)) for x in (2, -2, -3.2)] == pytest.approx([0.5, 0, 0.5], abs=0.02)


def test_a_light_s_layers_apply_to_particles(app):
    eye(app, (0, 0, 8))
    app.graphics.sky = Sky(**NIGHT)
    light(app, None, intensity=2, layers="default")
    blob(app, (-2, 0, 0))
    blob(app, (2, 0, 0), Layers("apart"))
    assert [at(app, picture_of(app), (x, 0, 0))[0] for x in (-2, 2)] == pytest.approx([0.5, 0], abs=0.02)


@pytest.mark.parametrize("samples", [1, 4])
def test_a_particle_fades_where_it_meets_a_floor(new_app, samples):
    eye(app := new_app(samples=samples), (0, 3, 3))
    app.spawn(Model(Mesh.plane(30), Material("black", unlit=True)))
    blob(app, (0, 0, 0), size=3, color=(0.5, 0, 0), additive=True)
    column = picture_of(app)[:, 120, 0]
    assert column.max() > 0.3
    assert np.abs(np.diff(column)).max() < 0.05


def test_particles_show_their_textures_upright(app):
    eye(app, (0, 0, 5), camera=Camera.orthographic(4))
    app.graphics.sky = Sky(**NIGHT)
    for x, top in ((-1.5, (255, 0, 0, 255)), (1.5, (0, 0, 255, 255))):
        texture = Texture(np.array([[top], [(0, 255, 0, 0)]], np.uint8), smooth=False)
        blob(app, (x, 0, 0), size=2, texture=texture, color=(0.5, 0.5, 0.5), additive=True)
    picture = picture_of(app)
    seen = np.array([at(app, picture, point) for point in ((-2.4, 0.9, 0), (1.5, 0.5, 0), (1.5, -0.5, 0))])
    assert seen == pytest.approx(np.array([(0.5, 0, 0), (0, 0, 0.5), (0, 0, 0)]), abs=0.01)


def test_local_particles_move_and_turn_with_their_emitter_until_it_goes(app):
    jet = blob(app, (0, 0, 0), local=True, speed=1, spread=0, gravity=(0, 0, 0))
    app.step(0.1)
    app.run(seconds=1)
    app.get(jet, Transform).position, app.get(jet, Transform).rotation = (5, 0, 0), (0, 0, -90)
    app.step(0)
    assert app.world.billboards().positions[:, 0] == pytest.approx((6, 0, 0), abs=0.02)
    app.destroy(jet)
    app.run(seconds=1)
    assert app.world.billboards().positions[:, 0] == pytest.approx((7, 0, 0), abs=0.04)
