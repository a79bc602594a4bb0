"""KHR_materials_pbrSpecularGlossiness, turned into metallic-roughness by Khronos's conversion."""

from typing import Any

import numpy as np

from engine.assets.baking import WHITE, baked
from engine.assets.files import Source
from engine.assets.material import Texture
from engine.core import srgb
from engine.geometry.arrays import Floats, Pixels

DIELECTRIC = 0.04
"""The share of light that anything but metal reflects head on."""
_LEAST_METAL = DIELECTRIC + 1e-6
_LINEAR = np.column_stack([*[srgb.decoded(np.arange(256) / 255)] * 3, np.arange(256) / 255]).astype(np.float32)
_BRIGHTNESS = np.array([0.299, 0.587, 0.114], np.float32)


def from_specular(
    source: Source, diffuse: Floats, specular: Floats, diffuse_map: Texture | None, specular_map: Texture | None
) -> dict[str, Any]:
    """Fields of a `Material`. The fourth number of `diffuse` is alpha, and that of `specular` is gloss."""
    if specular_map is None and (diffuse_map is None or _brightness(specular) <= _LEAST_METAL):
        color, metallic = _metal(diffuse, specular)
        return {"color": color, "metallic": metallic.item(), "roughness": 1 - specular[3], "texture": diffuse_map}
    layers = [layer for layer in (diffuse_map, specular_map) if layer]

    def linear(texels: tuple[Pixels, ...]) -> tuple[Floats, Floats]:
        first, last = texels[0] if diffuse_map else WHITE, texels[-1] if specular_map else WHITE
        one, other = np.broadcast_arrays(_LINEAR[first, range(4)] * diffuse, _LINEAR[last, range(4)] * specular)
        return one, other

    def base_color(*texels: Pixels) -> Pixels:
        color, _ = _metal(*linear(texels))
        return _bytes(srgb.encoded(color[..., :3]), color[..., 3])

    def metallic_roughness(*texels: Pixels) -> Pixels:
        dull, shiny = linear(texels)
        full = np.ones(dull.shape[:2])
        return _bytes(full, 1 - shiny[..., 3], _metal(dull, shiny)[1], full)

    maps = {"texture": base_color, "metallic_roughness_texture": metallic_roughness}
    fields = {slot: baked(source, layers, combine) for slot, combine in maps.items()}
    return {"color": (1, 1, 1, 1), "metallic": 1, "roughness": 1, **fields}


def _metal(diffuse: Floats, specular: Floats) -> tuple[Floats, Floats]:
    """The base colour and the metalness that reflect as much, both diffusely and head on."""
    unreflected = 1 - specular[..., :3].max(axis=-1, keepdims=True)
    shine = _brightness(specular)
    half_b = (_brightness(diffuse) * unreflected / (1 - DIELECTRIC) + shine) / 2 - DIELECTRIC
    root = np.sqrt(np.maximum(half_b**2 + DIELECTRIC * (shine - DIELECTRIC), 0))
    is_metal = shine > _LEAST_METAL
    metallic = np.where(is_metal, (root - half_b) / DIELECTRIC, 0).clip(0, 1)
    as_paint = diffuse[..., :3] * np.where(is_metal, unreflected / (1 - DIELECTRIC) / np.maximum(1 - metallic, 1e-6), 1)
    as_metal = (specular[..., :3] - DIELECTRIC * (1 - metallic)) / np.maximum(metallic, 1e-6)
    color = as_paint + (as_metal - as_paint) * metallic**2
    return np.concatenate([color.clip(0, 1), diffuse[..., 3:]], axis=-1), metallic


def _brightness(color: Floats) -> Floats:
    brightness: Floats = np.sqrt(color[..., :3] ** 2 @ _BRIGHTNESS)[..., None]
    return brightness


def _bytes(*channels: Floats) -> Pixels:
    pixels: Pixels = (np.dstack(channels) * 255).round().astype(np.uint8)
    return pixels
