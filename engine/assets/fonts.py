"""Reads font files."""

from typing import TYPE_CHECKING

from engine.core.errors import LoadError

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

_SUFFIXES = (".ttf", ".otf", ".ttc")


def is_font_file(font: str) -> bool:
    """Whether it is a path, rather than the name of an installed font."""
    return font.lower().endswith(_SUFFIXES)


def open_font(path: str, size: int) -> "FreeTypeFont":
    """`size` is in pixels."""
    from PIL.ImageFont import FreeTypeFont

    try:
        return FreeTypeFont(path, size)
    except (OSError, ValueError, TypeError) as error:
        cure = "give the path of a TTF or OTF file, or the name of an installed font"
        raise LoadError(f"cannot read the font {path} ({error}): {cure}") from None
