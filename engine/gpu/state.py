"""Fixed-function state as one value, so that each pass says all that it depends on."""

from functools import cache
from typing import Any, NamedTuple

from engine.core.errors import UsageError
from engine.gpu.api import gl


class Stencil(NamedTuple):
    """A test of the count, and what each face does to it on failing or passing the depth test."""

    test: str = "ALWAYS"
    front: tuple[str, str] = ("KEEP", "KEEP")
    back: tuple[str, str] = ("KEEP", "KEEP")
    reference: int = 0
    on_failing: str = "KEEP"
    """What is done where the count's own test fails."""
    write_mask: int = 0xFF


class Blend(NamedTuple):
    """OpenGL's blend factors by name: `Blend("ONE", "ONE")` adds, and `Blend("DST_COLOR", "ZERO")` multiplies."""

    source: str
    destination: str
    alpha_equation: str = "FUNC_ADD"


ADD = Blend("ONE", "ONE")
OVER = Blend("ONE", "ONE_MINUS_SRC_ALPHA")
ALL_CHANNELS, NO_CHANNELS = (True,) * 4, (False,) * 4


class RenderState(NamedTuple):
    """All fixed-function state. Values are OpenGL's names without `GL_`, and by default everything is off."""

    depth: str | None = None
    """The depth test, such as "LEQUAL"."""
    depth_write: bool = False
    depth_clamp: bool = False
    depth_offset: tuple[float, float] | None = None
    stencil: Stencil | None = None
    cull: str | None = None
    """The faces to drop: "BACK" or "FRONT"."""
    clockwise: bool = False
    channels: tuple[bool, ...] = ALL_CHANNELS
    blend: Blend | None = None
    srgb: bool = False
    """Whether the shader writes linear light, to be encoded if the target is sRGB. Set it to draw in the scene."""
    alpha_to_coverage: bool = False
    wireframe: bool = False
    clip_planes: bool = False
    """Whether the first four of `gl_ClipDistance` clip."""


DEPTH_ONLY = RenderState(depth="LESS", depth_write=True, channels=NO_CHANNELS)

Call = tuple[Any, tuple[Any, ...]]

CAPABILITIES = {
    "depth": ("DEPTH_TEST",),
    "depth_clamp": ("DEPTH_CLAMP",),
    "depth_offset": ("POLYGON_OFFSET_FILL",),
    "stencil": ("STENCIL_TEST",),
    "cull": ("CULL_FACE",),
    "blend": ("BLEND",),
    "srgb": ("FRAMEBUFFER_SRGB",),
    "alpha_to_coverage": ("SAMPLE_ALPHA_TO_COVERAGE",),
    "clip_planes": tuple(f"CLIP_DISTANCE{plane}" for plane in range(4)),
}
"""What is enabled while each field is truthy."""


def _call(function: str, *arguments: Any) -> Call:
    return getattr(gl, f"gl{function}"), tuple(_enum(one) if isinstance(one, str) else one for one in arguments)


def _enum(name: str) -> int:
    if not hasattr(gl, f"GL_{name}"):
        raise UsageError(f"a RenderState takes OpenGL's names, such as 'ONE' or 'LEQUAL', and there is no GL_{name}")
    return int(getattr(gl, f"GL_{name}"))


def _calls_for(state: RenderState) -> list[Call]:
    """All that set a state from nothing known."""
    # Even with blending off, a second source's factor makes any draw to two images an error.
    blend = state.blend or Blend("ONE", "ZERO")
    calls = [
        _call("Enable" if getattr(state, field) else "Disable", capability)
        for field, capabilities in CAPABILITIES.items()
        for capability in capabilities
    ]
    calls += [
        _call("DepthFunc", state.depth or "LESS"),
        _call("DepthMask", state.depth_write),
        _call("StencilMask", (state.stencil or Stencil()).write_mask),
        _call("CullFace", state.cull or "BACK"),
        _call("FrontFace", "CW" if state.clockwise else "CCW"),
        _call("ColorMask", *state.channels),
        _call("PolygonMode", "FRONT_AND_BACK", "LINE" if state.wireframe else "FILL"),
        _call("BlendFunc", blend.source, blend.destination),
        _call("BlendEquationSeparate", "FUNC_ADD", blend.alpha_equation),
    ]
    if state.depth_offset:
        calls.append(_call("PolygonOffset", *state.depth_offset))
    if stencil := state.stencil:
        calls.append(_call("StencilFunc", stencil.test, stencil.reference, 0xFF))
        calls += [
            _call("StencilOpSeparate", face, stencil.on_failing, *ops)
            for face, ops in (("FRONT", stencil.front), ("BACK", stencil.back))
        ]
    return calls


@cache
def transition(old: RenderState | None, new: RenderState) -> list[Call]:
    """The calls that lead from `old`, which is None if it is unknown, to `new`."""
    made = _calls_for(old) if old else []
    return [call for call in _calls_for(new) if call not in made]


@cache
def clearing(state: RenderState | None, srgb: bool = False) -> RenderState:
    """`state` with only those fields changed that a clear or a copy depends on."""
    return (state or RenderState())._replace(depth_write=True, stencil=None, channels=ALL_CHANNELS, srgb=srgb)


@cache
def facing(state: RenderState, cull: str | None, clockwise: bool) -> RenderState:
    """`state` with those two fields, which change from draw to draw."""
    return state._replace(cull=cull, clockwise=clockwise)
