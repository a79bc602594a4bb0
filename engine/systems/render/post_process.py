"""Tone-maps linear light, adds the bloom, and brings the picture to its viewport's size."""

from itertools import pairwise

from engine.gpu.device import Device
from engine.gpu.objects import SRGBA8, Framebuffer, Image
from engine.gpu.program import Program, Shader
from engine.gpu.state import ADD, RenderState
from engine.render.frame import Frame
from engine.render.records import FinalColor, LinearLight, ResolvedColor
from engine.render.systems import RenderSystem

_BLOOM_LEVELS = 5
_TONE_MAP, _BLOOM, _COMPOSE = Shader("post/tone_map.frag"), Shader("post/bloom.frag"), Shader("post/compose.frag")


class _Images:
    def __init__(self, frame: Frame) -> None:
        self.output: Framebuffer | None = None
        self.chain: list[Framebuffer] = []


class PostProcessSystem(RenderSystem):
    """Turns the resolved scene into the picture that is shown."""

    may_read, writes = (ResolvedColor, LinearLight), (FinalColor,)

    def process(self, frame: Frame) -> None:
        device, graphics, picture = frame.device, frame.graphics, frame.targets.single.color
        if linear := frame.get(LinearLight):
            _draw(device, device.use(_TONE_MAP), linear.target, picture, RenderState(srgb=True))
        elif resolved := frame.get(ResolvedColor):
            picture = resolved.target
        else:
            return
        bloom = graphics.bloom if graphics.view == "lit" else 0.0
        if not bloom and frame.output_size == frame.size:
            return frame.put(FinalColor(picture))
        images = frame.cache(_Images)
        if bloom:
            device.bind("bloom", _glow(device, picture, images))
        if images.output is None or images.output.size != frame.output_size:
            images.output = Framebuffer(
                device.objects, Image(device.objects, frame.output_size, SRGBA8, normalized=True)
            )
        program = device.use(_COMPOSE, BLOOM=bloom > 0)
        program.set(bloom_strength=bloom / _BLOOM_LEVELS)
        _draw(device, program, picture, images.output, RenderState(srgb=True))
        frame.put(FinalColor(images.output))


def _draw(device: Device, program: Program, source: Framebuffer, target: Framebuffer, state: RenderState) -> None:
    program.set(inverse_size=(1 / target.size[0], 1 / target.size[1]))
    device.bind("picture", source.color)
    device.draw_to(target)
    device.fill(state)


def _glow(device: Device, picture: Framebuffer, images: _Images) -> Image:
    """Blur what was brighter than white down a chain of ever smaller images, and add them all on the way back."""
    width, height = picture.size
    sizes = [(max(width >> level, 1), max(height >> level, 1)) for level in range(2, 2 + _BLOOM_LEVELS)]
    if [level.size for level in images.chain] != sizes:
        images.chain = [device.framebuffer(size) for size in sizes]
    for source, target in pairwise([picture, *images.chain]):
        program = device.use(_BLOOM, FROM_PICTURE=source is picture)
        program.set(spread=1.0)
        _draw(device, program, source, target, RenderState())
    program.set(spread=0.6)
    for source, target in pairwise(reversed(images.chain)):
        _draw(device, program, source, target, RenderState(blend=ADD))
    return images.chain[0].color
