"""Different meshes and textures are drawn together, and meshes are prepared off the frame's path."""

import threading

import numpy as np
import pytest
from scenery import BASIC, assert_true_shadows, at, caster, eye, floor, light, over

from engine import PRESETS, Material, Mesh, Model, Texture, Transform
from engine.gpu import program
from engine.render import studies

PLACES = [(x, 0.6, z) for x in np.linspace(-4, 4, 6) for z in np.linspace(-3, 3, 5)]


def odd_shape(dice):
    base = Mesh.box() if dice.random() < 0.5 else Mesh.cone(segments=int(dice.integers(4, 9)))
    arrays = base.transformed(Transform(scale=dice.uniform(0.4, 0.9, 3)).matrix).arrays()
    return Mesh(**arrays | {"triangles": arrays["triangles"][dice.integers(2) :]})


@over(BASIC)
@pytest.mark.parametrize("kind", ["sun", "point"])
def test_many_different_meshes_take_few_draws_and_cast_truly_as_they_come_and_go(app, dice, shadows, kind):
    eye(app)
    floor(app)
    light(app, shadows, kind)
    shapes = [odd_shape(dice) for _ in range(20)]
    things = [caster(app, shapes[i % 20], place, scale=(1, 1, (-1) ** i)) for i, place in enumerate(PLACES)]
    for _ in range(3):
        for _ in range(26):
            app.draw()
        assert app.renderer.stats.draws < 22
        assert_true_shadows(app, strays=2)
        for entity in dice.choice(things, 25, replace=False).tolist():
            app.get(entity, Model).mesh = odd_shape(dice)


@pytest.mark.parametrize("distinct_meshes", [1, 7, 30])
def test_each_merged_model_shows_its_own_texture_and_colour(app, dice, distinct_meshes):
    eye(app, (0, 11, 0.1))
    meshes, colors = [Mesh.plane(0.8 + i / 200) for i in range(distinct_meshes)], dice.integers(0, 2, (30, 3)) * 150
    for i, (place, color) in enumerate(zip(PLACES, colors, strict=True)):
        texture = Texture(np.full((2 + i % 3, 2, 3), color, np.uint8))
        material = Material((1, 1, i % 2), texture=texture, unlit=True)
        app.spawn(Transform(place), Model(meshes[i % distinct_meshes], material))
    picture = app.screenshot()
    colors[::2, 2] = 0
    assert np.abs([at(app, picture, place) for place in PLACES] - colors).max() <= 2


@over(BASIC)
def test_turning_towards_new_things_compiles_and_studies_nothing(app, monkeypatch, shadows):
    view = app.get(eye(app), Transform)
    floor(app, 200)
    caster(app, Mesh.box())
    light(app, shadows, "point", (0, 5, 40), range=9)
    texture = Texture(np.full((2, 2, 3), 99, np.uint8))
    caster(app, Mesh.sphere(1, 160), (0, 1, 40), material=Material(texture=texture, emission="red"))
    caster(app, Mesh.plane(), (3, 1, 40), material=Material(texture=texture))
    app.draw()
    monkeypatch.setattr(program.Program, "_link", lambda self: pytest.fail(f"it compiled {self.variant}"))
    monkeypatch.setattr(studies, "_study", lambda *_: pytest.fail("it studied a mesh"))
    for _ in range(12):
        view.rotate_y(30)
        view.z += 2
        app.draw()


def test_a_mesh_that_lasts_a_frame_is_never_studied_and_one_that_stays_is_studied_on_a_thread(app, monkeypatch):
    eye(app)
    floor(app)
    light(app, PRESETS["map"])
    model, threads, study = app.get(caster(app, Mesh.box()), Model), [], studies._study
    app.draw()
    monkeypatch.setattr(
        studies, "_study", lambda *given: (threads.append(threading.current_thread()), study(*given))[1]
    )
    for _ in range(15):
        model.mesh = Mesh(**Mesh.sphere(1, 160).arrays())
        app.draw()
        assert not threads and "topology" not in vars(model.mesh)
    for _ in range(15):
        app.draw()
    assert_true_shadows(app)
    assert len(threads) == 1 and threads[0] is not threading.main_thread()
