"""Ambient occlusion from the screen's depths."""

from engine.components.graphics import AmbientOcclusion
from engine.gpu.state import State
from engine.render.frame import Frame
from engine.render.systems import DrawingSystem
from engine.shadows.soft_masks import blur_into_mask


class AmbientOcclusionSystem(DrawingSystem):
    """Reads the single-sample surface. Fills the soft mask that belongs to no light."""

    def process(self, frame: Frame) -> None:
        if None not in frame.soft_masks or frame.traces_occlusion:
            return
        settings = frame.graphics.ambient_occlusion or AmbientOcclusion()
        self.device.use("common/screen.vert", "lighting/ssao.frag").set(radius=settings.radius)
        self.device.draw_to(frame.targets.single.scratch)
        self.device.fill(State())
        blur_into_mask(self.device, frame, frame.soft_masks[None], pixels=2.0)
