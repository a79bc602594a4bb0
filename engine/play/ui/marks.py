"""What widgets are drawn with, in pixels from the top left."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from engine.assets.material import Texture
from engine.components.widgets import Area
from engine.core import srgb
from engine.play.ui.typesetting import Paragraph

Bytes: TypeAlias = tuple[int, ...]
"""A colour as sRGB and alpha from 0 to 255."""


class Box(NamedTuple):
    area: Area
    corner: float
    color: Bytes


class Picture(NamedTuple):
    area: Area
    texture: Texture
    color: Bytes


class Words(NamedTuple):
    paragraph: Paragraph
    x: float
    y: float
    color: Bytes
    drop: int = 0
    """How far right and down their shadow lies, if they have one."""


class Clipped(NamedTuple):
    """The part of a mark that lies in an area."""

    mark: "Mark"
    area: Area


Mark: TypeAlias = Box | Picture | Words | Clipped


def texture_of(mark: Mark) -> Texture | None:
    return texture_of(mark.mark) if isinstance(mark, Clipped) else mark.texture if isinstance(mark, Picture) else None


def _to_bytes(linear: Any) -> Bytes:
    *channels, alpha = linear
    return tuple(round(255 * channel) for channel in (*map(srgb.encoded, channels), alpha))


encoded: Callable[[Any], Bytes] = lru_cache(1024)(_to_bytes)


def faded(color: Bytes, share: float) -> Bytes:
    return *color[:3], round(color[3] * share)
