"""Wins the example games and the tutorial's, through input alone."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from engine import Character, Menu, Transform

ROOT = Path(__file__).parent.parent
SOLUTIONS = ["asaqass", "waeasdsqdsd", "eaasasesdewawqdddsdes"]


@pytest.fixture
def load(monkeypatch):
    monkeypatch.setenv("GNOMON_FRAMES", "1")
    games = []

    def load(path):
        games.append(runpy.run_path(str(ROOT / path)))
        games[-1]["app"].step()
        return games[-1]

    yield load
    for game in games:
        game["app"].close()


def ending(app):
    return next((menu.title for _, menu in app.each(Menu) if menu.visible), "")


def hero(app):
    _, character, feet = next(app.each(Character, Transform))
    return character, feet


def run_until(app, is_done):
    for _ in range(600):
        if is_done():
            return
        app.step()
    pytest.fail("ten seconds of play were not enough")


def go(app, x, z, jump=False):
    """Hold the keys that lead to a place, until the character stands there or the game ends."""
    character, feet = hero(app)

    def steer():
        app.input.release()
        if ending(app):
            return True
        gaps = {"d": x - feet.x, "a": feet.x - x, "s": z - feet.z, "w": feet.z - z}
        keys = [key for key, gap in gaps.items() if gap > 0.15]
        for key in keys:
            app.input.press(key)
        return not keys and character.grounded

    if jump:
        app.input.tap("space")
        app.step()
    run_until(app, steer)


def type_moves(app, keys):
    for key in keys:
        app.input.tap(key)
        app.run(seconds=0.25)


@pytest.mark.parametrize("name", ["platformer", "isometric_puzzle"])
def test_each_game_is_short(name):
    assert len((ROOT / "examples" / f"{name}.py").read_text("utf-8").splitlines()) < 150


def test_the_platformer_is_won_and_played_again(load):
    game = load("examples/platformer.py")
    app = game["app"]
    _, feet = hero(app)
    go(app, 0, -2.6)
    go(app, 0, -6.5, jump=True)
    go(app, 1, -7.5)
    go(app, 4, -10.5, jump=True)
    run_until(app, lambda: app.physics.raycast((4, 1.5, -12.7), (0, -1, 0), 1))
    go(app, 4, -13.7, jump=True)
    run_until(app, lambda: feet.z < -18)
    go(app, 5, -21, jump=True)
    go(app, 6, -23, jump=True)
    go(app, 2, -25, jump=True)
    app.input.tap("space")
    app.input.press("a")
    app.input.press("w")
    run_until(app, lambda: feet.z < -26.9)
    app.input.release("w")
    run_until(app, lambda: feet.x < -1.9)
    app.input.release()
    run_until(app, lambda: not app.count(game["Ring"]))
    go(app, -2, -33)
    assert ending(app).startswith("You made it")
    type_moves(app, ["enter"])
    assert app.count(game["Ring"]) == len(game["RINGS"])


def test_a_fall_returns_to_the_last_island(load):
    app = load("examples/platformer.py")["app"]
    character, feet = hero(app)
    go(app, 0, -2.6)
    go(app, 0, -6.5, jump=True)
    app.input.press("a")
    run_until(app, lambda: feet.y < -3)
    app.input.release()
    run_until(app, lambda: character.grounded)
    assert np.linalg.norm(feet.position - (0, 0.6, -6.5)) < 1.8


def test_every_puzzle_is_solved(load):
    app = load("examples/isometric_puzzle.py")["app"]
    endings = []
    for solution in SOLUTIONS:
        type_moves(app, solution)
        endings.append(ending(app))
        type_moves(app, ["enter"])
    assert endings == ["Safe in 7 moves", "Safe in 11 moves", "Winter at last!"]


def test_steps_into_the_sun_and_undone_steps_do_not_count(load):
    app = load("examples/isometric_puzzle.py")["app"]
    type_moves(app, "s")
    app.run(seconds=1)
    type_moves(app, "az" + SOLUTIONS[0])
    assert ending(app) == "Safe in 7 moves"


def tutorial_code(fence):
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    return "\n".join(re.findall(rf"^```{fence}\n(.*?)^```", page, re.DOTALL | re.MULTILINE))


@pytest.fixture
def tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sunstroke.py").write_text(tutorial_code("python"), "utf-8")
    return tmp_path / "sunstroke.py"


def test_the_tutorials_game_is_won(load, tutorial):
    game = load(tutorial)
    app = game["app"]
    for berry, shade in [((-6, 3), (-5, 0)), ((0, -4), (5, -2))]:
        go(app, *berry)
        go(app, *shade)
        run_until(app, lambda: game["health"].left == 1)
        go(app, shade[0] / 2, shade[1])
    go(app, 7, 1)
    assert ending(app) == "You win!"


def test_the_tutorials_own_test_passes(tutorial, monkeypatch):
    names = {}
    exec(tutorial_code("py"), names)
    names["test_the_sun_burns"](monkeypatch)
