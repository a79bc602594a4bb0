"""Opens the window that an `App` draws in, with an OpenGL 3.3 core context."""

import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from engine.core.errors import GraphicsError, NoDisplayError
from engine.geometry.arrays import Pixels
from engine.gpu.api import gl
from engine.gpu.driver import CURE
from engine.gpu.pyglet_options import DEBUG, HAS_DISPLAY


def open_window(title: str, size: tuple[int, int], visible: bool) -> Any:
    """Without `visible`, the window is hidden, or is an EGL surface where there is no display."""
    if visible and not HAS_DISPLAY:
        cure = "set DISPLAY, or draw to a file by setting GNOMON_FRAMES=60 GNOMON_SCREENSHOT=out.png"
        raise NoDisplayError(f"there is no display to open a window on: {cure}")
    try:
        # pyglet remarks on a missing device before it fails.
        with warnings.catch_warnings(action="ignore"), _signals_kept():
            return _open(title, size if visible else (16, 16), visible)
    except Exception as error:  # A missing library, EGL and each platform's window code all raise their own.
        cause = " ".join(str(error).split()) or type(error).__name__
        raise GraphicsError(f"OpenGL 3.3 could not be started ({cause}): {CURE}") from error


def back_buffer(size: tuple[int, int]) -> Pixels:
    """What the current window would show next, as height x width x 3 bytes, top row first."""
    pixels = np.zeros((size[1], size[0], 4), np.uint8)
    gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, 0)
    gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
    return pixels[::-1, :, :3]


def _open(title: str, size: tuple[int, int], visible: bool) -> Any:
    import pyglet.gl
    import pyglet.window
    from pyglet.graphics.shader import ShaderException

    # The scene has its own depth, stencil and samples, so the plainest window will do, but for 16-bit colour.
    colors = {"red_size": 8, "green_size": 8, "blue_size": 8}
    config = pyglet.gl.Config(
        major_version=3, minor_version=3, forward_compatible=True, double_buffer=True, debug=DEBUG, **colors
    )
    try:
        return pyglet.window.Window(*size, caption=title, resizable=True, visible=visible, config=config)
    except ShaderException as error:  # An old driver refuses pyglet's own shader, and this is no Exception.
        raise RuntimeError(str(error)) from None


@contextmanager
def _signals_kept() -> Iterator[None]:
    """On macOS pyglet points Ctrl-C at Cocoa, which would end the process with no clean-up."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            if signal.getsignal(number) is not handler:
                signal.signal(number, handler)
