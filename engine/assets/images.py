"""Images to and from read-only RGBA arrays."""

import io
import warnings
from collections.abc import Callable

import numpy as np

from engine.assets import limits
from engine.assets.files import Fault
from engine.geometry.arrays import Pixels

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TGA")
"""Pillow knows many more, and reads some of them by running other programs."""


def decode_image(data: bytes | memoryview, called: str, spend: Callable[[int], None] = lambda size: None) -> Pixels:
    from PIL import Image

    too_big = Fault(
        f"{called} is over the limit of {limits.IMAGE_SIDE:,} pixels a side and {limits.IMAGE_PIXELS:,} in all",
        "scale it down",
    )
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if max(image.size) > limits.IMAGE_SIDE or image.width * image.height > limits.IMAGE_PIXELS:
                raise too_big
            spend(4 * image.width * image.height)
            # Pillow would clip 16-bit grey to white.
            narrow = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if image.mode == "I;16" else image
            pixels: Pixels = np.asarray(narrow.convert("RGBA"))
    except Image.DecompressionBombError:
        raise too_big from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise Fault(f"{called} is not a whole {', '.join(FORMATS[:-1])} or {FORMATS[-1]} image") from None
    pixels.flags.writeable = False
    return pixels


def encode_png(pixels: Pixels) -> bytes:
    from PIL import Image

    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "PNG", compress_level=3)
    return encoded.getvalue()
