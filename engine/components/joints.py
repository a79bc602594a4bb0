"""What holds a `Body` to another, or to the world. A joint takes the two as they stand when physics first sees it."""

import math
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from engine.core import checks
from engine.core.errors import UsageError, shown
from engine.core.watched import Watched

_not_negative = checks.number(0)


def _axis(name: str, value: Any) -> checks.WholeVector:
    if not any(axis := checks.vector_field(name, value)):
        raise UsageError(f"{name} cannot be (0, 0, 0)")
    return axis


def _limits(furthest: float) -> checks.Check:
    def check(name: str, value: Any) -> checks.WholeVector:
        least, most = (checks.number(-furthest, furthest)(name, end) for end in checks.vector(name, value, 2))
        if least > most:
            raise UsageError(f"{name} must be the least and then the most, not {shown(value)}")
        return checks.WholeVector((least, most))

    return checks.optional(check)


@dataclass
class _Joint(Watched):
    to: int | None = None
    """An entity with a `Body`, `Collider` or `Character`, or None for the world. If it is destroyed, this lets go."""
    _: KW_ONLY
    anchor: checks.VectorField = checks.VectorField((0.0, 0.0, 0.0))
    """Where the joint is, in its own entity's space."""
    collides: bool = False
    """Whether the two still collide with each other."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "to": checks.optional(checks.entity),
        "anchor": checks.vector_field,
        "collides": checks.flag,
    }


@dataclass(kw_only=True)
class _AxialJoint(_Joint):
    axis: checks.VectorField = checks.VectorField((0.0, 1.0, 0.0))
    """In its own entity's space."""
    limits: checks.Vector | None = None
    """The least and the most that it goes from where it began: degrees for a hinge, and units for a slider."""
    speed: float | None = None
    """Degrees or units a second that a motor drives it at. At 0 the motor is a brake, and None leaves it free."""
    strength: float = 1000.0
    """The motor's most torque or force, in newton metres or newtons."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **_Joint.field_checks,
        "axis": _axis,
        "limits": _limits(math.inf),
        "speed": checks.optional(checks.number()),
        "strength": _not_negative,
    }


@dataclass(kw_only=True)
class HingeJoint(_AxialJoint):
    """The body only turns about `axis`, through `anchor`: a door, a wheel, a seesaw."""

    field_checks: ClassVar[dict[str, checks.Check]] = {**_AxialJoint.field_checks, "limits": _limits(180)}


@dataclass(kw_only=True)
class SliderJoint(_AxialJoint):
    """The body only slides along `axis`: a drawer, a piston, a portcullis."""


@dataclass(kw_only=True)
class BallJoint(_Joint):
    """The body turns every way about `anchor`: a link of a chain, a hanging lamp."""


@dataclass(kw_only=True)
class SpringJoint(_Joint):
    """Pulls or pushes `anchor` until it is `length` from `to_anchor`."""

    to_anchor: checks.VectorField = checks.VectorField((0.0, 0.0, 0.0))
    """The spring's other end, in the space of `to`, or in the world."""
    length: float | None = None
    """At rest; None for as long as it begins."""
    stiffness: float = 100.0
    """Newtons for each unit that it is stretched."""
    damping: float = 5.0
    """Newtons for each unit a second that it is stretching at."""
    collides: bool = True

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **_Joint.field_checks,
        "to_anchor": checks.vector_field,
        "length": checks.optional(_not_negative),
        **dict.fromkeys(("stiffness", "damping"), _not_negative),
    }


Joint = HingeJoint | SliderJoint | BallJoint | SpringJoint
JOINT_KINDS = (HingeJoint, SliderJoint, BallJoint, SpringJoint)
