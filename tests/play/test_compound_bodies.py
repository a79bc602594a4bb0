import pytest
from physics_helpers import near, place

from engine import (
    Body,
    Character,
    Collider,
    Transform,
)


@pytest.fixture
def ground(app):
    return app.spawn(Transform((0, -0.5, 0)), Collider.box((60, 1, 60)))


def dumbbell(app, body, y=3):
    top = app.spawn(Transform((0, y, 0)), body)
    return top, [app.spawn(Transform((x, -1, 0), parent=top), Collider.box(1)) for x in (-1, 1)]


def test_a_body_is_made_of_its_children(app, ground):
    top, ends = dumbbell(app, Body())
    app.run(seconds=2)
    assert place(app, top) == near((0, 1.5, 0))
    assert app.physics.touching(top) == [ground]
    assert app.physics.raycast((0, 5, 0), (0, -1, 0)).entity == ground
    assert app.physics.raycast((1, 5, 0), (0, -1, 0)).entity == ends[1]
    assert [app.physics.body_of(entity) for entity in (*ends, ground)] == [top, top, ground]


def test_its_mass_is_the_body_s_and_lies_in_its_solid_parts(app):
    app.physics.gravity = 0, 0, 0
    top, _ = dumbbell(app, body := Body(mass=3, damping=0, turns=False), y=1)
    app.spawn(Transform((0, 9, 0), parent=top), Collider.box(9, trigger=True))
    app.spawn(Transform((-3, 0, 0)), ball := Body(velocity=(4, 0, 0), damping=0), Collider.sphere(0.3))
    app.run(seconds=1)
    assert (body.velocity.x, ball.velocity.x) == near((1, 1), 0.1)


@pytest.mark.parametrize("crowd", [0, 900])
@pytest.mark.parametrize("kind", ["dynamic", "static"])
def test_queries_follow_every_change_to_a_part(app, crowd, kind):
    for index in range(crowd):
        app.spawn(Transform((index, -9, 9)), Collider.box(0.5))
    top = app.spawn(whole := Transform(), body := Body(kind, gravity_scale=0), Collider.box(0.1))
    arm = app.spawn(elbow := Transform(parent=top))
    hand = app.spawn(Transform((2, 0, 0), parent=arm), Collider.sphere(0.2))

    def check(*point):
        for _ in range(2):
            assert app.physics.within(point, 0.05) == [hand]
            assert place(app, hand) == near(point)
            app.step()

    check(2, 0, 0)
    elbow.yaw = 90
    check(0, 0, -2)
    whole.y = 5
    check(0, 5, -2)
    whole.scale = 2
    check(0, 5, -4)
    body.mass = 7
    check(0, 5, -4)
    elbow.parent = None
    whole.x = 9
    check(0, 0, -2)
    elbow.parent = top
    check(9, 5, -4)
    app.remove(top, Body)
    check(9, 5, -4)
    app.add(top, Body(gravity_scale=0, velocity=(1, 0, 0)))
    app.run(seconds=1)
    assert app.physics.within(place(app, hand), 0.05) == [hand]
    app.destroy(top)
    assert app.physics.within((9, 5, -4), 6) == []


def test_a_body_falls_when_a_part_goes(app, ground):
    top = app.spawn(Transform((0, 1.5, 0)), Body(), Collider.box(1))
    foot = app.spawn(Transform((0, -1, 0), parent=top), Collider.box(1))
    app.run(seconds=3)
    app.destroy(foot)
    app.run(seconds=1)
    assert place(app, top) == near((0, 0.5, 0))


def test_a_kinematic_body_s_part_carries_a_crate(app):
    lift = app.spawn(at := Transform(), Body("kinematic"))
    app.spawn(Transform((0, -0.5, 0), parent=lift), Collider.box((4, 1, 4)))
    crate = app.spawn(Transform((0, 0.5, 0)), Body(), Collider.box(1))
    app.on_fixed_update(lambda dt: setattr(at, "x", at.x + dt))
    app.run(seconds=2)
    assert place(app, crate) == near((2, 0.5, 0), 0.15)


def test_a_character_s_shield_goes_and_turns_with_it_and_does_not_stop_it(app, ground):
    knight = app.spawn(feet := Transform(), character := Character())
    shield = app.spawn(Transform((0, 1, -0.4), parent=knight), Collider.box((1, 1, 0.2)))
    app.run(frames=3)
    character.walk = 0, 0, -2
    app.run(seconds=1)
    assert place(app, knight) == near((0, 0, -2))
    assert app.physics.touching(knight) == [ground]
    assert app.physics.raycast((0, 1, -9), (0, 0, 1)).entity == shield
    feet.yaw = 180
    assert app.physics.raycast((0, 1, 9), (0, 0, -1)).entity == shield


def test_a_carried_trigger_holds_others_but_not_its_carrier_or_the_scenery(app, ground):
    knight, foe = app.spawn(Character()), app.spawn(Transform((1, 0, 0)), Character())
    reach = app.spawn(Transform(parent=knight), Collider.sphere(2, trigger=True))
    zone = app.spawn(Transform((-1.5, 0, 0)), Collider.box(1, trigger=True))
    app.run(frames=3)
    assert (app.physics.touching(reach), app.physics.touching(zone)) == ([foe], [])
