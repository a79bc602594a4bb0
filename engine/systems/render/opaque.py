"""Lights all that is opaque."""

from engine.gpu.state import DEPTH_ONLY, RenderState
from engine.render.frame import Frame
from engine.render.lighting import LightingPass
from engine.render.model_draws import bind_poses, draw_depth
from engine.render.records import DepthPrepass, GBuffer, LinearLight, PosedVertices, SceneColor, VisibleSet
from engine.render.sky import clear_to_ground, draw_sky
from engine.render.systems import RenderSystem
from engine.shadows.maps.records import ShadowAtlas
from engine.shadows.masks import SoftMasks, StencilMasks


class OpaqueSystem(RenderSystem):
    """Lights the G-buffer and then the other opaque models, with every light's mask and map, and draws the sky."""

    reads, writes = (VisibleSet, DepthPrepass), (SceneColor,)
    may_read = (GBuffer, PosedVertices, ShadowAtlas, StencilMasks, SoftMasks)

    def process(self, frame: Frame) -> None:
        prepass, lighting, targets = frame[DepthPrepass], frame.cache(LightingPass), frame.targets.scene
        is_linear = LinearLight in frame.wanted and frame.graphics.view == "lit"
        frame.put(scene := SceneColor(targets.linear_color if is_linear else targets.color, is_linear))
        sky_row = _clear(frame, scene, depth=not (prepass.has_depth or prepass.deferred))
        lighting.bind(frame, scene, transparent=False)
        bind_poses(frame)
        if prepass.deferred:
            lighting.draw_deferred(frame)
        is_soft = targets.samples > 1
        for batch in prepass.forward:
            if batch.key.alpha != "cutout":
                lighting.draw_forward(frame, batch, RenderState(depth="LEQUAL", depth_write=not prepass.has_depth))
                continue
            if not prepass.has_depth:  # A shader that both discards and writes depth must run even where it is hidden.
                draw_depth(frame, batch, DEPTH_ONLY._replace(alpha_to_coverage=is_soft))
            lighting.draw_forward(frame, batch, RenderState(depth="EQUAL"), soft_cut=is_soft)
        draw_sky(frame, scene, sky_row)


def _clear(frame: Frame, scene: SceneColor, depth: bool) -> int:
    """Returns the first row that needs the sky."""
    frame.device.draw_to(scene.target)
    if not (frame.is_overlay or frame.shows_data):
        return clear_to_ground(frame, scene, depth)
    frame.device.clear(None if frame.is_overlay else (1, 1, 1, 0), depth)
    return frame.size[1]
