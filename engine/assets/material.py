"""What a surface looks like: glTF's metallic-roughness model."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeAlias, TypedDict, Unpack, get_args

import numpy as np

from engine.assets import limits
from engine.assets.alpha import is_sharp
from engine.assets.files import PathLike, read_bytes, reporting
from engine.assets.images import decode_image
from engine.core import checks
from engine.core.errors import UsageError
from engine.core.watched import Watched, check_frozen
from engine.geometry.arrays import Floats, Pixels

Wrap: TypeAlias = Literal["repeat", "clamp", "mirror"]
AlphaMode: TypeAlias = Literal["auto", "opaque", "cutout", "blend"]

TEXTURE_SLOTS = ("texture", "metallic_roughness_texture", "normal_texture", "occlusion_texture", "emission_texture")


def _rgba_pixels(name: str, value: Any) -> Pixels:
    pixels = np.asarray(value)
    if pixels.dtype != np.uint8 or pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or not pixels.size:
        raise UsageError(f"{name} must be a height x width x 3 or 4 array of uint8, not {pixels.dtype} {pixels.shape}")
    if pixels.shape[2] == 3:
        pixels = np.dstack([pixels, np.full(pixels.shape[:2], 255, np.uint8)])
    elif pixels.flags.writeable or not pixels.flags.c_contiguous:  # A read-only image is shared, on the GPU too.
        pixels = pixels.copy()
    pixels.flags.writeable = False
    return pixels


class TextureFields(TypedDict, total=False):
    """The keywords of its makers, so that a type checker can find a misspelt one."""

    wrap_u: Wrap
    wrap_v: Wrap
    smooth: bool
    uv_set: int
    offset: tuple[float, float]
    rotation: float
    scale: tuple[float, float]


@dataclass(frozen=True, eq=False, repr=False)
class Texture:
    """An image and how it lies on a mesh. It never changes: give the material a new one instead."""

    pixels: Pixels
    """Height x width x 3 or 4 bytes, top row first: sRGB for colours and emission, plain numbers for the rest."""
    _: KW_ONLY
    wrap_u: Wrap = "repeat"
    wrap_v: Wrap = "repeat"
    smooth: bool = True
    """False shows square texels when magnified."""
    uv_set: int = 0
    """0 for the mesh's `uvs`, 1 for its `uvs2`."""
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    """Degrees, as KHR_texture_transform turns."""
    scale: tuple[float, float] = (1.0, 1.0)
    """How often it repeats across and down."""

    def __post_init__(self) -> None:
        wrap = checks.one_of(*get_args(Wrap))
        check_frozen(self, pixels=_rgba_pixels, wrap_u=wrap, wrap_v=wrap, smooth=checks.flag, uv_set=checks.whole(0, 1))
        check_frozen(self, offset=_pair, rotation=checks.number(), scale=_pair)

    @classmethod
    def load(cls, path: PathLike, **fields: Unpack[TextureFields]) -> Texture:
        """A texture from a PNG, JPEG, WebP, BMP, GIF, TIFF, ICO or TGA file, with any of the other fields."""
        with reporting(path):
            return cls(decode_image(read_bytes(Path(path)), "it"), **fields)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.size[0]}x{self.size[1]}>"

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height in pixels."""
        return self.pixels.shape[1], self.pixels.shape[0]

    def __deepcopy__(self, memo: object) -> Texture:
        return self

    @cached_property
    def has_alpha(self) -> bool:
        """Whether any texel is less than opaque."""
        return bool(self.pixels[..., 3].min() < 255)

    @cached_property
    def has_sharp_alpha(self) -> bool:
        """Whether nearly every texel is solid or clear, as in a leaf card."""
        return not self.has_alpha or is_sharp(self.pixels[..., 3])

    @cached_property
    def uv_matrix(self) -> Floats:
        """The 2 x 3 matrix that takes (u, v, 1) on the mesh to (u, v) in the image."""
        cos, sin = np.cos(np.radians(self.rotation)), np.sin(np.radians(self.rotation))
        (across, down), (left, top) = self.scale, self.offset
        return np.array([(cos * across, sin * down, left), (-sin * across, cos * down, top)])


class RenderTexture(Texture):
    """What a camera with this `target` sees, for a material or an `Image`.

    It is black until then. Its `pixels`, which saving and light queries read, stay black.

    Args:
        size: its width and height in pixels.
        fields: any other fields of a `Texture`. It is clamped unless they say otherwise.
    """

    def __init__(self, size: tuple[int, int], **fields: Unpack[TextureFields]) -> None:
        checks.vector("RenderTexture size (a width and a height)", size, 2)
        width, height = (checks.whole(1, limits.IMAGE_SIDE)("each side of a RenderTexture", side) for side in size)
        fields = TextureFields(wrap_u="clamp", wrap_v="clamp") | fields
        super().__init__(np.zeros((height, width, 3), np.uint8), **fields)


def _pair(name: str, value: Any) -> tuple[float, ...]:
    return checks.vector_field(name, value, 2)


_share = checks.number(0, 1)


@dataclass
class Material(Watched):
    """A surface. Models can share one, and a change to it shows on them all in the next frame."""

    color: checks.Color = (0.8, 0.8, 0.8, 1.0)
    """Read back as linear red, green, blue and alpha."""
    _: KW_ONLY
    metallic: float = 0.0
    roughness: float = 0.6
    emission: checks.Color = (0.0, 0.0, 0.0)
    """The colour that it glows with. It lights nothing else."""
    emission_strength: float = 1.0
    alpha_mode: AlphaMode = "auto"
    """"cutout" cuts holes below `alpha_cutoff`. "auto" is "blend" if `color` has alpha, or else "cutout" if `texture`
    has, or else "opaque". Leaf cards that say "blend" are cut out too, unless `alpha_cutoff` is 0."""
    alpha_cutoff: float = 0.5
    transmission: float = 0.0
    """The share of light that passes through, tinted by `color`: 1 for stained glass."""
    diffuse_transmission: float = 0.0
    """The share of its colour that comes from light on its far side: about 0.4 for leaves, paper and cloth."""
    double_sided: bool = False
    """Whether its back faces are seen. They always cast."""
    unlit: bool = False
    texture: Texture | None = None
    metallic_roughness_texture: Texture | None = None
    """Roughness in green and metalness in blue."""
    normal_texture: Texture | None = None
    normal_scale: float = 1.0
    occlusion_texture: Texture | None = None
    occlusion_strength: float = 1.0
    emission_texture: Texture | None = None
    shader: str | None = None
    """GLSL that defines any of `void paint(inout Surface surface)`, `vec3 shade(Surface surface, vec3 to_light)` and
    `vec3 displace(Vertex vertex)`."""
    max_displacement: float = 1.0
    """The furthest that `displace` can move a vertex, in world units. Culling relies on it, so longer moves are cut."""

    _is_description = True
    field_checks: ClassVar[dict[str, checks.Check]] = {
        "color": checks.rgba,
        "emission": checks.rgb,
        "emission_strength": checks.number(0),
        "alpha_mode": checks.one_of(*get_args(AlphaMode)),
        "alpha_cutoff": checks.number(0),
        "max_displacement": checks.number(0),
        "normal_scale": checks.number(),
        "shader": checks.optional(checks.instance(str)),
        **dict.fromkeys(
            ("metallic", "roughness", "transmission", "diffuse_transmission", "occlusion_strength"), _share
        ),
        **dict.fromkeys(("double_sided", "unlit"), checks.flag),
        **dict.fromkeys(TEXTURE_SLOTS, checks.optional(checks.instance(Texture))),
    }

    @property
    def alpha_rule(self) -> AlphaMode:
        """`alpha_mode`, with "auto" decided."""
        if self.alpha_mode != "auto":
            return self.alpha_mode
        if self.color[3] != 1:
            return "blend"
        return "cutout" if self.texture and self.texture.has_alpha else "opaque"
