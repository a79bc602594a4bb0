"""A `Character` walks, climbs, jumps, pushes and is carried."""

import numpy as np
import pytest
from physics_helpers import near, place, record, walker

from engine import (
    Body,
    Character,
    Collided,
    Collider,
    Mesh,
    Model,
    Transform,
)


def test_a_character_walks_at_its_speed_and_jumps_only_from_the_ground(app, any_ground):
    entity, character = walker(app, (-5, 1, -4))
    app.run(seconds=1)
    character.walk = (3, 0, 2)
    for _ in range(180):
        app.step()
        assert character.grounded
    assert place(app, entity) == near((4, 0, 2), 0.06)
    assert character.jump(5)
    app.run(seconds=0.5)
    assert place(app, entity)[1] == near(1.25, 0.06)
    assert not character.jump(5)
    app.run(seconds=0.7)
    assert character.grounded


@pytest.mark.parametrize("speed", [1, 3, 7])
@pytest.mark.parametrize(("height", "climbs"), [(0.15, True), (0.33, True), (0.55, False)])
def test_a_character_climbs_only_low_steps(app, ground, height, climbs, speed):
    app.spawn(Transform((6, height / 2, 0)), Collider.box((10, height, 4)))
    entity, _ = walker(app, walk=(speed, 0, 0))
    app.run(seconds=3 / speed)
    x, y, _ = place(app, entity)
    assert (x > 2, y) == (climbs, near(height if climbs else 0))


def test_a_character_keeps_its_feet_down_stairs(app, ground):
    for step in range(1, 6):
        app.spawn(Transform((-0.4 * step - 2, 0.1 * step, 0)), Collider.box((4, 0.2 * step, 4)))
    entity, character = walker(app, (-3, 1, 0), walk=(3, 0, 0))
    app.run(frames=3)
    for _ in range(80):
        app.step()
        assert character.grounded
    assert place(app, entity)[1] == near(0)


@pytest.mark.parametrize(("degrees", "climbs"), [(20, True), (45, True), (60, False)])
def test_a_character_climbs_only_gentle_slopes(app, ground, degrees, climbs):
    app.spawn(Transform((1, 0, 0), (0, 0, degrees)), Collider.box((30, 0.2, 4), offset=(0, -0.1, 0)))
    entity, character = walker(app, walk=(3, 0, 0))
    app.run(seconds=2)
    assert (place(app, entity)[1] > 1) == climbs
    character.walk, stood = (0, 0, 0), place(app, entity)
    app.run(seconds=1)
    assert not climbs or place(app, entity) == near(stood)


def test_a_character_slides_off_a_steep_slope(app, ground):
    app.spawn(Transform((0, 0, 0), (0, 0, 62)), Collider.box((30, 0.2, 4), offset=(0, -0.1, 0)))
    entity, character = walker(app, (2, 4.4, 0))
    app.run(seconds=0.5)
    assert not character.jump()
    app.run(seconds=2)
    assert place(app, entity)[1] == near(0)


def test_a_character_slides_along_a_wall_and_stops_at_a_ceiling(app, ground):
    events = record(app, Collided)
    wall = app.spawn(Transform((1.5, 1, 0)), Collider.box((1, 2, 20)))
    app.spawn(Transform((0, 2.5, 0)), Collider.box((20, 1, 20)))
    entity, character = walker(app, walk=(2, 0, 2))
    app.run(seconds=2)
    assert place(app, entity) == near((0.65, 0, 4), 0.08)
    assert [event.other(entity) for event in events] == [ground, wall]
    character.jump(9)
    app.run(seconds=0.35)
    assert character.grounded


@pytest.mark.parametrize(("mass", "moves"), [(1, True), (40, True), (400, False)])
def test_a_character_pushes_what_it_is_strong_enough_for(app, any_ground, mass, moves):
    crate = app.spawn(Transform((1.5, 0.5, 0)), Body(mass=mass), Collider.box(1))
    entity, _ = walker(app, walk=(2, 0, 0))
    app.run(seconds=2.5)
    x, y, z = place(app, crate)
    assert (y, z) == near((0.5, 0), 0.1)
    assert 4 < x < 6.5 if moves else x == near(1.5)
    assert x - place(app, entity)[0] == near(0.85, 0.15)


@pytest.mark.parametrize("way", [(2, 0, 0), (0, 2, 0), (0, -2, 0)])
def test_a_kinematic_platform_carries_a_character_and_a_crate(app, way):
    lift = app.spawn(Transform((0, -0.25, 0)), Body("kinematic"), Collider.box((4, 0.5, 4)))
    crate = app.spawn(Transform((0, 0.25, 1)), Body(), Collider.box(0.5))
    entity, character = walker(app)
    app.run(seconds=0.3)
    app.tween(app.get(lift, Transform), 2, position=np.add(way, (0, -0.25, 0)))
    app.run(seconds=2.2)
    assert place(app, entity) == near(way, 0.06)
    assert place(app, crate) == near(np.add(way, (0, 0.25, 1)), 0.1)
    assert character.grounded


