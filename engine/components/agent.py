"""What finds its own way round a level."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Protocol

from engine.components.layers import DEFAULT_LAYER, LayerNames, layer_names
from engine.core import checks
from engine.core.watched import Watched


class Progress(Protocol):
    """What navigation knows of an agent that it moves."""

    def velocity(self, agent: "Agent") -> checks.WholeVector: ...

    def has(self, agent: "Agent", state: str) -> bool: ...


@dataclass(eq=False)
class Agent(Watched):
    """Walks its entity to a target, round colliders and other agents. The entity's position is its feet.

    If the entity has a `Character` it steers that, and goes by that one's radius, height, step, slope and layers.
    """

    target: int | checks.Vector | None = None
    """An entity to follow, a point to go to, or None to stand."""
    _: KW_ONLY
    speed: float = 3.0
    """Units a second."""
    within: float | None = None
    """How near its target it stops. With None, on a point or at arm's length from an entity."""
    dark: float = 0.0
    """How many more units it would walk in the dark to avoid one unit in bright light."""
    turns: bool = True
    """Whether it faces the way that it goes."""
    radius: float = 0.35
    height: float = 1.8
    step: float = 0.35
    """The highest ledge that it walks up or down."""
    slope: float = 50.0
    """The steepest ground that it walks on, in degrees."""
    layers: LayerNames = (DEFAULT_LAYER,)
    """The names that colliders' masks know it by. It walks through one that leaves them out."""
    mask: LayerNames | None = None
    """The layers that it walks on and round; None for all. Its `Character`'s mask narrows this."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "target": checks.optional(checks.entity_or_point),
        **dict.fromkeys(("speed", "dark", "step"), checks.number(0)),
        "within": checks.optional(checks.number(0)),
        "turns": checks.flag,
        "radius": checks.number(0.1),
        "height": checks.number(above=0),
        "slope": checks.number(0, 89),
        "layers": layer_names,
        "mask": checks.optional(layer_names),
    }

    @property
    def velocity(self) -> checks.WholeVector:
        """How it moved over the ground in the last fixed step. Its length suits an animator's `blend`."""
        progress: Progress | None = vars(self).get("_progress")
        return progress.velocity(self) if progress else checks.WholeVector((0.0, 0.0, 0.0))

    @property
    def arrived(self) -> bool:
        """Whether it is at its present target."""
        return self._has("arrived")

    @property
    def blocked(self) -> bool:
        """Whether there is no way to its present target. It stands until there is one."""
        return self._has("blocked")

    def _has(self, state: str) -> bool:
        progress: Progress | None = vars(self).get("_progress")
        return progress is not None and progress.has(self, state)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_progress"}
