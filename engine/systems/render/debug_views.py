"""The views that show how shadows are made, drawn over the picture."""

from engine.geometry.arrays import groups
from engine.gpu.objects import Image
from engine.gpu.program import Shader
from engine.gpu.state import ADD, OVER, RenderState
from engine.render.frame import Frame
from engine.render.model_draws import MODEL_VERTEX, FullInstances, bind_poses
from engine.render.records import DepthPrepass, GBuffer, PosedVertices, SceneColor, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows.maps.records import ShadowAtlas
from engine.shadows.volumes.draws import VolumeDrawer
from engine.shadows.volumes.records import ExtrudedVolumes, LightVolumes
from engine.shadows.volumes.styles import ZFAIL
from engine.world.extraction import PROXIED

_FRAGMENT = "post/debug_view.frag"
_INK = RenderState(blend=OVER, srgb=True)
_FULL_COUNTS = {"stencil": 5, "overdraw": 24}
"""The count that each view shows in red."""


class DebugViewSystem(RenderSystem):
    """Draws `graphics.view`. Lighting itself draws the visibility, the occlusion and the cascades."""

    reads, writes = (VisibleSet, DepthPrepass), (SceneColor,)
    may_read = (SceneColor, ExtrudedVolumes, GBuffer, PosedVertices, ShadowAtlas)

    def process(self, frame: Frame) -> None:
        view = frame.graphics.view
        if view == "lit" or frame.is_overlay:
            return
        extruded, shown = frame.get(ExtrudedVolumes), frame[VisibleSet].shown_light
        volumes = next((one for one in extruded.lights if one.light.number == shown), None) if extruded else None
        if view == "proxies":
            _show_proxies(frame)
        elif view == "atlas" and (atlas := frame.get(ShadowAtlas)):
            _show_image(frame, atlas.depths, ATLAS=1)
        elif view in _FULL_COUNTS and extruded and volumes:
            _count(frame, VolumeDrawer(frame, extruded), volumes)
            _show_image(frame, frame.targets.single.count.color, FULL_COUNT=_FULL_COUNTS[view])
        elif view in ("volumes", "silhouettes") and extruded and volumes:
            _show_sides(frame, VolumeDrawer(frame, extruded), volumes, only_edges=view == "silhouettes")


def _show_image(frame: Frame, image: Image, **defines: int) -> None:
    frame.device.bind("source", image)
    frame.device.use(Shader(_FRAGMENT), **defines)
    frame.device.draw_to(frame[SceneColor].target)
    frame.device.fill(_INK)


def _count(frame: Frame, drawer: VolumeDrawer, volumes: LightVolumes) -> None:
    device, single = frame.device, frame.targets.single
    device.draw_to(single.count)
    device.clear((0, 0, 0, 0))
    if frame.graphics.view == "stencil":
        return drawer.count_in_floats(volumes, single)
    drawer.begin(volumes)
    device.draw_to(single.count, volumes.scissor)
    for draw in volumes.draws:
        drawer.use(draw).set(front_and_back=(1.0, 1.0))
        drawer.submit(draw, RenderState(depth_clamp=True, blend=ADD))


def _show_sides(frame: Frame, drawer: VolumeDrawer, volumes: LightVolumes, only_edges: bool) -> None:
    """Z-pass volumes are yellow, and z-fail ones red."""
    drawer.begin(volumes)
    frame.device.draw_to(frame[SceneColor].target)
    for draw in volumes.draws:
        if not draw.is_caps:
            program = drawer.use(draw, _FRAGMENT, INSPECT=1, SILHOUETTES=only_edges)
            program.set(ink=(1.0, 0.1 if draw.style & ZFAIL else 0.75, 0.05, 1.0 if only_edges else 0.16))
            drawer.submit(draw, _INK._replace(depth=None if only_edges else "LESS", depth_clamp=True))


def _show_proxies(frame: Frame) -> None:
    drawables, device, posed = frame.drawables, frame.device, bind_poses(frame)
    proxied = (drawables.flags & PROXIED).nonzero()[0]
    device.draw_to(frame[SceneColor].target)
    device.set_state(_INK._replace(wireframe=True))
    for number, rows in groups(drawables.shadow_key[proxied], proxied):
        key = drawables.keys[number]
        device.use(Shader(_FRAGMENT, MODEL_VERTEX), POSED=key.deformed, DEPTH_ONLY=1).set(ink=(1.0, 0.45, 0.05, 0.8))
        frame.meshes.draw(key.mesh, frame.cache(FullInstances).of(frame, rows, posed and posed.shadow_start))
