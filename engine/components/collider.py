"""The shapes that physics sees."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, Self, TypeAlias, get_args

import numpy as np

from engine.core import checks
from engine.core.errors import UsageError
from engine.core.watched import Watched
from engine.geometry.mesh import Mesh

Shape: TypeAlias = Literal["box", "sphere", "capsule", "cylinder", "hull", "mesh"]

_positive = checks.number(above=0)


def _size(name: str, value: Any) -> tuple[float, ...]:
    return tuple(_positive(name, side) for side in (checks.vector(name, value) if np.ndim(value) else (value,) * 3))


@dataclass
class Collider(Watched):
    """A solid shape, or a trigger. It stands still unless its entity has a `Body`, and is scaled with its entity.

    Given no measures, it fits the entity's `Model`, or else all the models that the entity carries, as they are when
    physics first sees it.
    """

    shape: Shape = "box"
    _: KW_ONLY
    size: float | checks.Vector | None = None
    """Of the box that holds the shape."""
    source: Mesh | None = None
    """The mesh to fit, in place of the models'."""
    offset: checks.Vector = (0.0, 0.0, 0.0)
    """From the entity, in its own space."""
    trigger: bool = False
    """Stop nothing, and report `Entered` and `Exited`."""
    friction: float = 0.6
    bounce: float = 0.0
    """The share of speed that a collision gives back. The bouncier of two colliders decides."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "shape": checks.one_of(*get_args(Shape)),
        "size": checks.optional(_size),
        "source": checks.optional(checks.instance(Mesh)),
        "offset": checks.vector_field,
        "trigger": checks.flag,
        "friction": checks.number(0),
        "bounce": checks.number(0, 1),
    }

    def __post_init__(self) -> None:
        if self.size is not None and self.shape in ("hull", "mesh"):
            raise UsageError(f"a {self.shape} Collider takes its size from its mesh: scale the Transform instead")

    @classmethod
    def box(cls, size: float | checks.Vector | None = None, **fields: Any) -> Self:
        """A cube, or a box of `size` (x, y, z)."""
        return cls("box", size=size, **fields)

    @classmethod
    def sphere(cls, radius: float | None = None, **fields: Any) -> Self:
        """A ball."""
        return cls("sphere", size=None if radius is None else 2 * _positive("radius", radius), **fields)

    @classmethod
    def capsule(cls, radius: float = 0.5, height: float = 2.0, **fields: Any) -> Self:
        """An upright capsule; `height` includes its round ends."""
        width = 2 * _positive("radius", radius)
        return cls("capsule", size=(width, checks.number(width)("height", height), width), **fields)

    @classmethod
    def cylinder(cls, radius: float = 0.5, height: float = 1.0, **fields: Any) -> Self:
        """An upright cylinder."""
        width = 2 * _positive("radius", radius)
        return cls("cylinder", size=(width, height, width), **fields)

    @classmethod
    def hull(cls, mesh: Mesh | None = None, **fields: Any) -> Self:
        """The smallest convex shape round a mesh."""
        return cls("hull", source=mesh, **fields)

    @classmethod
    def mesh(cls, mesh: Mesh | None = None, **fields: Any) -> Self:
        """The very triangles, for levels. They have no inside, so a dynamic body or a trigger gets their hull."""
        return cls("mesh", source=mesh, **fields)
