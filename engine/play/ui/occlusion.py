"""Keeps the main camera's depths, for the widgets that hide behind walls."""

from engine.gpu.objects import R32F, Framebuffer, Image
from engine.render.frame import Frame
from engine.systems.render.resolve import write_view_depth


class SceneDepth:
    """A copy, because overlays and other cameras draw in the same depth buffer before the interface is drawn."""

    def __init__(self) -> None:
        self.target: Framebuffer | None = None
        """Units along the view."""

    def take(self, frame: Frame) -> None:
        objects = frame.device.objects
        if self.target is None or self.target.size != frame.size:
            self.target = Framebuffer(objects, Image(objects, frame.size, R32F, normalized=True))
        try:
            write_view_depth(frame, self.target)
        finally:
            frame.device.end_system()
