"""Tweens of transforms, which are batched, among timers and other tweens, which are not."""

import gc
import weakref
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine import Transform, UsageError


@dataclass
class Point:
    x: float = 0.0
    y: float = 0.0


either = pytest.mark.parametrize("kind", [Transform, Point])


def test_a_crowd_of_tweens_each_keeps_its_own_ease_and_time(app):
    shares = {"linear": 0.25, "smooth": 0.15625, "in": 0.015625, "out": 0.578125, "back": 0.8171875, np.sqrt: 0.5}
    crowd = {ease: Transform() for ease in shares}
    for ease, transform in crowd.items():
        app.tween(transform, 4, z=8, scale=(1, 2, 3), rotation=(0, 160, 0), ease=ease)
    app.tween(quick := Transform(), 0.3, position=(0.1, 0.2, 0.3))
    app.step(0.5), app.step(0.5)
    for ease, share in shares.items():
        expected = Transform((0, 0, 8 * share), (0, 160 * share, 0), (1, 1 + share, 1 + 2 * share))
        assert_allclose(crowd[ease].matrix, expected.matrix, atol=1e-9)
    assert quick.position.tolist() == [0.1, 0.2, 0.3]


@either
def test_a_newer_tween_takes_only_its_own_fields(app, kind):
    older = app.tween(subject := kind(), 4, x=4, y=4, ease="linear")
    app.step(1)
    app.tween(subject, 1, y=-1)
    app.step(1), app.step(1)
    assert (subject.x, subject.y, older.done) == (3, -1, False)
    app.tween(subject, 9, x=50)
    app.tween(subject, 0, x=0)
    app.step(0), app.step(1)
    assert (subject.x, older.done) == (0, True)


@either
@pytest.mark.parametrize("how", ["cancel", "function", "owner", "scene"])
def test_every_way_of_stopping_a_tween(app, kind, how):
    app.switch_scene(lambda: None)
    subject, owner, calls = kind(), app.spawn(), []
    tween = app.tween(subject, 2, x=2, ease="linear", owner=owner, then=calls.clear)
    with app.lasting():
        app.tween(bystander := kind(), 2, x=2)
    app.step(1)
    calls.append("kept")
    {
        "cancel": tween.cancel,
        "function": lambda: app.cancel(calls.clear),
        "owner": lambda: app.destroy(owner),
        "scene": lambda: app.switch_scene(lambda: None),
    }[how]()
    app.step(5)
    assert (subject.x, tween.done, calls, bystander.x) == (1, True, ["kept"], 2)


@either
def test_a_pause_holds_all_but_the_tweens_that_ignore_it(app, kind):
    held, free, instant = kind(), kind(), kind()
    app.tween(held, 4, x=4, ease="linear")
    app.tween(free, 4, x=4, ease="linear", when_paused=True)
    app.time.scale = 2
    app.step(1)
    app.time.paused, held.x = True, 7
    app.tween(instant, 0, x=1)
    app.step(1)
    assert (held.x, free.x, instant.x) == (7, 2, 0)


@either
def test_timers_and_tweens_act_in_the_order_that_they_were_made(app, kind):
    subjects, seen = [Transform(), kind(), Transform()], []

    def look():
        seen.append([subject.x for subject in subjects])

    app.after(1, look)
    app.tween(subjects[0], 2, x=2, ease="linear")
    app.tween(subjects[1], 1, x=1, then=look)
    app.after(1, look)
    app.tween(subjects[2], 1, x=1, then=look)
    app.step(1)
    assert seen == [[0, 0, 0], [1, 1, 0], [1, 1, 0], [1, 1, 1]]


@either
def test_a_tween_that_is_started_at_the_end_of_another_waits_for_the_next_step(app, kind):
    subject = kind()
    app.tween(subject, 1, x=1, then=lambda: app.tween(subject, 2, x=5, ease="linear"))
    assert [(app.step(1), subject.x)[1] for _ in range(4)] == [1, 3, 5, 5]


def test_a_finished_tween_lets_go_of_its_subject(app):
    app.tween(point := Point(), 1, x=1)
    held = weakref.ref(point)
    del point
    app.step(1)
    gc.collect()
    assert held() is None


def test_an_ease_that_gives_nan_is_refused(app):
    app.tween(transform := Transform(), 2, x=1, ease=lambda t: np.nan)
    with pytest.raises(UsageError, match="finite"):
        app.step(1)
    assert transform.x == 0


@pytest.mark.parametrize(
    ("start", "goal", "half_way"),
    [(180, 270, 225), (270, 180, 225), (170, -170, 180), (270, 360, 315), (0, 180, 90), (0, -180, -90), (10, 80, 45)],
)
def test_a_yaw_turns_the_short_way(app, start, goal, half_way):
    app.tween(door := Transform(rotation=(0, start, 0)), 1, yaw=goal, ease="linear")
    for wanted in (half_way, goal):
        app.run(seconds=0.5)
        assert (door.yaw - wanted + 180) % 360 == pytest.approx(180)
