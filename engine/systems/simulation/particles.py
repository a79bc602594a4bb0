"""Emits particles and moves them: all emitters in one batch, and all particles in one array."""

import math
from typing import Any

import esper
import numpy as np

from engine.assets.material import Texture
from engine.components.particles import MOST_PARTICLES, Particles
from engine.components.transform import Transform
from engine.core.watched import unwatch, watch
from engine.geometry.arrays import Bools, Floats, Ints, grown, length, normalized
from engine.world.billboards import COLOR, LAYERS, TEXTURE, Billboards
from engine.world.world import World

# The rows of a particle. A look is a diameter and a colour with alpha; a style is the rest of `Billboards.looks`.
_POSITION, _VELOCITY, _GRAVITY = slice(0, 3), slice(3, 6), slice(6, 9)
_AGE, _LIFE, _DRAG, _CARRIER = 9, 10, 11, 12
_FIRST_LOOK, _LAST_LOOK, _STYLE, _HEIGHT = slice(13, 18), slice(18, 23), slice(23, 27), 27
# An emitter is a particle to copy, with the box that it starts in for a position, and then these.
_RATE, _OWED, _SPEED, _NARROWING, _VARIETY = range(_HEIGHT, _HEIGHT + 5)
_TEXTURE = _STYLE.start + TEXTURE - COLOR.stop
_UNCARRIED = -1
_STEADY = 1.5
"""Two moves in a row are one motion if they differ by less than so many times the shorter."""


