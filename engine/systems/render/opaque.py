"""Lights all that is opaque."""

from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.lighting import LightingPass
from engine.render.model_draws import bind_poses
from engine.render.pictures import Backdrop
from engine.render.records import DepthPrepass, DrawLists, GBuffer, LinearLight, PosedVertices, SceneColor, VisibleSet
from engine.render.sky import clear_to_ground, draw_sky
from engine.render.systems import RenderSystem
from engine.shadows.maps.records import ShadowAtlas
from engine.shadows.masks import SoftMasks, StencilMasks
from engine.shadows.sky.records import SkyShadows


class OpaqueSystem(RenderSystem):
    """Lights the G-buffer and then the other opaque models, with every light's mask and map, and draws the sky."""

    reads, writes = (VisibleSet, DrawLists, DepthPrepass), (SceneColor,)
    may_read = (GBuffer, PosedVertices, ShadowAtlas, SkyShadows, StencilMasks, SoftMasks)

    def process(self, frame: Frame) -> None:
        prepass, lighting, targets = frame[DepthPrepass], frame.cache(LightingPass), frame.targets
        is_linear = (LinearLight in frame.wanted and frame.graphics.view == "lit") or bool(frame.scattering_fog)
        resolves = targets.samples > 1 and not is_linear and _is_all_deferred(frame)
        target = targets.scene.linear_color if is_linear else (targets.single if resolves else targets.scene).color
        frame.put(scene := SceneColor(target, is_linear))
        frame.device.draw_to(target)
        lighting.bind(frame, scene, transparent=False)
        if panorama := frame.graphics.sky.panorama:
            frame.shared_cache(Backdrop).bind(frame, panorama)
        if resolves:
            return lighting.draw_deferred(frame, resolves)
        sky_row = _clear(frame, scene)
        if prepass.deferred:
            lighting.draw_deferred(frame, resolves)
        bind_poses(frame)
        for batch in prepass.forward:
            lighting.draw_forward(frame, batch, RenderState(depth="EQUAL"))
        draw_sky(frame, scene, sky_row)


def _is_all_deferred(frame: Frame) -> bool:
    """Whether nothing else will be drawn, so that the picture needs no samples of its own."""
    is_alone = frame.is_topmost and not frame.is_overlay and SceneColor not in frame.wanted
    has_more = frame[DepthPrepass].forward or frame[DrawLists].transparent or frame[VisibleSet].particles is not None
    return is_alone and not has_more and frame.graphics.view == "lit"


def _clear(frame: Frame, scene: SceneColor) -> int:
    """Returns the first row that needs the sky."""
    if not (frame.is_overlay or frame.shows_data):
        return clear_to_ground(frame, scene)
    if not frame.is_overlay:
        frame.device.clear((1, 1, 1, 0))
    return frame.size[1]
