"""What the drawing systems keep on the GPU, and the base class that gives it to them."""

import esper

from engine.gpu.device import Device
from engine.render.frame import Frame
from engine.render.meshes import Meshes
from engine.render.textures import Textures


class Stage:
    def __init__(self) -> None:
        self.device = Device()
        self.meshes = Meshes(self.device)
        self.textures = Textures(self.device)


class DrawingSystem(esper.Processor):
    """A processor that the renderer runs for each picture, rather than `esper.process` for each step."""

    def __init__(self, stage: Stage) -> None:
        self.stage, self.device = stage, stage.device

    def process(self, frame: Frame) -> None:
        raise NotImplementedError
