"""The eye."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from engine.core import checks
from engine.core.errors import UsageError
from engine.core.watched import Checked

_positive = checks.number(above=0)


@dataclass
class Camera(Checked):
    """Looks down its entity's -Z. The first active camera is drawn from, unless `App.camera` names another."""

    fov: float = 55.0
    """Degrees from the bottom of the view to its top."""
    near: float = 0.1
    """Nothing nearer is drawn. Scale it with your world: depth precision and shadow cascades follow it."""
    far: float | None = 1000.0
    """Nothing further is drawn; None for no limit."""
    height: float | None = None
    """If set, the view is orthographic and this many units high."""
    active: bool = True

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "fov": checks.number(most=179, above=0),
        "near": checks.number(0),
        "far": checks.optional(_positive),
        "height": checks.optional(_positive),
        "active": checks.flag,
    }

    def __post_init__(self) -> None:
        self.check_planes()

    @classmethod
    def orthographic(cls, height: float = 10.0, **fields: Any) -> Self:
        """A camera without perspective that sees `height` units from bottom to top."""
        return cls(height=height, **fields)

    def check_planes(self) -> None:
        """Refuse near and far planes that cannot work together."""
        if self.near == 0 and self.height is None:
            raise UsageError("Camera.near must be above 0 for a perspective camera")
        if self.far is not None and self.far <= self.near:
            raise UsageError(f"Camera.far ({self.far:g}) must be beyond Camera.near ({self.near:g})")
        if self.far is None and self.height is not None:
            raise UsageError("an orthographic Camera needs a far plane")
