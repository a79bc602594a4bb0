"""Clips, animators and the system that plays them."""

import copy

import esper
import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import Model, Morph, Name, Transform, UsageError
from engine.assets.clips import Clip, Track
from engine.components.animator import Animator
from engine.geometry.rotations import slerp
from engine.levels.loading import load
from engine.systems.simulation.animation import AnimationSystem

from .gltf_files import character, entity, part, world_corners

SLIDE = Clip("slide", [Track("limb", "position", [0, 2], [(0, 0, 0), (8, 0, 0)])])
RISE = Clip("rise", [Track("limb", "position", [0], [(0, 4, 0)])])
GROW = Clip("grow", [Track("limb", "scale", [0], [3])])


@pytest.fixture
def step(world):
    return AnimationSystem(world).process


def puppet(world, *clips):
    animator, limb = Animator(clips), Transform((0, 0, 1))
    limb.parent = world.spawn(Transform(), animator)
    world.spawn(limb, Name("limb"), Morph(np.zeros(6)))
    return animator, limb


def same_turn(transform, degrees):
    assert_allclose(transform.matrix[:3, :3], Transform(rotation=degrees).matrix[:3, :3], atol=1e-6)


@pytest.mark.parametrize(
    ("how", "expected"),
    [("step", [0, 0, 0, 8, 8, 2]), ("linear", [0, 0, 2, 8, 5, 2]), ("cubic", [0, 0, 1.1875, 8, 5.083, 2])],
)
def test_interpolation_and_holding_at_both_ends(world, step, how, expected):
    track = Track("limb", "position", [1, 3, 4], [(0, 0, 0), (8, 0, 0), (2, 0, 0)], how)
    animator, limb = puppet(world, Clip("move", [Track(None, "scale", [0, 9], [1, 1]), track]))
    found = []
    for time in (0, 1, 1.5, 3, 3.5, 7):
        animator.play("move", time=time)
        step(0)
        found.append(limb.x)
    assert_allclose(found, expected, atol=1e-3)


def test_rotations_turn_evenly_the_short_way(world, step):
    keys = [Transform(rotation=(0, 10, 0)).rotation.copy(), -Transform(rotation=(0, 170, 0)).rotation]
    animator, limb = puppet(world, Clip("turn", [Track("limb", "rotation", [0, 1], keys)]))
    animator.play("turn")
    step(0.25)
    same_turn(limb, (0, 50, 0))


@pytest.mark.parametrize("end", [(0, 360, 0), (20, 30, 40)])
def test_keys_in_degrees_mean_what_they_do_to_a_transform(world, step, end):
    animator, limb = puppet(world, Clip("spin", [Track("limb", "rotation", [0, 1], [(0, 0, 0), end])]))
    animator.play("spin")
    step(share := 0.6 if end[1] == 360 else 1)
    same_turn(limb, np.multiply(end, share))


def test_looping_speed_pausing_and_finishing(world, step):
    animator, limb = puppet(world, SLIDE)
    animator.play("slide", speed=2)
    step(1.25)
    assert (animator.time, limb.x, animator.finished) == (0.5, 2, False)
    animator.play("slide", loop=False)
    assert animator.time == 0.5, "playing what is playing carries on"
    animator.paused = True
    step(1)
    assert limb.x == 2
    animator.paused = False
    step(9)
    assert (limb.x, animator.finished, animator.playing) == (8, True, "slide")
    animator.play("slide", loop=False, speed=-1)
    step(0.5)
    assert (limb.x, animator.finished) == (6, False)
    step(2)
    assert (limb.x, animator.finished) == (0, True)


def test_a_cross_fade_blends_two_running_clips_and_can_be_interrupted(world, step):
    animator, limb = puppet(world, SLIDE, RISE, GROW)
    animator.play("slide")
    step(0.5)
    animator.play("rise", fade=2)
    step(0.5)
    assert_allclose(limb.position, (3, 1, 0))
    animator.play("grow", fade=1)
    step(0)
    assert_allclose(limb.position, (3, 1, 0), err_msg="no jump")
    step(0.5)
    assert_allclose([*limb.position, *limb.scale], (1.5, 1, 0.5, 2, 2, 2))
    step(0.5)
    assert_allclose([*limb.position, *limb.scale], (0, 0, 1, 3, 3, 3))


def test_a_fade_between_rotations_goes_the_short_way(world, step):
    clips = [Clip(str(yaw), [Track("limb", "rotation", [0], [(0, yaw, 0)])]) for yaw in (170, -170)]
    animator, limb = puppet(world, *clips)
    animator.play("170").play("-170", fade=1)
    step(0.5)
    same_turn(limb, (0, 180, 0))


def test_stopping_returns_to_rest_and_lets_go(world, step):
    animator, limb = puppet(world, RISE)
    animator.play("rise")
    step(0)
    animator.stop(fade=1)
    step(0.5)
    assert_allclose(limb.position, (0, 2, 0.5))
    step(0.5)
    assert_allclose(limb.position, (0, 0, 1))
    limb.x = 5
    step(1)
    assert (limb.x, animator.playing) == (5, None)


