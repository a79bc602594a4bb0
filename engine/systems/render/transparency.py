"""Blends transparent models and particles over the picture, from far to near."""

import numpy as np

from engine.geometry.arrays import Floats
from engine.gpu.layouts import InstanceLayout
from engine.gpu.objects import VertexArray
from engine.gpu.program import Shader
from engine.gpu.state import ADD, DEPTH_ONLY, OVER, Blend, RenderState
from engine.render.frame import Frame
from engine.render.light_table import DAYLIGHT, daylight_block
from engine.render.lighting import LightingPass, color_defines
from engine.render.model_draws import bind_poses, draw_depth
from engine.render.records import Batch, DrawLists, PosedVertices, SceneColor, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows.maps.records import ShadowAtlas

_PARTICLE = InstanceLayout("Particle", position="vec3", diameter="float", color="vec4", additive="float")
_PARTICLES = Shader("lighting/particle.frag", "lighting/particle.vert")
_THROUGH_GLASS = RenderState(depth="LEQUAL", blend=Blend("ONE", "SRC1_COLOR"))
_PARTICLE_COLOR = RenderState(depth="LESS", blend=OVER, srgb=True, channels=(True, True, True, False))
_PARTICLE_GLOW = RenderState(depth="LESS", blend=ADD, channels=(False, False, False, True))


class TransparencySystem(RenderSystem):
    """Draws transparent models, which maps shadow under every technique, and particles.

    Sorting cannot tell which side of a wide pane or a pond a particle is on. So each pixel of it is drawn before the
    models if it is behind the nearest of them there, and otherwise after.
    """

    reads, may_read, writes = (VisibleSet, DrawLists, SceneColor), (PosedVertices, ShadowAtlas), (SceneColor,)

    def process(self, frame: Frame) -> None:
        particles, batches = _particle_instances(frame), frame[DrawLists].transparent
        if batches:
            bind_poses(frame)
            if particles is not None:
                _record_nearest(frame, batches)
                _draw_particles(frame, particles, BEHIND_GLASS=1)
            _draw_models(frame, batches)
        if particles is not None:
            _draw_particles(frame, particles, BEFORE_GLASS=bool(batches))


def _record_nearest(frame: Frame, batches: list[Batch]) -> None:
    target = frame.targets.single.glass_depth
    frame.device.draw_to(target)
    frame.device.clear(depth=True)
    for batch in batches:
        draw_depth(frame, batch, DEPTH_ONLY, holes=False)
    frame.device.bind("source", target.depth)


def _draw_models(frame: Frame, batches: list[Batch]) -> None:
    scene, lighting = frame[SceneColor], frame.cache(LightingPass)
    frame.device.draw_to(scene.target)
    lighting.bind(frame, scene, transparent=True)
    for batch in batches:
        if batch.key.has_holes:  # Leaves in one mesh cannot be sorted, so their solid parts hide each other.
            draw_depth(frame, batch, DEPTH_ONLY)
    for batch in batches:
        lighting.draw_forward(frame, batch, _THROUGH_GLASS)


def _particle_array(frame: Frame) -> VertexArray:
    return VertexArray(frame.device.objects, _PARTICLE.texels)


def _draw_particles(frame: Frame, instances: Floats, **defines: int) -> None:
    device, scene = frame.device, frame[SceneColor]
    device.draw_to(scene.target)
    device.set_block(DAYLIGHT.block_name, daylight_block(frame))
    defines |= color_defines(frame, scene, is_blended=True)
    for state in (
        (_PARTICLE_COLOR, _PARTICLE_GLOW) if frame.graphics.bloom and not scene.is_linear else (_PARTICLE_COLOR,)
    ):
        device.use(_PARTICLES, GLOW=state is _PARTICLE_GLOW, **defines)
        device.set_state(state)
        device.draw_generated(frame.cache(_particle_array), 6, instances)


def _particle_instances(frame: Frame) -> Floats | None:
    particles = frame.world.billboards() if frame.graphics.view == "lit" else None
    if particles is None or not len(particles := particles[particles[:, 9].astype(int) & frame.layers != 0]):
        return None
    particles = particles[np.argsort(particles[:, :3] @ -frame.view.forward)]
    instances = _PARTICLE.zeros(len(particles))
    instances["position"], instances["diameter"] = particles[:, :3] - frame.view.eye, particles[:, 3]
    instances["color"], instances["additive"] = particles[:, 4:8], particles[:, 8]
    return instances
