"""Names a real keyboard's keys by their places, and reads what the layout prints on them.

pyglet names a key by the symbol that it types, which changes with the layout and with Shift. So on X11 and Windows its
handlers of the system's key events are wrapped, to get at the scan code. On macOS its symbols are places already.
"""

import ctypes
import locale
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import engine.gpu.pyglet_options  # noqa: F401

# isort: split
from pyglet.window import key

from engine.components.control_names import KEYS, PUNCTUATION
from engine.components.input import Desktop

_SIDED = {"shift": "SHIFT", "ctrl": "CTRL", "alt": "ALT"}
_SYMBOLS: dict[int, str] = {
    **{getattr(key, f"_{name}" if name.isdigit() else name.upper()): name for name in KEYS if name not in _SIDED},
    **{getattr(key, side + symbol): name for name, symbol in _SIDED.items() for side in "LR"},
    **{getattr(key, f"NUM_{digit}"): str(digit) for digit in range(10)},
    key.NUM_ENTER: "enter",
}
_SPELT = {mark: name for name, mark in PUNCTUATION.items()}
_ROWS = {0x02: "1234567890-=", 0x10: "qwertyuiop[]", 0x1E: "asdfghjkl;'`", 0x2B: "\\zxcvbnm,./"}
_NUMBER_PAD = {0x47: "789", 0x4B: "456", 0x4F: "1230"}
_PLACES = {
    code: _SPELT.get(mark, mark) for first, row in (_ROWS | _NUMBER_PAD).items() for code, mark in enumerate(row, first)
}
"""By the PC's scan codes, which Linux's key codes follow for these keys. No layout moves the others."""
_CODES = {name: code for code, name in _PLACES.items() if not name.isdigit()}
"""Digits are printed in the same places everywhere, even where they need Shift."""
_UNMOVED = {symbol: name for symbol, name in _SYMBOLS.items() if name not in _PLACES.values()}

_X11_KEY_PRESS, _X11_KEY_RELEASE, _X11_FIRST_CODE = 2, 3, 8
_X11_DEAD_KEYS = dict(enumerate("`\xb4^~\xaf\u02d8\u02d9\xa8\u02da\u02dd\u02c7\xb8", 0xFE50))
"""By keysym, from dead_grave to dead_cedilla."""
_WM_KEYDOWN, _WM_KEYUP, _WM_SYSKEYDOWN, _WM_SYSKEYUP = 0x100, 0x101, 0x104, 0x105
_WIN32_EXTENDED, _MAPVK_VSC_TO_VK, _MAPVK_VK_TO_CHAR = 1 << 24, 1, 2


class Keyboard(Desktop):
    """Its `on_` methods are pyglet's events. It takes pyglet's symbols for places, as they are on macOS."""

    _symbols = _SYMBOLS

    def __init__(self, window: Any, report: Callable[[str, float], None]) -> None:
        self._window, self._report = window, report
        self._down: dict[int, str] = {}
        """By scan code, or by the negative of a symbol. Two keys may share a name."""
        if "on_place" not in window.event_types:
            window.register_event_type("on_place")

    def paste(self) -> str:
        try:
            return str(self._window.get_clipboard_text())
        except UnicodeError:
            return ""

    def copy(self, text: str) -> None:
        self._window.set_clipboard_text(text)

    def on_place(self, code: int, name: str | None, is_down: bool) -> None:
        """It comes through the window's queue, and so in order with clicks and text."""
        if is_down and name and code not in self._down:
            self._down[code] = name
            self._report(name, 1.0)
        elif not is_down and (name := self._down.pop(code, None)) and name not in self._down.values():
            self._report(name, 0.0)

    def on_key_press(self, symbol: int | None, modifiers: int) -> bool:
        if symbol:
            self.on_place(-symbol, self._symbols.get(symbol), True)
        return True  # Left to itself, pyglet closes the window on Escape.

    def on_key_release(self, symbol: int | None, modifiers: int) -> bool:
        if symbol:
            self.on_place(-symbol, None, False)
        return True

    def on_deactivate(self) -> None:
        self._down.clear()


