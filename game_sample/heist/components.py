"""The game's own components and events: plain data, which the systems beside this file act on."""

from dataclasses import dataclass

from game_sample.art.shapes import Array
from game_sample.heist.levels import Stop

LIT = 0.6
"""The brightness from which the thief can be seen."""


@dataclass
class Thief:
    brightness: float = 0.0
    """Of the light on the body."""
    yaw: float = 0.0

    @property
    def is_lit(self) -> bool:
        return self.brightness >= LIT


@dataclass
class Watcher:
    """A guard or a searchlight."""

    sees_thief: bool = False
    last_seen_at: Array | None = None
    suspicion: float = 0.0
    """The alarm is raised at 1."""


@dataclass
class Guard:
    stops: tuple[Stop, ...]
    yaw: float = 0.0
    next_stop: int = 0
    way: int = 1
    """1 or -1: a crate in his path sends him back the way he came."""
    waited: float = 0.0


@dataclass
class Search:
    """On a guard who has left his round. His `Agent` walks him to where he last saw the thief, and then back."""

    left_at: Array
    looked: float = 0.0
    """For how many seconds he has looked about, since he got there."""


@dataclass
class Searchlight:
    beam: int
    """The entity that has its light."""
    degrees_a_second: float = 36.0


@dataclass
class Lamp:
    burning: bool = True


@dataclass
class Fire:
    """A light that flickers."""

    intensity: float


@dataclass
class Crate:
    """Something to push."""


@dataclass
class Treasure:
    taken: float = 0.0
    """It is stolen at 1."""


@dataclass
class Gate:
    bars: int
    is_open: bool = False


@dataclass(frozen=True)
class Stolen:
    """An event."""

    left: int


@dataclass(frozen=True)
class Caught:
    """An event."""

    reason: str


@dataclass(frozen=True)
class Escaped:
    """An event."""

    seconds: float
    unseen: bool
