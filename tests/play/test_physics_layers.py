import pytest
from physics_helpers import near, place, record

from engine import (
    Body,
    Character,
    Collided,
    Collider,
    Entered,
    Exited,
    Mesh,
    Transform,
    UsageError,
)


@pytest.fixture
def ground(app):
    return app.spawn(Transform((0, -0.5, 0)), Collider.box((60, 1, 60)))


@pytest.mark.parametrize(("mask", "passes"), [(None, False), ("default", True)])
def test_a_shot_passes_through_its_owner_only_if_its_mask_says_so(app, ground, mask, passes):
    player = app.spawn(Character(layers="player"))
    target = app.spawn(Transform((0, 1, -4)), Collider.box(2))
    shot = app.spawn(Transform((0, 1, 1)), Body(velocity=(0, 0, -6), gravity_scale=0), Collider.sphere(0.1, mask=mask))
    hits = record(app, Collided)
    app.run(seconds=1)
    assert [hit.other(shot) for hit in hits if hit.other(shot)][:1] == [target if passes else player]
    assert not passes or place(app, player) == near((0, 0, 0), 1e-3)


def test_a_character_walks_through_what_is_not_in_its_mask_until_that_changes(app, ground):
    for z in (-1, -5):
        app.spawn(Transform((0, 1, z)), Collider.box((9, 2, 0.2), layers="bars"))
    ghost = app.spawn(character := Character(mask="default", walk=(0, 0, -3)))
    app.run(seconds=1)
    character.mask = None
    app.run(seconds=1)
    assert place(app, ghost) == near((0, 0, -4.55))


def test_a_trigger_notices_only_its_mask(app, ground):
    zone = app.spawn(Collider.box(9, trigger=True, mask="player"))
    player = app.spawn(Character(layers="player"))
    app.spawn(Transform((2, 0, 0)), Character())
    app.spawn(Transform((-2, 1, 0)), Body(), Collider.box(1))
    entries = record(app, Entered)
    app.run(frames=5)
    assert entries == [Entered(zone, player)]


@pytest.mark.parametrize("crowd", [0, 400])
def test_queries_take_masks(app, crowd):
    for index in range(crowd):
        app.spawn(Transform((index, -9, 0)), Collider.box(0.5))
    app.step()
    glass = app.spawn(Transform((0, 0, -2)), Collider.box(1, layers="glass", mask=()))
    wall = app.spawn(Transform((0, 0, -4)), Collider.box(1))
    for mask, first in [(None, glass), ("glass", glass), ("default", wall), (["glass", "default"], glass)]:
        assert app.physics.raycast((0, 0, 0), (0, 0, -1), mask=mask).entity == first
        assert app.physics.shapecast(Collider.sphere(0.1), (0, 0, 0), (0, 0, -1), mask=mask).entity == first
        assert app.physics.within((0, 0, -3), 1, mask=mask)[0] == first
    assert app.physics.raycast((0, 0, 0), (0, 0, -1), mask="unused") is None


def test_too_many_layers_are_refused(app):
    app.spawn(Collider.box(1, layers=[f"layer {index}" for index in range(31)]))
    with pytest.raises(UsageError, match="31 layers"):
        app.step()


@pytest.mark.parametrize("kind", [None, "kinematic", "dynamic"])
@pytest.mark.parametrize("walls", [False, True])
def test_a_trigger_notices_walls_if_asked(app, kind, walls):
    wall = app.spawn(Transform((2, 0, 0)), Collider.box(1))
    body = [Body(kind, gravity_scale=0)] if kind else []
    zone = app.spawn(at := Transform(), Collider.sphere(0.2, trigger=True, walls=walls), *body)
    events = record(app, Entered, Exited)
    for x in (0, 2, 4):
        at.x = x
        app.run(frames=3)
    assert events == [Entered(zone, wall), Exited(zone, wall)] * walls


def test_a_shape_is_cast_as_it_is_turned(app):
    wall = app.spawn(Transform((5, 0, 0), (0, 90, 0)), Collider.box((8, 8, 2)))
    hit = app.physics.shapecast(Collider.sphere(0.5), (0, 1, 2), (3, 0, 0))
    assert (hit.entity, hit.distance) == (wall, near(3.5))
    assert (*hit.point, *hit.normal) == near((4, 1, 2, -1, 0, 0))
    plank = Collider.box((0.2, 0.2, 4))
    assert app.physics.shapecast(plank, (0, 0, 0), (1, 0, 0)).distance == near(3.9)
    assert app.physics.shapecast(plank, (0, 0, 0), (1, 0, 0), rotation=(0, 90, 0)).distance == near(2)
    assert app.physics.shapecast(Collider.hull(Mesh.box(2)), (0, 0, 0), (1, 0, 0)).distance == near(3)
    assert app.physics.shapecast(plank, (5, 0, 0), (1, 0, 0)).distance == 0
    assert app.physics.shapecast(plank, (0, 0, 0), (1, 0, 0), 3) is None
    assert app.physics.shapecast(plank, (0, 0, 0), (1, 0, 0), ignore=wall) is None
    with pytest.raises(UsageError, match="measures"):
        app.physics.shapecast(Collider(), (0, 0, 0), (1, 0, 0))


def test_a_collider_s_size_has_arithmetic():
    assert Collider.box((1, 2, 3)).size * 2 == (2, 4, 6)
