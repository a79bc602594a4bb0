"""Paths and agents, against the geometry of small levels."""

import copy
import itertools
import math

import numpy as np
import pytest

from engine import Agent, App, Body, Character, Collider, LightSource, Mesh, Model, Transform, UsageError


def block(app, place, size, *more, **transform):
    return app.spawn(Transform(place, **transform), Collider.box(size), *more)


def ground(app, side=20):
    return block(app, (0, -0.5, 0), (side, 1, side))


def doorway(app, width=1.0):
    """A thin wall right across x = 0, with a gap at z = 4. Returns the door that fills it."""
    ground(app)
    for side in (-1, 1):
        block(app, (0, 1.5, 4 + side * (8 + width / 2)), (0.05, 3, 16))
    return block(app, (0, 1.5, 4), (0.05, 3, width))


def storeys(app):
    """Stairs along x at z = 0, up to a deck at y = 3 that lies over the ground."""
    ground(app)
    for stair in range(1, 13):
        block(app, (0.3 * stair - 0.15, stair / 8, 0), (0.3, stair / 4, 2))
    block(app, (6.1, 2.9, 0), (5, 0.2, 10))


def walked(path):
    return np.linalg.norm(np.diff(path, axis=0), axis=1).sum()


def along(path):
    return np.concatenate([np.linspace(a, b, 50) for a, b in itertools.pairwise(path)])


def place_of(app, entity):
    return np.array(app.get(entity, Transform).position)


@pytest.mark.parametrize("side", [20, 5000])
def test_an_open_floor_of_any_size_is_crossed_in_a_straight_line(app, side):
    ground(app, side)
    assert app.navigation.path((-7, 0, -3), (6, 1, 5)) == pytest.approx(np.array([(-7, 0, -3), (6, 0, 5)]))


@pytest.mark.parametrize("shape", ["box", "sphere", "capsule", "cylinder", "hull", "mesh"])
def test_a_path_goes_closely_round_every_shape(app, shape):
    ground(app)
    app.spawn(Transform((0, 1, 0), scale=2), Collider(shape, source=Mesh.cylinder(1, 2)))
    path = app.navigation.path((-6, 0, 0), (6, 0, 0))
    assert np.hypot(*along(path)[:, ::2].T).min() > 2.05
    assert walked(path) < 13.7


@pytest.mark.parametrize("opening", ["destroy", "move", "trigger", "remove", "parent"])
def test_a_door_opens_the_way(app, opening):
    door, ends = doorway(app), ((-4, 0, 0), (4, 0, 0))
    app.get(door, Transform).parent = hinge = app.spawn(Transform())
    assert app.navigation.path(*ends) is None
    {
        "destroy": lambda: app.destroy(door),
        "move": lambda: setattr(app.get(door, Transform), "y", 4),
        "trigger": lambda: setattr(app.get(door, Collider), "trigger", True),
        "remove": lambda: app.remove(door, Collider),
        "parent": lambda: setattr(app.get(hinge, Transform), "y", 4),
    }[opening]()
    assert walked(app.navigation.path(*ends)) == pytest.approx(2 * math.hypot(4, 4), abs=0.5)
    assert app.navigation.path(*ends, radius=0.6) is None
    block(app, (0, 0.5, 4), 1, Body())
    assert app.navigation.path(*ends) is None


def test_there_is_no_way_off_the_level_or_under_a_low_beam(app):
    assert app.navigation.path((0, 0, 0), (1, 0, 0)) is None
    ground(app)
    block(app, (0, 1.5, 0), (1, 0.2, 30))
    assert app.navigation.path((2, 0, 0), (1e6, 0, 1e6)) is None
    assert app.navigation.path((-3, 0, 0), (3, 0, 0)) is None
    assert len(app.navigation.path((-3, 0, 0), (3, 0, 0), height=1)) == 2


@pytest.mark.parametrize(("degrees", "is_walkable"), [(30, True), (45, True), (60, False)])
def test_ramps_are_climbed_up_to_the_slope(app, degrees, is_walkable):
    ground(app)
    run = 3 / math.tan(math.radians(degrees))
    ramp = Collider.mesh(Mesh.plane((math.hypot(run, 3), 3)))
    app.spawn(Transform((-run / 2, 1.5, 0), (0, 0, degrees)), ramp)
    block(app, (2, 2.9, 0), (4, 0.2, 4))
    assert (app.navigation.path((-8, 0, 0), (2, 3, 0)) is not None) == is_walkable


