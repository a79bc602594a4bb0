"""Plays a small game in a real window on Windows: keys, typing, text, sound, vsync and full screen."""

import ctypes
import time

from engine import App, Camera, Sound, Text

SCAN_CODE_OF_W, KEY_UP = 0x11, 2
user32 = ctypes.windll.user32

with App("Played", (320, 180)) as app:
    app.spawn(Camera())
    window = app.renderer.window

    def until(what, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, f"{what} did not work"
            app.run(frames=1)
        print(f"{what:18} ok", flush=True)

    app.run(frames=3)
    window.activate()
    user32.keybd_event(ord("W"), SCAN_CODE_OF_W, 0, 0)
    until("typing", lambda: app.input.typed == "w")
    until("a key held", lambda: app.input.held("move_forward"))
    user32.keybd_event(ord("W"), SCAN_CODE_OF_W, KEY_UP, 0)
    until("a key released", lambda: not app.input.held("move_forward"))

    blank = app.screenshot()
    app.spawn(Text("Größe", size=120))
    until("text", lambda: (app.screenshot() != blank).any(axis=2).mean() > 0.01)

    from pyglet.gl import wglext_arb

    until("vsync", lambda: wglext_arb.wglGetSwapIntervalEXT() == 1)

    beep = app.audio.play(Sound.tone(seconds=0.2), pitch=1.05)
    until("a sound's start", lambda: app._devices._speakers)
    until("a sound's end", lambda: not beep.playing and not app._devices._speakers._players)

    size, app.fullscreen = app.window_size, True
    until("full screen", lambda: app.window_size != size)
    app.fullscreen = False
    until("a window again", lambda: app.window_size == size)
