"""Between linear light and sRGB, from 0 to 1: for one channel, or for an array of them."""

from typing import Any


def encoded(linear: Any) -> Any:
    is_dark = linear <= 0.0031308
    return is_dark * 12.92 * linear + (1 - is_dark) * (1.055 * linear ** (1 / 2.4) - 0.055)


def decoded(stored: Any) -> Any:
    is_dark = stored <= 0.04045
    return is_dark * stored / 12.92 + (1 - is_dark) * ((stored + 0.055) / 1.055) ** 2.4