class ParticleSystem(esper.Processor):
    """Runs the current world's `Particles`. An `App` has one; without it, give one to `esper.add_processor`.

    Its random numbers are seeded, so a run repeats.
    """

    def __init__(self) -> None:
        world = self._world = World.current()
        self._random = np.random.default_rng(0)
        self._room: Floats = np.zeros((_HEIGHT, 0))
        self._particles = self._room
        """The part of that which is in use."""
        self._emitters: Floats = np.zeros((0, _VARIETY + 1))
        self._slots: dict[int, int] = {}
        self._free: list[int] = []
        self._rows: Ints = np.zeros(0, np.intp)
        """By slot: its entity's row in the hierarchy."""
        self._tracks: Floats = np.zeros((0, 2, 3))
        """By slot: where it was in the last frame, and the move that took it there. NaN until they are known."""
        self._touched: set[int] = set()
        self._textures: dict[Texture, int] = {}
        self._links = -1
        world.billboards = self._billboards
        world.listen(Particles, self._attached, self._detached)

    def __len__(self) -> int:
        return len(self._particles.T)

    def clear(self) -> None:
        self._particles = self._particles[:, :0]

    def _attached(self, entity: int, emitter: Particles) -> None:
        if not self._free:
            count = len(self._rows)
            self._free = list(range(2 * count + 7, count - 1, -1))
            self._emitters, self._rows = grown(self._emitters, 2 * count + 8), grown(self._rows, 2 * count + 8)
            self._tracks = grown(self._tracks, 2 * count + 8)
        self._slots[entity] = slot = self._free.pop()
        self._tracks[slot] = np.nan
        watch(emitter, entity, self._touched)
        self._touched.add(entity)

    def _detached(self, entity: int, emitter: Particles) -> None:
        unwatch(emitter, entity, self._touched)
        self._touched.discard(entity)
        self._free.append(slot := self._slots.pop(entity))
        self._emitters[slot] = 0
        if len(carried := (self._particles[_CARRIER] == slot).nonzero()[0]):  # They fly on from where they are.
            left, frames = self._particles[:, carried], self._frames(np.full(len(carried), slot))
            for part in (_POSITION, _VELOCITY, _GRAVITY):
                left[part] = _turned(frames, left[part])
            left[_POSITION] += frames[:, :, 3].T
            left[_CARRIER] = _UNCARRIED
            self._particles[:, carried] = left

    def process(self, dt: float) -> None:
        if not self._slots and not len(self):
            self._textures.clear()
            return
        live = self._particles
        live[_AGE] += dt
        live[_VELOCITY] += live[_GRAVITY] * dt
        live[_VELOCITY] *= np.exp(-dt * live[_DRAG])
        live[_POSITION] += live[_VELOCITY] * dt
        finished = self._read_emitters()
        due, self._emitters[:, _OWED] = np.divmod(self._emitters[:, _OWED] + self._emitters[:, _RATE] * dt, 1)
        slots = np.arange(len(due)).repeat(np.minimum(due, MOST_PARTICLES).astype(np.intp))[-MOST_PARTICLES:]
        is_dead = live[_AGE] >= live[_LIFE]
        if (excess := len(self) - np.count_nonzero(is_dead) + len(slots) - MOST_PARTICLES) > 0:
            is_dead[np.where(is_dead, 0, -1 - live[_AGE]).argpartition(excess - 1)[:excess]] = True
        moves = self._moves() if dt else np.zeros((len(self._rows), 3))
        self._replace(is_dead, self._emit(slots, moves, dt) if len(slots) else live[:, :0])
        for entity in finished:
            self._world.destroy(entity)

    def _moves(self) -> Floats:
        """(slots, 3): each emitter's in this frame, or zero if that may be a jump."""
        places = self._world.hierarchy.matrices.take(self._rows)[:, :3, 3]
        moves, last = places - self._tracks[:, 0], self._tracks[:, 1]
        is_steady = length(moves - last) < _STEADY * np.minimum(length(moves), length(last))
        self._tracks[:, 0], self._tracks[:, 1] = places, moves
        return np.where(is_steady[:, None], moves, 0)

    def _replace(self, is_dead: Bools, born: Floats) -> None:
        """The newborn take the places of the dead, and the last fill any that are left, so that few are moved."""
        old, holes = len(self), is_dead.nonzero()[0]
        if (count := old - len(holes) + len(born.T)) > len(self._room.T):
            self._room = np.hstack([self._particles, np.empty((_HEIGHT, 2 * count - old))])
        holes = np.append(holes[holes < count], np.arange(old, count))
        self._room[:, holes] = np.hstack([born, self._particles[:, count:][:, ~is_dead[count:]]])
        self._particles = self._room[:, :count]

    def _read_emitters(self) -> list[int]:
        """Those that have changed. Returns the ones that are to be destroyed."""
        world, emitters = self._world, self._world.all(Particles)
        world.place()
        if self._links != world.hierarchy.link_revision:
            self._links = world.hierarchy.link_revision
            self._rows[list(self._slots.values())] = [world.hierarchy.rows.get(entity, 0) for entity in self._slots]
        touched, known = sorted(self._touched), len(self._textures)
        for entity in touched:
            world.get(entity, Transform)
            emitter, slot = emitters[entity], self._slots[entity]
            self._rows[slot] = world.hierarchy.rows[entity]
            self._emitters[slot] = self._numbers(emitter, slot, self._emitters[slot, _OWED] + emitter.burst)
            emitter.burst = 0
        self._touched.clear()
        if len(self._textures) > known:
            self._drop_unused_textures()
        return [entity for entity in touched if emitters[entity].once]

    def _drop_unused_textures(self) -> None:
        """And number the rest afresh, from 1."""
        numbers = self._particles[_TEXTURE], self._emitters[:, _TEXTURE]
        used, textures = np.union1d(np.concatenate(numbers), [0]), list(self._textures)
        self._textures = {textures[int(old) - 1]: new for new, old in enumerate(used.tolist()) if old}
        for row in numbers:
            row[:] = used.searchsorted(row)

    def _numbers(self, emitter: Particles, slot: int, owed: float) -> list[float]:
        e: Any = emitter  # Its vectors and colours are tuples of floats once they have been checked.
        looks = [
            number
            for size, (red, green, blue, alpha) in (
                (e.size, e.color),
                (e.size if e.end_size is None else e.end_size, e.end_color or e.color),
            )
            for number in (size, red * e.glow, green * e.glow, blue * e.glow, alpha)
        ]
        texture = self._textures.setdefault(e.texture, len(self._textures) + 1) if e.texture else 0
        motion = *e.area, *e.direction, *e.gravity, 0, e.life, e.drag, slot if e.local else _UNCARRIED
        style = e.additive, not e.additive and e.glow <= 1, texture, 0
        return [*motion, *looks, *style, e.rate, owed, e.speed, 1 - math.cos(math.radians(e.spread)), e.variety]

    def _frames(self, slots: Ints) -> Floats:
        """(n, 3, 4): from the space of those emitters' `local` particles to the world. It is never scaled."""
        frames: Floats = self._world.hierarchy.matrices.take(self._rows.take(slots))[:, :3]
        frames[:, :, :3] = normalized(frames[:, :, :3].swapaxes(1, 2)).swapaxes(1, 2)
        return frames

    def _emit(self, slots: Ints, moves: Floats, dt: float) -> Floats:
        """`slots` lists each emitter once for each particle, in order."""
        rows, chance = self._rows.take(slots), self._random.random((8, len(slots)))
        emitters = np.ascontiguousarray(self._emitters.take(slots, axis=0).T)
        born, matrices = emitters[:_HEIGHT], self._world.hierarchy.matrices.take(rows)[:, :3]
        life, speed, size = 1 + emitters[_VARIETY] * (2 * chance[:3] - 1)
        born[_POSITION] = _turned(matrices, (chance[5:] - 0.5) * born[_POSITION]) + matrices[:, :, 3].T
        axes = _turned(matrices, born[_VELOCITY])
        born[_VELOCITY] = _within_cones(axes, emitters[_NARROWING] * chance[3], chance[4]) * (emitters[_SPEED] * speed)
        born[_LIFE] *= life
        # Each set out when it fell due, from where its emitter was, or they would come in beads. A burst's start now.
        later = slots.searchsorted(slots, "right") - np.arange(1, len(slots) + 1) + emitters[_OWED]
        ago = later / (emitters[_RATE] * dt + 1e-30)
        ago *= ago < 1
        born[_AGE] = np.minimum(ago * dt, born[_LIFE])
        born[_POSITION] += born[_VELOCITY] * born[_AGE]
        born[_POSITION] -= moves.take(slots, axis=0).T * (ago * (born[_CARRIER] == _UNCARRIED))
        born[_FIRST_LOOK.start] *= size
        born[_LAST_LOOK.start] *= size
        born[_STYLE][LAYERS - COLOR.stop] = self._world.layers.by_row.take(rows)
        if len(local := (born[_CARRIER] != _UNCARRIED).nonzero()[0]):
            frames = self._frames(slots.take(local))
            born[_POSITION, local] -= frames[:, :, 3].T
            for part in (_POSITION, _VELOCITY, _GRAVITY):
                born[part, local] = _turned(frames[:, :, :3].swapaxes(1, 2), born[part, local])
        return born

    def _billboards(self) -> Billboards | None:
        if not len(self):
            return None
        live, looks = self._particles, np.empty((LAYERS + 1, len(self)), np.float32)
        spent, positions = live[_AGE] / live[_LIFE], live[_POSITION]
        looks[: COLOR.stop] = live[_FIRST_LOOK] + (live[_LAST_LOOK] - live[_FIRST_LOOK]) * spent
        looks[COLOR.stop - 1] *= np.minimum(2 - 2 * spent, 1)
        looks[COLOR.stop :] = live[_STYLE]
        if len(local := (live[_CARRIER] != _UNCARRIED).nonzero()[0]):
            frames = self._frames(np.arange(len(self._rows))).take(live[_CARRIER, local].astype(np.intp), axis=0)
            positions = positions.copy()
            positions[:, local] = _turned(frames, positions[:, local]) + frames[:, :, 3].T
        return Billboards(positions, looks, tuple(self._textures))


def _turned(matrices: Floats, vectors: Floats) -> Floats:
    """(3, n) vectors, each by the linear part of its own matrix."""
    turned: Floats = np.einsum("nij,jn->in", matrices[:, :, :3], vectors)
    return turned


def _within_cones(axes: Floats, drops: Floats, turns: Floats) -> Floats:
    """(3, n) unit vectors whose cosines to `axes` are 1 less `drops`. Even drops are even over a sphere's surface."""
    axes[1] += ~axes.any(axis=0)
    x, y, z = axes = axes / np.sqrt(np.einsum("in,in->n", axes, axes))
    # Mirror each direction about +-Z onto its axis, which needs no basis.
    radius, pole = np.sqrt(drops * (2 - drops)), np.copysign(1, z)
    ways = np.array([radius * np.cos(2 * np.pi * turns), radius * np.sin(2 * np.pi * turns), pole * (drops - 1)])
    normal = np.array([x, y, z + pole])
    mirrored: Floats = ways - normal * (np.einsum("in,in->n", ways, normal) / (1 + np.abs(z)))
    return mirrored
