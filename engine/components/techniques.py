"""The techniques that a light can choose from. Each is frozen: assign the light a new one to change it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from engine.core import checks
from engine.core.errors import UsageError
from engine.core.watched import check_frozen

Filter: TypeAlias = Literal["hard", "pcf", "vsm", "pcss"]
Faces: TypeAlias = Literal["both", "front", "back"]
Extrusion: TypeAlias = Literal["auto", "cpu", "vertex", "geometry"]
Counting: TypeAlias = Literal["auto", "zpass", "zfail", "xor"]
Softening: TypeAlias = Literal["none", "blur", "wedge"]

WIDEST_FILTER = 9
KERNELS: dict[Filter, int] = {"hard": 1, "pcf": 3, "vsm": 5, "pcss": 3}
"""Each filter's usual width, in texels."""


@dataclass(frozen=True, kw_only=True)
class ShadowMaps:
    """Shadows from depth maps: cheap, and they show cutouts, but are only as sharp as their texels."""

    filter: Filter = "pcf"
    """"hard" shows the texels; "pcf" smooths them; "vsm" blurs variance maps; "pcss" softens by the light's size."""
    width: int | None = None
    """Texels across the "pcf" or "vsm" kernel, odd, from 1 to 9; 3 and 5 by default. Wider is softer and slower."""
    detail: float = 1.0
    """Multiplies the resolution that the light asks of the atlas."""
    exponential: bool = True
    """For "vsm": warp depths exponentially, which stops light bleeding where shadows overlap."""
    min_variance: float = 0.5
    """For "vsm": the least deviation of depth, in texels. Less gives acne; more lets light in at contacts."""
    constant_bias: float = 1.0
    """Texels by which a surface is moved towards the light. Less gives acne; more detaches shadows."""
    slope_bias: float = 1.0
    """The same, times the surface's slope as the light sees it."""
    normal_bias: float = 0.1
    """Texels by which a surface is moved along its normal. More shrinks shadows."""
    faces: Faces = "both"
    """Which faces cast, as the light sees them. With "front" or "back", single sheets cast from one side only."""

    def __post_init__(self) -> None:
        bias = checks.number(0, 100)
        check_frozen(
            self,
            filter=checks.one_of(*get_args(Filter)),
            width=checks.optional(checks.whole(1, WIDEST_FILTER)),
            detail=checks.number(1 / 16, 4),
            exponential=checks.flag,
            min_variance=bias,
            constant_bias=bias,
            slope_bias=bias,
            normal_bias=bias,
            faces=checks.one_of(*get_args(Faces)),
        )
        if self.width is not None and self.filter in ("hard", "pcss"):
            reason = "takes its width from the light's source_radius" if self.filter == "pcss" else "has no kernel"
            raise UsageError(f"ShadowMaps(filter={self.filter!r}) {reason}: leave width out, or use 'pcf' or 'vsm'")
        if self.width is not None and self.width % 2 == 0:
            raise UsageError(f"ShadowMaps.width must be odd, so that the kernel has a middle, not {self.width}")
        if self.filter != "vsm" and (not self.exponential or self.min_variance != ShadowMaps.min_variance):
            raise UsageError("ShadowMaps.exponential and min_variance shape variance maps: they need filter='vsm'")

    @property
    def kernel(self) -> int:
        """Texels across the kernel in use."""
        return self.width or KERNELS[self.filter]


@dataclass(frozen=True, kw_only=True)
class ShadowVolumes:
    """Shadows from stencil volumes: exact to the pixel at any distance, at a cost that grows with what they cover."""

    extrusion: Extrusion = "auto"
    """Where silhouettes are found: on the "cpu", or in the "vertex" or "geometry" shader. All give one picture."""
    counting: Counting = "auto"
    """"auto" picks z-pass or z-fail per caster. Forced "zpass" fails with the eye in shadow, "xor" in overlaps."""
    softening: Softening = "none"
    """"blur" smooths the edge on screen; "wedge" draws true penumbrae from the light's source_radius."""
    blur: float = 0.06
    """For "blur": the radius, in world units."""

    def __post_init__(self) -> None:
        check_frozen(
            self,
            extrusion=checks.one_of(*get_args(Extrusion)),
            counting=checks.one_of(*get_args(Counting)),
            softening=checks.one_of(*get_args(Softening)),
            blur=checks.number(above=0),
        )
        if self.softening == "wedge" and self.counting == "xor":
            raise UsageError("wedges add fractions to a count of shadows, which counting='xor' does not keep")
        if self.softening != "blur" and self.blur != ShadowVolumes.blur:
            raise UsageError("ShadowVolumes.blur is the radius of the blur: it needs softening='blur'")


@dataclass(frozen=True, kw_only=True)
class TracedShadows:
    """Shadows from rays on the CPU, soft if the light has a size: the truth, for stills and comparison."""

    rays: int = 48
    """Rays a pixel towards a light that has a size. Fewer is faster and grainier."""

    def __post_init__(self) -> None:
        check_frozen(self, rays=checks.whole(1, 4096))


Technique: TypeAlias = ShadowMaps | ShadowVolumes | TracedShadows

PRESETS: dict[str, Technique | None] = {
    "off": None,
    "volume": ShadowVolumes(),
    "blurred": ShadowVolumes(softening="blur"),
    "wedge": ShadowVolumes(softening="wedge"),
    "hard": ShadowMaps(filter="hard"),
    "map": ShadowMaps(),
    "vsm": ShadowMaps(filter="vsm"),
    "pcss": ShadowMaps(filter="pcss"),
    "traced": TracedShadows(),
}
"""Each look by the name that the command line and a level's extras use."""

SIZED_PRESETS = ("wedge", "pcss", "traced")
"""Those whose softness follows the light's `source_radius`."""


def preset_name(technique: Technique | None) -> str:
    """The preset that `technique` is a variation of."""
    match technique:
        case ShadowMaps():
            return "map" if technique.filter == "pcf" else technique.filter
        case ShadowVolumes():
            return {"none": "volume", "blur": "blurred", "wedge": "wedge"}[technique.softening]
    return "traced" if technique else "off"
