"""Bodies, colliders, their events and queries."""

import numpy as np
import pytest
from physics_helpers import near, place, record, walker

from engine import (
    App,
    Body,
    Camera,
    Collided,
    Collider,
    Entered,
    Exited,
    Mesh,
    Model,
    Separated,
    Transform,
    UsageError,
)


@pytest.mark.parametrize(
    ("collider", "height"),
    [
        (Collider.box(1), 0.5),
        (Collider.sphere(0.3), 0.3),
        (Collider.capsule(0.2, 1), 0.5),
        (Collider.cylinder(0.5, 0.4), 0.2),
        (Collider.hull(Mesh.cone()), 0.5),
        (Collider.mesh(Mesh.torus()), 0.25),
        (Collider.box(1, offset=(0, 0.5, 0)), 0.0),
    ],
)
def test_every_shape_comes_to_rest_on_the_ground(app, any_ground, collider, height):
    thing = app.spawn(Transform((1, 1.5, 2)), Body(turns=False), collider)
    app.run(seconds=1.5)
    assert place(app, thing) == near((1, height, 2))
    assert app.physics.touching(thing) == [any_ground]


def test_a_body_fits_its_scaled_model_and_follows_a_new_scale(app, ground):
    crate = app.spawn(Transform((0, 2, 0), scale=2), Model(Mesh.box()), Body())
    app.run(seconds=1.5)
    assert place(app, crate)[1] == near(1)
    app.get(crate, Transform).scale = 0.5
    app.run(seconds=1.5)
    assert place(app, crate)[1] == near(0.25)


def test_a_mesh_collider_takes_all_the_models_that_its_entity_carries(app):
    level = app.spawn(Transform((0, 1, 0)), Collider.mesh())
    app.spawn(Transform((5, 1, 0), parent=level), Model(Mesh.box()))
    hit = app.physics.raycast((5, 9, 0), (0, -2, 0))
    assert (hit.entity, hit.distance, tuple(hit.normal)) == (level, near(6.5), near((0, 1, 0)))


def test_a_carried_body_falls_in_the_world(app, ground):
    root = app.spawn(Transform((3, 1, 0), (0, 40, 90), 2))
    ball = app.spawn(Transform((1, 0, 0), parent=root), Body(), Collider.sphere(0.25))
    app.run(seconds=2)
    assert place(app, ball) == near((3, 0.5, 0))


def test_velocity_pushes_teleports_and_gravity(app):
    app.physics.gravity = (0, 0, 0)
    ball = app.spawn(body := Body(mass=4, damping=0, spin=(0, 90, 0)), Collider.sphere(0.5))
    body.push((8, 0, 0))
    app.run(seconds=1)
    assert place(app, ball) == near((2, 0, 0))
    assert tuple(app.get(ball, Transform).forward) == near((-1, 0, 0))
    app.get(ball, Transform).position[1] += 10
    app.physics.gravity = (0, 0, 1)
    app.run(seconds=1)
    assert place(app, ball) == near((4, 10, 0.5))
    assert body.velocity == near((2, 0, 1))


def test_collisions_report_their_speed_and_bounce(app, ground):
    events = record(app, Collided, Separated)
    ball = app.spawn(Transform((0, 2.5, 0)), Body(), Collider.sphere(0.5, bounce=0.8))
    app.run(seconds=1.1)
    assert [type(event) for event in events] == [Collided, Separated]
    assert (events[0].other(ball), events[0].other(999)) == (ground, None)
    assert events[0].speed == near(6.2, 0.3)
    assert place(app, ball)[1] > 1.4


def test_a_fast_body_does_not_pass_through_a_thin_wall(app):
    app.spawn(Transform((10.3, 0, 0)), Collider.box((0.02, 20, 20)))
    bullet = app.spawn(Body(velocity=(200, 0, 0), fast=True), Collider.sphere(0.05))
    app.run(seconds=0.3)
    assert place(app, bullet)[0] < 10.3


