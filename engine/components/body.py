"""What physics moves, and what it reports."""

import math
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Literal, Protocol, TypeAlias, get_args

from engine.components.layers import DEFAULT_LAYER, LayerNames, layer_names
from engine.core import checks
from engine.core.errors import UsageError
from engine.core.watched import Watched
from engine.geometry.arrays import Floats

BodyKind: TypeAlias = Literal["dynamic", "kinematic", "static"]

_positive = checks.number(above=0)


@dataclass
class Body(Watched):
    """How the entity's `Collider` moves, with those of all that it carries.

    With no collider it gets a box that fits its model, unless it has no `Model` itself and carries solid colliders.
    """

    kind: BodyKind = "dynamic"
    """Physics moves a "dynamic" body. You move a "kinematic" one by its `Transform`, and it shoves and carries."""
    _: KW_ONLY
    mass: float = 1.0
    """Kilograms."""
    velocity: checks.VectorField = checks.VectorField((0.0, 0.0, 0.0))
    """Of a dynamic body, in units a second. Read it, or assign it whole."""
    spin: checks.VectorField = checks.VectorField((0.0, 0.0, 0.0))
    """The same for turning: degrees a second about x, y and z."""
    damping: float = 0.05
    """How quickly it slows by itself."""
    gravity_scale: float = 1.0
    turns: bool = True
    """False keeps its rotation, as for a crate that should slide and never tip."""
    fast: bool = False
    """Sweep its path, so that it cannot pass through thin things between steps."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "kind": checks.one_of(*get_args(BodyKind)),
        "mass": _positive,
        "damping": checks.number(0),
        "gravity_scale": checks.number(),
        **dict.fromkeys(("velocity", "spin"), checks.vector_field),
        **dict.fromkeys(("turns", "fast"), checks.flag),
    }

    def push(self, impulse: checks.Vector) -> None:
        """Kick it, in kilogram units a second. For a steady force, push by `force * dt` in every fixed step."""
        kick = checks.vector("the impulse", impulse)
        self.velocity = [speed + part / self.mass for speed, part in zip(self.velocity, kick, strict=True)]

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | _own_motion(self)


class Motion(Protocol):
    """What physics knows of a body that it moves."""

    def velocity(self) -> checks.WholeVector: ...

    def spin(self) -> checks.WholeVector: ...


class _AskedOfPhysics:
    """A body's velocity or spin. Few are read in any step, so physics gives each only then."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, body: Body | None, owner: type) -> Any:
        if body is None:
            return self
        motion = vars(body).get("_motion")
        return getattr(motion, self._name)() if motion else vars(body)[self._name]

    def __set__(self, body: Body, value: checks.WholeVector) -> None:
        stop_following(body, vars(body).get("_motion"))
        vars(body)[self._name] = value


for _name in ("velocity", "spin"):  # After the class is made, so that the fields keep their defaults.
    setattr(Body, _name, _AskedOfPhysics(_name))


def _own_motion(body: Body) -> dict[str, Any]:
    return {"velocity": body.velocity, "spin": body.spin, "_motion": None}


def follow(body: Body, motion: Motion) -> None:
    """Show that velocity and spin, until the game assigns either."""
    vars(body)["_motion"] = motion


def stop_following(body: Body, motion: Motion | None) -> None:
    """If that is the motion that it shows, keep what it shows now."""
    if motion and vars(body).get("_motion") is motion:
        vars(body).update(_own_motion(body))


