"""Resolves the samples, adds the bloom, and brings the picture to the window's size."""

from itertools import pairwise

from engine.gpu.objects import RGBA16F, SRGBA8, Framebuffer, Image
from engine.gpu.state import ADD, State
from engine.render.frame import Frame
from engine.render.systems import DrawingSystem, Stage

_BLOOM_LEVELS = 5


class FinishSystem(DrawingSystem):
    """Reads the scene's picture. Writes `output`."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._output: Framebuffer | None = None
        self._chain: list[Framebuffer] = []

    def process(self, frame: Frame) -> None:
        device, targets, graphics = self.device, frame.targets, frame.graphics
        frame.output = picture = targets.single.picture
        if targets.samples > 1:
            device.copy(targets.scene.picture, picture, [frame.whole_screen], srgb=not frame.shows_data)
        bloom = graphics.bloom if graphics.view == "lit" else 0.0
        if not bloom and frame.output_size == targets.size:
            return
        if bloom:
            device.bind("bloom", self._glow(picture))
        if self._output is None or self._output.size != frame.output_size:
            self._output = Framebuffer(device.names, Image(device.names, frame.output_size, SRGBA8))
        device.use("common/screen.vert", "post/compose.frag", BLOOM=bloom > 0).set(bloom_strength=bloom / _BLOOM_LEVELS)
        self._draw(picture, self._output, State(srgb=True))
        frame.output = self._output

    def _draw(self, source: Framebuffer, target: Framebuffer, state: State) -> None:
        self.device.program.set(inverse_size=(1 / target.size[0], 1 / target.size[1]))
        self.device.bind("source", source.colors[0])
        self.device.draw_to(target)
        self.device.fill(state)

    def _glow(self, picture: Framebuffer) -> Image:
        """Blur what was brighter than white down a chain of ever smaller images, and add them all on the way back."""
        device, (width, height) = self.device, picture.size
        sizes = [(max(width >> level, 1), max(height >> level, 1)) for level in range(2, 2 + _BLOOM_LEVELS)]
        if [level.size for level in self._chain] != sizes:
            images = [Image(device.names, size, RGBA16F, smooth=True, stretched=True) for size in sizes]
            self._chain = [Framebuffer(device.names, image) for image in images]
        for source, target in pairwise([picture, *self._chain]):
            device.use("common/screen.vert", "post/bloom.frag", FROM_PICTURE=source is picture).set(spread=1.0)
            self._draw(source, target, State())
        device.program.set(spread=0.6)
        for source, target in pairwise(reversed(self._chain)):
            self._draw(source, target, State(blend=ADD))
        return self._chain[0].colors[0]
