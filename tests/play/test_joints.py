import numpy as np
import pytest
from physics_helpers import near, place

from engine import (
    BallJoint,
    Body,
    Character,
    Collider,
    HingeJoint,
    SliderJoint,
    SpringJoint,
    Transform,
    UsageError,
)


@pytest.fixture
def ground(app):
    return app.spawn(Transform((0, -0.5, 0)), Collider.box((60, 1, 60)))


def door(app, joint):
    return app.spawn(at := Transform((1, 1, 0)), body := Body(), Collider.box((2, 2, 0.1)), joint), at, body


def test_a_hinge_swings_to_its_limit_which_a_rebuild_does_not_move(app):
    _, at, body = door(app, hinge := HingeJoint(anchor=(-1, 0, 0), limits=(0, 90), speed=45))
    app.run(seconds=1)
    assert at.yaw == near(45, 2)
    body.mass, hinge.speed = 5, 90
    app.run(seconds=2)
    assert at.yaw == near(90, 1)
    assert tuple(at.position) == near((0, 1, -1))


def test_a_character_pushes_a_hinged_door_open(app, ground):
    app.spawn(Transform((1, 1.1, 0)), Body(mass=15), Collider.box((2, 2, 0.1)), HingeJoint(anchor=(-1, 0, 0)))
    walker = app.spawn(Transform((1.3, 0, 1)), Character(walk=(0, 0, -2)))
    app.run(seconds=3)
    assert place(app, walker)[2] < -3


@pytest.mark.parametrize("axis", [(1, 1, 0), (0, 1, 0), (0, -1, 1)])
def test_a_slider_keeps_to_its_axis_and_limits(app, axis):
    _, at, _ = door(app, SliderJoint(axis=axis, limits=(-1, 1)))
    app.run(seconds=2)
    assert tuple(at.position) == near((1, 1, 0) - np.sign(axis[1]) * np.array(axis) / np.linalg.norm(axis))
    assert at.angles == near((0, 0, 0), 0.5)


@pytest.mark.parametrize(("strength", "rises"), [(5, False), (20, True)])
def test_a_motor_lifts_what_it_is_strong_enough_for(app, strength, rises):
    _, at, _ = door(app, SliderJoint(limits=(0, 5), speed=1, strength=strength))
    app.run(seconds=1)
    assert at.y == near(1 + rises, 0.1)


@pytest.mark.parametrize("release", ["destroy", "remove"])
def test_a_ball_joint_hangs_from_what_moves_until_it_is_let_go(app, release):
    hook = app.spawn(above := Transform((0, 5, 0)), Body("kinematic"), Collider.box(0.1))
    lamp = app.spawn(Transform((2, 5, 0)), Body(damping=3), Collider.sphere(0.2), BallJoint(hook, anchor=(-2, 0, 0)))
    app.tween(above, 1, z=2)
    app.run(seconds=8)
    assert place(app, lamp) == near((0, 3, 2))
    app.destroy(hook) if release == "destroy" else app.remove(lamp, BallJoint)
    app.run(seconds=1)
    assert place(app, lamp)[1] < 2


def test_a_spring_stretches_by_hooke_s_law(app):
    weight = app.spawn(Body(mass=2), Collider.sphere(0.2), spring := SpringJoint(to_anchor=(0, 3, 0), damping=20))
    app.run(seconds=3)
    assert place(app, weight) == near((0, -0.196, 0), 0.01)
    spring.length = 1
    app.run(seconds=3)
    assert place(app, weight) == near((0, 2 - 0.196, 0), 0.01)


def test_a_joint_that_cannot_be_made_says_why_once(app):
    app.spawn(Collider.box(1), HingeJoint())
    with pytest.raises(UsageError, match="needs a Body"):
        app.step()
    door(app, BallJoint(app.spawn(Transform())))
    with pytest.raises(UsageError, match="has no Body, Collider or Character"):
        app.step()
    app.step()
    for fields in ({"axis": (0, 0, 0)}, {"limits": (9, 0)}, {"limits": (0, 200)}):
        with pytest.raises(UsageError, match="HingeJoint"):
            HingeJoint(**fields)


@pytest.mark.parametrize("is_late", [False, True])
@pytest.mark.parametrize("holder", ["child", "parent"])
def test_a_body_cannot_be_joined_to_one_that_carries_it(app, holder, is_late):
    parent = app.spawn(Body(), Collider.box(1))
    arm = app.spawn(link := Transform((2, 0, 0), parent=None if is_late else parent))
    child = app.spawn(Transform(parent=arm), Body(), Collider.box(1))
    app.add(child, BallJoint(parent)) if holder == "child" else app.add(parent, BallJoint(child))
    if is_late:
        app.step()
        link.parent = parent
    with pytest.raises(UsageError, match="neither can be the other's child"):
        app.step()


def test_a_door_can_hang_from_its_static_parent(app):
    frame = app.spawn(Transform((0, 1, 0)), Collider.box((0.1, 2, 0.1)))
    hinge = HingeJoint(frame, anchor=(-1, 0, 0), limits=(0, 90), speed=90)
    app.spawn(at := Transform((1, 0, 0), parent=frame), Body(), Collider.box((2, 2, 0.1)), hinge)
    app.run(seconds=2)
    assert tuple(at.world_position) == near((0, 1, -1))
