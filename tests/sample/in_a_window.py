"""Works the sample in a real window with xdotool: `xvfb-run -a python -m tests.sample.in_a_window showcase|game`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from engine import App, Menu, Transform
from game_sample.game import TITLE, Game
from game_sample.heist.components import Escaped
from game_sample.heist.levels import LEVELS
from game_sample.progress import Progress

from .routes import WINNING, keys_held


def xdotool(*arguments):
    return subprocess.run(["xdotool", *arguments], check=True, capture_output=True, text=True).stdout.strip()


def run_until(app, condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "the window did not answer"
        app.run(frames=1)


def focused_window():
    window = xdotool("search", "--sync", "--name", TITLE)
    xdotool("windowfocus", "--sync", window)
    return window


def work_showcase(app, game):
    game.visit_showcase()
    window, visitor = focused_window(), app.get(game.visit.visitor, Transform)
    start = visitor.x
    xdotool("keydown", "w")
    run_until(app, lambda: visitor.x < start)
    xdotool("keyup", "w", "key", "p")
    run_until(app, lambda: "proxy: off" in game.visit.help.text)
    xdotool("windowsize", window, "300", "260")
    run_until(app, lambda: app.window_size == (300, 260))
    app.step(1)
    picture = app.screenshot()
    assert picture.shape == (260, 300, 3)
    assert picture[200:, 200:].mean() > 20


def win_game(app, game):
    game.show_title()
    focused_window()
    for level in LEVELS:
        run_until(app, lambda: any(menu.visible for _, menu in app.each(Menu)))
        xdotool("key", "Return")
        run_until(app, lambda level=level: game.heist and game.heist.level is level)
        held = set()
        for keys in keys_held(game.heist, WINNING[level.key]):
            if changes := [("keyup", key) for key in held - keys] + [("keydown", key) for key in keys - held]:
                xdotool(*(word for change in changes for word in change))
            held = keys
            # The routes need the reflexes of 30 frames a second, whatever the renderer manages.
            app.step(1 / 30)
            app.draw()
            if game.heist.outcome or game.heist.seconds > 150:
                break
        for key in held:
            xdotool("keyup", key)
        print(level.name, game.heist.outcome, flush=True)
        assert isinstance(game.heist.outcome, Escaped)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, App(TITLE, (256, 144)) as app:
        {"showcase": work_showcase, "game": win_game}[sys.argv[1]](app, Game(app, Progress(Path(folder))))
