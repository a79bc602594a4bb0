"""What `ShadowMapSystem` hands on, and how shaders are told of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, get_args

from engine.components.techniques import Filter, ShadowMaps
from engine.gpu.device import Device, Rect
from engine.gpu.layouts import Layout, constants
from engine.gpu.objects import Image, Sampler
from engine.shadows.maps.projections import Projection, along
from engine.shadows.maps.requests import Selection

_FILTERS = get_args(Filter)
constants("Filters", **{f"FILTER_{name.upper()}": number for number, name in enumerate(_FILTERS)})

SHADOW_MAP = Layout(
    "ShadowMap",
    first_view="int",  # The first texel of its `MapView`s in the light table; 0 for no map.
    filter_kind="int",
    kernel="int",
    near="float",
    bias="vec3",  # Constant, slope and normal, in texels.
    far="float",
    x_axis="vec3",  # Zero for a cube.
    min_deviation="float",
    y_axis="vec3",
    exponential="bool",
    first_split="float",  # Its first cascade starts at a depth of CASCADE_RATIO to this power.
    last_cascade="float",
)
MAP_VIEW = Layout(
    "MapView",
    scale="float",  # As in `projections.MapView`.
    inverse_scale="float",
    origin="vec2",  # In the atlas.
    rect="vec4",  # Empty if nothing casts there.
    turn="vec3",  # From a sun's axes to those of a cascade that lags behind it: an axis times a small angle.
    depth_shift="float",
)


@dataclass(eq=False)
class FittedMap:
    """A map and its place in the atlas. It is the same object for as long as none of its fields changes."""

    projection: Projection
    settings: ShadowMaps
    selection: Selection
    tinted: bool
    rects: list[Rect | None]
    """Each view's tile."""
    _for_shaders: tuple[object, tuple[float, ...], bytes] | None = None

    def for_shaders(self, origin: list[float], first_view: int) -> tuple[tuple[float, ...], bytes]:
        """Its `SHADOW_MAP`, and each view's `MAP_VIEW`. A sun's are for positions less the frame's `origin`."""
        holds_for = None if self.projection.position else origin
        if not self._for_shaders or self._for_shaders[0] != holds_for:  # All but `first_view`, which leads.
            self._for_shaders = holds_for, self._numbers(origin)[1:], b"".join(self._views(origin))
        return (first_view, *self._for_shaders[1]), self._for_shaders[2]

    def _numbers(self, origin: list[float]) -> tuple[float, ...]:
        projection, settings = self.projection, self.settings
        origin_z = along(projection.basis[2], origin) if projection.basis and not projection.position else 0
        x_axis, y_axis = projection.basis[:2] if projection.basis else ((0, 0, 0),) * 2
        return SHADOW_MAP.numbers(
            filter_kind=_FILTERS.index(settings.filter),
            kernel=settings.kernel,
            near=projection.near - origin_z,
            far=projection.far - origin_z,
            bias=(settings.constant_bias, settings.slope_bias, settings.normal_bias),
            x_axis=x_axis,
            y_axis=y_axis,
            min_deviation=settings.min_variance,
            exponential=settings.exponential,
            first_split=projection.first_split - 1,
            last_cascade=len(projection.views) - 0.5,
        )

    def _views(self, origin: list[float]) -> Iterator[bytes]:
        basis = self.projection.basis
        for view, rect in zip(self.projection.views, self.rects, strict=True):
            if not (view and rect):
                yield MAP_VIEW.pack()
                continue
            x, y = (rect[0] + rect[2]) / 2 + view.center[0], (rect[1] + rect[3]) / 2 + view.center[1]
            turn, shift = (0.0, 0.0, 0.0), 0.0
            if view.axes and basis:
                across, up, ahead = view.axes
                x, y = x + along(across, origin) * view.scale, y + along(up, origin) * view.scale
                if view.axes != basis:
                    turn = along(ahead, basis[1]), along(across, basis[2]), along(up, basis[0])
                    shift = along(ahead, origin) - along(basis[2], origin)
            yield MAP_VIEW.pack(
                scale=view.scale, inverse_scale=1 / view.scale, origin=(x, y), rect=rect, turn=turn, depth_shift=shift
            )


class ShadowAtlas(NamedTuple):
    """A record: every shadow map, in tiles of one image. There is none in a frame that needs no map."""

    maps: dict[int, FittedMap]
    """By light, what opaque surfaces read: all of a map light's casters, or those that a mask cannot show."""
    whole_maps: dict[int, FittedMap]
    """Maps of all casters, for transparent surfaces and for tints. A map light's is the one above."""
    proxy_maps: dict[int, FittedMap]
    """What models with proxies read as well. `maps/requests.py` says what each kind holds."""
    depths: Image
    comparing: Sampler
    owners: Image | None
    """Whose proxy is nearest at each texel."""
    tints: Image | None
    moments: Image | None
    has_thin_casters: bool


def bind_atlas(device: Device, atlas: ShadowAtlas | None) -> None:
    """For `maps/maps.glsl`."""
    device.bind("atlas_depths", atlas and atlas.depths)
    device.bind("atlas_compared", atlas and atlas.depths, atlas and atlas.comparing)
    device.bind("atlas_owners", atlas and atlas.owners)
    device.bind("atlas_tints", atlas and atlas.tints)
    device.bind("atlas_moments", atlas and atlas.moments)
