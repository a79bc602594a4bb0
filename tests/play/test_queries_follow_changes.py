"""A query sees every change made before it, and does no work for what has not changed."""

import copy
import pickle

import esper
import numpy as np
import pytest

from engine import (
    AnimationSystem,
    Animator,
    Body,
    Character,
    Clip,
    Collided,
    Collider,
    Material,
    Mesh,
    Model,
    Name,
    ProxyMesh,
    ShadowCaster,
    Track,
    Transform,
    UsageError,
)
from engine.play.clock import Clock, Pace
from engine.shadows.traced.rays import Rays

WAYS_TO_RAISE = {
    "y": lambda app, entity, place: setattr(place, "y", 5),
    "position": lambda app, entity, place: setattr(place, "position", (0, 5, 0)),
    "in place": lambda app, entity, place: place.position.__setitem__(1, 5),
    "by numpy": lambda app, entity, place: np.add(place.position, (0, 5, 0), out=place.position),
    "in bulk": lambda app, entity, place: app.transforms([entity]).positions.__setitem__((0, 1), 5),
    "replaced": lambda app, entity, place: app.add(entity, Transform((0, 5, 0))),
    "carried off": lambda app, entity, place: setattr(place, "parent", app.spawn(Transform((0, 5, 0)))),
}
WAYS_TO_TURN = {
    "yaw": lambda place: setattr(place, "yaw", 90),
    "rotation": lambda place: setattr(place, "rotation", (0, 90, 0)),
    "rotate": lambda place: place.rotate_z(90),
    "look_at": lambda place: place.look_at((1, 0, 0)),
    "scale": lambda place: setattr(place, "scale", 0.1),
}


@pytest.fixture(params=[0, 200])
def scenery(app, request):
    """Among many colliders, one that moves is given a stand-in; among few, rapier measures them all again."""
    app.spawn_many(np.arange(request.param)[:, None] * (2, 0, 0) - (0, 50, 0), Collider.box(1))


def crate(app, position=(0, 0, 0), parent=None):
    return app.spawn(Transform(position, parent=parent), Model(Mesh.box()), ShadowCaster(), Collider())


def blocked(app, x=0, y=0):
    """By a collider, and by a caster."""
    return app.physics.raycast((x, y, 9), (0, 0, -1)) is not None, app.lighting.between((x, y, 9), (x, y, -9)) == 0


@pytest.mark.parametrize("through_parent", [False, True])
@pytest.mark.parametrize("way", WAYS_TO_RAISE)
def test_any_way_of_moving_is_seen_at_once(app, scenery, way, through_parent):
    moved = app.spawn() if through_parent else crate(app)
    if through_parent:
        crate(app, parent=app.spawn(Transform(parent=moved)))
    app.step()
    assert blocked(app) == (True, True)
    WAYS_TO_RAISE[way](app, moved, app.get(moved, Transform))
    assert (blocked(app), blocked(app, y=5)) == ((False, False), (True, True))


@pytest.mark.parametrize("way", WAYS_TO_TURN)
def test_any_way_of_turning_is_seen_at_once(app, way):
    crate(app, (3, 0, 0), app.spawn(arm := Transform()))
    assert blocked(app, x=3) == (True, True)
    WAYS_TO_TURN[way](arm)
    assert blocked(app, x=3) == (False, False)


@pytest.mark.parametrize("others_kept", [0, 100])
@pytest.mark.parametrize("keep", [lambda view: view, np.asarray, lambda view: view[:2][:], memoryview])
def test_a_view_that_is_kept_goes_on_moving_it(app, keep, others_kept):
    others = [Transform().position for _ in range(others_kept)]
    view = keep(app.get(crate(app), Transform).position)
    for y in (0.0, 2.0, 4.0):
        view[1] = y
        assert (blocked(app, y=y), blocked(app, y=y - 2)) == ((True, True), (False, False))
    view[1] = 6.0
    del view, others
    assert blocked(app, y=6) == (True, True)


def test_a_timer_sees_what_the_tween_before_it_did(app):
    place, seen = app.get(crate(app), Transform), []
    app.after(0, lambda: seen.append(blocked(app)))
    app.tween(place, 0.01, y=5, then=lambda: seen.append(blocked(app, y=5)))
    app.after(0, lambda: seen.append(blocked(app)))
    app.step()
    assert seen == [(True, True), (True, True), (False, False)]


