"""Draws particles, as soft discs that face the eye."""

import numpy as np

from engine.gpu.objects import VertexArray
from engine.gpu.state import ADD, OVER, State
from engine.render.frame import Frame
from engine.render.stage import DrawingSystem, Stage

_COLOR = State(depth="LESS", blend=OVER, srgb=True, channels=(True, True, True, False))
_GLOW = State(depth="LESS", blend=ADD, channels=(False, False, False, True))


class ParticleDrawSystem(DrawingSystem):
    """Reads `particles`: rows of position, diameter, colour, alpha and whether it adds. Draws over the picture."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._array = VertexArray(self.device.names, 3)

    def process(self, frame: Frame) -> None:
        particles, device = frame.particles, self.device
        if particles is None or not len(particles) or frame.graphics.view != "lit":
            return
        particles = particles[np.argsort(particles[:, :3] @ -frame.view.forward)]
        instances = np.zeros((len(particles), 12), np.float32)
        instances[:, :3], instances[:, 3:9] = particles[:, :3] - frame.view.eye, particles[:, 3:]
        device.draw_to(frame.targets.scene.picture)
        for state in (_COLOR, _GLOW) if frame.graphics.bloom else (_COLOR,):
            device.use("particle.vert", "particle.frag", GLOW=state is _GLOW)
            device.set_state(state)
            device.draw_generated(self._array, 6, instances)
