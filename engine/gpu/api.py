"""OpenGL's functions and constants, loaded on first use, with the calls counted."""

import ctypes
import re
from typing import Any

from numpy.typing import NDArray

SMALL = 32768
"""Bytes that cost less to copy than to be clever about."""

_INSTANT = re.compile(
    "gl(Uniform|Bind(Buffer|Texture|VertexArray|Sampler)|BufferData|ActiveTexture|UseProgram|Enable|Disable|Depth"
    "|Stencil|ColorMask|CullFace|FrontFace|Blend|Scissor|Viewport|Polygon|ClearColor)"
)


def _keeping_the_lock(function: Any) -> Any:
    """ctypes lets go of Python's lock for each call, and a busy thread then makes the frame wait to get it back."""
    if getattr(function, "errcheck", True):  # pyglet checks it, or on Windows stands in for it until it is called.
        return function
    return ctypes.cast(function, ctypes.PYFUNCTYPE(function.restype, *function.argtypes))


class _Api:
    calls = 0

    def __getattr__(self, name: str) -> Any:
        from pyglet import gl as functions

        found = getattr(functions, name)
        found = _keeping_the_lock(found) if _INSTANT.match(name) else found

        def counted(*arguments: Any) -> Any:
            self.calls += 1
            return found(*arguments)

        setattr(self, name, counted if name.startswith("gl") else found)
        return getattr(self, name)


gl = _Api()


def get_integer(name: int) -> int:
    value = gl.GLint()
    gl.glGetIntegerv(name, value)
    return int(value.value)


def pointer_to(values: NDArray[Any]) -> bytes | int:
    """A contiguous array, for OpenGL to read. Copying a small one is quicker than asking numpy where it is."""
    return values.tobytes() if values.nbytes < SMALL else values.ctypes.data
