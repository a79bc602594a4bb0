"""How a whole picture is drawn: `App.graphics`."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeAlias, get_args

from engine.assets.panorama import Panorama
from engine.core import checks
from engine.core.watched import Checked

View: TypeAlias = Literal[
    "lit", "visibility", "ao", "volumes", "silhouettes", "stencil", "overdraw", "cascades", "atlas", "proxies", "sky"
]
VIEWS: tuple[View, ...] = get_args(View)


@dataclass(kw_only=True)
class Sky(Checked):
    """The background, which also lights everything softly and shows in reflections."""

    zenith: checks.Color = (0.24, 0.36, 0.58)
    horizon: checks.Color = (0.6, 0.63, 0.66)
    ground: checks.Color = (0.24, 0.23, 0.22)
    ambient: float = 0.5
    """Multiplies the light that it sheds, but not its own look."""
    follows_sun: bool = False
    """Show a clear sky for the first sun's place, from noon to night, in place of `zenith` and `horizon`."""
    panorama: Panorama | None = None
    """A picture in place of all the colours."""
    rotation: float = 0.0
    """Degrees that the panorama is turned about Y."""
    shadows: bool = True
    """Whether casters keep its light out, so that interiors are dark."""
    floor: float = 0.06
    """The share of its light that reaches even a sealed room."""
    traced: bool = False
    """Trace its shadows at each pixel, in place of probes: for stills and comparison."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **dict.fromkeys(("zenith", "horizon", "ground"), checks.rgb),
        "ambient": checks.number(0),
        "floor": checks.number(0, 1),
        **dict.fromkeys(("follows_sun", "shadows", "traced"), checks.flag),
        "panorama": checks.optional(checks.instance(Panorama)),
        "rotation": checks.number(),
    }


@dataclass(kw_only=True)
class Fog(Checked):
    """Fades things with distance."""

    distance: float = 40.0
    """Where half of a thing is left."""
    color: checks.Color | None = None
    """None for the sky's horizon."""
    scattering: float = 0.0
    """How much of each light it scatters, as shafts through that light's shadows. 1 is true to life; try more."""
    anisotropy: float = 0.4
    """Above 0, shafts are brighter looking towards their light."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "distance": checks.number(above=0),
        "color": checks.optional(checks.rgb),
        "scattering": checks.number(0),
        "anisotropy": checks.number(-0.9, 0.9),
    }

    @property
    def _reach(self) -> float:
        """Where too little of anything is left to see."""
        return 8 * self.distance


@dataclass(kw_only=True)
class AmbientOcclusion(Checked):
    """Darkens the sky's light in corners. Lights are not affected."""

    radius: float = 1.0
    """World units within which things occlude."""
    strength: float = 1.0
    traced: bool = False
    """Use rays on the CPU instead of the screen's depths: for stills and comparison."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "radius": checks.number(above=0),
        "strength": checks.number(0, 1),
        "traced": checks.flag,
    }


@dataclass(kw_only=True)
class Savings(Checked):
    """Work that the engine avoids. Only `detail_levels`, and `cached_maps` under a turning sun, change the picture: by
    about a pixel at edges.
    """

    culling: bool = True
    """Skip models out of view, and casters whose shadows reach nothing in it."""
    cached_maps: bool = True
    """Keep still casters' depths between frames."""
    cached_silhouettes: bool = True
    """Keep still casters' silhouettes between frames."""
    short_volumes: bool = True
    """End volumes at the light's range or the lowest receiver, and scissor them."""
    solids: bool = True
    """Cast from only one side of closed meshes."""
    light_tiles: bool = True
    """Shade only the lamps that reach each tile of the screen."""
    detail_levels: bool = True
    """Simplify meshes of more than 20,000 triangles, and their shadows, as far as the view allows."""

    field_checks: ClassVar[dict[str, checks.Check]] = dict.fromkeys(
        ("culling", "cached_maps", "cached_silhouettes", "short_volumes", "solids", "light_tiles", "detail_levels"),
        checks.flag,
    )


@dataclass(kw_only=True)
class Graphics(Checked):
    """Settings for the whole picture. Any can change between frames."""

    samples: int = 4
    """Samples a pixel for anti-aliasing, or as many as the driver has; 1 turns it off."""
    resolution: float = 1.0
    """The share of the window's width and height at which the scene is drawn. The interface stays sharp."""
    shadow_detail: float = 1.0
    """Multiplies the resolution of every shadow map."""
    exposure: float = 1.0
    """Multiplies all light. It never changes by itself."""
    sky: Sky = field(default_factory=Sky)
    fog: Fog | None = None
    bloom: float = 0.0
    """How much things brighter than white glow; try 0.5."""
    ambient_occlusion: AmbientOcclusion | None = None
    view: View = "lit"
    """The picture, or one of the ways to see inside it."""
    view_light: int | None = None
    """The light entity that such a view shows; None for the first that suits."""
    savings: Savings = field(default_factory=Savings)

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "samples": checks.whole(1, 16),
        "resolution": checks.number(0.1, 2),
        "shadow_detail": checks.number(1 / 16, 4),
        "exposure": checks.number(above=0),
        "sky": checks.instance(Sky),
        "fog": checks.optional(checks.instance(Fog)),
        "bloom": checks.number(0, 10),
        "ambient_occlusion": checks.optional(checks.instance(AmbientOcclusion)),
        "view": checks.one_of(*VIEWS),
        "view_light": checks.optional(checks.entity),
        "savings": checks.instance(Savings),
    }
