"""Keeps rapier's joints in step with the world's."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
import rapier3d as rp

from engine.components.body import Body
from engine.components.joints import JOINT_KINDS, BallJoint, HingeJoint, Joint, SpringJoint
from engine.core import checks
from engine.core.errors import UsageError
from engine.play.physics.rapier.mirrors import Mirror
from engine.world.world import World

_MOTOR_GAIN = 1e4
"""So high that only its strength holds a motor back."""


@dataclass
class _Link:
    """It outlasts its rapier joint, so that a new motor or mass does not change where the joint began."""

    joint: Joint
    seat: tuple[Any, ...]
    """All that the frames must be found afresh for a change in."""
    frames: tuple[rp.Isometry3, rp.Isometry3]
    """On the other body, and on its own."""
    length: float
    handle: rp.ImpulseJointHandle | None = None


class Joints:
    def __init__(self, rapier: rp.PhysicsWorld, world: World, mirrors: dict[int, Mirror], touched: set[int]) -> None:
        self._rapier, self._world, self._mirrors = rapier, world, mirrors
        self.touched = touched
        """The entities whose joints are out of date."""
        self._links: dict[tuple[int, type], _Link] = {}
        self._holders: defaultdict[int, set[int]] = defaultdict(set)
        """By entity: those with a joint that has had an end on it."""
        self._ground: rp.RigidBodyHandle | None = None

    def note_change(self, entity: int) -> None:
        """Its mirror has come or gone, or it has another ancestor."""
        if entity in self._holders:
            self.touched |= self._holders[entity] if entity in self._world.entities else self._holders.pop(entity)

    def refresh(self) -> None:
        """A joint that cannot be made raises once, and the rest wait for the next time."""
        for entity in sorted(self.touched):
            self.touched.remove(entity)
            held: dict[type, Any] = self._world.entities.get(entity) or {}
            old = {kind: self._release(entity, kind) for kind in JOINT_KINDS}
            for kind in JOINT_KINDS:
                if (joint := held.get(kind)) and (joint.to is None or joint.to in self._world.entities):
                    self._join(entity, joint, old[kind])

    def _release(self, entity: int, kind: type) -> _Link | None:
        if link := self._links.pop((entity, kind), None):
            if link.handle and link.handle in self._rapier.impulse_joints:
                self._rapier.impulse_joints.remove(link.handle)
            self._holders.get(link.seat[0], set()).discard(entity)
            for end in (entity, link.seat[0]):
                if end in self._mirrors:
                    self._mirrors[end].rigid.wake_up()
        return link

    def _join(self, entity: int, joint: Joint, link: _Link | None) -> None:
        for end in filter(None, (entity, joint.to)):
            self._holders[end].add(entity)
        own, other = self._ends(entity, joint)
        seat = joint.to, joint.anchor, getattr(joint, "axis", None), getattr(joint, "to_anchor", None)
        if not (link and link.joint is joint and link.seat == seat):
            link = _Link(joint, seat, *_frames(joint, own, other))
        if not (other or self._ground):
            self._ground = self._rapier.add_body(rp.RigidBody.fixed())
        base: Any = other.handle if other else self._ground
        link.handle = self._rapier.impulse_joints.insert(base, own.handle, _built(link))
        self._links[entity, type(joint)] = link

    def _ends(self, entity: int, joint: Joint) -> tuple[Mirror, Mirror | None]:
        own, other = self._mirrors.get(entity), self._mirrors.get(joint.to or 0)
        if not own or Body not in self._world.entities[entity]:
            fault = "needs a Body beside it"
        elif joint.to and not other:
            fault = f"is joined to {self._world.describe(joint.to)}, which has no Body, Collider or Character"
        elif other and other.handle == own.handle:
            fault = "is joined to its own body"
        elif other and (self._carries(own, other) or self._carries(other, own)):
            fault = f"is joined to {self._world.describe(other.entity)}, so neither can be the other's child"
        else:
            return own, other
        raise UsageError(f"the {type(joint).__name__} of {self._world.describe(entity)} {fault}")

    def _carries(self, upper: Mirror, lower: Mirror) -> bool:
        """A child goes wherever its parent does, which would fight the joint. A static parent goes nowhere."""
        return upper.kind != "static" and (upper.owner or upper).entity in self._world.hierarchy.ancestors(lower.entity)


def _frames(joint: Joint, own: Mirror, other: Mirror | None) -> tuple[tuple[rp.Isometry3, rp.Isometry3], float]:
    """And how far apart they are."""
    frame = rp.Isometry3(np.multiply(joint.anchor, own.scale).tolist(), _x_onto(getattr(joint, "axis", (1, 0, 0))))
    in_world, base = own.rigid.next_position * frame, other.rigid.next_position if other else rp.Isometry3()
    if not isinstance(joint, SpringJoint):
        return (base.inverse() * in_world, frame), 0.0
    end = rp.Isometry3(np.multiply(joint.to_anchor, other.scale if other else 1).tolist())
    end = other.seat * end if other else end
    return (end, frame), math.dist((base * end).translation.to_tuple(), in_world.translation.to_tuple())


def _x_onto(axis: checks.Vector) -> rp.Rotation3:
    """Rapier's joints work along x."""
    x, y, z = axis
    return rp.Rotation3.from_axis_angle((0, -z, y) if y or z else (0, 1, 0), math.atan2(math.hypot(y, z), x))


def _built(link: _Link) -> Any:
    joint, (first, second), masks = link.joint, link.frames, rp.JointAxesMask
    if isinstance(joint, SpringJoint):
        length = link.length if joint.length is None else joint.length
        spring = rp.SpringJointBuilder(length, joint.stiffness, joint.damping).contacts_enabled(joint.collides)
        return spring.local_anchor1(first.translation.to_tuple()).local_anchor2(second.translation.to_tuple()).build()
    made = rp.GenericJointBuilder().local_frame1(first).local_frame2(second).contacts_enabled(joint.collides)
    if isinstance(joint, BallJoint):
        return made.locked_axes(masks.LOCKED_SPHERICAL_AXES).build()
    if isinstance(joint, HingeJoint):
        made, axis, unit = made.locked_axes(masks.LOCKED_REVOLUTE_AXES), rp.JointAxis.ANG_X, math.radians(1)
    else:
        made, axis, unit = made.locked_axes(masks.LOCKED_PRISMATIC_AXES), rp.JointAxis.LIN_X, 1.0
    if joint.limits is not None:
        made = made.limits(axis, joint.limits[0] * unit, joint.limits[1] * unit)
    if joint.speed is not None:
        made = made.motor_velocity(axis, joint.speed * unit, _MOTOR_GAIN).motor_max_force(axis, joint.strength)
    return made.build()