def test_a_character_walks_freely_on_a_moving_platform(app):
    lift = app.spawn(Transform((0, -0.25, 0)), Body("kinematic"), Collider.box((14, 0.5, 14)))
    entity, character = walker(app)
    app.run(seconds=0.3)
    character.walk = (0, 0, 1)
    app.tween(app.get(lift, Transform), 2, position=(3, 2.75, 0))
    app.run(seconds=2)
    assert place(app, entity) == near((3, 3, 2))


def test_a_kinematic_wall_shoves_a_character(app, ground):
    wall = app.spawn(Transform((-1, 1, 0)), Body("kinematic"), Collider.box((0.5, 2, 10)))
    entity, _ = walker(app, walk=(0, 0, 0.5))
    app.tween(app.get(wall, Transform), 2, x=3)
    app.run(seconds=2)
    assert place(app, entity) == near((3.6, 0, 1), 0.1)


def test_a_character_can_be_moved_and_resized(app, ground):
    app.spawn(Transform((12, 1.7, 0)), Collider.box((2, 1, 4)))
    entity, character = walker(app, walk=(2, 0, 0))
    app.step()
    app.get(entity, Transform).position = (10, 0, 0)
    app.run(seconds=1)
    assert place(app, entity)[0] < 11
    character.height = 1
    app.run(seconds=1)
    assert place(app, entity)[0] > 12


@pytest.mark.parametrize(("late_by", "grace", "jumps"), [(0.05, 0, False), (0.05, 0.15, True), (0.2, 0.15, False)])
def test_a_jump_has_its_grace_after_an_edge_and_only_once(app, late_by, grace, jumps):
    app.spawn(Transform((0, -0.5, 0)), Collider.box((2, 1, 2)))
    app.spawn(character := Character(walk=(5, 0, 0)))
    app.run(frames=3)
    assert character.grounded
    while character.grounded:
        app.step()
    app.run(seconds=late_by)
    assert character.jump(grace=grace) == jumps
    app.step()
    assert not character.jump(grace=grace)


@pytest.mark.parametrize("maker", [Collider.box, Collider.mesh])
@pytest.mark.parametrize(("speed", "slant"), [(0.2, 0), (0.3, 75), (1, 45), (4, 80), (9, 0)])
@pytest.mark.parametrize(
    ("radius", "step", "height"),
    [
        (0.35, 0.35, 0.1),
        (0.35, 0.35, 0.345),
        (0.35, 0.35, 0.38),
        (0.2, 0.6, 0.58),
        (0.35, 0.35, 0.45),
        (0.6, 0.3, 0.29),
    ],
)
def test_a_ledge_is_climbed_by_its_height_alone(app, ground, maker, speed, slant, radius, step, height):
    app.spawn(Transform((0, height / 2, -10.7)), Model(Mesh.box((60, height, 20))), maker())
    walker = app.spawn(character := Character(radius=radius, step=step))
    app.run(frames=3)
    across, along = speed * np.sin(np.radians(slant)), speed * np.cos(np.radians(slant))
    character.walk = across, 0, -along
    app.run(seconds=1.1 / along)
    assert place(app, walker)[1] == near(height if height < step else 0)


def test_a_ledge_with_no_headroom_is_not_climbed(app, ground):
    app.spawn(Transform((0, 0.15, -3)), Collider.box((9, 0.3, 4)))
    app.spawn(Transform((0, 2.4, 0)), Collider.box((9, 1, 9)))
    walker = app.spawn(Character(walk=(0, 0, -1)))
    app.run(seconds=2)
    assert place(app, walker)[1] < 0.12
    assert place(app, walker)[2] > -1


def test_a_knock_adds_to_walking_and_fades(app, ground):
    walker = app.spawn(character := Character(walk=(0, 0, -1)))
    character.knock((8, 0, 0))
    app.run(seconds=1)
    assert place(app, walker) == near((8**2 / (2 * character.recovery), 0, -1))
    assert character.knockback == (0, 0, 0)
    app.spawn(Transform((0, 2, 0)), Collider.box((0.2, 4, 20)))
    character.knock((-30, 4, 0))
    app.run(seconds=0.4)
    assert place(app, walker)[:2] == near((0.45, 4**2 / (2 * 9.81)), 0.05)


@pytest.mark.parametrize("speed", [0.5, 8])
@pytest.mark.parametrize(("rise", "tread"), [(0.17, 0.2), (0.3, 0.3), (0.33, 0.5)])
def test_a_character_keeps_its_feet_and_most_of_its_speed_up_stairs(app, ground, rise, tread, speed):
    for stair in range(6):
        app.spawn(Transform((0, rise * (stair + 0.5), -11 - tread * stair)), Collider.box((9, rise, 20)))
    walker = app.spawn(character := Character())
    app.run(frames=3)
    character.walk = 0, 0, -speed
    for _ in range(round(60 * 5 / speed)):
        app.step()
        assert character.grounded
    assert place(app, walker)[1] == near(6 * rise)
    assert place(app, walker)[2] < -4
