"""One frame: what it is drawn from, and the records that its systems hand each other."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from engine.components.graphics import Graphics
from engine.components.techniques import ShadowMaps, ShadowVolumes, TracedShadows
from engine.geometry.arrays import Bools, Floats, Ints
from engine.geometry.mesh import Mesh
from engine.geometry.viewpoint import Viewpoint
from engine.gpu.device import Rect
from engine.gpu.objects import Framebuffer, Image
from engine.render.targets import Targets
from engine.shadows.maps.projections import Projection
from engine.world.draw_keys import Look
from engine.world.extraction import PROXIED, Drawables
from engine.world.lights import Lights
from engine.world.world import World


class Extents(NamedTuple):
    """(2, 3) corners around all that is seen, and all that casts."""

    receiver_box: Floats
    caster_box: Floats


class Stillness(NamedTuple):
    """Which casters have not changed for a while, so that what is kept of their shadows will be used again."""

    still: Bools
    """By row."""
    still_casters: Ints
    moving_casters: Ints
    version: int
    """Changes whenever a row joins or leaves the still ones."""
    arrivals: int
    """Changes only when one joins."""


class LightInView(NamedTuple):
    """A light that reaches something on the screen."""

    number: int
    """Its place in `Lights`."""
    vector: Floats
    """Its position and 1, or the way to it and 0."""
    box: Floats
    """Around all that it reaches."""
    rect: Rect


class Batch(NamedTuple):
    """Models that one call draws."""

    look: Look
    mirrored: bool
    instances: Floats
    material: tuple[tuple[float, ...], ...] | None
    """The three vec4s of their material, if they are the same for all."""


class Posed(NamedTuple):
    """Where each bent mesh's vertices start in the posed tables, by row."""

    target: Framebuffer
    seen_start: Ints
    cast_start: Ints


class Silhouettes(NamedTuple):
    """Casters whose volumes, for one light, are drawn alike."""

    rows: Ints
    mesh: Mesh | None
    """Whose edges the GPU is to search; None if the CPU has found them."""
    side: int
    zfail: bool
    capped: bool
    posed: bool
    proxied: bool
    edges: Floats | None = None
    """From the CPU: (n, 2, 4), each end's position in its mesh, and its caster's row."""
    caps: Floats | None = None
    """The same, for triangles."""
    ranges: tuple[Ints, Ints] | None = None
    """The first and the count of each run of `edges` to draw, if they were kept from an earlier frame."""


class LightCasters(NamedTuple):
    light: LightInView
    settings: ShadowVolumes
    extrusion: str
    """What the GPU's share is extruded by."""
    end: Floats
    """The plane where volumes may end, or zeros."""
    groups: list[Silhouettes]
    may_overflow: bool
    """Whether 256 volumes may overlap, which would wrap the stencil round to no shadow."""


class VolumeDraw(NamedTuple):
    """One call's worth of volumes' sides, or of their caps."""

    casters: Silhouettes
    shaders: tuple[str, ...]
    is_caps: bool
    pieces: Image
    piece_count: int
    corners: int
    """Vertices that each piece turns into."""
    instances: Floats | None


class LightVolumes(NamedTuple):
    light: LightInView
    settings: ShadowVolumes
    block: bytes
    """The uniforms of `volumes/volume.glsl`."""
    scissor: Rect
    draws: list[VolumeDraw]
    may_overflow: bool


HARD_MASKS_A_LAYER = 32


class Mask(NamedTuple):
    """Where a light's visibility lies among the hard or the soft masks."""

    layer: int
    channel: int
    bit: int
    """Its value in the byte, or -1 for the whole byte of a soft mask."""


class FittedMap(NamedTuple):
    projection: Projection
    settings: ShadowMaps
    rects: list[Rect | None]
    """Each view's tile in the atlas."""
    tinted: bool


@dataclass
class Frame:
    world: World
    graphics: Graphics
    view: Viewpoint
    targets: Targets
    output_size: tuple[int, int]
    time: float
    particles: Floats | None
    progress: Callable[[float, str], None]

    # Written by CullingSystem.
    extents: Extents = field(init=False)
    stillness: Stillness = field(init=False)
    visible_rows: Ints = field(init=False)
    lights_in_view: list[LightInView] = field(default_factory=list)
    shown_light: int | None = None
    """The light that `graphics.view` is about."""
    # Written by PoseSystem and BatchingSystem.
    posed: Posed | None = None
    origin: Floats = field(init=False)
    """Subtracted from positions while they are still float64."""
    opaque: list[Batch] = field(default_factory=list)
    transparent: list[Batch] = field(default_factory=list)
    # Written by SilhouetteSystem, VolumeExtrusionSystem and DepthSystem.
    silhouettes: list[LightCasters] = field(default_factory=list)
    volumes: list[LightVolumes] = field(default_factory=list)
    deferred: list[Batch] = field(default_factory=list)
    """Taken from `opaque`: their surfaces are recorded, to be lit on the screen."""
    has_depth: bool = False
    """Whether the scene's depth buffer already holds what is left in `opaque` too."""
    soft_masks: dict[int | None, Mask] = field(default_factory=dict)
    """By light, and under None for ambient occlusion. DepthSystem gives them out, and others fill them."""
    # Written by ShadowMapSystem and StencilPassSystem, by light.
    hard_masks: dict[int, Mask] = field(default_factory=dict)
    maps: dict[int, FittedMap] = field(default_factory=dict)
    """What opaque surfaces read: all of a map light's casters, or those that another light's mask cannot show."""
    whole_maps: dict[int, FittedMap] = field(default_factory=dict)
    """Maps of all casters, for transparent surfaces and for tints. A map light's is the one above."""
    atlas: Image | None = None
    casters_drawn: int = 0
    # Written by FinishSystem.
    output: Framebuffer = field(init=False)

    def __post_init__(self) -> None:
        self.drawables: Drawables = self.world.drawables
        self.lights: Lights = self.world.lights
        self.whole_screen: Rect = (0, 0, *self.targets.size)

    @property
    def traces_occlusion(self) -> bool:
        """Whether rays find the ambient occlusion: when asked to, or when it is only viewed, under traced lights."""
        if settings := self.graphics.ambient_occlusion:
            return settings.traced
        return any(isinstance(light.shadows, TracedShadows) for light in self.lights.sources)

    @property
    def shows_data(self) -> bool:
        """Whether the picture holds plain numbers rather than light."""
        return self.graphics.view in ("visibility", "ao")

    @property
    def has_proxies(self) -> bool:
        return bool(self.drawables.any_flags & PROXIED)
