"""Reads Radiance's .hdr images: three mantissas and a shared exponent a pixel, usually run-length encoded."""

import re

import numpy as np

from engine.assets import limits
from engine.assets.files import Fault
from engine.geometry.arrays import Floats

MAGIC = b"#?"
_SIZE = re.compile(rb"\n\n-Y (\d{1,9}) \+X (\d{1,9})\n")
_CUT_SHORT = "it is not a whole Radiance HDR image"


def decode_radiance(data: bytes) -> Floats:
    """Height x width x 3 of linear light, top row first."""
    size = _SIZE.search(data, 0, 1 << 16)
    if not size or b"FORMAT=32-bit_rle_xyze" in data[: size.start()]:
        raise Fault("it is not a Radiance HDR image of red, green and blue, from the top row down")
    height, width, place = int(size[1]), int(size[2]), size.end()
    if not 0 < width * height <= limits.IMAGE_PIXELS or max(width, height) > limits.IMAGE_SIDE:
        raise Fault(f"it is empty, or over the limit of {limits.IMAGE_SIDE:,} pixels a side", "scale it down")
    rows, marker = [], bytes((2, 2, width >> 8, width & 255))
    for _ in range(height):
        if data.startswith(marker, place):
            planes, place = _expanded(data, place + 4, 4 * width)
            rows.append(np.frombuffer(planes, np.uint8).reshape(4, width).T)
        elif place + 4 * width <= len(data):
            rows.append(np.frombuffer(data, np.uint8, 4 * width, place).reshape(width, 4))
            place += 4 * width
        else:
            raise Fault(_CUT_SHORT)
    pixels = np.array(rows)
    exponents = pixels[..., 3:].astype(np.int32)
    light: Floats = np.ldexp(pixels[..., :3].astype(np.float32), exponents - 136) * (exponents > 0)
    return light


def _expanded(data: bytes, place: int, length: int) -> tuple[bytearray, int]:
    """One row's bytes, and where the next row starts."""
    row = bytearray()
    while len(row) < length and place < len(data) and (count := data[place]):
        if count > 128:
            row += data[place + 1 : place + 2] * (count - 128)
            place += 2
        else:
            row += data[place + 1 : place + 1 + count]
            place += 1 + count
    if len(row) != length:
        raise Fault(_CUT_SHORT)
    return row, place
