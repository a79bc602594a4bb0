"""A picture of everything around, for a sky."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from engine.assets import radiance
from engine.assets.files import Fault, PathLike, read_bytes, reporting
from engine.assets.images import decode_image
from engine.core import srgb
from engine.core.errors import UsageError
from engine.core.watched import check_frozen
from engine.geometry.arrays import Floats, Pixels

SHARP_SIZE, BLURRED_SIZE = (512, 256), (64, 32)
LOBES = (312, 19, 3.4, 1)
"""Powers of the cosine that match a roughness of 0.2, 0.4, 0.6 and 0.8. The last is also what a matte surface sees."""
_BRIGHTEST = 60_000  # That a half float holds.
_EXR_MAGIC = b"v/1\x01"


def linear_light(pixels: Pixels) -> Floats:
    """sRGB bytes as float32."""
    light: Floats = srgb.decoded(np.arange(256) / 255).astype(np.float32)[pixels[..., :3]]
    return light


def resized(light: Floats, size: tuple[int, int]) -> Floats:
    """With all of its light kept, and a fourth channel of zeros, as the GPU takes it."""
    from PIL import Image

    way = Image.Resampling.BOX if size[0] <= light.shape[1] else Image.Resampling.BILINEAR
    channels = [np.asarray(Image.fromarray(light[..., i].astype(np.float32)).resize(size, way)) for i in range(3)]
    return np.dstack([*channels, np.zeros_like(channels[0])])


def _light(name: str, value: Any) -> Floats:
    pixels = np.asarray(value)
    is_known = pixels.dtype == np.uint8 or pixels.dtype.kind == "f"
    if not is_known or pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or not pixels.size:
        raise UsageError(f"{name} must be height x width x 3 floats or uint8, not {pixels.dtype} {pixels.shape}")
    if not (pixels >= 0).all():
        raise UsageError(f"{name} holds negative light, or NaN")
    light: Floats = linear_light(pixels) if pixels.dtype == np.uint8 else pixels[..., :3]
    light = np.minimum(light, _BRIGHTEST).astype(np.float32)
    light.flags.writeable = False
    return light


@dataclass(frozen=True, eq=False, repr=False)
class Panorama:
    """An equirectangular picture for `Sky.panorama`. Its top row is straight up, and its middle looks down -Z."""

    pixels: Floats
    """Height x width x 3: floats of linear light, which may pass 1, or bytes of sRGB."""

    def __post_init__(self) -> None:
        check_frozen(self, pixels=_light)

    @classmethod
    def load(cls, path: PathLike) -> Panorama:
        """From a Radiance .hdr file, or any that `Texture.load` reads."""
        with reporting(path):
            data = read_bytes(Path(path))
            if data.startswith(_EXR_MAGIC):
                raise Fault("it is an OpenEXR image", "save it as a Radiance .hdr file")
            return cls(radiance.decode_radiance(data) if data.startswith(radiance.MAGIC) else decode_image(data, "it"))

    def __repr__(self) -> str:
        return f"<Panorama {self.pixels.shape[1]}x{self.pixels.shape[0]}>"

    def __deepcopy__(self, memo: object) -> Panorama:
        return self

    @cached_property
    def _blurred(self) -> Floats:
        """(lobes, height, width, 4)."""
        width, height = BLURRED_SIZE
        around, down = np.meshgrid(np.arange(width) * (2 * np.pi / width), (np.arange(height) + 0.5) * (np.pi / height))
        ways = np.dstack([np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)])
        ways, areas = ways.reshape(-1, 3).astype(np.float32), np.sin(down).ravel().astype(np.float32)
        logs = np.log(np.maximum(ways @ ways.T, 1e-9))
        light, levels = resized(self.pixels, BLURRED_SIZE).reshape(-1, 4), []
        for power in LOBES:
            weights = np.exp(np.maximum(logs * power, -30)) * areas
            levels.append(weights @ light / weights.sum(axis=1, keepdims=True))
        return np.array(levels).reshape(-1, height, width, 4)

    @cached_property
    def _reflections(self) -> Floats:
        """(n, 4): a sharp copy, and then the blurred ones."""
        return np.concatenate([resized(self.pixels, SHARP_SIZE).reshape(-1, 4), self._blurred.reshape(-1, 4)])

    @cached_property
    def _colors(self) -> list[list[float]]:
        """The nearest sky of three colours: its zenith, horizon and ground."""
        horizon = np.median(self._blurred[0, BLURRED_SIZE[1] // 2 - 1], axis=0)
        means = self._blurred[-1, 0].mean(axis=0), horizon, self._blurred[-1, -1].mean(axis=0)
        return [mean[:3].tolist() for mean in means]
