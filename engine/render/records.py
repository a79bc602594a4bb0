"""The records of the systems that stand round the shadows. Each technique keeps its own in its folder."""

from typing import Any, NamedTuple

from engine.geometry.arrays import Floats, Ints
from engine.geometry.mesh import Mesh
from engine.gpu.device import Device, Rect
from engine.gpu.objects import Framebuffer, Image
from engine.render.mesh_pool import MergedDraw
from engine.world.billboards import Billboards
from engine.world.draw_keys import DrawKey
from engine.world.mobility import Mobility


class LightInView(NamedTuple):
    """A light that reaches something on the screen."""

    number: int
    """Its place in `Lights`."""
    vector: Floats
    """Its position and 1, or the way to it and 0."""
    box: Floats
    """Around all that it lights."""
    rect: Rect


class VisibleSet(NamedTuple):
    """A record: what the camera sees."""

    rows: Ints
    """The models within `planes`, as rows of the world's arrays."""
    planes: Floats
    """The view's, facing inwards. While the camera moves they lie a little outside it."""
    lights: list[LightInView]
    """Those that reach any of it, suns first."""
    receiver_box: Floats
    """The (2, 3) corners around all that the camera can see, in view or not."""
    caster_box: Floats
    """The same, around all that casts."""
    mobility: Mobility
    """Which casters are static, and which dynamic."""
    particles: Billboards | None
    """Those in the camera's layers, if there are any."""
    lit_particle_box: Floats | None
    """Around them, unless they all glow."""
    shown_light: int | None
    """The light that `graphics.view` is about."""


class PosedVertices(NamedTuple):
    """A record: every skinned or morphed vertex, a texel each. There is none in a world with no such mesh."""

    target: Framebuffer
    """Positions, and normals."""
    drawn_start: Ints
    """By row: the texel of its model's first vertex."""
    shadow_start: Ints
    """The same for its caster, which may be a proxy."""


class Batch(NamedTuple):
    """Models that are drawn with one shader and one state."""

    key: DrawKey
    mesh: Mesh
    """The key's, or a coarser level of it."""
    mirrored: bool
    instances: Floats
    material: bytes | None
    """Their material's factors, if those are the same for all."""
    memo: dict[object, Any]
    """What has been worked out from its key."""
    merged: MergedDraw | None = None
    """Its calls, if it has other meshes or images than its key's."""


class DrawLists(NamedTuple):
    """A record: the models in view, in instanced batches."""

    opaque: list[Batch]
    """Nearest first."""
    transparent: list[Batch]
    """Furthest first."""


class DepthPrepass(NamedTuple):
    """A record: what was drawn of the opaque models before they are lit."""

    deferred: list[Batch]
    """Their surfaces are in the G-buffer, to be lit on the screen."""
    forward: list[Batch]
    """The rest."""
    samples: Image
    """The G-buffer, with the scene's samples. The scene's depth buffer holds the same surfaces."""
    sample_offsets: str
    """Where they lie in a pixel, as `Device.sample_offsets` gives them."""

    def bind(self, device: Device) -> None:
        """Let a shader read `samples` through `common/gbuffer.glsl`."""
        device.bind("gbuffer" if self.samples.samples == 1 else "sample_gbuffer", self.samples)


class GBuffer(NamedTuple):
    """A record: the nearest opaque surface at each pixel. `common/gbuffer.glsl` reads it, bound as "gbuffer"."""

    target: Framebuffer


class SceneColor(NamedTuple):
    """A record: the picture while models are drawn in it, with its samples and its depth buffer."""

    target: Framebuffer
    is_linear: bool
    """True while any system reads `LinearLight`, or fog scatters. Otherwise each shader tone-maps what it draws."""


class Shafts(NamedTuple):
    """The light that fog scatters along a ray for each two by two pixels, with that ray's depth in alpha."""

    image: Image
    rect: Rect
    """The pixels that it may brighten."""
    glass: Image | None
    """The depths of the nearest transparent surface, if the rays end there."""


class NearShafts(NamedTuple):
    """A record: the shafts between the eye and transparent models, which are still to be added over those."""

    shafts: Shafts


class LinearLight(NamedTuple):
    """A record: the whole scene with its overlays, resolved, before the tone map. Debug views have none."""

    target: Framebuffer
    """Exposed, so that 1 is white."""
    depth: Image
    """Units along the view, for a `sampler2D`. The sky is at 1e30."""


class ResolvedColor(NamedTuple):
    """A record: the same, already tone-mapped, when no system reads `LinearLight`."""

    target: Framebuffer


class FinalColor(NamedTuple):
    """A record: the sRGB picture that is shown, at the size of its viewport."""

    target: Framebuffer
