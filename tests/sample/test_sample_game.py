"""The game, played headless through its keys."""

import numpy as np
import pytest

from engine import App, LightSource, Menu, Model, Text, Transform
from engine.gpu.program import Program
from game_sample.game import Game
from game_sample.heist.components import LIT, Caught, Crate, Escaped, Guard, Lamp, Search, Searchlight, Treasure
from game_sample.heist.levels import LEVELS, place
from game_sample.progress import Progress
from game_sample.quality import Sways

from .routes import WINNING, Go, Tap, Wait, play


def follow(game, route, dt=1 / 30):
    for _ in play(game.app, game.heist, route, dt):
        pass


def tap(game, *keys):
    for key in keys:
        game.app.input.tap(key)
        game.app.run(frames=2)


def words(game):
    return [text.text for _, text in game.app.each(Text) if text.visible]


def open_menu(game):
    return next((menu for _, menu in game.app.each(Menu) if menu.visible), None)


def test_every_level_is_won_from_the_title_by_keys_alone(game, data_folder):
    game.show_title()
    assert [button.enabled for button in open_menu(game).buttons[:3]] == [True, False, False]
    for level in LEVELS:
        tap(game, "enter")
        assert game.heist.level is level
        follow(game, WINNING[level.key])
        assert isinstance(game.heist.outcome, Escaped), (level.key, game.heist.outcome, game.heist.thief.transform)
        game.app.run(seconds=1.1)
    assert "The keep is bare!" in words(game)
    assert list(Progress(data_folder).records) == [level.key for level in LEVELS]
    tap(game, "escape")
    assert all(button.enabled for button in open_menu(game).buttons)


def test_standing_in_the_light_is_caught_and_can_be_retried(game):
    game.play(0)
    entities = len(list(game.app.each(Transform)))
    follow(game, [Go(16, 14), Wait(30)])
    assert game.heist.outcome == Caught("A guard saw you in the light.")
    game.app.run(seconds=1.1)
    assert "Caught!" in words(game)
    assert not game.progress.records
    tap(game, "enter")
    assert game.heist.outcome is None
    assert len(list(game.app.each(Transform))) == entities


@pytest.mark.parametrize("number", range(len(LEVELS)))
def test_the_start_is_safe(game, number):
    game.play(number)
    follow(game, [Wait(20)], dt=0.1)
    assert game.heist.outcome is None
    assert "Hidden" in words(game)


def test_a_guard_looks_straight_at_a_thief_in_the_dark(game):
    game.play(1)
    follow(game, [Wait(1), Go(21, 18), Go(21, 14), Tap("e"), Wait(18)])
    assert [lamp.burning for _, lamp in game.app.each(Lamp)].count(False) == 1
    assert game.heist.outcome is None
    assert not game.heist.thief.state.is_lit


def test_the_same_guard_catches_a_thief_who_leaves_the_lamp_burning(game):
    game.play(1)
    follow(game, [Wait(1), Go(21, 18), Go(21, 14)])
    assert game.heist.outcome is None
    follow(game, [Wait(18)])
    assert isinstance(game.heist.outcome, Caught)


def test_a_pushed_crate_is_cover_from_the_fire(game):
    game.play(1)
    game.heist.thief.transform.position = place(5, 4)
    follow(game, [Go(18, 8)])
    assert not game.heist.thief.state.is_lit
    for crate, _ in game.app.each(Crate):
        game.app.destroy(crate)
    follow(game, [Wait(game.heist.seconds + 3)])
    assert isinstance(game.heist.outcome, Caught)


def test_a_crate_turns_a_guard_back(game):
    game.play(2)
    _, guard, walker = next(game.app.each(Guard, Transform))
    next(game.app.each(Crate, Transform))[2].position = 10, 0.75, walker.z
    follow(game, [Wait(8)], dt=0.1)
    assert guard.way == -1
    assert walker.x < 9


@pytest.mark.parametrize(("x", "outcome"), [(14.6, Caught("The searchlight found you.")), (9.3, None)])
def test_the_searchlight_passes_glass_but_not_stone(game, x, outcome):
    game.play(2)
    game.heist.thief.transform.position = x, 0, 17.6
    follow(game, [Wait(10)])
    assert game.heist.outcome == outcome


def test_glass_colours_the_searchlight(game):
    game.play(2)
    _, searchlight, turntable = next(game.app.each(Searchlight, Transform))
    turntable.rotation = 0, 180, 0
    colors = game.app.lighting.colors([(14 + 0.1 * step, 0.5, 17.5) for step in range(-6, 7)], searchlight.beam)
    bright = colors[colors.max(axis=1) > LIT]
    assert len(bright) > 6
    assert (bright.min(axis=1) < 0.3 * bright.max(axis=1)).all()


def test_the_gate_is_shut_until_all_is_stolen(game):
    game.play(0)
    for guard, _ in game.app.each(Guard):
        game.app.destroy(guard)
    game.heist.thief.transform.position = place(10, 1)
    game.app.input.press("w")
    game.app.run(seconds=2)
    assert game.heist.outcome is None
    assert game.heist.thief.transform.z > 0
    assert len(list(game.app.each(Treasure))) == 3


def test_pause_stops_the_clock_and_its_options_are_saved(game, data_folder):
    game.quality.choice = "auto"
    game.play(0)
    tap(game, "escape")
    paused_at = game.heist.seconds
    tap(game, "down", "down", "enter", "left", "down", "left", "left", "down", "right")
    assert game.heist.seconds == paused_at
    assert game.app.graphics.samples == 1
    assert (game.app.audio.volume, game.app.audio.music_volume) == (0.95, 0.9)
    saved = Progress(data_folder)
    assert (saved.quality, saved.volume, saved.music) == ("lowest", 0.95, 0.9)
    tap(game, "escape")
    assert (open_menu(game).title, game.heist.seconds) == ("Paused", paused_at)
    tap(game, "escape")
    assert game.heist.seconds > paused_at


