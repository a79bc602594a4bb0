"""Wins the example games and the tutorial's, through input alone."""

import re
import runpy
from pathlib import Path

import numpy as np
import pytest

from engine import Agent, Character, HingeJoint, Menu, Model, Transform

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


@pytest.mark.parametrize(("name", "lines"), [("platformer", 150), ("isometric_puzzle", 150), ("dungeon_crawler", 300)])
def test_each_game_is_short(name, lines):
    assert len((ROOT / "examples" / f"{name}.py").read_text("utf-8").splitlines()) < lines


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


def fight(app, key):
    """Face the nearest skeleton, and strike when it is in reach, until none is left."""
    _, feet = hero(app)
    for _ in range(1800):
        ways = [transform.position - feet.position for _, _, transform in app.each(Agent, Transform)]
        if not ways or ending(app):
            return
        way = min(ways, key=np.linalg.norm)
        app.input.release()
        if (gap := np.linalg.norm(way)) < 1.9:
            app.input.tilt(0.3 * way[0] / gap, -0.3 * way[2] / gap)
            app.input.tap(key)
        app.run(frames=2)


def test_the_crawler_is_won_with_a_typed_name_and_a_rebound_key(load):
    game = load("examples/dungeon_crawler.py")
    app = game["app"]
    type_moves(app, ["escape", "enter", *["backspace"] * 3])
    app.input.write("Zoë")
    type_moves(app, ["enter", "down", "left", "down", "left", "down", "down", "enter", "f", "escape"])
    assert (app.audio.volume, app.graphics.resolution) == (0.95, 0.75)
    assert app.input.controls("attack") == ("f", "pad_x")
    assert [agent.blocked for _, agent in app.each(Agent)] == [True] * 3

    go(app, 8, 20.5)
    go(app, 8, 23)
    run_until(app, lambda: any(transform.z > 19 for _, _, transform in app.each(Agent, Transform)))
    fight(app, "f")
    assert not app.count(Agent)

    for place in [(8, 21), (8, 15), (10, 13.5), (10, 10.5), (8, 8.5), (8, 5)]:
        go(app, *place)
    _, _, door = next(app.each(HingeJoint, Transform))
    assert abs(door.yaw) > 45
    go(app, 8, 2)
    assert ending(app) == "Zoë has the gold!"
    type_moves(app, ["enter"])
    assert app.count(Agent) == 3


def test_a_knight_who_does_not_fight_is_knocked_about_and_dies(load):
    app = load("examples/dungeon_crawler.py")["app"]
    knight, _ = hero(app)
    go(app, 8, 20.5)
    run_until(app, lambda: any(knight.knockback))
    assert any(model.tint[0] > 10 * model.tint[1] for _, model in app.each(Model))
    app.run(seconds=15)
    assert ending(app) == "Here lies Ada"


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
