"""Materials' textures on the GPU. An image is uploaded once, however many textures show it, and goes with the last."""

from collections.abc import Iterable
from functools import cache, partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from engine.assets.material import RenderTexture, Texture
from engine.core import srgb
from engine.geometry.arrays import Pixels
from engine.gpu.device import Device, Rect
from engine.gpu.objects import RGBA8, SRGBA8, Framebuffer, Image, Sampler
from engine.gpu.program import Program, Shader
from engine.gpu.state import RenderState
from engine.world import draw_keys
from engine.world.draw_keys import DrawKey

_SAMPLER_NAMES = tuple(f"{slot}_map" for slot in draw_keys.Textures._fields)
_COLORS = ("color_map", "emission_map")
_COVERAGE = Shader("common/coverage.frag")
_ANISOTROPY = 8
_WRAPS = {"repeat": "REPEAT", "clamp": "CLAMP_TO_EDGE", "mirror": "MIRRORED_REPEAT"}


class _Encoding(NamedTuple):
    is_color: bool
    clear_weight: int | None = None
    """As a `DrawKey`'s, if it is premultiplied."""


class _Use(NamedTuple):
    image: Image
    sampler: Sampler
    placement: dict[str, tuple[float, ...]]
    """The uniforms of `PLACEMENT`."""


class Textures:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._images: WeakValueDictionary[tuple[int, _Encoding], Image] = WeakValueDictionary()
        self._uses: WeakKeyDictionary[Texture, dict[tuple[str, _Encoding], _Use]] = WeakKeyDictionary()
        self._coverage: dict[tuple[int, Sampler], dict[float, Image]] = {}
        """Cutouts' textures after the alpha test, by `_source_of` and cutoff."""
        self._targets: WeakKeyDictionary[Texture, Framebuffer] = WeakKeyDictionary()
        self._sampler = cache(partial(_sampler, device))

    def bind_as(self, name: str, texture: Texture, is_color: bool = True) -> None:
        """For a `sampler2D` of that name. Colours are decoded from sRGB."""
        self._device.bind(name, *self._use(name, texture, _Encoding(is_color))[:2])

    def bind(self, key: DrawKey, program: Program, memo: dict[object, Any]) -> None:
        """All of a material's. `memo` is the key's."""
        if self not in memo:
            uses = self._uses_of(key)
            uniforms = {name: value for use in uses.values() for name, value in use.placement.items()}
            memo[self] = {name: use[:2] for name, use in uses.items()}, uniforms | {"map_strengths": key.strengths}
        bindings, uniforms = memo[self]
        self._device.bind_all(bindings)
        program.set_together(uniforms)

    def images(self, key: DrawKey) -> dict[str, Image]:
        """The same, by the names of their samplers."""
        return {name: use.image for name, use in self._uses_of(key).items()}

    def _uses_of(self, key: DrawKey) -> dict[str, _Use]:
        uses = {}
        for name, texture in zip(_SAMPLER_NAMES, key.textures, strict=True):
            if texture and name == "color_map" and key.cutoff is not None:
                image = self._coverage[self._source_of(texture)][key.cutoff]
                uses[name] = _Use(image, self._sampler_for(texture), _placement(name, texture))
            elif texture:
                is_weighted = name == "color_map" and key.is_premultiplied
                kind = _Encoding(name in _COLORS, key.clear_weight if is_weighted else None)
                uses[name] = self._use(name, texture, kind)
        return uses

    def prepare(self, keys: Iterable[DrawKey]) -> None:
        """Draw the coverage maps that these keys lack, and drop all others."""
        old, self._coverage = self._coverage, {}
        for key in keys:
            if key.cutoff is not None and (texture := key.textures.color):
                source = self._source_of(texture)
                maps, known = self._coverage.setdefault(source, {}), old.get(source, {})
                if key.cutoff not in maps:
                    maps[key.cutoff] = known.get(key.cutoff) or self._draw_coverage(texture, key.cutoff, bool(known))

    def _source_of(self, texture: Texture) -> tuple[int, Sampler]:
        """The same for all the cells of a sprite sheet."""
        return id(texture.pixels), self._sampler_for(texture)

    def _draw_coverage(self, texture: Texture, cutoff: float, may_recur: bool) -> Image:
        """The texture itself stays on the GPU only if it `may_recur`, as it does for a model that dissolves."""
        device, kind = self._device, _Encoding(True)
        plain = self._use("color_map", texture, kind).image if may_recur else self._image(texture.pixels, kind)
        tested = _Upload(device.objects, plain.size, SRGBA8, smooth=True, normalized=True)
        tested.source = texture.pixels
        device.draw_to(Framebuffer(device.objects, tested))
        device.use(_COVERAGE).set(cutoff=cutoff - 1e-4, is_smooth=texture.smooth)
        device.bind("color_map", plain, self._sampler_for(texture))
        device.fill(RenderState(srgb=True))
        tested.make_mipmaps()
        return tested

    def target_of(self, texture: RenderTexture) -> Framebuffer:
        if texture not in self._targets:
            self._targets[texture] = Framebuffer(self._device.objects, self._image(texture.pixels, _Encoding(True)))
        return self._targets[texture]

    def draw_into(self, texture: RenderTexture, picture: Image, rect: Rect) -> None:
        """`rect` counts from the bottom, as a picture's rows do; a texture's count from the top."""
        target, (left, bottom, right, top), height = self.target_of(texture), rect, texture.size[1]
        self._device.stretch(picture, target, (left, height - top, right, height - bottom), flip=True)
        target.color.make_mipmaps()

    def _sampler_for(self, texture: Texture) -> Sampler:
        return self._sampler(texture.wrap_u, texture.wrap_v, texture.smooth)

    def _use(self, name: str, texture: Texture, kind: _Encoding) -> _Use:
        uses = self._uses.get(texture) or self._uses.setdefault(texture, {})
        if (name, kind) not in uses:
            image = self._image(texture.pixels, _Encoding(True) if isinstance(texture, RenderTexture) else kind)
            uses[name, kind] = _Use(image, self._sampler_for(texture), _placement(name, texture))
        return uses[name, kind]

    def _image(self, pixels: Pixels, kind: _Encoding) -> Image:
        if image := self._images.get((id(pixels), kind)):
            return image
        objects = self._device.objects
        fitting = np.ascontiguousarray(_halved_to(pixels, objects.largest_texture))
        size, format = (fitting.shape[1], fitting.shape[0]), SRGBA8 if kind.is_color else RGBA8
        image = self._images[id(pixels), kind] = _Upload(objects, size, format, smooth=True, normalized=True)
        image.source = pixels
        image.write(fitting if kind.clear_weight is None else premultiplied(fitting, kind.clear_weight / 255))
        image.make_mipmaps()
        return image