@pytest.mark.parametrize(
    "more", [(), (Character(),), (Collider.capsule(0.3, 1.8, offset=(0, 0.9, 0)), Body("kinematic"))]
)
def test_an_agent_takes_the_stairs_to_the_floor_above_it(app, more):
    storeys(app)
    assert app.navigation.path((6, 0, 3), (6, 3, 3), step=0.1, slope=20) is None
    walker = app.spawn(Transform((6, 0, 3)), agent := Agent((6, 3, 3)), *map(copy.copy, more))
    app.run(seconds=0.5)
    assert math.hypot(*agent.velocity) == pytest.approx(3, abs=0.1)
    assert app.get(walker, Transform).forward @ agent.velocity > 2.8
    assert not agent.arrived
    app.run(seconds=9)
    assert agent.arrived
    assert place_of(app, walker) == pytest.approx((6, 3, 3), abs=0.06)
    agent.target = (7, 3, 3)
    assert not agent.arrived


def test_an_agent_waits_for_a_door_and_follows_its_target_until_that_is_gone(app):
    door, prey = doorway(app), app.spawn(Transform((0.5, 0, 0)))
    hunter = app.spawn(Transform((-0.45, 0, 0)), agent := Agent(prey))
    app.run(seconds=0.5)
    assert (agent.blocked, agent.arrived, agent.velocity) == (True, False, (0, 0, 0))
    app.destroy(door)
    app.tween(app.get(prey, Transform), 3, x=6)
    app.run(seconds=6)
    assert (agent.blocked, agent.arrived) == (False, True)
    assert 0.7 < math.dist(place_of(app, hunter), (6, 0, 0)) < 1.4
    app.destroy(prey)
    app.run(seconds=0.3)
    assert agent.target is None


def test_agents_pass_each_other_head_on(app):
    ground(app)
    pair = [app.spawn(Transform((x, 0, 0)), Agent((-x, 0, 0))) for x in (-3, 3)]
    for _ in range(200):
        app.step()
        assert math.dist(*(place_of(app, one) for one in pair)) > 0.6
    assert all(app.get(one, Agent).arrived for one in pair)