def test_a_rebound_key_is_prompted_for_and_works_after_a_restart(data_folder):
    with App(size=(96, 54), headless=True) as app:
        game = Game(app, Progress(data_folder), "lowest")
        game.play(1)
        tap(game, "escape", "down", "down", "enter", *["down"] * 7, "enter", "f", "escape", "escape")
        assert "WASD  move     F  put out\nR  retry     Escape  pause" in words(game)
    with App(size=(96, 54), headless=True) as app:
        game = Game(app, Progress(data_folder), "lowest")
        game.play(1)
        follow(game, [Wait(1), Go(21, 18), Go(21, 14), Tap("e"), Wait(7)])
        assert "F  Put out" in words(game)
        tap(game, "f")
        assert [lamp.burning for _, lamp in app.each(Lamp)].count(False) == 1


def test_a_key_that_is_taken_is_swapped_and_all_can_be_reset(game, data_folder):
    game.show_title()
    tap(game, "down", "down", "enter", "down", "down", "down", "enter", "r")
    assert [game.app.input.label(action) for action in ("move_forward", "retry")] == ["R", "W"]
    assert set(Progress(data_folder).bindings) == {"move_forward", "retry"}
    tap(game, *["down"] * 6, "right", "enter")
    assert [game.app.input.label(action) for action in ("move_forward", "retry")] == ["W", "R"]
    assert Progress(data_folder).bindings == {}


def glimpsed(game, at):
    """Show the thief to the storehouse's second guard for a moment, and take him away. Returns that guard."""
    game.play(1)
    app, thief = game.app, game.heist.thief.transform
    guard, start = [entity for entity, _ in app.each(Guard)][1], tuple(thief.position)
    thief.position = at
    for _ in play(app, game.heist, [Wait(3)], 1 / 30):
        if app.has(guard, Search):
            thief.position = start
            return guard
    raise AssertionError("he saw nothing")


def test_a_guard_searches_where_he_last_saw_the_thief_and_goes_back_to_his_round(game):
    seen_at = place(11, 8)
    guard = glimpsed(game, seen_at)
    app, walked = game.app, []
    for _ in play(app, game.heist, [Wait(25)], 1 / 30):
        if app.has(guard, Search):
            assert app.get(guard, Text).visible
            walked.append(tuple(app.get(guard, Transform).position))
    assert np.linalg.norm(np.subtract(walked, seen_at), axis=1).min() < 0.3
    assert np.linalg.norm(np.subtract(walked, place(11, 7)), axis=1).min() > 0.3, "he goes round the lamp"
    assert not app.has(guard, Search)
    assert tuple(app.get(guard, Transform).position) == pytest.approx(place(8, 6), abs=1e-3)
    assert game.heist.outcome is None


def test_a_searching_guard_finds_a_thief_who_stays_in_the_dark_there(game):
    guard = glimpsed(game, seen_at := place(11, 8))
    for lamp, _ in game.app.each(Lamp):
        game.app.get(lamp, LightSource).intensity = 0
    game.heist.thief.transform.position = seen_at
    follow(game, [Wait(game.heist.seconds + 0.5)])
    assert not game.heist.thief.state.is_lit
    follow(game, [Wait(12)])
    assert isinstance(game.heist.outcome, Caught)
    assert game.app.get(guard, Transform).x > place(9, 6)[0]


@pytest.mark.parametrize(
    ("number", "quality"),
    [
        pytest.param(number, quality, marks=[] if (number, quality) in ((1, "high"), (2, "low")) else pytest.mark.soak)
        for number in range(len(LEVELS))
        for quality in ("low", "high")
    ],
)
def test_no_shader_is_linked_after_a_levels_first_frame(data_folder, monkeypatch, number, quality):
    with App(size=(96, 54), headless=True) as app:
        game, linked, link = Game(app, Progress(data_folder), quality), [], Program._link
        monkeypatch.setattr(Program, "_link", lambda program: (linked.append(program.variant), link(program)))
        game.play(number)
        app.draw()
        assert linked
        linked.clear()
        for step, _ in enumerate(play(app, game.heist, WINNING[LEVELS[number].key], 1 / 30)):
            if step % 15 == 0:  # The briefest puff lasts longer.
                app.draw()
        app.run(seconds=1.1)
        app.draw()
        assert isinstance(game.heist.outcome, Escaped)
        assert linked == []


@pytest.mark.parametrize(
    ("quality", "is_rich", "beams"), [("lowest", False, []), ("low", False, []), ("medium", True, ["spot"])]
)
def test_low_qualities_do_without_what_costs_much(game, quality, is_rich, beams):
    game.quality.choice = quality
    game.play(2)
    assert game.app.graphics.sky.shadows == is_rich
    assert {model.material.shader is not None for _, model, _ in game.app.each(Model, Sways)} == {is_rich}
    assert [light.kind for _, light in game.app.each(LightSource) if light.scattering] == beams


def test_auto_quality_steps_down_only_while_frames_are_slow(game):
    game.quality.choice = "auto"
    game.play(0)
    moon = next(light for _, light in game.app.each(LightSource) if light.kind == "sun")
    game.app.run(frames=100)
    assert (game.quality.level, moon.shadows.filter) == ("high", "pcss")
    for _ in range(50):
        game.app.step(0.2)
    assert (game.quality.level, moon.shadows.filter) == ("lowest", "pcf")
