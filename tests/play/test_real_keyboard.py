import os
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ("Xvfb", "xdotool", "setxkbmap"))), reason="needs Xvfb, xdotool and setxkbmap"
)

# Numbers are X11's key codes, which are places: 25 is W's on a US keyboard, 38 is A's, and 50 is the left Shift.
START = """
import subprocess
from engine import *

app = App("Typed", (320, 180), vsync=False)
app.graphics.samples = 1
app.spawn(Camera())
keys = app.input

def do(words, condition):
    words = words.replace("WINDOW", str(app.renderer.window._window))
    subprocess.run(["xdotool", *words.split()], check=True)
    for _ in range(1000):
        app.run(frames=1)
        if condition():
            return
    raise TimeoutError(words)

app.run(frames=3)
do("windowfocus --sync WINDOW mousemove --window WINDOW 5 5", lambda: True)
"""

OPTIONS = """
name, jump = TextField("Name"), Binding("Jump", "jump", lambda control: keys.save_bindings("keys.json"))
app.spawn(menu := Menu([name, jump]))
do("mousemove --window WINDOW %d %d click 1" % app.area_of(name).center, lambda: name.editing)
do("key 50+25 32 50+34 26 65 50+24 57 27 11", lambda: name.value == "Zoë Anré")
do("key 37+24 37+54 End 37+55", lambda: name.value == 2 * "Zoë Anré")
do("keydown 53", lambda: name.value.endswith("xxx"))
do("keyup 53 keydown BackSpace", lambda: len(name.value) < 12)
do("keyup BackSpace key Return", lambda: not name.editing)
do("key Down", lambda: menu.selected == 1)
do("key Return", lambda: keys.rebinding == "jump")
do("key 24", lambda: keys.controls("jump") == ("q", "pad_a"))
"""

PASTED = """
import sys

owner = "from engine import *; a = App('Owner', (9, 9)); a.spawn(Camera()); a.draw(); a.input.clipboard = 'Ünï'; "
owner += "a.step(); print(flush=True); a.run(seconds=100)"
with subprocess.Popen([sys.executable, "-c", owner], stdout=subprocess.PIPE) as other:
    try:
        other.stdout.readline()
        app.spawn(name := TextField("", editing=True))
        do("windowfocus --sync WINDOW key ctrl+v", lambda: name.value)
    finally:
        other.terminate()
print(name.value)
"""

RESTARTED = """
keys.load_bindings("keys.json")
do("keydown 24", lambda: keys.held("jump"))
do("keyup 24", lambda: not keys.held("jump"))
print(keys.label("jump"))
"""

PLACES = """
do("keydown 25 keydown 10 keydown 23", lambda: all(map(keys.held, ("move_forward", "1", "tab"))))
do("keydown 50 keyup 25 keyup 10 keyup 23 keydown 38", lambda: keys.held("move_left") and keys.held("shift"))
do("keyup 50 keyup 38", lambda: not any(map(keys.held, CONTROLS)))
print(*map(keys.label, ("w", "semicolon", "bracketleft", "1", "space")))
"""


@pytest.fixture
def play(display, tmp_path):
    environment = {**os.environ, "DISPLAY": display, "LC_ALL": "C.UTF-8"}

    def play(layout, script):
        subprocess.run(["setxkbmap", layout], env=environment, check=True)
        command = [sys.executable, "-c", START + script]
        game = subprocess.run(
            command, env=environment, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=120
        )
        assert game.returncode == 0, game.stderr
        return game.stdout.strip()

    return play


def test_a_name_is_typed_and_a_rebound_key_survives_a_restart(play):
    play("fr", OPTIONS)
    assert play("fr", RESTARTED) == "A"


def test_another_program_s_text_is_pasted(play):
    assert play("us", PASTED) == "Ünï"


@pytest.mark.parametrize(("layout", "labels"), [("us", "W ; ["), ("fr", "Z M ^"), ("ru", "\u0426 \u0416 \u0425")])
def test_keys_go_by_place_and_do_not_stick_under_shift(play, layout, labels):
    assert play(layout, PLACES) == f"{labels} 1 Space"
