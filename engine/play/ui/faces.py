"""Shapes and rasterises words in one typeface at one size. Each glyph is put in the atlas once."""

import ctypes
import unicodedata
import weakref
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, NamedTuple, Protocol

import numpy as np
import PIL.Image
import PIL.ImageDraw
from PIL.ImageFont import Layout

from engine.assets.fonts import open_font
from engine.geometry.arrays import Pixels
from engine.play.ui.glyph_atlas import Glyph, GlyphAtlas

_SANS_SERIF = ("Segoe UI", "Helvetica Neue", "DejaVu Sans", "Noto Sans", "Liberation Sans")
_GENERIC = {
    **dict.fromkeys(("sans", "sans-serif"), _SANS_SERIF),
    "serif": ("Times New Roman", "DejaVu Serif", "Noto Serif", "Liberation Serif"),
    "monospace": ("Consolas", "Menlo", "DejaVu Sans Mono", "Noto Sans Mono", "Liberation Mono"),
}
_NO_CHARACTER = "\uffff"
"""No font has it, so it draws as the box that stands for a missing glyph."""
_FIRST_COMPLEX_SCRIPT = "\u0590"
"""From Hebrew on, a pair may join or change places, so its length says nothing of kerning."""


class Shaped(NamedTuple):
    glyphs: list[tuple[Glyph, int, int]]
    """Each with its pen's x and y."""
    advance: int


class Face(Protocol):
    ascent: int
    descent: int
    """Pixels below the baseline."""

    def shape(self, word: str) -> Shaped: ...


def _system_fonts() -> Any:
    """pyglet's class of font for this platform: DirectWrite, Core Text, or FreeType with fontconfig."""
    import engine.gpu.pyglet_options  # noqa: F401

    # isort: split
    import pyglet.font

    return pyglet.font._system_font_class


@lru_cache(256)
def installed_family(name: str | None) -> str | None:
    """That family, or one of that generic kind, if it is installed. With no name it is a sans serif."""
    families = _GENERIC.get(name.lower(), (name,)) if name else _SANS_SERIF
    return next(filter(_system_fonts().have_font, families), None)


class InstalledFace:
    """One of the system's fonts, with whatever shaping, fallback and colour the system gives it."""

    def __init__(self, atlas: GlyphAtlas, family: str | None, size: int, bold: bool) -> None:
        self._atlas = atlas
        # Not from `pyglet.font.load`, which shares its fonts with labels. At 72 dpi a point is a pixel.
        self._font = font = _system_fonts()(family, size, weight="bold" if bold else "normal", dpi=72)
        font.create_glyph = _PygletGlyph
        font.glyph_renderer_class = _with_quick_grey(font.glyph_renderer_class)
        self.ascent, self.descent = int(font.ascent), -int(font.descent)
        # The font and its renderer hold each other, so its memory would wait for a rare full collection.
        weakref.finalize(self, setattr, font, "_glyph_renderer", None).atexit = False

    def shape(self, word: str) -> Shaped:
        placed, pen = [], 0
        for made, position in zip(*self._font.get_glyphs(word), strict=False):
            if glyph := made.placed_in(self._atlas):
                placed.append((glyph, pen + round(position.x_offset), -round(position.y_offset)))
            pen += max(round(made.advance + position.x_advance), 0)
        return Shaped(placed, pen)


class _PygletGlyph:
    """Stands in for pyglet's glyph, which would go into a texture of pyglet's own."""

    tex_coords = (0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0)
    """pyglet's rows run upwards. Where they do not, it turns these over."""

    def __init__(self, image: Any, fmt: int | None = None) -> None:
        self.width, self.height = image.width, image.height
        data = ctypes.string_at(image.get_bytes(image.format, 4 * self.width), 4 * self.width * self.height)
        pixels = np.frombuffer(data, np.uint8).reshape(self.height, self.width, 4)
        self._pixels: Pixels | None = pixels.take([image.format.index(channel) for channel in "RGBA"], axis=2)
        self._glyph: Glyph | None = None

    def set_bearings(self, baseline: float, left_side_bearing: float, advance: float) -> None:
        self._left, self._top, self.advance = round(left_side_bearing), round(baseline) - self.height, advance

    def placed_in(self, atlas: GlyphAtlas) -> Glyph | None:
        if self._pixels is not None:
            pixels = self._pixels if self.tex_coords[1] else self._pixels[::-1]
            # This premultiplies white, and leaves alone colours that the platform has premultiplied.
            self._glyph, self._pixels = atlas.add(np.minimum(pixels, pixels[..., 3:]), self._left, self._top), None
        return self._glyph