@pytest.mark.parametrize("mover", ["character", "dynamic", "kinematic"])
def test_triggers_report_entering_and_leaving(app, ground, mover):
    events = record(app, Entered, Exited)
    gate = app.spawn(Transform((2, 0.5, 0)), Collider.box(1.2, trigger=True))
    if mover == "character":
        entity, _ = walker(app, walk=(4, 0, 0))
    else:
        body = Body(mover, velocity=(4, 0, 0), gravity_scale=0)
        entity = app.spawn(Transform((0, 0.6, 0)), body, Collider.sphere(0.3))
    if mover == "kinematic":
        app.tween(app.get(entity, Transform), 1, x=4, ease="linear")
    app.run(seconds=0.5)
    assert entity in app.physics.touching(gate)
    app.run(seconds=0.5)
    assert events == [Entered(gate, entity), Exited(gate, entity)]


def test_a_handler_can_destroy_what_it_hears_of(app, ground):
    coin = app.spawn(Transform((0, 0.5, 0)), Collider.box(4, trigger=True))
    walker(app, (-1, 0, 0))
    walker(app, (1, 0, 0))
    events = record(app, Entered, Exited)
    app.on(Entered)(lambda event: app.destroy(event.trigger))
    app.run(frames=5)
    assert [event.trigger for event in events] == [coin]


def test_what_has_gone_to_sleep_falls_when_its_support_goes(app, ground):
    crate = app.spawn(Transform((0, 0.5, 0)), Body(), Collider.box(1))
    app.run(seconds=4)
    app.destroy(ground)
    app.run(seconds=1)
    assert place(app, crate)[1] < -3


def test_rays_see_changes_at_once_and_can_ignore(app):
    first = app.spawn(Transform((2, 0, 0)), Collider.box(1))
    second = app.spawn(Transform((5, 0, 0)), Collider.sphere(1))
    zone = app.spawn(Transform((1, 0, 0)), Collider.box(0.5, trigger=True))
    along = (0, 0, 0), (1, 0, 0)
    assert app.physics.raycast(*along).entity == first
    assert app.physics.raycast(*along, 1.4) is None
    assert app.physics.raycast(*along, triggers=True).entity == zone
    assert tuple(app.physics.raycast(*along, ignore=first).point) == near((4, 0, 0))
    assert app.physics.within((3, 0, 0), 1.1) == [first, second]
    app.get(first, Transform).y = 3
    assert app.physics.raycast(*along).entity == second
    app.add(first, Transform((1, 0, 0)))
    assert app.physics.raycast(*along).distance == near(0.5)
    app.destroy(first)
    app.remove(second, Collider)
    assert app.physics.raycast(*along) is None


def test_picking_finds_what_is_under_the_pointer(app):
    app.spawn(Transform((0, 3, 9)).looking_at((0, 0, 0)), Camera())
    crate = app.spawn(Transform((3, 0, 0)), Collider.box(1))
    app.input.move_mouse(app.project((3, 0, 0)))
    app.step()
    assert app.pick().entity == crate
    assert app.pick((5, 5)) is None
    assert app.project((0, 3, 20)) is None


def test_a_run_repeats_exactly():
    def play():
        with App(headless=True) as app:
            app.spawn(Transform((0, -0.5, 0)), Collider.box((60, 1, 60)))
            heap = np.random.default_rng(1).uniform((0, 1, -1), (2, 6, 1), (20, 3))
            crates = app.spawn_many(heap, Body(), Collider.box(0.5))
            _, character = walker(app, (-2, 0, 0))
            app.on_fixed_update(lambda dt: setattr(character, "walk", (3 * app.input.move[0], 0, 0)))
            app.input.press("move_right")
            for frame in range(120):
                app.step(0.01 + 0.005 * (frame % 4))
            return app.transforms(crates).positions.tobytes()

    assert play() == play()


def test_a_collider_with_nothing_to_fit_says_so_and_the_rest_go_on(app, ground):
    app.spawn(Body())
    ball = app.spawn(Transform((0, 1, 0)), Body(), Collider.sphere(0.5))
    with pytest.raises(UsageError, match="no model for its collider to fit"):
        app.step()
    app.run(seconds=1)
    assert place(app, ball)[1] == near(0.5)