class CocoaKeyboard(Keyboard):
    """Command counts as Ctrl, so that it pastes."""

    _symbols = _SYMBOLS | dict.fromkeys((key.LCOMMAND, key.RCOMMAND), "ctrl")

    def on_key_release(self, symbol: int | None, modifiers: int) -> bool:
        if symbol in (key.LCOMMAND, key.RCOMMAND):  # Cocoa does not tell of keys that come up under Command.
            for code in [code for code, name in self._down.items() if name not in _SIDED]:
                self.on_place(code, None, False)
        return super().on_key_release(symbol, modifiers)


class _CountedInBytes(str):
    """pyglet hands other programs as many bytes of the clipboard as `len` says, which would cut off accented text."""

    def __len__(self) -> int:
        return len(self.encode())


class X11Keyboard(Keyboard):
    """Keys that no layout moves go by their unshifted symbols, so a Caps Lock that is set to be Ctrl is Ctrl."""

    _symbols: dict[int, str] = {}  # noqa: RUF012

    def __init__(self, window: Any, report: Callable[[str, float], None]) -> None:
        from pyglet.libs.x11 import xlib

        super().__init__(window, report)
        self._xlib: Any = xlib
        for handlers in (window._event_handlers, window._view_event_handlers):
            for kind in handlers.keys() & {_X11_KEY_PRESS, _X11_KEY_RELEASE}:
                handlers[kind] = self._hear

    def copy(self, text: str) -> None:
        super().copy(_CountedInBytes(text))

    def _hear(self, event: Any) -> None:
        window, code = self._window, event.xkey.keycode
        if code:  # What an input method composes comes from no key.
            symbol = self._xlib.XKeycodeToKeysym(window._x_display, code, 0)
            name = _PLACES.get(code - _X11_FIRST_CODE) or _UNMOVED.get(symbol)
            window.dispatch_event("on_place", code, name, event.type == _X11_KEY_PRESS)
        # Under the pointer, keys come to pyglet's inner window, but only the outer one composes accents.
        event.xkey.window = window._window
        try:
            window._event_key_view(event)
        except UnicodeDecodeError as error:  # Outside a UTF-8 locale, pyglet takes Xlib's Latin-1 for ASCII.
            window.dispatch_event("on_text", error.object.decode("latin-1"))

    def printed_on(self, key: str) -> str | None:
        if key not in _CODES:
            return None
        event = self._xlib.XKeyEvent(display=self._window._x_display, keycode=_CODES[key] + _X11_FIRST_CODE)
        typed, symbol = ctypes.create_string_buffer(16), self._xlib.KeySym()
        self._xlib.XLookupString(event, typed, len(typed) - 1, ctypes.byref(symbol), None)
        with suppress(UnicodeError):
            return _X11_DEAD_KEYS.get(symbol.value) or typed.value.decode(locale.getencoding())
        return None


class Win32Keyboard(Keyboard):
    """pyglet hears Shift by another way, so keys that no layout moves are left to it."""

    _symbols = _UNMOVED

    def __init__(self, window: Any, report: Callable[[str, float], None], user32: Any) -> None:
        super().__init__(window, report)
        self._user32 = user32
        self._handlers = {
            kind: window._event_handlers[kind] for kind in (_WM_KEYDOWN, _WM_KEYUP, _WM_SYSKEYDOWN, _WM_SYSKEYUP)
        }
        window._event_handlers.update(dict.fromkeys(self._handlers, self._hear))

    def _hear(self, message: int, virtual_key: int, details: int) -> Any:
        code = details >> 16 & 0xFF
        if code in _PLACES and not details & _WIN32_EXTENDED:  # The arrows share their codes with the number pad.
            self._window.dispatch_event("on_place", code, _PLACES[code], message in (_WM_KEYDOWN, _WM_SYSKEYDOWN))
            return None
        return self._handlers[message](message, virtual_key, details)

    def printed_on(self, key: str) -> str | None:
        if key not in _CODES:
            return None
        virtual_key = self._user32.MapVirtualKeyW(_CODES[key], _MAPVK_VSC_TO_VK)
        character = self._user32.MapVirtualKeyW(virtual_key, _MAPVK_VK_TO_CHAR) & 0xFFFF  # Less a dead key's mark.
        return chr(character) if character else None


def keyboard_of(window: Any, report: Callable[[str, float], None]) -> Keyboard:
    if sys.platform == "win32":
        from pyglet.libs.win32 import _user32

        return Win32Keyboard(window, report, _user32)
    if sys.platform == "darwin":
        return CocoaKeyboard(window, report)
    return (X11Keyboard if hasattr(window, "_x_display") else Keyboard)(window, report)
