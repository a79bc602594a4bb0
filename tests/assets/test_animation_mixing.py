"""Blends, layers and events."""

import copy
import cProfile
import pstats

import esper
import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import (
    AnimationEvent,
    AnimationSystem,
    Animator,
    App,
    Clip,
    GnomonWarning,
    Name,
    Track,
    Transform,
    UsageError,
)

BONES = "hips", "chest", "hand"


def slide(name, seconds, distance, bones=BONES):
    return Clip(name, [Track(bone, "position", [0, seconds], [(0, 0, 0), (distance, 0, 0)]) for bone in bones])


def pose(name, channel, value, bones=BONES):
    return Clip(name, [Track(bone, channel, [0], [value]) for bone in bones])


CLIPS = (
    pose("idle", "position", (0, 0, 0)),
    slide("walk", 2, 4),
    slide("run", 1, 12),
    slide("chop", 1, -10),
    pose("guard", "position", (100, 0, 0)),
    pose("point", "position", (50, 0, 0), ["hand"]),
)


@pytest.fixture
def app():
    with App(headless=True) as app:
        yield app


def puppet(app, *more):
    animator, bones = Animator([*CLIPS, *more]), []
    animator.add_blend("move", {"run": 5, "idle": 0, "walk": 1})
    parent = app.spawn(animator)
    for name in BONES:
        bones.append(Transform((7, 0, 0), parent=parent))
        parent = app.spawn(bones[-1], Name(name))
    return animator, bones


def xs(bones):
    return pytest.approx([bone.x for bone in bones])


def heard(app):
    names = []
    app.on(AnimationEvent)(lambda event: names.append(event.name))
    return names


@pytest.mark.parametrize(
    ("blend", "cycle", "distance"), [(-1, 1, 0), (0.5, 2, 2), (1, 2, 4), (3, 1.5, 8), (4, 1.25, 10), (9, 1, 12)]
)
def test_a_blend_mixes_its_neighbours_in_step(app, blend, cycle, distance):
    animator, bones = puppet(app)
    animator.play("move").blend = blend
    app.step(1.25 * cycle)
    assert animator.time == pytest.approx(0.25)
    assert xs(bones) == [distance / 4] * 3


def test_a_blend_keeps_its_phase_as_its_number_changes_and_fades_like_a_clip(app):
    animator, bones = puppet(app)
    animator.blend = 1
    animator.play("move")
    app.step(0.5)
    animator.play("move").blend = 5
    app.step(0)
    assert xs(bones) == [3] * 3
    animator.play("guard", fade=0.5)
    app.step(0.25)
    assert xs(bones) == [53] * 3


def test_rotations_mix_the_short_way_in_blends_and_layers(app):
    turns = {"left": Transform(rotation=(0, 20, 0)).rotation.copy(), "right": -Transform(rotation=(0, 80, 0)).rotation}
    animator, bones = puppet(app, *(pose(name, "rotation", turn) for name, turn in turns.items()))
    animator.add_blend("aim", {"left": -1, "right": 1})
    animator.play("aim")
    animator.layer("hand").play("right").weight = 0.5
    app.step()
    assert_allclose([bone.yaw for bone in bones], [50, 50, 65])


def test_layers_cover_only_their_bones_in_order_and_by_weight(app):
    animator, bones = puppet(app)
    animator.play("walk", time=1, speed=0)
    upper = animator.layer("chest").play("guard")
    app.step()
    assert xs(bones) == [2, 100, 100]
    animator.layer().play("point")
    animator.layer("chest").weight = 0.5
    app.step()
    assert xs(bones) == [2, 51, 50]
    upper.stop()
    animator.layer(without="chest").play("guard")
    app.step()
    assert xs(bones) == [100, 2, 50]


def test_a_layer_leaves_other_bones_to_the_game_and_puts_its_own_back(app):
    animator, bones = puppet(app)
    layer = animator.layer("chest").play("guard")
    app.step()
    bones[0].x = 1
    app.step()
    assert xs(bones) == [1, 100, 100]
    layer.stop()
    app.step()
    assert xs(bones) == [1, 7, 7]


def test_play_once_fades_in_and_out_and_a_pause_holds_it(app):
    animator, bones = puppet(app)
    animator.play("guard")
    arm = animator.layer("hand").play_once("chop", fade=0.5)
    found = []
    for paused in (False, True, False, False, False, False, False):
        animator.paused = paused
        app.step(0.25)
        found.append(bones[2].x)
    assert_allclose(found, [48.75, 48.75, -5, -7.5, -10, 45, 100])
    assert arm.playing is None


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_has_its_own_layers(app, duplicate):
    animator, _ = puppet(app)
    animator.layer("hand").play("guard")
    twin = duplicate(animator)
    twin.layer("hand").play("chop")
    assert (animator.layer("hand").playing, twin.layer("hand").playing) == ("guard", "chop")


