"""Sets pyglet up for a window of the engine's own. pyglet reads its options once, so import this before any of it."""

import ctypes
import ctypes.util
import os
import sys

import pyglet


def _has_display() -> bool:
    if not sys.platform.startswith("linux"):
        return True
    library = os.environ.get("DISPLAY") and ctypes.util.find_library("X11")
    if not library:
        return False
    x11 = ctypes.CDLL(library)
    x11.XOpenDisplay.restype = ctypes.c_void_p
    if connection := x11.XOpenDisplay(None):
        # Left open: an X server resets when its last client leaves, and refuses the next while it does.
        _connections.append(connection)
    return bool(connection)


_connections: list[int] = []
HAS_DISPLAY = _has_display()
DEBUG = os.environ.get("GNOMON_GL_DEBUG") == "1"
"""Check every call for errors, at several times the cost."""

pyglet.options["headless"] = pyglet.options["headless"] or not HAS_DISPLAY
pyglet.options["debug_gl"] = DEBUG
# On Windows a core context can only be asked for from within another one.
pyglet.options["shadow_window"] = sys.platform == "win32"
