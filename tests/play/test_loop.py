import gc
import os
import subprocess
import sys
import weakref
from dataclasses import dataclass

import esper
import numpy as np
import pytest

from engine import (
    Animator,
    App,
    Camera,
    Clip,
    LightSource,
    Material,
    Mesh,
    Model,
    Name,
    Particles,
    Sound,
    Track,
    Transform,
    UsageError,
)


@dataclass
class Score:
    points: float = 0


def test_fixed_steps_keep_pace_with_any_frame_rate(app):
    ticks = []
    app.on_fixed_update(ticks.append)
    for dt in [1 / 144] * 144 + [1 / 20] * 20 + [1 / 60] * 60:
        app.step(dt)
    assert ticks == [1 / 60] * 180
    assert (app.time.now, app.time.frame) == (pytest.approx(3), 224)


def test_systems_run_in_order(app):
    order = []

    class Mine(esper.Processor):
        def process(self, dt):
            order.append("processor")

    app.on_update(late=True)(lambda dt: order.append("late"))
    app.on_fixed_update(lambda dt: order.append("fixed"))
    esper.add_processor(Mine())
    app.on_update(lambda dt: order.append("update"))
    app.after(0, lambda: order.append("timer"))
    app.step()
    assert order == ["timer", "update", "processor", "fixed", "late"]


def test_pause_and_time_scale(app):
    game, real, fixed = [], [], []
    app.on_update(game.append)
    app.on_update(real.append, when_paused=True)
    app.on_fixed_update(fixed.append)
    app.time.scale = 0.5
    app.step(0.1)
    app.time.paused = True
    app.step(0.1)
    assert (game, real, len(fixed), app.time.now) == ([0.05], [0.1, 0.1], 3, 0.05)


def test_timers(app):
    calls, owner = [], app.spawn()
    app.after(0.5, lambda: calls.append("once"))
    app.after(0.5, lambda: calls.append("cancelled")).cancel()
    app.after(0.5, lambda: calls.append("orphan"), owner=owner)
    beat = app.every(0.2, lambda: calls.append("beat"))
    app.destroy(owner)
    app.run(seconds=0.6)
    assert calls == ["beat", "beat", "once", "beat"]
    app.step(0.4)
    beat.cancel()
    app.step(1)
    assert calls.count("beat") == 5


def test_tweens_move_numbers_vectors_colours_and_rotations(app):
    transform, material, score, done = Transform(), Material("black"), Score(), []
    app.tween(transform, 1, position=(2, 0, 0), rotation=(0, 90, 0), scale=3, then=lambda: done.append(1))
    app.tween(material, 1, color="red", ease="linear")
    app.tween(score, 1, points=10, ease=lambda t: t * t)
    app.run(seconds=0.5)
    assert np.allclose(transform.matrix, Transform((1, 0, 0), (0, 45, 0), 2).matrix)
    assert (material.color, score.points, done) == (pytest.approx((0.5, 0, 0, 1)), pytest.approx(2.5), [])
    app.run(seconds=1)
    assert (transform.x, material.color, done) == (2, (1, 0, 0, 1), [1])


def test_a_newer_tween_takes_over_and_an_overshoot_stays_in_range(app):
    light = LightSource.point(intensity=10)
    older = app.tween(light, 2, intensity=100)
    app.tween(light, 1, intensity=0, ease="back")
    app.run(seconds=2)
    assert (older.done, light.intensity) == (True, 0)


def test_events_reach_handlers_of_their_bases_until_cancelled(app):
    class Bonus(Score):
        pass

    heard = []
    app.on(Score)(heard.append)
    app.emit(Bonus(3))
    app.emit("something else")
    app.cancel(heard.append)
    app.emit(Score(4))
    assert heard == [Bonus(3)]


def test_a_scene_takes_all_that_it_made_with_it(app):
    calls, made = [], {}
    camera = app.spawn(Camera())
    app.on_update(lambda dt: calls.append("outside"))

    class Mine(esper.Processor):
        def process(self, dt):
            calls.append("processor")

    def level():
        score = Score()
        made["score"] = weakref.ref(score)
        app.camera = app.spawn(score, Camera(), Particles(burst=5))
        app.on_update(lambda dt: calls.append(score.points))
        app.on(str)(calls.append)
        app.every(0.001, lambda: calls.append("timer"))
        app.tween(score, 9, points=1)
        esper.add_processor(Mine())
        app.audio.play(Sound.tone(), loop=True)
        with app.lasting():
            made["kept"] = app.spawn()
        app.time.scale = 2

    app.switch_scene(level)
    app.step()
    app.time.paused = True
    app.switch_scene(lambda name: made.update(sign=app.spawn(Name(name))), "title")
    calls.clear()
    app.step()
    app.emit("event")
    gc.collect()
    assert (calls, app.camera, app.audio.voices, app.time.scale) == (["outside"], None, [], 1)
    assert list(app.world.entities) == [camera, made["kept"], made["sign"]]
    assert made["score"]() is None


