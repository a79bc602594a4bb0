"""Which OpenGL driver is in use."""

import ctypes
import sys
from typing import Any, NamedTuple

from engine.core.errors import GraphicsError
from engine.gpu.api import gl

CURE = (
    "install your GPU's driver, or Mesa (on Debian or Ubuntu: apt install libgl1 libegl1 libgl1-mesa-dri)"
    if sys.platform.startswith("linux")
    else "update your graphics driver"
)
_SOFTWARE_RENDERERS = ("llvmpipe", "softpipe", "swiftshader", "software", "basic render")


class Driver(NamedTuple):
    """The OpenGL driver's own words for itself."""

    vendor: str
    renderer: str
    version: str

    @property
    def is_software(self) -> bool:
        """Whether it draws on the CPU. Every saving that suits only such a driver goes by this."""
        return any(name in self.renderer.lower() for name in _SOFTWARE_RENDERERS)


def make_current(window: Any) -> None:
    import pyglet.gl

    if pyglet.gl.current_context is not window.context:
        window.switch_to()


def has_extension(name: str) -> bool:
    """Whether the current context has it, from the ARB or as an EXT."""
    from pyglet.gl import gl_info

    return any(gl_info.have_extension(f"GL_{maker}_{name}") for maker in ("EXT", "ARB"))


def driver_of(window: Any) -> Driver:
    """Raises if it is too old."""
    make_current(window)
    if (version := window.context.get_info().get_version()) < (3, 3):
        raise GraphicsError(f"the driver has only OpenGL {version[0]}.{version[1]}, not 3.3: {CURE}")
    names = gl.GL_VENDOR, gl.GL_RENDERER, gl.GL_VERSION
    return Driver(*(ctypes.string_at(gl.glGetString(name)).decode(errors="replace") for name in names))
