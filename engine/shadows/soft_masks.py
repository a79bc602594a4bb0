"""Writes the soft masks: a byte for each pixel, for a soft light or for ambient occlusion."""

from engine.gpu.device import Device, Rect
from engine.gpu.state import State
from engine.render.frame import Frame, Mask


def fill_mask(device: Device, frame: Frame, mask: Mask, scissor: Rect | None = None) -> None:
    """Fill one mask's channel, with the program in use."""
    device.draw_to(frame.targets.single.masks("soft", mask.layer + 1)[mask.layer], scissor)
    device.fill(State(channels=tuple(channel == mask.channel for channel in range(4))))


def blur_into_mask(device: Device, frame: Frame, mask: Mask, world_radius: float = 0, pixels: float = 0) -> None:
    """Blur the single-sample scratch image along its surfaces, by a radius in the world or one in pixels."""
    layers = frame.targets.single
    program = device.use("common/screen.vert", "common/surface_blur.frag", TAPS=int(pixels) or 6)
    program.set(world_radius=world_radius, least_pixels=pixels, along=(1.0, 0.0))
    device.bind("source", layers.scratch.colors[0])
    device.draw_to(layers.count)
    device.fill(State())
    program.set(along=(0.0, 1.0))
    device.bind("source", layers.count.colors[0])
    fill_mask(device, frame, mask)
