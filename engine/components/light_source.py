"""Lights."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, Self, TypeAlias, TypedDict, Unpack, get_args

from engine.assets.material import RenderTexture, Texture
from engine.components.layers import LayerNames, layer_names
from engine.components.techniques import PRESETS, ShadowMaps, ShadowVolumes, Technique, TracedShadows
from engine.core import checks
from engine.core.errors import UsageError
from engine.core.watched import Watched

LightKind: TypeAlias = Literal["sun", "point", "spot"]


def _technique(name: str, value: Any) -> Any:
    if isinstance(value, bool | str):
        cure = f"PRESETS[{value!r}]" if value in PRESETS else "ShadowMaps(), ShadowVolumes(), or None for no shadows"
        raise UsageError(f"{name} cannot be {value!r}: write {cure}")
    return checks.optional(checks.instance(ShadowMaps, ShadowVolumes, TracedShadows))(name, value)


class LightSourceFields(TypedDict, total=False):
    """The keywords of its makers, so that a type checker can find a misspelt one."""

    color: checks.Color
    intensity: float
    range: float | None
    angle: float
    inner_angle: float
    source_radius: float
    shadows: Technique | None
    shadow_strength: float
    shadow_color: checks.Color
    enabled: bool
    layers: LayerNames | None
    caster_layers: LayerNames | None
    texture: Texture | None
    scattering: float


def _texture(name: str, value: Any) -> Any:
    if isinstance(value, RenderTexture):
        raise UsageError(f"{name} cannot be a RenderTexture, whose picture light queries could not read")
    return checks.optional(checks.instance(Texture))(name, value)


@dataclass
class LightSource(Watched):
    """A light, shining down its entity's -Z. Make one with `sun`, `point` or `spot`, which take any of these fields."""

    kind: LightKind = "sun"
    _: KW_ONLY
    color: checks.Color = (1.0, 1.0, 1.0)
    intensity: float = 3.0
    """For a sun, the light on a surface that faces it; 3 makes white look white. For a lamp, the same at one unit."""
    range: float | None = None
    """Where a lamp's light has faded to nothing; None reaches everything. A short range is much cheaper."""
    angle: float = 35.0
    """Degrees from a spot's axis to the edge of its cone."""
    inner_angle: float = 25.0
    """Degrees from a spot's axis to where it starts to fade."""
    source_radius: float = 0.5
    """A lamp's radius in units, or a sun's in degrees. Only PCSS, wedges and traced shadows use it."""
    shadows: Technique | None = ShadowMaps()  # noqa: RUF009 (it is frozen)
    """`ShadowMaps(...)`, `ShadowVolumes(...)`, `TracedShadows(...)`, or None for no shadows."""
    shadow_strength: float = 1.0
    """The share of this light that its shadows remove."""
    shadow_color: checks.Color = (0.0, 0.0, 0.0)
    """What its shadows let through."""
    texture: Texture | None = None
    """A picture that it projects: across a spot's cone, all round a point, or once for each unit of a sun's light."""
    scattering: float = 1.0
    """Multiplies `Fog.scattering` for this light. With 0 it has no shafts, and they cost nothing."""
    enabled: bool = True
    layers: LayerNames | None = None
    """The `Layers` that it lights; None for all."""
    caster_layers: LayerNames | None = None
    """The `Layers` that cast its shadows; None for all."""

    _is_description = True
    field_checks: ClassVar[dict[str, checks.Check]] = {
        "kind": checks.one_of(*get_args(LightKind)),
        "color": checks.rgb,
        "intensity": checks.number(0),
        "range": checks.optional(checks.number(above=0)),
        "angle": checks.number(most=90, above=0),
        "inner_angle": checks.number(0, 90),
        "source_radius": checks.number(0),
        "shadows": _technique,
        "shadow_strength": checks.number(0, 1),
        "shadow_color": checks.rgb,
        "texture": _texture,
        "scattering": checks.number(0),
        "enabled": checks.flag,
        **dict.fromkeys(("layers", "caster_layers"), checks.optional(layer_names)),
    }

    @classmethod
    def sun(cls, **fields: Unpack[LightSourceFields]) -> Self:
        """Parallel light from far away. Only its entity's rotation matters."""
        return cls("sun", **fields)

    @classmethod
    def point(cls, **fields: Unpack[LightSourceFields]) -> Self:
        """A lamp that shines every way."""
        return cls("point", **LightSourceFields(intensity=25.0, source_radius=0.1) | fields)

    @classmethod
    def spot(cls, **fields: Unpack[LightSourceFields]) -> Self:
        """A lamp that shines in a cone."""
        inner_angle = 0.7 * cls.field_checks["angle"]("LightSource.angle", fields.get("angle", cls.angle))
        return cls("spot", **LightSourceFields(intensity=60.0, source_radius=0.1, inner_angle=inner_angle) | fields)