def test_many_morph_weights_and_a_swapped_array(world, step):
    animator, _ = puppet(world, Clip("face", [Track("limb", "weights", [0, 2], [np.zeros(6), np.arange(6)])]))
    animator.play("face")
    step(0.5)
    (morph := part(world, "limb", Morph)).weights = np.ones(6)
    step(0.5)
    assert_allclose(morph.weights, np.arange(6) / 2)


def test_a_crowd_shares_clips_but_not_poses(world, step):
    crowd = [puppet(world, SLIDE, RISE) for _ in range(30)]
    for number, (animator, _) in enumerate(crowd):
        animator.play("slide", time=number / 20)
        if number % 2:
            animator.play("slide" if number % 3 else "rise", fade=1, time=0)
    step(0.5)
    alone = np.arange(30) / 5 + 2
    expected = [x if n % 2 == 0 else (x + 2 * bool(n % 3)) / 2 for n, x in enumerate(alone)]
    assert_allclose([limb.x for _, limb in crowd], expected)


def by_the_specification(track, time):
    """glTF 2.0, appendix C."""
    key = np.searchsorted(track.times, time, "right") - 1
    if not 0 <= key < len(track.times) - 1 or track.interpolation == "step":
        return track.values[max(key, 0)]
    span = track.times[key + 1] - track.times[key]
    t, (start, end) = (time - track.times[key]) / span, track.values[key : key + 2]
    if track.interpolation == "linear":
        return slerp(start, end, t) if track.channel == "rotation" else (1 - t) * start + t * end
    leaving, arriving = span * track.tangents[key, 1], span * track.tangents[key + 1, 0]
    value = np.dot(
        [2 * t**3 - 3 * t**2 + 1, t**3 - 2 * t**2 + t, 3 * t**2 - 2 * t**3, t**3 - t**2],
        [start, leaving, end, arriving],
    )
    return value / np.linalg.norm(value) if track.channel == "rotation" else value


def random_clip(dice, name):
    """Some tracks share their times, some keys coincide, and some numbers never change."""
    timelines, tracks = [np.sort(dice.integers(0, 9, dice.integers(1, 7))) / 4 for _ in range(2)], []
    for channel, width in (("position", 3), ("rotation", 4), ("scale", 3), ("weights", 6)):
        times, how = timelines[dice.integers(2)], str(dice.choice(["step", "linear", "cubic"]))
        values = np.where(dice.random(width) < dice.choice([0, 0.5, 1]), 0.7, dice.normal(size=(len(times), width)))
        if channel == "rotation":
            values /= np.linalg.norm(values, axis=1, keepdims=True)
        tangents = dice.normal(size=(len(times), 2, width)) * dice.integers(2) if how == "cubic" else None
        tracks.append(Track("limb", channel, times, values, how, tangents=tangents))
    return Clip(name, tracks)


def test_a_crowd_that_keeps_changing_clips_follows_the_specification(world, step):
    dice = np.random.default_rng(0)
    clips = [random_clip(dice, str(number)) for number in range(150)]
    crowd = [puppet(world, *clips) for _ in range(8)]
    for _ in range(60):
        for animator, _ in crowd:
            if not animator.playing or dice.random() < 0.4:
                animator.play(str(dice.integers(150)), speed=dice.integers(-2, 3), loop=bool(dice.integers(2)))
        step(dice.choice([0.25, dice.random()]))
        for (animator, limb), morph in zip(crowd, world.all(Morph).values(), strict=True):
            expected = [by_the_specification(one, animator.time) for one in animator.clip(animator.playing).tracks]
            expected[1] = expected[1] * np.sign(expected[1] @ limb.rotation)
            found = [*limb.position, *limb.rotation, *limb.scale, *morph.weights]
            assert_allclose(found, np.concatenate(expected), atol=1e-9)


def test_a_rotation_between_equal_keys_lies_exactly_still(world, step):
    keys = [(10, 20, 30), (10, 20, 30), (0, 50, 0)]
    animator, limb = puppet(world, Clip("wait", [Track("limb", "rotation", [0, 9, 10], keys)]))
    animator.play("wait")
    assert len({(step(0.37), limb.rotation.tobytes()) for _ in range(20)}) == 1


def test_a_track_that_never_changes_still_replaces_what_the_game_wrote(world, step):
    animator, limb = puppet(world, RISE)
    animator.play("rise")
    step(0.1)
    limb.y = 9
    step(0.1)
    assert limb.y == 4


@pytest.mark.parametrize("loop", [True, False])
@pytest.mark.parametrize("time", [-2.5, -2, 0, 2, 4, 4.5])
def test_playing_up_to_a_time_is_the_same_as_jumping_to_it(world, step, loop, time):
    animator, _ = puppet(world, SLIDE)
    animator.play("slide", loop=loop, speed=time, time=0)
    step(1)
    assert animator.time == Animator([SLIDE]).play("slide", loop=loop, time=time).time


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy])
def test_copies_of_an_animator_play_by_themselves(world, step, copied):
    original = Animator([Clip("slide", [Track(None, "position", [0, 2], [(0, 0, 0), (8, 0, 0)])])])
    original.play("slide", time=0.5)
    first, second = (world.spawn(Transform(), copied(original)) for _ in range(2))
    world.get(second, Animator).paused = True
    step(1)
    assert (world.get(first, Transform).x, world.get(second, Transform).x, original.time) == (6, 2, 0.5)


