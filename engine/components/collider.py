"""The shapes that physics sees."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypedDict, Unpack, get_args

import numpy as np

from engine.components.layers import DEFAULT_LAYER, LayerNames, layer_names
from engine.core import checks
from engine.core.errors import UsageError
from engine.core.watched import Watched
from engine.geometry.mesh import Mesh

Shape: TypeAlias = Literal["box", "sphere", "capsule", "cylinder", "hull", "mesh"]

_positive = checks.number(above=0)


def _size(name: str, value: Any) -> checks.WholeVector:
    sides = checks.vector(name, value) if np.ndim(value) else (value,) * 3
    return checks.WholeVector(_positive(name, side) for side in sides)


class ColliderFields(TypedDict, total=False):
    """The keywords of its makers, so that a type checker can find a misspelt one."""

    offset: checks.Vector
    trigger: bool
    walls: bool
    friction: float
    bounce: float
    layers: LayerNames
    mask: LayerNames | None


@dataclass
class Collider(Watched):
    """A solid shape, or a trigger. It is scaled with its entity, and is part of the nearest `Body` at or above that.

    Given no measures, it fits the entity's `Model`, or else all the models that the entity carries, as they are when
    physics first sees it.
    """

    shape: Shape = "box"
    _: KW_ONLY
    size: float | checks.Vector | None = None
    """Of the box that holds the shape."""
    source: Mesh | None = None
    """The mesh to fit, in place of the models'."""
    offset: checks.VectorField = checks.VectorField((0.0, 0.0, 0.0))
    """From the entity, in its own space."""
    trigger: bool = False
    """Stop nothing, and report `Entered` and `Exited`."""
    walls: bool = False
    """Whether a trigger reports static colliders too."""
    friction: float = 0.6
    bounce: float = 0.0
    """The share of speed that a collision gives back. The bouncier of two colliders decides."""
    layers: LayerNames = (DEFAULT_LAYER,)
    """The names that masks know it by."""
    mask: LayerNames | None = None
    """The layers that it meets; None for all. Two things meet only if each is in the other's mask."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "shape": checks.one_of(*get_args(Shape)),
        "size": checks.optional(_size),
        "source": checks.optional(checks.instance(Mesh)),
        "offset": checks.vector_field,
        **dict.fromkeys(("trigger", "walls"), checks.flag),
        "layers": layer_names,
        "mask": checks.optional(layer_names),
        "friction": checks.number(0),
        "bounce": checks.number(0, 1),
    }

    def __post_init__(self) -> None:
        if self.size is not None and self.shape in ("hull", "mesh"):
            raise UsageError(f"a {self.shape} Collider takes its size from its mesh: scale the Transform instead")

    @classmethod
    def box(cls, size: float | checks.Vector | None = None, **fields: Unpack[ColliderFields]) -> Self:
        """A cube, or a box of `size` (x, y, z)."""
        return cls("box", size=size, **fields)

    @classmethod
    def sphere(cls, radius: float | None = None, **fields: Unpack[ColliderFields]) -> Self:
        """A ball."""
        return cls("sphere", size=None if radius is None else 2 * _positive("radius", radius), **fields)

    @classmethod
    def capsule(cls, radius: float = 0.5, height: float = 2.0, **fields: Unpack[ColliderFields]) -> Self:
        """An upright capsule; `height` includes its round ends."""
        width = 2 * _positive("radius", radius)
        return cls("capsule", size=(width, checks.number(width)("height", height), width), **fields)

    @classmethod
    def cylinder(cls, radius: float = 0.5, height: float = 1.0, **fields: Unpack[ColliderFields]) -> Self:
        """An upright cylinder."""
        width = 2 * _positive("radius", radius)
        return cls("cylinder", size=(width, height, width), **fields)

    @classmethod
    def hull(cls, mesh: Mesh | None = None, **fields: Unpack[ColliderFields]) -> Self:
        """The smallest convex shape round a mesh."""
        return cls("hull", source=mesh, **fields)

    @classmethod
    def mesh(cls, mesh: Mesh | None = None, **fields: Unpack[ColliderFields]) -> Self:
        """The very triangles, for levels. They have no inside, so a dynamic body or a trigger gets their hull."""
        return cls("mesh", source=mesh, **fields)
