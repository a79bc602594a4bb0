"""Carries a real window's keys, mouse and gamepads to `Input`, and the game's wishes back to the window."""

import sys
import time
from contextlib import suppress
from typing import Any

import engine.gpu.pyglet_options  # noqa: F401

# isort: split
import pyglet
from pyglet.window import mouse

from engine.components.input import Desktop, Input
from engine.play.input import cocoa
from engine.play.input.gamepads import Gamepads
from engine.play.input.keyboard import keyboard_of

_BUTTON_NAMES = {mouse.LEFT: "mouse_left", mouse.RIGHT: "mouse_right", mouse.MIDDLE: "mouse_middle"}
_SHORTEST_FRAME = 1 / 250
"""Seconds, under vsync. Some drivers ignore that, as do others while the window is covered."""


def _controller_manager() -> Any:
    try:
        return pyglet.input.ControllerManager()
    except AttributeError:  # Windows' XInput library lacks a function that pyglet asks for. DirectInput may do.
        if sys.platform != "win32":
            raise
        pyglet.options["win32_disable_xinput"] = True
        return pyglet.input.ControllerManager()


class Window:
    """Its `on_` methods are pyglet's events."""

    def __init__(self, window: Any, controls: Input) -> None:
        self._window, self._input = window, controls
        self._captured = self._minimised = False
        self._vsync: bool | None = None
        self._gamepads = Gamepads(controls)
        self._manager: Any = None
        self._first_half = ""
        self._shown_at = 0.0
        self._windowed_size: dict[str, int] = {}
        self._keyboard = controls._desktop = keyboard_of(window, controls.report)
        with suppress(OSError):  # Containers have no /dev/input to look in.
            self._manager = _controller_manager()
            self._manager.push_handlers(self._gamepads)
            for controller in self._manager.get_controllers():
                self._gamepads.on_connect(controller)
        window.push_handlers(self)
        window.push_handlers(self._keyboard)
        if sys.platform == "darwin":
            cocoa.start()

    @property
    def closed(self) -> bool:
        """Whether the player has asked to close it."""
        return bool(self._window.has_exit)

    def poll(self) -> None:
        """Hear what has happened. The platform's loop serves gamepads and audio."""
        if sys.platform == "win32":
            # A step takes the window's messages too. If they were only queued, Windows would send WM_PAINT for ever.
            self._window._allow_dispatch_event = True
            self._window.dispatch_pending_events()
            for _ in range(1 + len(self._gamepads)):  # Each step serves just one DirectInput device.
                pyglet.app.platform_event_loop.step(0)
        elif sys.platform != "darwin":
            pyglet.app.platform_event_loop.step(0)
        if self._minimised:  # Nothing waits for the screen then, and the game would spin.
            time.sleep(1 / 30)
        pyglet.app.platform_event_loop.dispatch_posted_events()
        pyglet.clock.tick()
        if sys.platform == "darwin":
            cocoa.poll(self._window)
        else:
            self._window.dispatch_events()

    def pace(self) -> None:
        """Call this when a frame has been shown."""
        if self._vsync and (early := self._shown_at + _SHORTEST_FRAME - time.perf_counter()) > 0:
            time.sleep(early)
        self._shown_at = time.perf_counter()

    def apply(self, captured: bool, fullscreen: bool, vsync: bool) -> None:
        if fullscreen != self._window.fullscreen:
            self._capture(False)
            if fullscreen and sys.platform == "darwin":  # pyglet would save pixels, and restore them as points.
                width, height = (round(side / self._window.scale) for side in self._window.get_size())
                self._windowed_size = {"width": width, "height": height}
            self._window.set_fullscreen(fullscreen, **({} if fullscreen else self._windowed_size))
            self._vsync = None
        if vsync != self._vsync:
            self._vsync = vsync
            self._window.switch_to()
            self._window.set_vsync(vsync)
            if sys.platform == "win32":  # In a window, pyglet turns the driver's wait off and does none of its own.
                self._window.context.set_vsync(vsync)
        self._capture(captured)

    def _capture(self, captured: bool) -> None:
        if captured != self._captured:
            self._captured = captured
            self._window.set_exclusive_mouse(captured)

    def close(self) -> None:
        """Give back the mouse and the gamepads."""
        self._capture(False)
        self._window.remove_handlers(self._keyboard)
        self._window.remove_handlers(self)
        self._input._desktop = Desktop()
        self._gamepads.close()
        if self._manager:
            self._manager.remove_handlers(self._gamepads)
            getattr(pyglet.app.platform_event_loop, "select_devices", set()).discard(self._manager)

    def _report(self, control: str | None, value: float) -> bool:
        if control:
            self._input.report(control, value)
        return True

    def on_text(self, text: str) -> None:
        if "\ud800" <= text < "\udc00":  # Windows sends the two halves of a rare character apart.
            self._first_half = text
            return
        whole = (self._first_half + text).encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        self._first_half = ""
        self._input.write(whole.strip("\r\n"))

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

    def on_activate(self) -> None:
        """The keyboard's layout may have been changed meanwhile."""
        self._input._revision += 1

    def on_deactivate(self) -> None:
        """Keys that come up in another window are never heard of."""
        self._input.release()
