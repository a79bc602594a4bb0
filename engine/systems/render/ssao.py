"""Screen-space ambient occlusion."""

from engine.components.graphics import AmbientOcclusion
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.records import GBuffer
from engine.render.systems import RenderSystem
from engine.shadows.masks import SoftMasks, blur_scratch

_SSAO = Shader("lighting/ssao.frag")


class SSAOSystem(RenderSystem):
    """Fills the mask of ambient occlusion from the G-buffer's depths."""

    reads, may_read, writes = (SoftMasks,), (GBuffer,), (SoftMasks,)

    def process(self, frame: Frame) -> None:
        masks, device = frame[SoftMasks], frame.device
        if not masks.occlusion or masks.traces_occlusion:
            return
        device.use(_SSAO).set(radius=(frame.graphics.ambient_occlusion or AmbientOcclusion()).radius)
        device.bind("gbuffer", frame[GBuffer].target.color)
        device.draw_to(frame.targets.single.scratch)
        device.fill(RenderState())
        blur_scratch(frame, masks.occlusion, pixels=2.0)
