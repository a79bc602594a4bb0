"""Materials' textures on the GPU. An image is uploaded once, however many textures show it, and goes with the last."""

from functools import cache, partial
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from engine.assets.material import Texture
from engine.geometry.arrays import Pixels
from engine.gpu.device import Device
from engine.gpu.objects import RGBA8, SRGBA8, Image, Names, Sampler
from engine.gpu.program import Program

SAMPLER_NAMES = ("color_map", "finish_map", "normal_map", "occlusion_map", "emission_map")
"""In the order of a look's textures."""

_COLORS = ("color_map", "emission_map")
_WRAPS = {"repeat": "REPEAT", "clamp": "CLAMP_TO_EDGE", "mirror": "MIRRORED_REPEAT"}


class Textures:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._images: WeakValueDictionary[tuple[int, bool], Image] = WeakValueDictionary()
        self._ready: WeakKeyDictionary[Texture, dict[str, tuple[Image, Sampler, dict[str, tuple[float, ...]]]]]
        self._ready = WeakKeyDictionary()
        self._sampler = cache(partial(_sampler, device.names))

    def bind(self, textures: tuple[Texture | None, ...], program: Program) -> None:
        for name, texture in zip(SAMPLER_NAMES, textures, strict=False):
            if texture:
                uses = self._ready.setdefault(texture, {})
                if name not in uses:
                    sampler = self._sampler(texture.wrap_u, texture.wrap_v, texture.smooth)
                    uses[name] = self._image(texture.pixels, name in _COLORS), sampler, _placement(name, texture)
                image, sampler, placement = uses[name]
                self._device.bind(name, image, sampler)
                program.set(**placement)

    def _image(self, pixels: Pixels, is_color: bool) -> Image:
        if image := self._images.get((id(pixels), is_color)):
            return image
        fitting = np.ascontiguousarray(_halved_to(pixels, self._device.names.largest_texture))
        size, format = (fitting.shape[1], fitting.shape[0]), SRGBA8 if is_color else RGBA8
        image = self._images[id(pixels), is_color] = _Upload(self._device.names, size, format, stretched=True)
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


def _sampler(names: Names, wrap_u: str, wrap_v: str, smooth: bool) -> Sampler:
    magnify = "LINEAR" if smooth else "NEAREST"
    return Sampler(
        names, WRAP_S=_WRAPS[wrap_u], WRAP_T=_WRAPS[wrap_v], MAG_FILTER=magnify, MIN_FILTER="LINEAR_MIPMAP_LINEAR"
    )


def _placement(name: str, texture: Texture) -> dict[str, tuple[float, ...]]:
    """The uniforms of `PLACED_TEXTURE`."""
    rows = np.zeros((2, 4))
    rows[:, 2 * texture.uv_set : 2 * texture.uv_set + 2] = texture.uv_matrix[:, :2]
    u, v = map(tuple, rows.tolist())
    return {f"{name}_u": u, f"{name}_v": v, f"{name}_offset": tuple(texture.uv_matrix[:, 2].tolist())}
