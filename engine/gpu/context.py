"""An OpenGL 3.3 core context, in a window or without one."""

import ctypes
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from engine.core.errors import GraphicsError, NoDisplayError
from engine.gpu import DEBUG, HAS_DISPLAY
from engine.gpu.api import gl

_CURE = (
    "install your GPU's driver, or Mesa (on Debian or Ubuntu: apt install libgl1 libegl1 libgl1-mesa-dri)"
    if sys.platform.startswith("linux")
    else "update your graphics driver"
)


class Context:
    """Without `visible`, the window is hidden, or is an EGL surface where there is no display."""

    def __init__(self, title: str, size: tuple[int, int], visible: bool) -> None:
        if visible and not HAS_DISPLAY:
            cure = "set DISPLAY, or draw to a file by setting GNOMON_FRAMES=60 GNOMON_SCREENSHOT=out.png"
            raise NoDisplayError(f"there is no display to open a window on: {cure}")
        self.visible = visible
        try:
            with warnings.catch_warnings(action="ignore"):  # pyglet remarks on a missing device before it fails.
                self.window = _open_window(title, size if visible else (16, 16), visible)
            version = self.window.context.get_info().get_version()
        except Exception as error:  # A missing library, EGL and each platform's window code all raise their own.
            cause = " ".join(str(error).split()) or type(error).__name__
            raise GraphicsError(f"OpenGL 3.3 could not be started ({cause}): {_CURE}") from error
        if version < (3, 3):
            self.window.close()
            raise GraphicsError(f"the driver has only OpenGL {version[0]}.{version[1]}, not 3.3: {_CURE}")

    def make_current(self) -> None:
        import pyglet.gl

        if pyglet.gl.current_context is not self.window.context:
            self.window.switch_to()

    @property
    def framebuffer_size(self) -> tuple[int, int]:
        """In real pixels, which a dense screen has more of than the window's size says."""
        width, height = self.window.get_framebuffer_size()
        return max(int(width), 1), max(int(height), 1)

    def describe(self) -> dict[str, str]:
        """The driver's own words for itself."""
        self.make_current()
        names = {"vendor": gl.GL_VENDOR, "renderer": gl.GL_RENDERER, "version": gl.GL_VERSION}
        return {key: ctypes.string_at(gl.glGetString(name)).decode(errors="replace") for key, name in names.items()}

    def close(self) -> None:
        self.window.close()


def _open_window(title: str, size: tuple[int, int], visible: bool) -> Any:
    with _signals_kept():
        import pyglet.gl
        import pyglet.window
        from pyglet.graphics.shader import ShaderException

        # The scene has its own depth, stencil and samples, so the plainest window will do.
        config = pyglet.gl.Config(
            major_version=3, minor_version=3, forward_compatible=True, double_buffer=True, debug=DEBUG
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