def test_a_crowd_files_through_a_door_and_settles_apart_the_same_way_every_time():
    def play():
        with App(headless=True) as app:
            app.destroy(doorway(app))
            crowd = app.spawn_many([(-4, 0, index // 2) for index in range(12)], Agent((5, 0, 0)))
            app.run(seconds=1)
            app.destroy(crowd.pop(0))
            app.run(seconds=11)
            assert all(app.get(one, Agent).arrived for one in crowd)
            return np.array([place_of(app, one) for one in crowd])

    places = play()
    assert np.linalg.norm(places - (5, 0, 0), axis=1).max() < 4
    assert min(itertools.starmap(math.dist, itertools.combinations(places, 2))) > 0.65
    assert (places == play()).all()


def test_paths_and_agents_can_prefer_the_dark(app):
    ground(app)
    lamp = app.spawn(Transform((0, 2, 0)), LightSource.point(intensity=20, range=4))
    ends = (-7, 0, 0), (7, 0, 0)
    assert len(app.navigation.path(*ends)) == 2
    assert np.hypot(*along(app.navigation.path(*ends, dark=5))[:, ::2].T).min() > 3
    thief = app.spawn(Transform(ends[0]), agent := Agent(ends[1], dark=5))
    for _ in range(400):
        app.step()
        assert np.linalg.norm(place_of(app, thief)) > 3
    assert agent.arrived
    app.destroy(lamp)
    assert walked(app.navigation.path(*ends, dark=5)) < 14.1


def test_mistakes_are_named(app):
    with pytest.raises(UsageError, match=r"Agent\.target"):
        Agent("player")
    with pytest.raises(UsageError, match="end must be 3"):
        app.navigation.path((0, 0, 0), (1, 2))
    ground(app, 9000)
    with pytest.raises(UsageError, match="go in stages"):
        app.navigation.path((0, 0, 0), (4000, 0, 4000))
    app.remove(app.spawn(Agent()), Transform)
    with pytest.raises(UsageError, match="has no Transform"):
        app.step()


@pytest.mark.parametrize("seed", range(4))
def test_agents_get_through_an_askew_doorway_and_never_enter_its_walls(app, seed):
    random = np.random.default_rng(seed)
    ground(app)
    wall = app.spawn(frame := Transform((random.uniform(-1, 1), 0, 0), (0, random.uniform(0, 360), 0)))
    half_gap = 3.5 * 0.35 / 2
    for side in (-1, 1):
        block(app, (0, 1, side * (10 + half_gap)), (0.1, 2, 20), parent=wall)
    axes = np.array([frame.right, frame.up, -frame.forward])
    starts = [frame.position + np.array([-3, 0, z]) @ axes for z in range(-3, 4)]
    crowd = [app.spawn(Transform(start), Agent(start + 7 * axes[0])) for start in starts]
    for _ in range(100):
        app.run(frames=6)
        across, _, aside = axes @ (np.array([place_of(app, one) for one in crowd]) - frame.position).T
        assert np.hypot((abs(across) - 0.05).clip(0), (half_gap - abs(aside)).clip(0)).min() > 0.35 / 2 - 0.01
    assert all(app.get(one, Agent).arrived for one in crowd)


@pytest.mark.parametrize(
    ("walker", "wall", "is_open"),
    [
        ({}, {"layers": "bars"}, False),
        ({"mask": "default"}, {"layers": "bars"}, True),
        ({"mask": "default"}, {"layers": ("bars", "default")}, False),
        ({"layers": "rats"}, {"mask": "default"}, True),
        ({"layers": "rats"}, {"mask": "rats"}, False),
    ],
)
@pytest.mark.parametrize("has_character", [False, True])
def test_a_walker_is_stopped_only_where_each_is_in_the_other_s_mask(app, walker, wall, is_open, has_character):
    ground(app)
    app.spawn(Transform((0, 1, 0)), Collider.box((0.2, 2, 20), **wall))
    agent = Agent((2, 0, 0), **({} if has_character else walker))
    app.spawn(Transform((-2, 0, 0)), agent, *[Character(**walker)] * has_character)
    app.run(seconds=2)
    assert (agent.arrived, agent.blocked) == (is_open, not is_open)
    assert (app.navigation.path((-2, 0, 0), (2, 0, 0), **walker) is not None) == is_open


def test_a_change_of_mask_or_layers_is_noticed(app):
    door = app.get(doorway(app), Collider)
    app.spawn(Transform((-2, 0, 4)), agent := Agent((9, 0, 4), speed=0.1), Character())
    for change, is_blocked in [((door, "layers", "doors"), True), ((agent, "mask", "default"), False)]:
        setattr(*change)
        app.run(seconds=0.3)
        assert agent.blocked == is_blocked
    door.layers = "default"
    app.run(seconds=0.3)
    assert agent.blocked


def test_a_compound_body_is_its_parts_and_a_fitted_box_only_without_them(app):
    ground(app)
    arch = app.spawn(Body("kinematic"))
    posts = [app.spawn(Transform((0, 1, z), parent=arch), Model(Mesh.box((1, 2, 1))), Collider()) for z in (-2, 2)]
    assert walked(app.navigation.path((-4, 0, 0), (4, 0, 0))) == pytest.approx(8)
    assert walked(app.navigation.path((-4, 0, 2), (4, 0, 2))) > 8.1
    for post in posts:
        app.remove(post, Collider)
    assert walked(app.navigation.path((-4, 0, 0), (4, 0, 0))) > 9
    app.add(posts[0], Collider())
    assert walked(app.navigation.path((-4, 0, 0), (4, 0, 0))) == pytest.approx(8)


def test_the_parts_of_a_moving_body_are_in_the_way_once_it_rests(app):
    ground(app)
    cart = app.spawn(body := Body(velocity=(0, 0, 1)))
    block(app, (0, 1, 0), (1, 2, 4), parent=cart)
    assert walked(app.navigation.path((-4, 0, 0), (4, 0, 0))) == pytest.approx(8)
    body.velocity = (0, 0, 0)
    assert walked(app.navigation.path((-4, 0, 0), (4, 0, 0))) > 9


@pytest.mark.parametrize("way", ["destroy", "destroy_parent", "remove_agent", "remove_body", "scene"])
@pytest.mark.parametrize("parts", [(Character,), (Collider.capsule, lambda: Body("kinematic"))])
def test_the_rest_walk_on_when_an_agent_goes(app, way, parts):
    def enter():
        squad = app.spawn(Transform())
        app.spawn(Transform((0, 0, 3), parent=squad), Agent((9, 0, 3)), *(part() for part in parts))

    ground(app)
    app.spawn(Transform((-2, 0, 0)), stayer := Agent((2, 0, 0)), Character())
    app.switch_scene(enter)
    app.run(seconds=0.3)
    goer = max(entity for entity, _ in app.each(Agent))
    {
        "destroy": lambda: app.destroy(goer),
        "destroy_parent": lambda: app.destroy(app.get(goer, Transform).parent),
        "remove_agent": lambda: app.remove(goer, Agent),
        "remove_body": lambda: app.remove(goer, type(parts[-1]())),
        "scene": lambda: app.switch_scene(enter),
    }[way]()
    app.run(seconds=2)
    assert stayer.arrived
