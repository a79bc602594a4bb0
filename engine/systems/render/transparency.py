"""Blends transparent models and particles over the picture, from far to near."""

import numpy as np

from engine.geometry.arrays import Floats
from engine.gpu.objects import VertexArray
from engine.gpu.state import ADD, DEPTH_ONLY, OVER, Blend, State
from engine.render.frame import Frame
from engine.render.lighting import LitDraws
from engine.render.model_draws import draw_depth
from engine.render.systems import DrawingSystem, Stage

_THROUGH_GLASS = Blend("ONE", "SRC1_COLOR")
_PARTICLE_COLOR = State(depth="LESS", blend=OVER, srgb=True, channels=(True, True, True, False))
_PARTICLE_GLOW = State(depth="LESS", blend=ADD, channels=(False, False, False, True))


class TransparencySystem(DrawingSystem):
    """Reads `transparent`, `whole_maps` and `particles`. Draws over the scene's picture.

    Sorting cannot tell which side of a wide pane or a pond a particle is on. So each pixel of it is drawn before the
    models if it is behind the nearest of them there, and otherwise after.
    """

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._lit = LitDraws(stage, transparent=True)
        self._particle_array = VertexArray(self.device.names, 3)

    def process(self, frame: Frame) -> None:
        particles = _particle_instances(frame)
        if particles is not None and frame.transparent:
            self._record_nearest(frame)
            self._draw_particles(frame, particles, BEHIND_GLASS=1)
        if frame.transparent:
            self._draw_models(frame)
        if particles is not None:
            self._draw_particles(frame, particles, BEFORE_GLASS=bool(frame.transparent))

    def _record_nearest(self, frame: Frame) -> None:
        target = frame.targets.single.glass_depth
        self.device.draw_to(target)
        self.device.clear(depth=True)
        for batch in frame.transparent:
            draw_depth(self.stage, batch, DEPTH_ONLY, holes=False)
        assert target.depth is not None
        self.device.bind("source", target.depth)

    def _draw_models(self, frame: Frame) -> None:
        self.device.draw_to(frame.targets.scene.picture)
        self._lit.load_lights(frame)
        for batch in frame.transparent:
            if batch.look.has_holes:  # Leaves in one mesh cannot be sorted, so their solid parts hide each other.
                draw_depth(self.stage, batch, DEPTH_ONLY)
        for batch in frame.transparent:
            self._lit.forward(batch, State(depth="LEQUAL", blend=_THROUGH_GLASS, srgb=not frame.shows_data))

    def _draw_particles(self, frame: Frame, instances: Floats, **defines: int) -> None:
        device = self.device
        device.draw_to(frame.targets.scene.picture)
        for state in (_PARTICLE_COLOR, _PARTICLE_GLOW) if frame.graphics.bloom else (_PARTICLE_COLOR,):
            device.use("lighting/particle.vert", "lighting/particle.frag", user_code=None, GLOW=state is _PARTICLE_GLOW, **defines)
            device.set_state(state)
            device.draw_generated(self._particle_array, 6, instances)


def _particle_instances(frame: Frame) -> Floats | None:
    """As `lighting/particle.vert` reads them, from rows of position, diameter, colour, alpha and whether each adds."""
    particles = frame.particles
    if particles is None or not len(particles) or frame.graphics.view != "lit":
        return None
    particles = particles[np.argsort(particles[:, :3] @ -frame.view.forward)]
    instances = np.zeros((len(particles), 12), np.float32)
    instances[:, :3], instances[:, 3:9] = particles[:, :3] - frame.view.eye, particles[:, 3:]
    return instances
