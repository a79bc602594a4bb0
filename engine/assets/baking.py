"""Brings images onto one grid of texels, so that they can be combined into one texture."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.assets.files import Source
from engine.assets.material import Texture, Wrap
from engine.geometry.arrays import Floats, Ints, Pixels

WHITE = np.full((1, 1, 4), 255, np.uint8)
"""The pixels of a layer that is absent."""

_MOST_SIDE = 4096
"""Tiling makes no image larger than this."""
_COARSE_SIDE = 512
"""Up to this size, an edge that moved by half a texel would show, so the grid fits every layer exactly."""
_BAND_ROWS = 64


def baked(source: Source, layers: Sequence[Texture], combine: Callable[..., Pixels]) -> Texture:
    """One texture of `combine(*texels)`, which takes rows of RGBA from each layer and returns rows of RGBA.

    It lies as the layer that repeats least does, and is as fine as the finest.
    """
    frame = min(layers, key=lambda layer: abs(layer.scale[0] * layer.scale[1]) or np.inf)
    if any((layer.uv_set, layer.rotation) != (frame.uv_set, frame.rotation) for layer in layers):
        source.warn("a material's images differ in their UV set or rotation, and are all laid as one of them is")
    columns, rows = (_texels_along(axis, frame, layers) for axis in (0, 1))
    source.spend_on_image(4 * len(rows[0]) * len(columns[0]))
    pixels = np.empty((len(rows[0]), len(columns[0]), 4), np.uint8)
    for top in range(0, len(pixels), _BAND_ROWS):
        band = slice(top, top + _BAND_ROWS)
        texels = (one.pixels[down[band]][:, across] for one, down, across in zip(layers, rows, columns, strict=True))
        pixels[band] = combine(*texels)
    pixels.flags.writeable = False
    return replace(frame, pixels=pixels)


def _texels_along(axis: int, frame: Texture, layers: Sequence[Texture]) -> list[Ints]:
    """For each layer, which of its texels lies under each of the result's."""
    repeats = [layer.scale[axis] / (frame.scale[axis] or 1) for layer in layers]
    sides = [layer.size[axis] for layer in layers]
    finest = max(abs(times) * side for times, side in zip(repeats, sides, strict=True))
    count = max(round(min(finest, _MOST_SIDE)), *sides)
    if (common := math.lcm(count, *sides)) <= _COARSE_SIDE:
        count = common
    along = (np.arange(count) + 0.5) / count - frame.offset[axis]
    return [
        _wrapped((along * times + layer.offset[axis]) * side, side, (layer.wrap_u, layer.wrap_v)[axis])
        for layer, times, side in zip(layers, repeats, sides, strict=True)
    ]


def _wrapped(places: Floats, side: int, wrap: Wrap) -> Ints:
    places = np.floor(np.nan_to_num(places))
    if wrap != "clamp":
        places %= side * (2 if wrap == "mirror" else 1)
        places = np.minimum(places, 2 * side - 1 - places)
    texels: Ints = places.clip(0, side - 1).astype(int)
    return texels