def test_targets_that_are_destroyed_or_given_new_transforms(world, step):
    door = world.spawn(Transform())
    animator, _ = puppet(world, Clip("both", [*SLIDE.tracks, Track(door, "scale", [0], [2])]))
    animator.play("both")
    step(0.5), step(0.5)
    world.destroy(entity(world, "limb"))
    esper.add_component(door, fresh := Transform())
    bystanders = [Transform() for _ in range(9)]
    step(0.5)
    assert fresh.scale.tolist() == [2, 2, 2]
    assert all(np.array_equal(one.matrix, np.eye(4)) for one in bystanders)


def test_mistakes_are_named(world, step):
    typo = Clip("typo", [Track("limp", "scale", [0], [2])])
    animator, _ = puppet(world, SLIDE, typo, Clip("face", [Track("limb", "weights", [0], [1])]))
    with pytest.raises(UsageError, match="no clip named 'Slid': did you mean 'slide'"):
        animator.play("Slid")
    with pytest.raises(UsageError, match="did you mean 'speed'"):
        animator.sped = 2
    for name, message in (("typo", "did you mean 'limb'"), ("face", "1 weights a key.*has 6")):
        animator.play(name)
        with pytest.raises(UsageError, match=message):
            step(0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("postion", [0], [(0, 0, 0)]), "did you mean 'position'"),
        (("position", [1, 0], [(0, 0, 0)] * 2), "rising order"),
        (("position", [0, 1], [(0, 0, 0)]), "2 times"),
        (("position", [0], [(0, 0)]), "needs 3 numbers"),
        (("position", [0], [(0, 0, np.nan)]), "NaN"),
        (("rotation", [0], [(0, 0, 0, 0)]), "all zeros"),
    ],
)
def test_wrong_tracks(arguments, message):
    with pytest.raises(UsageError, match=message):
        Track("limb", *arguments)


@pytest.fixture
def path(tmp_path):
    return character().write(tmp_path / "character.glb")


def test_a_loaded_skin_bends_and_carries_what_is_on_its_bones(world, step, path):
    animator = world.get(load(world, path), Animator)
    assert animator.clips == ["bend", "flex", "leap"]
    sword = world.spawn(Transform((3, 0, 0), parent=entity(world, "elbow")))
    animator.play("bend", time=1)
    step(0)
    sleeve, _ = world.hierarchy.children(entity(world, "arm"))
    assert_allclose(world_corners(world, sleeve), [[(0, 0, 0), (1, 1, 0), (0, 1, 0)]], atol=1e-6)
    assert_allclose(world.get(sword, Transform).world_position, (1, 3, 0), atol=1e-6)


def test_loaded_morphs_reach_every_part(world, step, path):
    world.get(load(world, path), Animator).play("flex")
    step(0.5)
    assert [world_corners(world, one)[0, 2, 2] for one in world.hierarchy.children(entity(world, "arm"))] == [
        0.25,
        5.25,
    ]


def test_loaded_cubic_keys_follow_their_tangents_and_the_bounds_follow_them(world, step, path):
    world.get(load(world, path), Animator).play("leap")
    step(1)
    # Halfway along a Hermite span of 2 s: the mean of the values, plus 2/8 of (leaving - arriving).
    assert_allclose(part(world, "shoulder", Transform).position, (5.75, -1.5, 0))
    world.sync()
    row = world.hierarchy.rows[world.hierarchy.children(entity(world, "arm"))[0]]
    assert_allclose(world.drawables.bounds.center[:, row], (6.75, -1, 0))


def test_two_loads_share_meshes_and_clips_with_their_own_poses(world, step, path):
    first, second = (world.get(load(world, path), Animator) for _ in range(2))
    first.play("flex", time=1), second.play("flex", time=2)
    step(0)
    assert first.clip("flex") is second.clip("flex")
    assert [world.get(arm, Morph).weights[0] for arm in world.named("arm")] == [0.5, 1]
    assert len({model.mesh for model in world.all(Model).values()}) == 4


def test_a_loaded_clip_fits_another_skeleton_by_name(world, step, path):
    borrowed = world.get(load(world, path), Animator).clip("bend")
    owner = world.spawn(Transform(), Animator([borrowed]).play("bend", time=1))
    world.spawn(bone := Transform(parent=owner), Name("elbow"))
    step(0)
    same_turn(bone, (0, 0, 90))


def test_nodes_and_clips_with_the_same_name_stay_apart(world, step, tmp_path):
    file = character()
    for entry in (*file.json["nodes"], *file.json["animations"][:2]):
        entry["name"] = "same"
    del file.json["animations"][2]["name"]
    animator = world.get(load(world, file.write(tmp_path / "same.glb")), Animator)
    assert animator.clips == ["same", "same#1", "2"]
    animator.play("same#1")
    step(0)
    assert sum(transform.scale[0] == 2 for transform in world.all(Transform).values()) == 1
