"""Blends transparent models and particles over the picture, from far to near."""

from engine.gpu.state import Blend, RenderState
from engine.render.frame import Frame
from engine.render.glass import nearest_glass
from engine.render.lighting import LightingPass
from engine.render.model_draws import bind_poses, draw_depth
from engine.render.particle_draws import ParticleDraws
from engine.render.records import Batch, DepthPrepass, DrawLists, PosedVertices, SceneColor, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows.maps.records import ShadowAtlas
from engine.shadows.sky.records import SkyShadows

_THROUGH_GLASS = RenderState(depth="LEQUAL", blend=Blend("ONE", "SRC1_COLOR"))


class TransparencySystem(RenderSystem):
    """Draws transparent models and particles, which maps shadow under every technique.

    Sorting cannot tell which side of a wide pane or a pond a particle is on. So each pixel of it is drawn before the
    models if it is behind the nearest of them there, and otherwise after.
    """

    reads, writes = (VisibleSet, DrawLists, DepthPrepass), (SceneColor,)
    may_read = (SceneColor, PosedVertices, ShadowAtlas, SkyShadows)

    def process(self, frame: Frame) -> None:
        visible, batches, lighting = frame[VisibleSet], frame[DrawLists].transparent, frame.cache(LightingPass)
        particles = frame.cache(ParticleDraws) if visible.particles else None
        if particles and visible.particles:
            particles.prepare(frame, visible.particles)
        if batches or visible.lit_particle_box is not None:
            lighting.bind(frame, frame[SceneColor], transparent=True)
        if batches:
            bind_poses(frame)
            if particles:
                frame.device.bind("source", nearest_glass(frame, batches))
                particles.draw(frame, lighting, BEHIND_GLASS=1)
            _draw_models(frame, lighting, batches)
        if particles:
            particles.draw(frame, lighting, BEFORE_GLASS=bool(batches))


def _draw_models(frame: Frame, lighting: LightingPass, batches: list[Batch]) -> None:
    frame.device.draw_to(frame[SceneColor].target)
    for batch in batches:
        if batch.key.has_holes:  # Cards in one mesh cannot be sorted, so their solid parts hide each other.
            draw_depth(frame, batch, frame.targets.samples)
    for batch in batches:
        lighting.draw_forward(frame, batch, _THROUGH_GLASS)