@dataclass(kw_only=True)
class Character(Watched):
    """An upright capsule that walks, falls, climbs steps and slopes, rides platforms and pushes dynamic bodies.

    Its entity's position is its feet. It needs no `Collider` or `Body`, and ignores the entity's rotation and scale.
    """

    radius: float = 0.35
    height: float = 1.8
    step: float = 0.35
    """The highest ledge that it walks up."""
    slope: float = 50.0
    """The steepest ground that it walks up, in degrees. It slides down anything steeper."""
    strength: float = 600.0
    """The most force that it pushes with, in newtons: about 6 for each kilogram that it should be able to slide."""
    walk: checks.VectorField = checks.VectorField((0.0, 0.0, 0.0))
    """The velocity that it tries to keep, until you assign another. Its y is ignored."""
    velocity: checks.VectorField = checks.VectorField((0.0, 0.0, 0.0))
    """How it really moved in the last fixed step. Assign one with another y to launch or stop it."""
    grounded: bool = False
    """Whether it stood on something after the last fixed step."""
    knockback: checks.VectorField = checks.VectorField((0.0, 0.0, 0.0))
    """What is left of its knocks: a level velocity that is added to `walk`."""
    recovery: float = 20.0
    """Units a second that `knockback` loses each second."""
    layers: LayerNames = (DEFAULT_LAYER,)
    """The names that masks know it by."""
    mask: LayerNames | None = None
    """The layers that it meets; None for all. Two things meet only if each is in the other's mask."""
    _seconds_since_ledge: float = field(default=math.inf, init=False, repr=False, compare=False)

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **dict.fromkeys(("radius", "height", "recovery"), _positive),
        **dict.fromkeys(("step", "strength"), checks.number(0)),
        **dict.fromkeys(("walk", "velocity", "knockback"), checks.vector_field),
        "slope": checks.number(0, 89),
        "grounded": checks.flag,
        "layers": layer_names,
        "mask": checks.optional(layer_names),
    }

    def __post_init__(self) -> None:
        if self.height < 2 * self.radius:
            raise UsageError(f"Character.height ({self.height:g}) must be at least twice its radius ({self.radius:g})")

    def jump(self, speed: float = 5.0, *, grace: float = 0.0) -> bool:
        """Leave the ground at that upward speed. Returns False, and does nothing, in the air.

        With `grace`, it still works for that many seconds after walking off an edge.
        """
        speed, grace = _positive("speed", speed), checks.number(0)("grace", grace)
        if not self.grounded and self._seconds_since_ledge >= grace:
            return False
        self._seconds_since_ledge = math.inf
        self.velocity, self.grounded = (self.velocity[0], speed, self.velocity[2]), False
        return True

    def knock(self, velocity: checks.Vector) -> None:
        """Throw it, whatever it is walking at. The level part fades by `recovery`, and gravity takes the rest."""
        x, y, z = checks.vector("the velocity", velocity)
        self.knockback = self.knockback[0] + x, 0.0, self.knockback[2] + z
        self.velocity = self.velocity[0], self.velocity[1] + y, self.velocity[2]
        if y > 0:
            self.grounded, self._seconds_since_ledge = False, math.inf

    def _spend_knockback(self, dt: float) -> tuple[float, float]:
        """Physics calls this in each step. Returns the x and z that the step has on average."""
        x, _, z = self.knockback
        left = max(1 - self.recovery * dt / math.hypot(x, z), 0.0)
        vars(self)["knockback"] = checks.WholeVector((x * left, 0.0, z * left))
        return x * (1 + left) / 2, z * (1 + left) / 2

    def _note_step(self, velocity: tuple[float, ...], grounded: bool, is_rising: bool, dt: float) -> None:
        """Physics calls this after each step. It is unwatched, as it is not the game's own change."""
        seconds = 0.0 if grounded else math.inf if is_rising else self._seconds_since_ledge + dt
        vars(self).update(velocity=checks.WholeVector(velocity), grounded=grounded, _seconds_since_ledge=seconds)


@dataclass(frozen=True)
class _Pair:
    first: int
    second: int

    def other(self, entity: int) -> int | None:
        """The entity that this one met, or None if it is neither of the two."""
        return self.second if entity == self.first else self.first if entity == self.second else None


@dataclass(frozen=True)
class Collided(_Pair):
    """An event: the solid entities `first` and `second` have begun to touch."""

    speed: float
    """How fast one was moving relative to the other."""


@dataclass(frozen=True)
class Separated(_Pair):
    """An event: the solid entities `first` and `second` no longer touch."""


@dataclass(frozen=True)
class Entered:
    """An event: a body or character has come into a trigger, or a static collider into one with `walls`."""

    trigger: int
    entity: int


@dataclass(frozen=True)
class Exited:
    """An event: what had entered a trigger has left it."""

    trigger: int
    entity: int


@dataclass(frozen=True, eq=False)
class Hit:
    """Where a ray or a shape met a collider."""

    entity: int
    point: Floats
    normal: Floats
    distance: float
