"""Carries a real window's keys, mouse and gamepads to `Input`, and the game's wishes back to the window."""

import sys
import time
from contextlib import suppress
from typing import Any

import engine.gpu.pyglet_options  # noqa: F401

# isort: split
import pyglet
from pyglet.window import key, mouse

from engine.components.input import KEYS, Input
from engine.play.input.gamepads import Gamepads

_SIDED = {"shift": "SHIFT", "ctrl": "CTRL", "alt": "ALT"}
_KEY_NAMES = {
    **{getattr(key, f"_{name}" if name.isdigit() else name.upper()): name for name in KEYS if name not in _SIDED},
    **{getattr(key, side + symbol): name for name, symbol in _SIDED.items() for side in "LR"},
    **{getattr(key, f"NUM_{digit}"): str(digit) for digit in range(10)},
    key.NUM_ENTER: "enter",
}
_BUTTON_NAMES = {mouse.LEFT: "mouse_left", mouse.RIGHT: "mouse_right", mouse.MIDDLE: "mouse_middle"}


class Window:
    """Its `on_` methods are pyglet's events."""

    def __init__(self, window: Any, controls: Input) -> None:
        self._window, self._input = window, controls
        self._captured = self._minimised = False
        self._vsync: bool | None = None
        self._gamepads = Gamepads(controls)
        self._manager = None
        with suppress(OSError):  # Containers have no /dev/input to look in.
            self._manager = pyglet.input.ControllerManager()
            self._manager.push_handlers(self._gamepads)
            for controller in self._manager.get_controllers():
                self._gamepads.on_connect(controller)
        window.push_handlers(self)
        if sys.platform == "darwin":  # Only this gives the game its menu bar and the focus.
            pyglet.app.platform_event_loop.start()

    @property
    def closed(self) -> bool:
        """Whether the player has asked to close it."""
        return bool(self._window.has_exit)

    def poll(self) -> None:
        """Hear what has happened. The platform's loop serves gamepads and audio."""
        if sys.platform != "win32":
            pyglet.app.platform_event_loop.step(0)
        if self._minimised:  # Nothing waits for the screen then, and the game would spin.
            time.sleep(1 / 30)
        pyglet.app.platform_event_loop.dispatch_posted_events()
        pyglet.clock.tick()
        self._window.dispatch_events()

    def apply(self, captured: bool, fullscreen: bool, vsync: bool) -> None:
        if fullscreen != self._window.fullscreen:
            self._capture(False)
            self._window.set_fullscreen(fullscreen)
            self._vsync = None
        if vsync != self._vsync:
            self._vsync = vsync
            self._window.switch_to()
            self._window.set_vsync(vsync)
        self._capture(captured)

    def _capture(self, captured: bool) -> None:
        if captured != self._captured:
            self._captured = captured
            self._window.set_exclusive_mouse(captured)

    def close(self) -> None:
        """Give back the mouse and the gamepads."""
        self._capture(False)
        self._window.remove_handlers(self)
        self._gamepads.close()
        if self._manager:
            self._manager.remove_handlers(self._gamepads)
            getattr(pyglet.app.platform_event_loop, "select_devices", set()).discard(self._manager)

    def _report(self, control: str | None, value: float) -> bool:
        if control:
            self._input.report(control, value)
        return True  # Left to itself, pyglet closes the window on Escape.

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        return self._report(_KEY_NAMES.get(symbol), 1.0)

    def on_key_release(self, symbol: int, modifiers: int) -> bool:
        return self._report(_KEY_NAMES.get(symbol), 0.0)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> bool:
        self._move_mouse(x, y, 0, 0)
        return self._report(_BUTTON_NAMES.get(button), 1.0)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> bool:
        return self._report(_BUTTON_NAMES.get(button), 0.0)

    def on_mouse_motion(self, x: float, y: float, dx: float, dy: float) -> None:
        density = self._window.scale if sys.platform == "darwin" else 1  # Cocoa's motions are scaled, unlike its drags.
        self._move_mouse(x, y, dx / density, dy / density)

    def _move_mouse(self, x: float, y: float, dx: float, dy: float) -> None:
        (width, height), (pixels_across, _) = self._window.get_size(), self._window.get_framebuffer_size()
        scale = pixels_across / max(width, 1)
        self._input.move_mouse(None if self._captured else (x * scale, (height - y) * scale), by=(dx, -dy))

    def on_mouse_drag(self, x: float, y: float, dx: float, dy: float, buttons: int, modifiers: int) -> None:
        self._move_mouse(x, y, dx, dy)

    def on_mouse_scroll(self, x: float, y: float, across: float, notches: float) -> None:
        self._input.turn_wheel(notches)

    def on_hide(self) -> None:
        self._minimised = True

    def on_show(self) -> None:
        self._minimised = False

    def on_deactivate(self) -> None:
        """Keys that come up in another window are never heard of."""
        self._input.release()
