"""Fixed-function state as one value, so that each pass says all that it depends on."""

from collections.abc import Callable
from typing import Any, NamedTuple

from engine.gpu.api import gl


class Stencil(NamedTuple):
    """A test against zero, and what each face does to the count when it fails or passes the depth test."""

    test: str = "ALWAYS"
    front: tuple[str, str] = ("KEEP", "KEEP")
    back: tuple[str, str] = ("KEEP", "KEEP")


class Blend(NamedTuple):
    source: str
    destination: str
    alpha_equation: str = "FUNC_ADD"


ADD = Blend("ONE", "ONE")
OVER = Blend("ONE", "ONE_MINUS_SRC_ALPHA")
ALL_CHANNELS, NO_CHANNELS = (True,) * 4, (False,) * 4


class State(NamedTuple):
    """Values are OpenGL's names without their prefix. The defaults are OpenGL's, but for `depth_write`."""

    depth: str | None = None
    depth_write: bool = False
    depth_clamp: bool = False
    depth_offset: tuple[float, float] | None = None
    stencil: Stencil | None = None
    cull: str | None = None
    clockwise: bool = False
    channels: tuple[bool, ...] = ALL_CHANNELS
    blend: Blend | None = None
    srgb: bool = False
    alpha_to_coverage: bool = False
    wireframe: bool = False
    clip_planes: bool = False
    """Whether the first four of `gl_ClipDistance` clip."""


def _enum(name: str) -> Any:
    return getattr(gl, "GL_" + name)


def _set_stencil(stencil: Stencil) -> None:
    gl.glStencilFunc(_enum(stencil.test), 0, 0xFF)
    for face, (failed, passed) in ((gl.GL_FRONT, stencil.front), (gl.GL_BACK, stencil.back)):
        gl.glStencilOpSeparate(face, gl.GL_KEEP, _enum(failed), _enum(passed))


def _set_blend(blend: Blend | None) -> None:
    # Even with blending off, a second source's factor makes any draw to two images an error.
    blend = blend or Blend("ONE", "ZERO")
    gl.glBlendFunc(_enum(blend.source), _enum(blend.destination))
    gl.glBlendEquationSeparate(gl.GL_FUNC_ADD, _enum(blend.alpha_equation))


# For each field: the capabilities that are on when it is truthy, and what else sets it.
_FIELDS: dict[str, tuple[tuple[str, ...], Callable[[Any], object] | None]] = {
    "depth": (("DEPTH_TEST",), lambda function: gl.glDepthFunc(_enum(function))),
    "depth_write": ((), lambda on: gl.glDepthMask(on)),
    "depth_clamp": (("DEPTH_CLAMP",), None),
    "depth_offset": (("POLYGON_OFFSET_FILL",), lambda offset: gl.glPolygonOffset(*offset)),
    "stencil": (("STENCIL_TEST",), _set_stencil),
    "cull": (("CULL_FACE",), lambda face: gl.glCullFace(_enum(face))),
    "clockwise": ((), lambda on: gl.glFrontFace(gl.GL_CW if on else gl.GL_CCW)),
    "channels": ((), lambda channels: gl.glColorMask(*channels)),
    "blend": (("BLEND",), _set_blend),
    "srgb": (("FRAMEBUFFER_SRGB",), None),
    "alpha_to_coverage": (("SAMPLE_ALPHA_TO_COVERAGE",), None),
    "wireframe": ((), lambda on: gl.glPolygonMode(gl.GL_FRONT_AND_BACK, gl.GL_LINE if on else gl.GL_FILL)),
    "clip_planes": (tuple(f"CLIP_DISTANCE{plane}" for plane in range(4)), None),
}
_IN_ORDER = [_FIELDS[name] for name in State._fields]


def apply(new: State, old: State | None) -> None:
    """Make the calls that lead from `old` to `new`; all of them, if the old state is unknown."""
    for index, value in enumerate(new):
        if old is None or value != old[index]:
            capabilities, configure = _IN_ORDER[index]
            if old is None or bool(value) != bool(old[index]):
                for capability in capabilities:
                    (gl.glEnable if value else gl.glDisable)(_enum(capability))
            if configure and (value is not None or configure is _set_blend):
                configure(value)
