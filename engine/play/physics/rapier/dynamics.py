"""Brings back the moves of dynamic bodies, all at once."""

import math
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np
import rapier3d as rp

from engine.components.body import Body, share_motion, stop_sharing_motion
from engine.geometry.arrays import Bools, Floats, Ints, grown
from engine.play.physics.places import Places
from engine.play.physics.rapier.mirrors import Mirror

_POSITION_THEN_ROTATION = np.array([4, 5, 6, 0, 1, 2, 3])
"""Of an isometry's numbers, which are stored with the rotation first."""


def _read(rigids: list[rp.RigidBody], field: str, to_bytes: Callable[[Any], bytes], width: int) -> Floats:
    """One field of each body. Rapier has no call for many; this makes two for each, and runs no Python between them.

    A value's bytes are a header and then its float32s.
    """
    stored = b"".join(map(to_bytes, map(attrgetter(field), rigids)))
    return np.frombuffer(stored, "<f4").reshape(len(rigids), -1)[:, -width:]


class Dynamics:
    """Its arrays go by the index in each body's handle, which rapier keeps low."""

    def __init__(self, rapier: rp.PhysicsWorld, places: Places) -> None:
        self._rapier, self._places = rapier, places
        self._bodies: dict[int, tuple[Body, Floats]] = {}
        self._rigids = np.zeros(0, object)
        self._slots: Ints = np.zeros(0, np.intp)
        self._is_dynamic: Bools = np.zeros(0, bool)
        self._motions: Floats = np.zeros((0, 2, 3))
        """Velocity and spin. Each `Body` reads its own from here."""
        self._awake: Ints = self._slots

    def launch(self, mirror: Mirror, body: Body) -> None:
        """Give a dynamic mirror, new or not, the velocity and spin of its `Body`."""
        index, rigid = mirror.handle.index, mirror.rigid
        if index not in self._bodies or self._bodies[index][0] is not body:
            self.remove(mirror)
            self._make_room(index)
            self._rigids[index], self._slots[index], self._is_dynamic[index] = rigid, mirror.slot, True
            self._share(index, body)
        rigid.linvel, rigid.angvel = rp.Vec3(*body.velocity), rp.Vec3(*map(math.radians, body.spin))
        rigid.wake_up()

    def remove(self, mirror: Mirror) -> None:
        if shared := self._bodies.pop(index := mirror.handle.index, None):
            stop_sharing_motion(*shared)
            self._rigids[index], self._is_dynamic[index] = None, False

    def _share(self, index: int, body: Body) -> None:
        self._bodies[index] = body, self._motions[index]
        share_motion(*self._bodies[index])

    def _make_room(self, index: int) -> None:
        if index >= len(self._slots):
            for name in ("_rigids", "_slots", "_is_dynamic", "_motions"):
                setattr(self, name, grown(getattr(self, name), 2 * index + 16))
            for other, (body, _) in list(self._bodies.items()):
                self._share(other, body)

    def read_back(self) -> None:
        """Only what is awake, or has just gone to sleep, can have moved."""
        if not self._bodies:
            return
        awake = np.fromiter(map(attrgetter("index"), self._rapier.active_bodies()), np.intp)
        was_awake, self._awake = self._awake, awake[awake < len(self._slots)]
        may_have_moved = np.zeros(len(self._slots), bool)
        may_have_moved[was_awake] = may_have_moved[self._awake] = True
        if len(moved := (may_have_moved & self._is_dynamic).nonzero()[0]):
            rigids = self._rigids.take(moved).tolist()
            poses = _read(rigids, "position", rp.Isometry3.to_bytes, 7)
            self._places.put(self._slots.take(moved), poses.take(_POSITION_THEN_ROTATION, axis=1))
            self._motions[moved, 0] = _read(rigids, "linvel", rp.Vec3.to_bytes, 3)
            self._motions[moved, 1] = np.degrees(_read(rigids, "angvel", rp.Vec3.to_bytes, 3), dtype=float)
