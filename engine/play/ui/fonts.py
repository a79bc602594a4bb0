"""Finds the font for a name and a size, and remembers the words that each has shaped."""

import struct
import unicodedata
import warnings
from typing import NamedTuple

from engine.assets.fonts import is_font_file
from engine.core.errors import GnomonWarning
from engine.play.ui.faces import Face, FileFace, InstalledFace, installed_family
from engine.play.ui.glyph_atlas import GlyphAtlas

_LARGEST_EXACT = 96
LARGE_SIZES = (112, 128, 160, 192, 224, 256, 320, 384, 448, 512)
"""Larger text is scaled from the next of these up, or from the last, so that a tween needs few large bitmaps."""
_MOST_RUNS = 4096
_MOST_FONTS = 1024

_pack_areas = struct.Struct("8f").pack


class Run(NamedTuple):
    """Some characters that are shaped together."""

    glyphs: list[bytes]
    """Each one's area from the run's start and its area in the atlas, as the floats that a quad begins with."""
    advance: int


class Font(dict[str, Run]):
    """A face's runs by their text, shaped when they are first asked for."""

    def __init__(self, face: Face) -> None:
        self._face, self.ascent, self.descent = face, face.ascent, face.descent

    def __missing__(self, text: str) -> Run:
        if len(self) >= _MOST_RUNS:
            self.clear()
        glyphs, advance = self._face.shape(unicodedata.normalize("NFC", text))
        packed = [_pack_areas(area.left + x, area.top + y, *area[2:], *source) for (area, source), x, y in glyphs]
        run = self[text] = Run(packed, advance)
        return run


class Fonts:
    """All the fonts that share one atlas. None is rasterised at more than `largest` pixels."""

    def __init__(self, largest: int = LARGE_SIZES[-1]) -> None:
        self.atlas, self.largest = GlyphAtlas(), largest
        self._rasterised: dict[tuple[str | None, int, bool], Font] = {}
        self._asked: dict[tuple[str | None, int, bool], tuple[Font, float]] = {}

    def find(self, name: str | None, size: int, bold: bool) -> tuple[Font, float]:
        """The font, and the zoom that brings it to that size. `name` is a family, a file, or None for a sans serif."""
        if found := self._asked.get((name, size, bold)):
            return found
        if len(self._asked) >= _MOST_FONTS:
            self._asked.clear()
        wanted = size if size <= _LARGEST_EXACT else next((large for large in LARGE_SIZES if large >= size), size)
        made = min(wanted, self.largest)
        found = self._asked[name, size, bold] = self._rasterised_at(name, made, bold), size / made
        return found

    def _rasterised_at(self, name: str | None, size: int, bold: bool) -> Font:
        path = name if name and is_font_file(name) else None
        if name and not path and not installed_family(name):
            # Not an error, because the player's machine may lack a font that the maker's has.
            message = f"the font {name!r} is not installed, so a sans serif is used: give a TTF or OTF file instead"
            warnings.warn(message, GnomonWarning, stacklevel=1)
        key = path or installed_family(name) or installed_family(None), size, bold
        if key not in self._rasterised:
            face = FileFace(self.atlas, path, size, bold) if path else InstalledFace(self.atlas, *key)
            self._rasterised[key] = Font(face)
        return self._rasterised[key]
