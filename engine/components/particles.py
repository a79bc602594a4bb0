"""Sparks, smoke and dust."""

from dataclasses import dataclass
from typing import ClassVar, Self, TypedDict, Unpack

from engine.assets.material import Texture
from engine.core import checks
from engine.core.watched import Watched

MOST_PARTICLES = 100_000
"""In a world at once. Beyond this the oldest go."""


class ParticlesFields(TypedDict, total=False):
    """The keywords of its makers, so that a type checker can find a misspelt one."""

    rate: float
    burst: int
    once: bool
    life: float
    speed: float
    direction: checks.Vector
    spread: float
    area: checks.Vector
    gravity: checks.Vector
    drag: float
    size: float
    end_size: float | None
    color: checks.Color
    end_color: checks.Color | None
    glow: float
    additive: bool
    texture: Texture | None
    local: bool
    variety: float


@dataclass(kw_only=True)
class Particles(Watched):
    """Emits particles from its entity. They outlive it, take light and shadows unless they glow, and cast nothing."""

    rate: float = 20.0
    """Particles a second."""
    burst: int = 0
    """So many more come at once in the next step, and this goes back to 0."""
    once: bool = False
    """Destroy the entity after its first step."""
    life: float = 1.0
    """Seconds that each lasts. It fades out over the last half."""
    speed: float = 1.0
    direction: checks.VectorField = checks.VectorField((0.0, 1.0, 0.0))
    """In the entity's space."""
    spread: float = 25.0
    """Degrees from `direction`; 180 is every way."""
    area: checks.VectorField = checks.VectorField((0.0, 0.0, 0.0))
    """The size of the box about the entity that they start in."""
    gravity: checks.VectorField = checks.VectorField((0.0, 0.0, 0.0))
    drag: float = 0.0
    """How quickly they slow."""
    size: float = 0.15
    """Their diameter at first."""
    end_size: float | None = None
    color: checks.Color = (1.0, 1.0, 1.0, 1.0)
    end_color: checks.Color | None = None
    glow: float = 1.0
    """Multiplies their colour. Above 1 they shine by themselves, and bloom."""
    additive: bool = False
    """Add light, as fire does, instead of covering, as smoke does. These shine by themselves too."""
    texture: Texture | None = None
    """Their picture, times their colour; None for a soft disc."""
    local: bool = False
    """Move and turn with the entity, as a jet's flame does, instead of being left behind as a trail."""
    variety: float = 0.3
    """The share by which life, speed and size differ from one to the next."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **dict.fromkeys(("rate", "speed", "drag", "size", "glow"), checks.number(0)),
        **dict.fromkeys(("direction", "area", "gravity"), checks.vector_field),
        **dict.fromkeys(("once", "additive", "local"), checks.flag),
        "burst": checks.whole(0, MOST_PARTICLES),
        "texture": checks.optional(checks.instance(Texture)),
        "life": checks.number(above=0),
        "spread": checks.number(0, 180),
        "end_size": checks.optional(checks.number(0)),
        "color": checks.rgba,
        "end_color": checks.optional(checks.rgba),
        "variety": checks.number(0, 0.99),
    }

    @classmethod
    def puff(cls, count: int = 30, **fields: Unpack[ParticlesFields]) -> Self:
        """One burst in every direction, from an entity that then destroys itself."""
        return cls(**ParticlesFields(rate=0.0, burst=count, once=True, spread=180.0, speed=2.0) | fields)
