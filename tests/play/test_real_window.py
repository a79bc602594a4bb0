import os
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")

# The game works the real keyboard and mouse itself, so that each action waits for the last one's effect.
GAME = """
import subprocess
from engine import *

app = App("Played", (320, 180), vsync=False)
app.graphics.samples = 1
app.spawn(Camera())
window, clicks = app.renderer.window, []

def do(words):
    subprocess.run(["xdotool", *words.replace("WINDOW", str(window._window)).split()], check=True)

def until(condition):
    for _ in range(400):
        app.run(frames=1)
        if condition():
            return
    raise TimeoutError

app.run(frames=3)
do("windowfocus --sync WINDOW mousemove --window WINDOW 5 5 keydown w")
until(lambda: app.input.held("move_forward"))
do("keyup w click 4")
until(lambda: app.input.scroll == 1 and not app.input.held("move_forward"))

do("windowsize WINDOW 640 360")
until(lambda: app.window_size == (640, 360))
menu = app.spawn(Menu([Button("One", lambda: clicks.append(1)), Button("Two", lambda: clicks.append(2))]))
do("mousemove --window WINDOW 320 196 click 1")
until(lambda: clicks == [2])
do("key Up")
until(lambda: app.get(menu, Menu).selected == 0)
do("key Return")
until(lambda: clicks == [2, 1])
app.destroy(menu)

beep = app.audio.play(Sound.tone(seconds=0.05), at=(1, 0, 0))
app.audio.music(Sound.tone(seconds=0.01))
until(lambda: not beep.playing and len(app._devices._speakers._players) == 1)

app.fullscreen = True
until(lambda: app.window_size == (800, 600))
assert app.screenshot().shape == (600, 800, 3)
app.fullscreen = False
until(lambda: app.window_size == (640, 360))

do("windowfocus --sync WINDOW")
app.input.captured = True
until(lambda: window._applied_mouse_exclusive)
app.run(frames=3)
do("mousemove_relative 30 0")
until(lambda: app.input.mouse_motion == (30, 0))
do("key Escape")
until(lambda: not window._applied_mouse_exclusive)

app.input.captured = True
until(lambda: window._applied_mouse_exclusive)
app.on_update(lambda dt: 1 / 0)
try:
    app.run()
except ZeroDivisionError:
    print("captured:", window._applied_mouse_exclusive)
"""


def test_a_game_answers_a_real_keyboard_and_mouse_and_lets_go_after_an_error(display):
    environment = {**os.environ, "DISPLAY": display}
    game = subprocess.run([sys.executable, "-c", GAME], env=environment, capture_output=True, text=True, timeout=120)
    assert (game.returncode, game.stdout) == (0, "captured: False\n"), game.stderr