def premultiplied(pixels: Pixels, least: float = 0) -> Pixels:
    """sRGB colours times their alpha, in linear light. `least` is the weight of a clear texel."""
    levels = np.arange(256) / 255
    weights = least + (1 - least) * levels[:, None]
    table = np.rint(255 * srgb.encoded(weights * srgb.decoded(levels))).astype(np.uint8)
    weighted: Pixels = table.take(pixels[..., 3:].astype(np.uint16) << 8 | pixels)
    weighted[..., 3] = pixels[..., 3]
    return weighted


class _Upload(Image):
    source: Pixels
    """Held so that no other array can take its id while the image lives."""


def _halved_to(pixels: Pixels, largest: int) -> Pixels:
    step = -(-max(pixels.shape[:2]) // largest)
    return pixels[::step, ::step]


def _sampler(device: Device, wrap_u: str, wrap_v: str, smooth: bool) -> Sampler:
    magnify = "LINEAR" if smooth else "NEAREST"
    wraps = {"WRAP_S": _WRAPS[wrap_u], "WRAP_T": _WRAPS[wrap_v]}
    sampler = Sampler(device.objects, **wraps, MAG_FILTER=magnify, MIN_FILTER="LINEAR_MIPMAP_LINEAR")
    # On llvmpipe anisotropy takes many seconds a frame. Some GPUs smooth magnified texels with it on.
    if device.most_anisotropy > 1 and smooth and not device.is_software:
        sampler.set_anisotropy(min(device.most_anisotropy, _ANISOTROPY))
    return sampler


def _placement(name: str, texture: Texture) -> dict[str, tuple[float, ...]]:
    rows = np.zeros((2, 4))
    rows[:, 2 * texture.uv_set : 2 * texture.uv_set + 2] = texture.uv_matrix[:, :2]
    u, v = map(tuple, rows.tolist())
    return {f"{name}_u": u, f"{name}_v": v, f"{name}_offset": tuple(texture.uv_matrix[:, 2].tolist())}