def test_a_crowd_is_posed_as_each_would_be_alone():
    def poses(seeds):
        with App(headless=True) as app:
            crowd, found = [(*puppet(app), np.random.default_rng(seed)) for seed in seeds], []
            for _ in range(60):
                for animator, _, chance in crowd:
                    player = [animator, animator.layer("chest"), animator.layer("hand")][chance.integers(3)]
                    player.blend, fade = chance.uniform(0, 5), chance.choice([0, 0.3])
                    name = chance.choice(["move", "chop", "point", "stop", "keep", "keep"])
                    if name != "keep":
                        player.stop(fade) if name == "stop" else player.play(name, fade=fade)
                app.step(0.1)
                found.append([[bone.x for bone in bones] for _, bones, _ in crowd])
            return np.array(found)

    assert_allclose(poses(range(4)), np.hstack([poses([seed]) for seed in range(4)]), atol=1e-9)


def test_a_step_makes_as_many_calls_for_a_crowd_that_blends_as_for_one(app):
    def calls():
        app.step()
        for _, animator in app.each(Animator):
            animator.blend += 2
        with cProfile.Profile() as profile:
            app.step()
        return pstats.Stats(profile).total_calls

    counts = []
    for more in (1, 40):
        for animator in [puppet(app)[0] for _ in range(more)]:
            animator.add_event("run", 0.9, "step")
            animator.play("move").layer("hand").play("guard")
        for _, animator in app.each(Animator):
            animator.blend = 0.5
        counts.append(calls())
    assert counts[0] == counts[1]


@pytest.mark.parametrize("steps", [1, 3, 10, 151])
@pytest.mark.parametrize(
    ("how", "expected"),
    [({}, "abcabcab"), ({"loop": False}, "abc"), ({"speed": -1}, "cbacbac"), ({"time": 0.25}, "bcabcab")],
)
def test_events_come_once_a_pass_and_in_order(app, steps, how, expected):
    (animator, _), names = puppet(app), heard(app)
    for time, name in ((1, "c"), (0, "a"), (0.25, "b")):
        animator.add_event("run", time, name)
    animator.play("run", **how)
    for _ in range(steps):
        app.step(2.5 / steps)
    assert "".join(names) == expected


def test_only_what_shows_most_has_events(app):
    (animator, _), names = puppet(app), heard(app)
    animator.play("move").blend = 2
    for clip, time in (("walk", 1), ("run", 0.5), ("chop", 0.5)):
        animator.add_event(clip, time, clip)
    app.run(seconds=1.75)
    animator.blend = 4
    animator.layer("hand").play_once("chop")
    app.run(seconds=0.4)
    animator.layer("hand").stop(0.3)
    animator.layer("chest").play("chop").weight = 0
    app.run(seconds=0.8)
    assert names == ["walk", "run"]


def test_a_jump_skips_events_and_a_destroyed_entity_has_none(app):
    (animator, _), names = puppet(app), heard(app)
    for time, name in ((0.2, "skipped"), (0.6, "fatal"), (0.7, "late")):
        animator.add_event("run", time, name)
    app.on(AnimationEvent)(lambda event: app.destroy(event.entity))
    animator.play("run")
    app.step(0.1)
    animator.time = 0.5
    app.step(0.3)
    assert names == ["fatal"]


def test_with_no_app_events_go_to_esper(world):
    animator, events = Animator([slide("run", 1, 1, [None])]), []
    animator.add_event("run", 0.5, "step")
    entity = world.spawn(Transform(), animator.play("run"))

    def handler(event):
        events.append(event)

    esper.set_handler("animation_event", handler)
    AnimationSystem(world).process(0.6)
    assert events == [AnimationEvent(entity, "step", "run")]


def test_a_blend_is_saved_as_its_strongest_clip(app, tmp_path):
    animator, _ = puppet(app)
    animator.play("move", time=0.25).blend = 2
    with pytest.warns(GnomonWarning, match="blends"):
        app.save(tmp_path / "world.glb")
    with App(headless=True) as later:
        later.load(tmp_path / "world.glb")
        assert [(one.playing, one.time) for _, one in later.each(Animator)] == [("walk", 0.5)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("animator.add_blend('go', {'wlak': 1})", "did you mean 'walk'"),
        ("animator.add_blend('go', ['walk', 'run'])", "a number for each clip"),
        ("animator.add_blend('go', {'walk': 1, 'run': 1})", "a different number"),
        ("animator.add_blend('run', {'walk': 1})", "as a clip is"),
        ("animator.play('mvoe')", "did you mean 'move'"),
        ("animator.blend = float('nan')", "finite"),
        ("animator.add_event('run', 3, 'step')", "at most 1,"),
        ("animator.layer(['hand'])", "must be a str"),
        ("animator.layer('hand').weight = 2", "at most 1"),
        ("animator.layer('hnad').play('run'); app.step()", "a layer moves 'hnad'.*did you mean 'hand'"),
    ],
)
def test_mistakes_are_named(app, line, message):
    with pytest.raises(UsageError, match=message):
        exec(line, {"app": app, "animator": puppet(app)[0]})
