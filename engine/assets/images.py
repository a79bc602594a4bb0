"""Images to and from read-only RGBA arrays."""

import io
import warnings
from collections.abc import Callable
from weakref import WeakValueDictionary

import numpy as np

from engine.assets import limits
from engine.assets.files import Fault, Source, Unreachable
from engine.geometry.arrays import Pixels

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "ICO", "TGA")
"""Pillow knows many more, and reads some of them by running other programs."""

_KTX2 = b"\xabKTX 20\xbb"
_MEDIA_TYPES = {b"\x89PN": "image/png", b"\xff\xd8\xff": "image/jpeg"}
"""The two that every reader of glTF knows, by their first bytes."""

_in_use: WeakValueDictionary[bytes, Pixels] = WeakValueDictionary()
"""By the bytes of their files."""


def decode_image(data: bytes | memoryview, called: str, spend: Callable[[int], None] = lambda size: None) -> Pixels:
    """Equal files give one array for as long as it is in use, and so one texture on the GPU."""

    def admit(width: int, height: int) -> None:
        if max(width, height) > limits.IMAGE_SIDE or width * height > limits.IMAGE_PIXELS:
            raise _too_big(called)
        spend(4 * width * height)

    if (pixels := _in_use.get(data := bytes(data))) is not None:
        admit(*pixels.shape[:2])
        return pixels
    pixels = _in_use[data] = (_transcoded if data.startswith(_KTX2) else _decoded)(data, called, admit)
    pixels.flags.writeable = False
    return pixels


def image_beside(source: Source, name: str) -> Pixels | None:
    """None, with a warning, if the model's image cannot be reached."""
    try:
        return decode_image(source.beside(name), f"the image {name!r}", source.spend_on_image)
    except Unreachable as fault:
        leave_out_texture(source, fault)
        return None


def leave_out_texture(source: Source, fault: Unreachable) -> None:
    source.warn(f"the texture {fault.cause}, so it is left out: {fault.cure}")


def encode_image(pixels: Pixels) -> tuple[bytes, str]:
    """A file and its media type: the PNG or JPEG that it came from, or else a new PNG."""
    from PIL import Image

    for data, decoded in list(_in_use.items()):
        if decoded is pixels and data[:3] in _MEDIA_TYPES:
            return data, _MEDIA_TYPES[data[:3]]
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "PNG", compress_level=3)
    return encoded.getvalue(), "image/png"


def _decoded(data: bytes, called: str, admit: Callable[[int, int], None]) -> Pixels:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=FORMATS) as image:
            admit(*image.size)
            # Pillow would clip 16-bit grey to white.
            narrow = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if image.mode == "I;16" else image
            return np.asarray(narrow.convert("RGBA"))
    except Image.DecompressionBombError:
        raise _too_big(called) from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise Fault(f"{called} is not a whole {', '.join(FORMATS)} or KTX2 image") from None


def _transcoded(data: bytes, called: str, admit: Callable[[int, int], None]) -> Pixels:
    """The largest level of a Basis Universal image."""
    try:
        import opengl_basisu
    except ImportError:
        raise Fault(f"{called} is a KTX2 image", "run pip install opengl-basisu") from None
    try:
        texture = opengl_basisu.open(data)
        admit(texture.width, texture.height)
        image = texture.transcode(opengl_basisu.Target.RGBA8)
    except ValueError as error:
        raise Fault(f"{called} is not a whole KTX2 image in ETC1S or UASTC ({error})") from None
    return np.frombuffer(image.data, np.uint8).reshape(texture.height, texture.width, 4)


def _too_big(called: str) -> Fault:
    limit = f"{limits.IMAGE_SIDE:,} pixels a side and {limits.IMAGE_PIXELS:,} in all"
    return Fault(f"{called} is over the limit of {limit}", "scale it down")