@lru_cache
def _with_quick_grey(renderer: type) -> type:
    """pyglet's FreeType renderer widens grey to four channels in a Python loop over the pixels."""

    def widened(self: object, grey: Any, *formats: str) -> bytes:
        return np.frombuffer(grey, np.uint8).repeat(4).tobytes()

    return type(renderer.__name__, (renderer,), {"_expand_to_rgba": widened})


class FileFace:
    """A font from a file, through Pillow's FreeType. The system's sans serif supplies the characters that it lacks."""

    def __init__(self, atlas: GlyphAtlas, path: str, size: int, bold: bool) -> None:
        self._atlas, self._size, self._bold = atlas, size, bold
        self._font = open_font(path, size)
        self._stroke = size / 48 if bold else 0  # A file has one weight, so bold is an outline round it.
        self._features = ["-liga"] if self._font.layout_engine == Layout.RAQM else None
        self.ascent, self.descent = self._font.getmetrics()
        self._missing = self._rasterise(_NO_CHARACTER)
        self._has: dict[str, bool] = {}
        self._glyphs: dict[str, tuple[Glyph | None, float]] = {}

    @cached_property
    def _fallback(self) -> InstalledFace:
        return InstalledFace(self._atlas, installed_family(None), self._size, self._bold)

    def shape(self, word: str) -> Shaped:
        placed, pen = [], 0.0
        for is_own, clusters in groupby(_clusters(word), lambda cluster: self._has_character(cluster[0])):
            if is_own:
                previous = ""
                for cluster in clusters:
                    glyph, advance = self._glyphs.get(cluster) or self._glyphs.setdefault(cluster, self._load(cluster))
                    pen += self._kerning(previous, cluster)
                    placed += [(glyph, round(pen), 0)] if glyph else []
                    pen, previous = pen + advance, cluster
            else:
                borrowed = self._fallback.shape("".join(clusters))
                placed += [(one, round(pen) + x, y) for one, x, y in borrowed.glyphs]
                pen += borrowed.advance
        return Shaped(placed, round(pen))

    def _has_character(self, character: str) -> bool:
        if character not in self._has:
            is_surrogate = unicodedata.category(character) == "Cs"
            self._has[character] = not is_surrogate and self._rasterise(character) != self._missing
        return self._has[character]

    def _load(self, cluster: str) -> tuple[Glyph | None, float]:
        """Its glyph and its advance."""
        picture, left, top, advance = self._rasterise(cluster)
        pixels = np.asarray(picture)[..., None].repeat(4, axis=2)
        return self._atlas.add(pixels, left, top), advance + 2 * self._stroke * bool(advance)

    def _rasterise(self, text: str) -> tuple[PIL.Image.Image, int, int, float]:
        """Its coverage, how far right and down that starts from the pen, and its advance."""
        left, top, right, bottom = map(round, self._font.getbbox(text, anchor="ls"))
        margin = int(self._stroke) + 1
        left, top = left - margin, top - margin
        picture = PIL.Image.new("L", (right + margin - left, bottom + margin - top))
        draw = PIL.ImageDraw.Draw(picture)
        draw.text((-left, -top), text, 255, self._font, "ls", stroke_width=self._stroke)
        return picture, left, top, self._length(text)

    def _length(self, text: str) -> float:
        return self._font.getlength(text, features=self._features)

    def _kerning(self, first: str, second: str) -> float:
        if not first or max(first, second) >= _FIRST_COMPLEX_SCRIPT:
            return 0
        return self._length(first + second) - self._length(first) - self._length(second)


def _clusters(word: str) -> list[str]:
    """Each character with the marks that sit on it."""
    clusters: list[str] = []
    for character in word:
        if clusters and unicodedata.category(character)[0] == "M":
            clusters[-1] += character
        else:
            clusters.append(character)
    return clusters
