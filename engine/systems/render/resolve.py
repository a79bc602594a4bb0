"""Resolves the scene's samples to one colour a pixel."""

from engine.gpu.objects import Framebuffer
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.records import LinearLight, ResolvedColor, SceneColor
from engine.render.systems import RenderSystem

_COLOR, _DEPTH = Shader("post/resolve.frag"), Shader("post/view_depth.frag")


class ResolveSystem(RenderSystem):
    """Resolves MSAA, once a camera's overlays have all been drawn."""

    may_read, writes = (SceneColor,), (ResolvedColor, LinearLight)

    def process(self, frame: Frame) -> None:
        scene, device, single, samples = frame[SceneColor], frame.device, frame.targets.single, frame.targets.samples
        if scene.is_linear:
            write_view_depth(frame, single.view_depth)
        if not frame.is_topmost:
            return
        if samples > 1 and scene.is_linear:
            device.use(_COLOR, SAMPLES=samples)
            device.bind("samples", scene.target.color)
            device.draw_to(single.linear_color)
            device.fill(RenderState())
        elif samples > 1 and scene.target is not single.color:
            device.copy(scene.target, single.color, [frame.whole_screen], srgb=not frame.shows_data)
        frame.put(
            LinearLight(single.linear_color, single.view_depth.color)
            if scene.is_linear
            else ResolvedColor(single.color)
        )


def write_view_depth(frame: Frame, target: Framebuffer) -> None:
    """An overlay has a lens of its own and clears the depth buffer, so each camera's depths are taken as it ends."""
    device, is_multisampled = frame.device, frame.targets.samples > 1
    program = device.use(_DEPTH, SAMPLES=is_multisampled, OVERLAY=frame.is_overlay)
    program.set(depth_terms=tuple(frame.view.lens.clip_from_view[2:, 2:].ravel().tolist()))
    device.bind("samples" if is_multisampled else "source", frame.targets.scene.depth)
    device.draw_to(target)
    device.fill(RenderState())
