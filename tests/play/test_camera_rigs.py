import numpy as np
import pytest

from engine import Camera, Character, Collider, FirstPersonCamera, FlyCamera, FollowCamera, OrbitCamera, Transform


def drag(app, button, by):
    app.input.press(button)
    app.input.move_mouse(by=by)
    app.step()
    app.input.release()
    app.step()


@pytest.mark.parametrize("scale", [1e-4, 1, 1e5])
def test_orbit_turns_zooms_and_pans_alike_at_any_scale(app, scale):
    eye, rig = Transform((0, 0, 10 * scale)), OrbitCamera(sensitivity=1)
    app.spawn(eye, Camera(near=0.1 * scale, far=None), rig)
    drag(app, "mouse_left", (-90, 0))
    assert np.allclose(eye.position / scale, (10, 0, 0)) and np.allclose(eye.forward, (-1, 0, 0))
    app.input.turn_wheel(1)
    app.step()
    assert eye.x / scale == pytest.approx(8.8)
    drag(app, "mouse_right", (0, 100))
    assert eye.y == pytest.approx(rig.target[1]) and eye.y / scale == pytest.approx(1.27, abs=0.01)


@pytest.mark.parametrize("scale", [1e-4, 1e5])
def test_fly_goes_where_it_looks_at_a_speed_to_suit_the_world(app, scale):
    app.spawn(eye := Transform(), Camera(near=0.1 * scale, far=None), FlyCamera(sensitivity=1))
    drag(app, "mouse_right", (90, 0))
    app.input.press("w")
    app.input.press("rise")
    app.run(seconds=1)
    assert np.allclose(eye.position / scale, (5, 5, 0))


def test_first_person_captures_the_mouse_and_walks_its_character(app):
    app.spawn(Transform((0, -0.5, 0)), Collider.box((40, 1, 40)))
    player = app.spawn(Character())
    camera = app.spawn(eye := Transform(), Camera(), FirstPersonCamera(player, sensitivity=1))
    assert app.input.captured
    app.input.move_mouse(by=(-90, -500))
    app.input.press("w")
    app.run(seconds=1)
    assert tuple(eye.position) == pytest.approx((-4, 1.6, 0), abs=0.03)
    assert eye.forward[1] > 0.99
    app.destroy(camera)
    assert not app.input.captured


def test_follow_trails_and_keeps_out_of_walls(app):
    player = app.spawn(body := Transform())
    app.spawn(eye := Transform(), Camera(), FollowCamera(player, pitch=0, distance=6))
    app.step()
    body.x = 3
    app.step()
    assert 0 < eye.x < 1
    app.run(seconds=2)
    assert np.allclose(eye.position, (3, 1, 6))
    app.spawn(Transform((3, 0, 4)), Collider.box((9, 9, 1)))
    app.step()
    assert 3 < eye.z < 3.5
    app.destroy(player)
    app.step()
    assert eye.x == pytest.approx(3)


def test_a_follower_moves_evenly_though_its_target_moves_in_fixed_steps(app):
    player = app.spawn(body := Transform())
    app.spawn(eye := Transform(), Camera(), FollowCamera(player, lag=0))
    app.on_fixed_update(lambda dt: setattr(body, "x", body.x + dt))
    for frame in range(1, 30):
        app.step(1 / 144)
        assert eye.x == pytest.approx(frame / 144)
        assert body.x * 60 == pytest.approx(round(body.x * 60))
