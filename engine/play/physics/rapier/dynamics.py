"""Brings back the moves of dynamic bodies, all at once."""

import math
from collections.abc import Callable
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import rapier3d as rp

from engine.components.body import Body, follow, stop_following
from engine.core.checks import WholeVector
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


class _Motion(NamedTuple):
    body: Body
    rigid: rp.RigidBody

    def velocity(self) -> WholeVector:
        return WholeVector(self.rigid.linvel.to_tuple())

    def spin(self) -> WholeVector:
        return WholeVector(map(math.degrees, self.rigid.angvel.to_tuple()))


class Dynamics:
    """Its arrays go by the index in each body's handle, which rapier keeps low."""

    def __init__(self, rapier: rp.PhysicsWorld, places: Places) -> None:
        self._rapier, self._places = rapier, places
        self._motions: dict[int, _Motion] = {}
        self._launched: dict[int, _Motion] = {}
        """Since the last step. They go on showing just what was assigned to them."""
        self._rigids = np.zeros(0, object)
        self._slots: Ints = np.zeros(0, np.intp)
        self._is_dynamic: Bools = np.zeros(0, bool)
        self._may_be_awake: Bools = np.zeros(0, bool)
        self._approaches: Floats = np.zeros((0, 3), np.float32)

    def launch(self, mirror: Mirror, body: Body) -> None:
        """Give a dynamic mirror, new or not, the velocity and spin of its `Body`."""
        index, rigid = mirror.handle.index, mirror.rigid
        if index >= len(self._slots):
            for name in ("_rigids", "_slots", "_is_dynamic", "_may_be_awake", "_approaches"):
                setattr(self, name, grown(getattr(self, name), index * 9 // 8 + 16))
        self.remove(mirror)
        self._motions[index] = self._launched[index] = _Motion(body, rigid)
        self._rigids[index], self._slots[index] = rigid, mirror.slot
        self._is_dynamic[index] = self._may_be_awake[index] = True
        rigid.linvel, rigid.angvel = rp.Vec3(*body.velocity), rp.Vec3(*map(math.radians, body.spin))
        rigid.wake_up()

    def remove(self, mirror: Mirror) -> None:
        if motion := self._motions.pop(index := mirror.handle.index, None):
            stop_following(motion.body, motion)
            self._launched.pop(index, None)
            self._rigids[index], self._is_dynamic[index], self._may_be_awake[index] = None, False, False

    def note_approaches(self) -> None:
        """Keep the velocities that they go into a step with."""
        self._approaches.fill(0)
        if len(awake := self._may_be_awake.nonzero()[0]):
            self._approaches[awake] = _read(self._rigids.take(awake).tolist(), "linvel", rp.Vec3.to_bytes, 3)

    def approach(self, mirror: Mirror) -> list[float]:
        velocity: list[float] = self._approaches[mirror.handle.index].tolist()
        return velocity

    def read_back(self) -> None:
        """Only what is awake, or has just gone to sleep, can have moved."""
        if not self._motions:
            return
        for motion in self._launched.values():
            follow(motion.body, motion)
        self._launched.clear()
        was_awake, self._may_be_awake = self._may_be_awake, self._awake_now()
        if len(moved := (was_awake | self._may_be_awake).nonzero()[0]):
            poses = _read(self._rigids.take(moved).tolist(), "position", rp.Isometry3.to_bytes, 7)
            self._places.put(self._slots.take(moved), poses.take(_POSITION_THEN_ROTATION, axis=1))

    def _awake_now(self) -> Bools:
        """Listing a body costs half as much as reading it, so when most are awake, all are taken to be."""
        if 3 * len(self._rapier.islands) > 2 * len(self._motions):
            return self._is_dynamic.copy()
        indices = np.fromiter(map(attrgetter("index"), self._rapier.active_bodies()), np.intp)
        is_awake = np.zeros(len(self._slots), bool)
        is_awake[indices[indices < len(is_awake)]] = True
        return is_awake & self._is_dynamic
