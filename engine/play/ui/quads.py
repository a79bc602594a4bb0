"""Turns marks into the instances that `shaders/ui/quad.vert` draws."""

from struct import Struct

import numpy as np

from engine.assets.material import RenderTexture
from engine.components.widgets import Area
from engine.gpu.layouts import InstanceLayout, constants
from engine.play.ui.marks import Box, Clipped, Mark, Picture, Words

# A corner of a quad lies at pin + origin + zoom * (pen + that corner of area), in pixels from the top left.
QUAD = InstanceLayout(
    "Quad",
    area="vec4",
    source="vec4",  # A glyph's area in the atlas, or a picture's in shares. A box keeps the radius of its corners in x.
    pen="vec2",
    origin="vec2",
    color="vec4",  # From 0 to 255. The quad's kind is added to alpha, which saves a vec4.
    pin="vec3",  # A pixel, and the depth at which the scene hides it. With a depth of 0 nothing does.
    zoom="float",
)
_KIND_STEP = 256
_BOX, _GLYPH, _PICTURE, _CAMERA_PICTURE = range(0, 1024, _KIND_STEP)
constants("QuadKinds", KIND_STEP=_KIND_STEP, BOX=_BOX, GLYPH=_GLYPH, CAMERA_PICTURE=_CAMERA_PICTURE)

# Text is joined from bytes: the fields before `pen` belong to a glyph, and those after it to a whole paragraph.
_pack_pen, _pack_paragraph = Struct("2f").pack, Struct("10f").pack
_pack_quad = Struct(f"{4 * QUAD.texels}f").pack
_FAR = 1e7
"""Pixels. Anything further is brought in to this, where a float32 still counts whole ones."""


def quads_of(mark: Mark) -> bytes:
    """Records of `QUAD`."""
    if type(mark) is Words:
        return _glyphs(mark) if mark.color[3] else b""
    if type(mark) is Box or type(mark) is Picture:
        return _rectangle(mark) if mark.color[3] else b""
    assert isinstance(mark, Clipped)
    return _clipped(quads_of(mark.mark), mark.area)


def _clipped(records: bytes, clip: Area) -> bytes:
    quads = np.frombuffer(records, QUAD.dtype).copy()
    zoom, area, source = quads["zoom"][:, None], quads["area"], quads["source"]
    least, size = quads["origin"] + zoom * (quads["pen"] + area[:, :2]), zoom * area[:, 2:]
    start = np.clip((np.rint(clip[:2]) - least) / size, 0, 1)
    kept = np.clip((np.rint(np.add(clip[:2], clip[2:])) - least) / size, 0, 1) - start
    has_source = quads["color"][:, 3] >= _GLYPH
    for rectangles, rows in ((area, slice(None)), (source, has_source)):
        rectangles[rows, :2] += start[rows] * rectangles[rows, 2:]
        rectangles[rows, 2:] *= kept[rows]
    return bytes(quads[(kept > 0).all(axis=1)].tobytes())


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
    red, green, blue, alpha = mark.color
    return _pack_quad(left, top, width, height, corner, 0, 1, 1, 0, 0, 0, 0, red, green, blue, alpha + kind, 0, 0, 0, 1)


def _near(place: float) -> float:
    return min(max(place, -_FAR), _FAR)


def _glyphs(words: Words) -> bytes:
    paragraph, x, y, (red, green, blue, alpha), drop = words
    if not abs(x) + abs(y) < _FAR:
        return b""
    x, y = round(x), round(y)  # On whole pixels, glyphs are as sharp as they were rasterised.
    glyphs = [glyph + _pack_pen(left, top) for run, left, top in paragraph.runs for glyph in run.glyphs]
    glyphs.append(b"")
    quads = _pack_paragraph(x, y, red, green, blue, alpha + _GLYPH, 0, 0, 0, paragraph.zoom).join(glyphs)
    if not drop:
        return quads
    shadow = _pack_paragraph(x + drop, y + drop, 0, 0, 0, alpha * 3 // 4 + _GLYPH, 0, 0, 0, paragraph.zoom)
    return shadow.join(glyphs) + quads
