"""Materials' textures on the GPU. An image is uploaded once, however many textures show it, and goes with the last."""

from functools import cache, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from engine.assets.material import RenderTexture, Texture
from engine.geometry.arrays import Pixels
from engine.gpu.device import Device, Rect
from engine.gpu.objects import RGBA8, SRGBA8, Framebuffer, GLObjects, Image, Sampler
from engine.gpu.program import Program
from engine.world import draw_keys

_SAMPLER_NAMES = tuple(f"{slot}_map" for slot in draw_keys.Textures._fields)
_COLORS = ("color_map", "emission_map")
_WRAPS = {"repeat": "REPEAT", "clamp": "CLAMP_TO_EDGE", "mirror": "MIRRORED_REPEAT"}


class _Use(NamedTuple):
    image: Image
    sampler: Sampler
    placement: dict[str, tuple[float, ...]]
    """The uniforms of `PLACED_TEXTURE`."""


class Textures:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._images: WeakValueDictionary[tuple[int, bool], Image] = WeakValueDictionary()
        self._uses: WeakKeyDictionary[Texture, dict[str, _Use]] = WeakKeyDictionary()
        self._targets: WeakKeyDictionary[Texture, Framebuffer] = WeakKeyDictionary()
        self._sampler = cache(partial(_sampler, device.objects))

    def bind_as(self, name: str, texture: Texture, is_color: bool = True) -> None:
        """For a `sampler2D` of that name. Colours are decoded from sRGB."""
        self._device.bind(name, *self._use(name, texture, is_color)[:2])

    def bind(self, textures: draw_keys.Textures, program: Program) -> None:
        for name, texture in zip(_SAMPLER_NAMES, textures, strict=True):
            if texture:
                image, sampler, placement = self._use(name, texture, name in _COLORS)
                self._device.bind(name, image, sampler)
                program.set(**placement)

    def target_of(self, texture: RenderTexture) -> Framebuffer:
        if texture not in self._targets:
            self._targets[texture] = Framebuffer(self._device.objects, self._image(texture.pixels, is_color=True))
        return self._targets[texture]

    def draw_into(self, texture: RenderTexture, picture: Image, rect: Rect) -> None:
        """`rect` counts from the bottom, as a picture's rows do; a texture's count from the top."""
        target, (left, bottom, right, top), height = self.target_of(texture), rect, texture.size[1]
        self._device.stretch(picture, target, (left, height - top, right, height - bottom), flip=True)
        target.color.make_mipmaps()

    def _use(self, name: str, texture: Texture, is_color: bool) -> _Use:
        uses = self._uses.get(texture) or self._uses.setdefault(texture, {})
        if name not in uses:
            image = self._image(texture.pixels, is_color or isinstance(texture, RenderTexture))
            uses[name] = _Use(
                image, self._sampler(texture.wrap_u, texture.wrap_v, texture.smooth), _placement(name, texture)
            )
        return uses[name]

    def _image(self, pixels: Pixels, is_color: bool) -> Image:
        if image := self._images.get((id(pixels), is_color)):
            return image
        fitting = np.ascontiguousarray(_halved_to(pixels, self._device.objects.largest_texture))
        size, format = (fitting.shape[1], fitting.shape[0]), SRGBA8 if is_color else RGBA8
        image = self._images[id(pixels), is_color] = _Upload(
            self._device.objects, size, format, smooth=True, normalized=True
        )
        image.source = pixels
        image.write(fitting)
        image.make_mipmaps()
        return image


class _Upload(Image):
    source: Pixels
    """Held so that no other array can take its id while the image lives."""


def _halved_to(pixels: Pixels, largest: int) -> Pixels:
    step = -(-max(pixels.shape[:2]) // largest)
    return pixels[::step, ::step]


def _sampler(objects: GLObjects, wrap_u: str, wrap_v: str, smooth: bool) -> Sampler:
    magnify = "LINEAR" if smooth else "NEAREST"
    return Sampler(
        objects, WRAP_S=_WRAPS[wrap_u], WRAP_T=_WRAPS[wrap_v], MAG_FILTER=magnify, MIN_FILTER="LINEAR_MIPMAP_LINEAR"
    )


def _placement(name: str, texture: Texture) -> dict[str, tuple[float, ...]]:
    rows = np.zeros((2, 4))
    rows[:, 2 * texture.uv_set : 2 * texture.uv_set + 2] = texture.uv_matrix[:, :2]
    u, v = map(tuple, rows.tolist())
    return {f"{name}_u": u, f"{name}_v": v, f"{name}_offset": tuple(texture.uv_matrix[:, 2].tolist())}
