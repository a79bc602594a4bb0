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
_ONLY_ENUMS_AND_NAMES = re.compile(
    "gl(Bind|ActiveTexture|UseProgram|Enable$|Disable$|Depth(Func|Mask)|Stencil|CullFace|FrontFace|BlendFunc)"
)


def _quickened(name: str, function: Any) -> Any:
    """ctypes lets go of Python's lock for each call, and a busy thread then makes the frame wait to get it back.

    Converting arguments to their declared types takes it longer than most calls do, and plain ints need none of that.
    """
    if getattr(function, "errcheck", True):  # pyglet checks it, or on Windows stands in for it until it is called.
        return function
    if _INSTANT.match(name):
        function = ctypes.cast(function, ctypes.PYFUNCTYPE(function.restype, *function.argtypes))
        if _ONLY_ENUMS_AND_NAMES.match(name) and set(function.argtypes) <= {ctypes.c_uint, ctypes.c_int}:
            function.argtypes = None
    return function


class _Api:
    calls = 0

    def __getattr__(self, name: str) -> Any:
        from pyglet import gl as functions

        found = _quickened(name, getattr(functions, name))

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