@pytest.mark.parametrize("as_processor", [False, True])
def test_what_animation_moves_is_seen(app, as_processor):
    class Watch(esper.Processor):
        def process(self, dt):
            seen.append(blocked(app, y=place.y))

    entity, seen = crate(app), []
    place, rise = app.get(entity, Transform), Track("crate", "position", [0, 1], [(0, 0, 0), (0, 300, 0)])
    app.add(entity, Name("crate"), animator := Animator([Clip("rise", [rise])]))
    animator.play("rise")
    app.on_update(lambda dt: seen.append(blocked(app, y=place.y)))
    app.on_fixed_update(lambda dt: seen.append(blocked(app, y=place.y)))
    if as_processor:
        esper.add_processor(AnimationSystem(), 1)
    esper.add_processor(Watch())
    app.run(frames=4)
    assert place.y > 10
    assert set(seen) == {(True, True)}


def test_what_physics_moves_is_seen_with_what_it_carries(app, scenery):
    app.physics.gravity = (0, 0, 0)
    ball = app.spawn(Body(velocity=(0, 120, 0), damping=0), Collider.sphere(0.5))
    hero = app.spawn(Transform((0, -20, 0)), Character(walk=(120, 0, 0)))
    crate(app, (-9, 0, 0), ball), crate(app, (0, -9, 0), hero)
    for frame in range(1, 4):
        app.step()
        assert app.physics.raycast((2 * frame, -19, 9), (0, 0, -1)).entity == hero
        assert app.physics.within((2 * frame - 2, -19, 0), 0.5) == []
        assert blocked(app, -9, 2 * frame) == blocked(app, 2 * frame, -29) == (True, True)


@pytest.mark.parametrize("dice", range(3), indirect=True)
def test_after_any_changes_rays_meet_each_collider_where_it_is(app, dice):
    app.spawn_many(np.arange(600)[:, None] * (2, 0, 0) - (0, 5000, 0), Collider.box(1))
    balls = []
    for turn in range(150):
        one = balls[dice.integers(len(balls))] if len(balls) > 5 else None
        match dice.integers(6) if one else 0:
            case 0:
                place = Transform(dice.uniform(-50, 50, 3), parent=one)
                balls.append(app.spawn(place, Collider.sphere(0.2, offset=(0, 0.5, 0))))
            case 1:
                app.destroy(one)
                balls = list(filter(app.exists, balls))
            case 2:
                app.get(one, Transform).parent = dice.choice([None, *(other for other in balls if other < one)])
            case 3:
                app.get(one, Transform).rotation = dice.normal(size=4)
            case 4:
                app.get(one, Transform).position[dice.integers(3)] += 3
            case 5:
                app.step()
        for ball in balls if turn % 3 else ():
            middle = (app.get(ball, Transform).world_matrix @ (0, 0.5, 0, 1))[:3]
            hit = app.physics.raycast(np.add(middle, (0, 0, 0.5)), (0, 0, -1))
            assert (hit.entity, hit.distance) == (ball, pytest.approx(0.3, abs=1e-3))
            assert app.physics.within(middle, 0.1) == [ball]
            assert app.physics.raycast(middle, (0, 1, 0), 0.3, ignore=ball) is None


def test_a_broken_transform_is_named_by_a_query_which_works_again_once_it_is_mended(app):
    place = app.get(crate(app), Transform)
    blocked(app)
    place.position[0] = np.nan
    for query in (app.physics.raycast, app.lighting.between) * 2:
        with pytest.raises(UsageError, match="has NaN"):
            query((0, 0, 9), (0, 0, -1))
    place.x = 3
    assert blocked(app, x=3) == (True, True)


def test_physics_extracts_nothing_and_a_push_changes_no_draw(app):
    app.spawn(Model(Mesh.box()), body := Body())
    app.world.sync()
    drawables, before = app.world.drawables, app.world.drawables.revision
    body.push((1, 0, 0))
    app.step()
    app.physics.raycast((0, 0, 9), (0, 0, -1))
    assert drawables.revision == before
    app.world.sync()
    assert drawables.revision > drawables.structure == before


def test_light_queries_extract_only_after_a_change(app, monkeypatch):
    place, extracted = app.get(crate(app), Transform), []
    blocked(app)
    monkeypatch.setattr(app.world.drawables, "extract", lambda touched, moved: extracted.append(len(moved)))
    for _ in range(3):
        app.lighting.at(place.position)
    place.x = 1
    for _ in range(3):
        app.lighting.at(place.position)
    assert extracted == [1]


