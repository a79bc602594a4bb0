"""The eye."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self, TypedDict, Unpack

from engine.assets.material import RenderTexture
from engine.components.layers import LayerNames, layer_names
from engine.core import checks
from engine.core.errors import UsageError, shown
from engine.core.watched import Checked

_positive = checks.number(above=0)


def _viewport(name: str, value: Any) -> tuple[float, ...]:
    left, top, width, height = shares = checks.vector_field(name, value, 4)
    if min(left, top) < 0 or min(width, height) <= 0 or max(left + width, top + height) > 1 + 1e-9:
        wanted = "left, top, width and height as shares of the window, such as (0.5, 0, 0.5, 1)"
        raise UsageError(f"{name} must be {wanted}, not {shown(value)}")
    return shares


class CameraFields(TypedDict, total=False):
    """The keywords of its makers, so that a type checker can find a misspelt one."""

    fov: float
    near: float
    far: float | None
    active: bool
    viewport: checks.Vector | None
    target: RenderTexture | None
    layers: LayerNames | None
    overlay: bool


@dataclass
class Camera(Checked):
    """Looks down its entity's -Z.

    The first active camera fills the window, unless `App.camera` names another. Every active one that has a `viewport`
    or a `target`, or is an `overlay`, is drawn as well.
    """

    fov: float = 55.0
    """Degrees from the bottom of the view to its top."""
    near: float = 0.1
    """Nothing nearer is drawn. Scale it with your world: depth precision and shadow cascades follow it."""
    far: float | None = 1000.0
    """Nothing further is drawn; None for no limit."""
    height: float | None = None
    """If set, the view is orthographic and this many units high."""
    active: bool = True
    _: KW_ONLY
    viewport: checks.Vector | None = None
    """Left, top, width and height, as shares of the window or of the `target`. Later ones cover earlier ones."""
    target: RenderTexture | None = None
    """Draw into this instead of the window."""
    layers: LayerNames | None = None
    """The `Layers` that it sees; None for all."""
    overlay: bool = False
    """Draw over the camera that has the same viewport and target, with its own depth and no sky."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "fov": checks.number(most=179, above=0),
        "near": checks.number(0),
        "far": checks.optional(_positive),
        "height": checks.optional(_positive),
        **dict.fromkeys(("active", "overlay"), checks.flag),
        "viewport": checks.optional(_viewport),
        "target": checks.optional(checks.instance(RenderTexture)),
        "layers": checks.optional(layer_names),
    }

    def __post_init__(self) -> None:
        self.check_planes()

    @classmethod
    def orthographic(cls, height: float = 10.0, **fields: Unpack[CameraFields]) -> Self:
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
