"""Borrows an OpenGL context from a program that draws in it too, and gives it back as it was.

Texture units and uniform block bindings need no saving: `Device` keeps to high ones, which pyglet never reaches.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from engine.gpu.api import gl
from engine.gpu.state import CAPABILITIES

_ASSUMED_ON = ("MULTISAMPLE",)
_ASSUMED_OFF = (
    *("DITHER", "SCISSOR_TEST", "SAMPLE_MASK", "SAMPLE_COVERAGE", "SAMPLE_ALPHA_TO_ONE", "COLOR_LOGIC_OP"),
    *("RASTERIZER_DISCARD", "PRIMITIVE_RESTART", "POLYGON_SMOOTH"),
)
_SWITCHES = (*_ASSUMED_ON, *_ASSUMED_OFF, *(name for names in CAPABILITIES.values() for name in names))
_PIXEL_STORE = {
    f"{way}_{name}": 4 * (name == "ALIGNMENT")
    for way in ("PACK", "UNPACK")
    for name in ("ALIGNMENT", "ROW_LENGTH", "SKIP_ROWS", "SKIP_PIXELS")
}
_PIXEL_BUFFERS = ("PIXEL_PACK_BUFFER", "PIXEL_UNPACK_BUFFER")

_SETTINGS: list[tuple[str, tuple[str, ...], str]] = [
    # The function that puts it back, its first arguments, and the queries that give the rest.
    ("UseProgram", (), "CURRENT_PROGRAM"),
    ("BindVertexArray", (), "VERTEX_ARRAY_BINDING"),
    ("ActiveTexture", (), "ACTIVE_TEXTURE"),
    *(("BindBuffer", (kind,), f"{kind}_BINDING") for kind in ("ARRAY_BUFFER", "UNIFORM_BUFFER", *_PIXEL_BUFFERS)),
    *(("BindFramebuffer", (kind,), f"{kind}_BINDING") for kind in ("DRAW_FRAMEBUFFER", "READ_FRAMEBUFFER")),
    *(("PixelStorei", (name,), name) for name in _PIXEL_STORE),
    ("Viewport", (), "VIEWPORT"),
    ("Scissor", (), "SCISSOR_BOX"),
    ("ClearColor", (), "COLOR_CLEAR_VALUE"),
    ("ClearDepth", (), "DEPTH_CLEAR_VALUE"),
    ("ClearStencil", (), "STENCIL_CLEAR_VALUE"),
    ("ColorMask", (), "COLOR_WRITEMASK"),
    ("DepthFunc", (), "DEPTH_FUNC"),
    ("DepthMask", (), "DEPTH_WRITEMASK"),
    ("DepthRange", (), "DEPTH_RANGE"),
    ("CullFace", (), "CULL_FACE_MODE"),
    ("FrontFace", (), "FRONT_FACE"),
    ("PolygonMode", ("FRONT_AND_BACK",), "POLYGON_MODE"),
    ("PolygonOffset", (), "POLYGON_OFFSET_FACTOR POLYGON_OFFSET_UNITS"),
    ("BlendFuncSeparate", (), "BLEND_SRC_RGB BLEND_DST_RGB BLEND_SRC_ALPHA BLEND_DST_ALPHA"),
    ("BlendEquationSeparate", (), "BLEND_EQUATION_RGB BLEND_EQUATION_ALPHA"),
    *(
        (function, (face,), " ".join(prefix + name for name in names.split()))
        for face, prefix in (("FRONT", "STENCIL_"), ("BACK", "STENCIL_BACK_"))
        for function, names in (
            ("StencilFuncSeparate", "FUNC REF VALUE_MASK"),
            ("StencilOpSeparate", "FAIL PASS_DEPTH_FAIL PASS_DEPTH_PASS"),
            ("StencilMaskSeparate", "WRITEMASK"),
        )
    ),
]
_LENGTHS = {"DEPTH_RANGE": 2, **dict.fromkeys(("VIEWPORT", "SCISSOR_BOX", "COLOR_CLEAR_VALUE", "COLOR_WRITEMASK"), 4)}
_FRACTIONS = ("ClearColor", "ClearDepth", "DepthRange", "PolygonOffset")


def _enum(name: str) -> int:
    return int(getattr(gl, f"GL_{name}"))


def snapshot() -> list[tuple[Any, ...]]:
    """The calls, each a name and its arguments, that would put the context back as it is now."""
    calls: list[tuple[Any, ...]] = [
        ("Enable" if gl.glIsEnabled(_enum(name)) else "Disable", _enum(name)) for name in _SWITCHES
    ]
    integers, doubles = (gl.GLint * 4)(), (gl.GLdouble * 4)()
    for function, first, queries in _SETTINGS:
        get, values = (gl.glGetDoublev, doubles) if function in _FRACTIONS else (gl.glGetIntegerv, integers)
        arguments = list(map(_enum, first))
        for query in queries.split():
            get(_enum(query), values)
            arguments += values[: _LENGTHS.get(query, 1)]
        calls.append((function, *arguments))
    return calls


@contextmanager
def borrowed() -> Iterator[None]:
    """Within it, all that `RenderState` does not cover is as the engine assumes."""
    calls = snapshot()
    for name in (*_ASSUMED_ON, *_ASSUMED_OFF):
        (gl.glEnable if name in _ASSUMED_ON else gl.glDisable)(_enum(name))
    for name, value in _PIXEL_STORE.items():
        gl.glPixelStorei(_enum(name), value)
    for name in _PIXEL_BUFFERS:
        gl.glBindBuffer(_enum(name), 0)
    gl.glClearDepth(1)
    gl.glClearStencil(0)
    gl.glDepthRange(0, 1)
    try:
        yield
    finally:
        for function, *arguments in calls:
            getattr(gl, f"gl{function}")(*arguments)
