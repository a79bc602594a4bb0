"""The showcase, and the ways of starting the sample."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from engine import PRESETS, VIEWS, FirstPersonCamera, LightSource, ProxyMesh, Transform, preset_name
from game_sample.showcase import hall
from game_sample.showcase.courtyard import HALF_WIDTH, STATUE

ROOT = Path(__file__).parents[2]
SMALL = ("--size", "192x108", "--quality", "medium")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display")


def tap(app, key):
    app.input.tap(key)
    app.run(frames=2)


def python(*arguments, cwd, **variables):
    inherited = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "WAYLAND_DISPLAY")}
    environment = inherited | {"PYTHONPATH": str(ROOT)} | variables
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=300)


def test_keys_reach_every_interactive_technique_and_view(game):
    game.visit_showcase()
    app, courtyard = game.app, game.visit.courtyard
    for key, (name, entity) in zip("123", courtyard.lights.items(), strict=True):
        seen = set()
        for _ in PRESETS:
            tap(app, key)
            seen.add(technique := preset_name(app.get(entity, LightSource).shadows))
            assert f"{name} shadows: {technique}" in game.visit.help.text
        assert seen == set(PRESETS) - {"traced"}
    tap(app, "p")
    assert not app.get(courtyard.statue, ProxyMesh).enabled
    for view in VIEWS[1:]:
        tap(app, "v")
        assert app.graphics.view == view
    tap(app, "l")
    game.show_title()
    assert (app.graphics.view, app.graphics.view_light) == ("lit", None)


def test_shift_switches_the_quality_backwards(game):
    game.visit_showcase()
    first = game.quality.choice
    tap(game.app, "q")
    assert game.quality.choice != first
    game.app.input.press("shift")
    tap(game.app, "q")
    assert game.quality.choice == first


def test_the_visitor_stays_inside_the_walls_and_out_of_the_statue(game):
    game.visit_showcase()
    position = game.app.get(game.visit.visitor, Transform).position
    game.app.input.press("w")
    for _ in range(100):
        game.app.step(0.1)
        assert np.hypot(*(position[::2] - STATUE)) > 1.5
    assert -HALF_WIDTH < position.x < 1 - HALF_WIDTH


@pytest.mark.parametrize(("x", "end"), [(hall.DOOR_X + 0.8, hall.SOUTH), (hall.DOOR_X + 3, HALF_WIDTH)])
def test_the_hall_is_entered_by_its_door_alone_and_its_air_is_dusty(game, x, end):
    game.visit_showcase()
    app, visitor = game.app, game.app.get(game.visit.visitor, Transform)
    clear = app.graphics.fog.distance
    visitor.position, next(app.each(FirstPersonCamera))[1].yaw = (x, 0, 7.5), 180
    app.input.press("w")
    for _ in range(80):
        app.step(0.1)
    assert end - 1 < visitor.z < end
    assert (app.graphics.fog.distance < clear / 5) == (end == hall.SOUTH)


def test_the_halls_roof_keeps_the_sky_out(game):
    game.quality.choice = "medium"
    game.visit_showcase()
    app, shares = game.app, []
    app.graphics.view = "sky"
    for z in (2, 22):
        app.get(game.visit.visitor, Transform).position = 1, 0, z
        app.step()
        shares.append(np.median(app.screenshot()[120:, 160:]))
    assert shares[1] < shares[0] / 2


def test_screenshot(tmp_path):
    result = python("-m", "game_sample", "--screenshot", "out.png", *SMALL, cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    pixels = np.array(Image.open(tmp_path / "out.png")).astype(int)
    assert pixels.shape == (108, 192, 3)
    red, green, _ = pixels[54:].transpose(2, 0, 1)
    assert (red > 2 * green + 20).sum() > 20, "the stained glass throws red on the paving"


@on_linux
def test_with_no_display_it_draws_a_tour(tmp_path):
    result = python("-m", "game_sample", *SMALL, cwd=tmp_path)
    pictures = sorted((tmp_path / "gnomon-tour").iterdir())
    assert (result.returncode, len(pictures)) == (0, 5)
    assert "no display" in result.stdout
    assert all(picture.name in result.stdout for picture in pictures)


@on_linux
def test_with_no_opengl_it_says_so_in_one_line(tmp_path):
    result = python("-m", "game_sample", cwd=tmp_path, __EGL_VENDOR_LIBRARY_FILENAMES=str(tmp_path / "none.json"))
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    assert "OpenGL" in result.stderr


def test_without_physics_or_rays_the_showcase_runs_and_the_game_says_what_to_install(tmp_path):
    program = """
import sys
sys.modules.update(rapier3d=None, embreex=None, DracoPy=None)
from engine import App, Text
from game_sample.game import Game
from game_sample.progress import Progress, default_folder
app = App(size=(192, 108), headless=True)
game = Game(app, Progress(default_folder()), "medium")
game.visit_showcase()
app.input.press("w")
app.run(frames=10)
assert app.screenshot().std() > 5
game.play(0)
print([text.text for _, text in app.each(Text)])
"""
    result = python("-c", program, cwd=tmp_path)
    assert "pip install rapier3d embreex" in result.stdout, result.stderr


@pytest.mark.skipif(not (shutil.which("xvfb-run") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_in_a_real_window_it_answers_keys_and_survives_a_resize():
    command = ["xvfb-run", "-a", sys.executable, "-m", "tests.sample.in_a_window", "showcase"]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_key_runs_the_day_into_night_and_stops_it(game):
    game.visit_showcase()
    app, sun = game.app, game.visit.courtyard.lights["Sun"]
    tap(app, "t")
    app.run(frames=330)
    assert app.graphics.sky.follows_sun
    assert app.get(sun, Transform).forward[1] > 0
    assert not any(app.get(sun, LightSource).color)
    tap(app, "t")
    stopped = app.get(sun, Transform).forward.copy()
    app.run(frames=5)
    assert (app.get(sun, Transform).forward == stopped).all()
