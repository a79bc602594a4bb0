"""Emits particles and moves them, all in one array."""

import math

import esper
import numpy as np

from engine.components.particles import MOST_PARTICLES, Particles
from engine.components.transform import Transform
from engine.geometry.arrays import Floats
from engine.geometry.rotations import basis_along
from engine.world.world import World

# The columns of a particle. A look is a diameter and a colour with alpha.
_POSITION, _VELOCITY, _GRAVITY = slice(0, 3), slice(3, 6), slice(6, 9)
_FIRST_LOOK, _LAST_LOOK = slice(9, 14), slice(14, 19)
_AGE, _LIFE, _DRAG, _ADDITIVE, _LAYERS, _WIDTH = 19, 20, 21, 22, 23, 24


class ParticleSystem(esper.Processor):
    """Runs the current world's `Particles`. An `App` has one; without it, give one to `esper.add_processor`.

    Its random numbers are seeded, so a run repeats.
    """

    def __init__(self) -> None:
        world = self._world = World.current()
        self._emitters, world.billboards = world.all(Particles), self._billboards
        self._random = np.random.default_rng(0)
        self._owed: dict[int, float] = {}
        self._particles: Floats = np.zeros((0, _WIDTH))

    def __len__(self) -> int:
        return len(self._particles)

    def clear(self) -> None:
        self._particles = self._particles[:0]

    def process(self, dt: float) -> None:
        if not self._emitters and not len(self._particles):
            return
        live = self._particles[self._particles[:, _AGE] + dt < self._particles[:, _LIFE]]
        live[:, _AGE] += dt
        live[:, _VELOCITY] = (live[:, _VELOCITY] + live[:, _GRAVITY] * dt) * np.exp(-dt * live[:, _DRAG, None])
        live[:, _POSITION] += live[:, _VELOCITY] * dt
        batches, owed = [live], {}
        for entity, emitter in list(self._emitters.items()):
            if entity not in self._emitters:  # It was carried by one that has just destroyed itself.
                continue
            due, owed[entity] = divmod(self._owed.get(entity, 0.0) + emitter.rate * dt + emitter.burst, 1)
            if due:
                emitter.burst = 0
                place = self._world.get(entity, Transform).world_matrix
                batches.append(self._emit(emitter, place, min(int(due), MOST_PARTICLES)))
                batches[-1][:, _LAYERS] = self._world.layers.of_entity(entity)
            if emitter.once:
                self._world.destroy(entity)
        self._owed, self._particles = owed, np.concatenate(batches)[-MOST_PARTICLES:]

    def _emit(self, emitter: Particles, world_from_local: Floats, count: int) -> Floats:
        linear, chance = world_from_local[:3, :3], self._random.random((8, count))
        life, speed, size = 1 + emitter.variety * (2 * chance[:3] - 1)
        # Heights that are even along a sphere's axis are even over its surface.
        along, turn = 1 - chance[3] * (1 - math.cos(math.radians(emitter.spread))), 2 * np.pi * chance[4]
        across, axis = np.sqrt(1 - along**2), linear @ emitter.direction
        basis = basis_along(axis if axis.any() else np.array([0.0, 1.0, 0.0]))
        born = np.zeros((count, _WIDTH))
        born[:, _POSITION] = ((chance[5:].T - 0.5) * emitter.area) @ linear.T + world_from_local[:3, 3]
        ways = np.array([across * np.cos(turn), across * np.sin(turn), -along])
        born[:, _VELOCITY] = (basis @ ways * (emitter.speed * speed)).T
        end_size = emitter.size if emitter.end_size is None else emitter.end_size
        end_color = emitter.color if emitter.end_color is None else emitter.end_color
        for look, diameter, color in ((_FIRST_LOOK, emitter.size, emitter.color), (_LAST_LOOK, end_size, end_color)):
            born[:, look.start] = diameter * size
            born[:, look.start + 1 : look.stop] = np.multiply(color, (*[emitter.glow] * 3, 1))
        born[:, _GRAVITY], born[:, _LIFE] = emitter.gravity, emitter.life * life
        born[:, _DRAG], born[:, _ADDITIVE] = emitter.drag, emitter.additive
        return born

    def _billboards(self) -> Floats | None:
        """(n, 10): position, diameter, colour, alpha, whether it adds and its layers, as the renderer takes them."""
        live = self._particles
        if not len(live):
            return None
        spent = live[:, _AGE] / live[:, _LIFE]
        look = live[:, _FIRST_LOOK] + (live[:, _LAST_LOOK] - live[:, _FIRST_LOOK]) * spent[:, None]
        look[:, -1] *= np.minimum(2 * (1 - spent), 1)
        return np.column_stack([live[:, _POSITION], look, live[:, _ADDITIVE:]])
