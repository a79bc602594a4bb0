import numpy as np
import pytest

from engine import (
    Body,
    Camera,
    Character,
    Collider,
    FirstPersonCamera,
    FlyCamera,
    FollowCamera,
    HingeJoint,
    OrbitCamera,
    Transform,
)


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


@pytest.mark.parametrize(
    ("parts", "blocks"),
    [
        (lambda: [Collider.box((8, 8, 0.2)), Body("kinematic")], True),
        (lambda: [Collider.box((8, 8, 0.2)), Body(), HingeJoint()], True),
        (lambda: [Collider.box((8, 8, 0.2)), Body(gravity_scale=0)], False),
        (lambda: [Collider.box((8, 8, 0.2), layers="leaves")], False),
        (lambda: [Character()], False),
    ],
)
def test_doors_stop_a_follower_and_loose_things_do_not(app, parts, blocks):
    app.spawn(Transform((0, 0, 3)), *parts())
    app.spawn(eye := Transform(), Camera(), FollowCamera(app.spawn(Transform()), pitch=0, mask="default"))
    app.run(frames=3)
    assert eye.z == pytest.approx(2.7 if blocks else 7, abs=0.01)


@pytest.mark.parametrize("ceiling", [2.0, 9.0])
@pytest.mark.parametrize(("yaw", "pitch"), [(0, -25), (40, 0), (0, -70), (0, 60), (180, 80)])
def test_a_cornered_follower_keeps_out_of_its_target_and_looks_at_it(app, ceiling, yaw, pitch):
    for center, size in [
        ((0, -0.5, 0), (20, 1, 20)),
        ((0, ceiling + 0.5, 0), (20, 1, 20)),
        ((0, 0, 0.86), (20, 20, 1)),
    ]:
        app.spawn(Transform(center), Collider.box(size))
    app.spawn(eye := Transform(), Camera(), FollowCamera(app.spawn(Character()), yaw=yaw, pitch=pitch))
    app.run(frames=3)
    toward = np.subtract((0, 1, 0), eye.position)
    assert np.linalg.norm(toward) > 1.45
    assert np.dot(eye.forward, toward / np.linalg.norm(toward)) > 0.99
    assert eye.z < 0.36 and 0 < eye.y < ceiling


def test_a_follower_moves_smoothly_as_its_target_backs_into_a_wall(app):
    app.spawn(Transform((0, -0.5, 0)), Collider.box((20, 1, 20)))
    app.spawn(Transform((0, 0, 3)), Collider.box((20, 20, 1)))
    app.spawn(eye := Transform(), Camera(), FollowCamera(app.spawn(Character(walk=(0, 0, 1)))))
    path = []
    for _ in range(160):
        app.step()
        path.append(tuple(eye.position))
    assert np.abs(np.diff(path, axis=0)).max() < 0.06
    assert eye.y > 2.3


def test_a_trailing_follower_is_not_left_behind_a_wall(app):
    app.spawn(Transform((0, 0, -3)), Collider.box((20, 20, 0.2)))
    app.spawn(eye := Transform(), Camera(), FollowCamera(app.spawn(feet := Transform()), lag=1))
    app.step()
    feet.z = -6
    app.step()
    assert eye.z < -3.1


def test_the_mouse_is_freed_with_the_last_first_person_camera(app):
    player = app.spawn()
    cameras = [app.spawn(Camera(), FirstPersonCamera(player)) for _ in range(2)]
    assert [(app.destroy(camera), app.input.captured)[1] for camera in cameras] == [True, False]


def test_a_follower_that_is_given_back_does_not_trail_from_where_it_left_off(app):
    player = app.spawn(place := Transform())
    camera = app.spawn(eye := Transform(), Camera(), FollowCamera(player))
    app.step()
    rig, place.x = app.remove(camera, FollowCamera), 100
    app.step()
    app.add(camera, rig)
    app.step()
    assert eye.x == pytest.approx(100)