def test_a_switch_waits_for_the_end_of_the_step(app):
    seen = []

    def level():
        entity = app.spawn()
        app.on_update(lambda dt: app.switch_scene(lambda: seen.append(app.exists(entity))))
        app.on_update(lambda dt: seen.append(app.exists(entity)))

    app.switch_scene(level)
    app.run(frames=2)
    assert seen == [True, False]


def test_run_ends_on_quit_and_closes(app):
    app.after(1, app.quit)
    app.run()
    assert (app.time.frame, app.running) == (60, False)
    with pytest.raises(UsageError, match="closed"):
        app.step()


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_exception_closes_the_app_and_is_raised(error):
    worlds, app = esper.list_worlds(), App(headless=True)

    @app.on_update
    def fail(dt):
        raise error

    with pytest.raises(error):
        app.run()
    assert esper.list_worlds() == worlds


def test_two_apps_keep_apart(app):
    with App(headless=True) as other:
        seen = []
        app.spawn(Score(1))
        other.spawn(Score(2))
        for one in (app, other):
            one.on_update(lambda dt: seen.extend(score.points for _, score in esper.get_component(Score)))
        other.input.press("w")
        app.step()
        other.step()
        assert (seen, app.input.held("w"), other.input.held("w")) == ([1, 2], False, True)


def test_each_survives_spawning_and_destroying(app):
    first, second, third = (app.spawn(Score(points)) for points in range(3))
    visited = []
    for entity, score, transform in app.each(Score, Transform):
        visited.append((entity, score.points, transform.x))
        app.destroy(second)
        app.spawn(Score())
    assert visited == [(first, 0, 0), (third, 2, 0)]


def test_many_entities_are_spawned_and_moved_as_arrays(app):
    turns = [(10, 20, 30), (0, 90, 0), (-40, 200, 5), (0, 0, 0)]
    entities = app.spawn_many(np.eye(4, 3), Model(Mesh.box()), rotations=turns, scales=[1, 2, 3, 4])
    many = app.transforms(entities[::-1])
    many.positions += (0, 0, 10)
    many.positions[:, 1] = [4, 3, 2, 1]
    many.scales[0] *= 2
    expected = zip([(1, 1, 10), (0, 2, 10), (0, 3, 11), (0, 4, 10)], turns, [1, 2, 3, 8], strict=True)
    for entity, numbers in zip(entities, expected, strict=True):
        assert np.allclose(app.get(entity, Transform).matrix, Transform(*numbers).matrix)
    first, second = (app.get(entity, Model) for entity in entities[:2])
    first.visible = False
    assert second.visible and first.material is second.material


def test_a_headless_game_loads_no_graphics_physics_or_audio():
    program = (
        "import sys, engine; app = engine.App(headless=True); app.run(frames=2);"
        "print([name for name in sys.modules if name.split('.')[0] in ('pyglet', 'rapier3d', 'embreex', 'scipy')])"
    )
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    assert subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).strip() == "[]"


def test_a_saved_level_loads_and_its_clips_play_unless_paused(app, tmp_path):
    slide = Clip("slide", [Track("door", "position", [0, 2], [(0, 0, 0), (4, 0, 0)])])
    app.spawn(Transform(parent=app.spawn(Name("gate"), Animator([slide]))), Name("door"), Model(Mesh.box()))
    app.save(tmp_path / "level.glb")
    with App(headless=True) as other:
        door = other.get(other.find("door", other.load(tmp_path / "level.glb")), Transform)
        for _, animator in other.each(Animator):
            animator.play("slide")
        other.run(seconds=0.5)
        other.time.paused = True
        other.run(seconds=0.5)
        assert door.x == pytest.approx(1)


def test_the_drawing_systems_are_exported():
    from engine import ShadowMapSystem, SilhouetteSystem, StencilPassSystem, VolumeExtrusionSystem

    systems = (SilhouetteSystem, VolumeExtrusionSystem, StencilPassSystem, ShadowMapSystem)
    assert all(issubclass(system, esper.Processor) for system in systems)


def test_count_follows_spawning_and_destroying(app):
    first, _ = app.spawn(), app.spawn()
    assert app.count(Transform) == 2
    app.destroy(first)
    assert app.count(Transform) == 1


def test_loading_tells_its_progress(app, tmp_path):
    (tmp_path / "sail.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n")
    shares = []
    app.load(tmp_path / "sail.obj", progress=lambda share, doing: shares.append(share))
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_new_title_reaches_the_open_window(app, monkeypatch):
    monkeypatch.setattr(app.renderer.window, "set_caption", (captions := []).append)
    app.title = "Level two"
    assert captions == ["Level two"]