@pytest.mark.parametrize("dice", range(3), indirect=True)
def test_one_ray_answers_as_many_do(app, dice):
    def anywhere():
        return dice.uniform(-6, 6, 3), dice.uniform(0, 360, 3), dice.uniform(0.5, 2, 3) * dice.choice([1, -1])

    def spawn(number):
        material = Material((1, 0.5, 0.2), transmission=0.9) if number % 7 == 0 else Material()
        proxy = [ProxyMesh(Mesh.box(1.5))] * (number % 5 == 0)
        return app.spawn(Transform(*anywhere()), Model(Mesh.torus(segments=8), material), ShadowCaster(), *proxy)

    entities, rays = list(map(spawn, range(60))), Rays(app.world)
    for entity in entities[:24]:
        place = app.get(entity, Transform)
        place.position, place.rotation, place.scale = anywhere()
        app.world.sync()
        origins, ways, distances = dice.uniform(-7, 7, (20, 3)), dice.normal(size=(20, 3)), dice.uniform(0, 20, 20)
        ways /= np.linalg.norm(ways, axis=1, keepdims=True)
        ignored = [app.world.hierarchy.rows[one] for one in dice.choice(entities, 6)]
        together = rays.transmittance(origins, ways, distances, ignored_rows=ignored)
        each = zip(origins.tolist(), ways.tolist(), distances.tolist(), strict=True)
        assert np.allclose([rays.along(*ray, ignored, 1) for ray in each], together)


def test_a_body_s_velocity_is_physics_own_until_it_is_assigned_or_taken_away(app):
    entity = app.spawn(body := Body(damping=0, spin=(0, 90, 0)), Collider.sphere(0.5))
    app.run(seconds=1)
    copies = copy.copy(body), pickle.loads(pickle.dumps(body))
    assert copies == (body, body)
    body.mass = 2
    app.run(seconds=1)
    assert (body.velocity[1], copies[0].velocity[1]) == pytest.approx((-19.62, -9.81), abs=0.01)
    body.velocity = (0.1, 0, 0)
    app.physics.within((0, 0, 0), 1)
    assert (body.velocity, body.spin) == ((0.1, 0, 0), pytest.approx((0, 90, 0), abs=0.01))
    app.run(seconds=1)
    app.destroy(entity)
    app.spawn(Body(), Collider.sphere(0.5))
    app.step()
    assert body.velocity == pytest.approx((0.1, -9.81, 0), abs=0.01)


@pytest.mark.parametrize("sleepers", [0, 9])
def test_a_handler_that_comes_late_hears_the_speed_of_a_collision(app, sleepers):
    app.physics.gravity, speeds = (0, 0, 0), []
    app.spawn_many(np.arange(sleepers + 1)[:, None] * (0, 3, 0), Body(), Collider.sphere(0.5))
    app.spawn(Transform((-21, 0, 0)), Body(velocity=(4, 0, 0), damping=0), Collider.sphere(0.5))
    app.run(seconds=4)
    app.on(Collided)(lambda event: speeds.append(event.speed))
    app.run(seconds=2)
    assert speeds == [pytest.approx(4, abs=0.01)]


@pytest.mark.parametrize("scale", [(1, -1, 1), (-1, 1, 1), (-1, -1, 1)])
def test_a_mirrored_body_keeps_its_rotation(app, scale):
    app.spawn(place := Transform(rotation=(10, 20, 30), scale=scale), Body(), Collider.box(1))
    for _ in range(3):
        app.step()
        assert place.angles == pytest.approx((10, 20, 30), abs=1e-3)


@pytest.mark.parametrize(
    ("step_ms", "rest_ms", "scale", "frame_ms", "speed"),
    [(1, 100, 1, 107, 1), (8, 10, 1, 20, 1), (25, 5, 1, 30, 0.55), (200, 5, 1, 205, 0.08), (5, 5, 10, 35, 0.28)],
)
def test_slow_fixed_steps_slow_the_game_and_not_the_frames(step_ms, rest_ms, scale, frame_ms, speed):
    clock, elapsed, frames = Clock(), 0.25, []
    clock.scale, pace = scale, Pace(clock)
    for _ in range(100):
        dt, steps = clock.advance(pace.affordable(elapsed))
        pace.note(steps, steps * step_ms / 1000)
        frames.append((dt / scale, elapsed := (steps * step_ms + rest_ms) / 1000))
    played, waited = np.mean(frames[20:], axis=0)
    assert (1000 * waited, played / waited) == pytest.approx((frame_ms, speed), rel=0.05)
