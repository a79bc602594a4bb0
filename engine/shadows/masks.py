"""Shadow masks: shadows that are worked out on the screen, before lighting. `lighting/masks.glsl` reads them."""

from typing import NamedTuple

from engine.gpu.device import Rect
from engine.gpu.objects import Framebuffer, Image
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame

MASKS_A_SLICE = 32
"""An RGBA8 slice holds this many one-bit hard masks, or four one-byte soft masks."""

_BLUR = Shader("common/surface_blur.frag")


class Mask(NamedTuple):
    """Where a light's visibility lies among the hard or the soft masks."""

    slice: int
    channel: int
    bit: int
    """Its value in the byte, or -1 for the whole byte of a soft mask."""


class StencilMasks(NamedTuple):
    """A record: for each light with hard volumes, one bit of each sample, which is set in its shadow."""

    image: Image
    lights: dict[int, Mask]


class SoftMasks(NamedTuple):
    """A record: a byte of each pixel for each light with soft volumes or rays, and for ambient occlusion.

    The prepass gives them out, fully lit, and later systems fill them in.
    """

    slices: list[Framebuffer]
    lights: dict[int, Mask]
    occlusion: Mask | None
    traces_occlusion: bool


def fill_mask(frame: Frame, mask: Mask, scissor: Rect | None = None) -> None:
    """Fill one soft mask's channel, with the program in use."""
    frame.device.draw_to(frame[SoftMasks].slices[mask.slice], scissor)
    frame.device.fill(RenderState(channels=tuple(channel == mask.channel for channel in range(4))))


def blur_scratch(frame: Frame, mask: Mask | None, world_radius: float = 0, pixels: float = 0) -> None:
    """Blur the scratch image along the G-buffer's surfaces, by a radius in the world or one in pixels.

    The result goes into the mask, or else back into the scratch image.
    """
    device, single = frame.device, frame.targets.single
    program = device.use(_BLUR, TAPS=int(pixels) or 6)
    program.set(world_radius=world_radius, least_pixels=pixels, along=(1.0, 0.0))
    device.bind("source", single.scratch.color)
    device.draw_to(single.half_blurred)
    device.fill(RenderState())
    program.set(along=(0.0, 1.0))
    device.bind("source", single.half_blurred.color)
    if mask:
        return fill_mask(frame, mask)
    device.draw_to(single.scratch)
    device.fill(RenderState())
