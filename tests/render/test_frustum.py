"""What is kept of culling between frames never loses anything that is in view."""

from types import SimpleNamespace

import numpy as np
import pytest
from chance import points_in_view, random_view
from fresh_world import fresh_picture
from scenery import BASIC, drawn, eye, floor, light, over

from engine import Camera, Mesh, Model, ShadowCaster, Transform
from engine.geometry.viewpoint import Viewpoint
from engine.render import frustum
from engine.systems.render import batching


def follower(view):
    frame = SimpleNamespace(view=view, number=0, waits=False)
    loose = frustum.LooseFrustum(frame)

    def follow(view):
        frame.view, frame.number = view, frame.number + 1
        return loose.follow(frame)

    return follow


@pytest.mark.parametrize("dice", range(12), indirect=True)
def test_a_loose_frustum_holds_a_view_that_walks_swerves_jumps_and_zooms(dice):
    lens, camera = (view := random_view(dice)).lens, Transform(rotation=dice.normal(size=4))
    follow = follower(view)
    for frame in range(150):
        if frame % 10 == 0:
            step, axis, degrees = dice.normal(size=3) * 10 ** dice.uniform(-3, 1), dice.normal(size=3), dice.normal()
            lens = random_view(dice).lens if dice.random() < 0.2 else lens
        camera.position += step
        camera.rotate(axis, degrees)
        planes = follow(view := Viewpoint(lens, camera.matrix))
        points, _ = points_in_view(dice, view, 200)
        assert (points @ planes[:, :3].T + planes[:, 3] > -1e-9).all()


@pytest.mark.parametrize("dice", range(4), indirect=True)
def test_it_lasts_while_a_camera_walks_and_closes_in_when_it_stops(dice):
    lens, camera = (view := random_view(dice)).lens, Transform()
    follow, found = follower(view), []
    for _ in range(60):
        camera.position += camera.forward * 0.05
        camera.yaw += 0.1
        found.append(follow(view := Viewpoint(lens, camera.matrix)))
    assert len({*map(id, found)}) < 10
    assert np.array_equal([follow(view) for _ in range(15)][-1], view.planes)


@over(BASIC)
@pytest.mark.parametrize("many", [0, 10**6], ids=["only movers redone", "all redone"])
def test_things_that_come_into_a_kept_frustum_are_drawn_and_cast(new_app, monkeypatch, dice, shadows, many):
    monkeypatch.setattr(frustum, "_MANY", many)
    monkeypatch.setattr(batching, "_LONG_RUN", many)
    camera = (app := new_app(shadow_detail=0.25)).get(eye(app, (0, 6, 6), camera=Camera(fov=35)), Transform)
    floor(app, 60)
    light(app, shadows, "point", (1, 9, 2), intensity=150)
    things = app.spawn_many(dice.uniform((-14, 0.5, -6), (14, 2, 4), (90, 3)), Model(Mesh.box(0.6)), ShadowCaster())
    movers = app.transforms(things[::3])
    for _ in range(9):
        camera.x += 0.05
        movers.positions *= (0.85, 1, 1)
        picture = drawn(app)
    assert np.array_equal(picture, fresh_picture(new_app, app))
    movers.positions += (0, 0.05, 0)  # Too little to bring any into view, so the same batches serve.
    assert np.array_equal(drawn(app), fresh_picture(new_app, app))


def test_a_model_that_turns_inside_out_is_drawn_from_its_outside(new_app):
    eye(app := new_app())
    light(app, None)
    box = app.get(app.spawn(Transform(), Model(Mesh.box(3))), Transform)
    drawn(app, 2)
    box.scale = (-1, 1, 1)
    assert np.array_equal(drawn(app), fresh_picture(new_app, app))
