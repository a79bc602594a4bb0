"""Turns marks into the instances that `shaders/ui/quad.vert` draws."""

from struct import Struct

from engine.assets.material import RenderTexture
from engine.gpu.layouts import InstanceLayout, constants
from engine.play.ui.layout import Box, Mark, Picture, Words

# A corner of a quad lies at pin + origin + zoom * (pen + that corner of area), in pixels from the top left.
QUAD = InstanceLayout(
    "Quad",
    area="vec4",
    source="vec4",  # A glyph's area in the atlas. A box keeps the radius of its corners in x.
    pen="vec2",
    origin="vec2",
    color="vec4",  # From 0 to 255.
    zoom="float",
    kind="int",
    pin="vec2",
)
_BOX, _GLYPH, _PICTURE, _CAMERA_PICTURE = range(4)
constants("QuadKinds", BOX=_BOX, GLYPH=_GLYPH, CAMERA_PICTURE=_CAMERA_PICTURE)

# Text is joined from bytes: the fields before `pen` belong to a glyph, and those after it to a whole paragraph.
_pack_pen, _pack_paragraph = Struct("2f").pack, Struct("10f").pack
_pack_quad = Struct(f"{4 * QUAD.texels}f").pack
_FAR = 1e7
"""Pixels. Anything further is brought in to this, where a float32 still counts whole ones."""


def quads_of(mark: Mark) -> bytes:
    """Records of `QUAD`."""
    if not mark.color[3]:
        return b""
    return _glyphs(mark) if isinstance(mark, Words) else _rectangle(mark)


def _rectangle(mark: Box | Picture) -> bytes:
    left, top, width, height = mark.area
    if not max(-left, -top, left + width, top + height) < _FAR:
        left, top, right, bottom = map(_near, (left, top, left + width, top + height))
        width, height = right - left, bottom - top
    if not (width > 0 and height > 0):
        return b""
    if isinstance(mark, Box):
        kind, corner = _BOX, min(mark.corner, _FAR)
    else:
        kind, corner = _CAMERA_PICTURE if isinstance(mark.texture, RenderTexture) else _PICTURE, 0
    return _pack_quad(left, top, width, height, corner, 0, 0, 0, 0, 0, 0, 0, *mark.color, 1, kind, 0, 0)


def _near(place: float) -> float:
    return min(max(place, -_FAR), _FAR)


def _glyphs(words: Words) -> bytes:
    paragraph, x, y, color, drop = words
    if not abs(x) + abs(y) < _FAR:
        return b""
    x, y = round(x), round(y)  # On whole pixels, glyphs are as sharp as they were rasterised.
    glyphs = [glyph + _pack_pen(left, top) for run, left, top in paragraph.runs for glyph in run.glyphs]
    glyphs.append(b"")
    quads = _pack_paragraph(x, y, *color, paragraph.zoom, _GLYPH, 0, 0).join(glyphs)
    if not drop:
        return quads
    shadow = _pack_paragraph(x + drop, y + drop, 0, 0, 0, color[3] * 3 // 4, paragraph.zoom, _GLYPH, 0, 0)
    return shadow.join(glyphs) + quads
