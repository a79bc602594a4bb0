"""Draws the interface's marks with pyglet, remaking only those that have changed."""

from collections.abc import Callable
from typing import Any
from weakref import WeakKeyDictionary

import engine.gpu.pyglet_options  # noqa: F401

# isort: split
import pyglet
from pyglet import gl
from pyglet.graphics.vertexbuffer import BackedBufferObject
from pyglet.math import Mat4

from engine.assets.material import RenderTexture, Texture
from engine.components.widgets import Area
from engine.play.ui.layout import Backing, Box, Mark, Picture, Words

_ACROSS = {0.0: "left", 0.5: "center", 1.0: "right"}
_DOWN = {0.0: "top", 0.5: "center", 1.0: "bottom"}
_SANS_SERIF = ["Segoe UI", "Helvetica Neue", "DejaVu Sans", "Noto Sans", "Liberation Sans"]


class _Borrowed(pyglet.image.Texture):  # type: ignore[misc]
    """An image that the renderer owns, whose first row is its top."""

    tex_coords = (0, 1, 0, 1, 1, 0, 1, 0, 0, 0, 0, 0)

    def __del__(self) -> None:
        pass


class Overlay:
    """pyglet's y runs up, so everything is put at minus its y, under a projection whose top is 0."""

    def __init__(self, window: Any, name_of: Callable[[RenderTexture], int]) -> None:
        self._window, self._name_of = window, name_of
        self._drawn: dict[object, tuple[Mark, Any]] = {}
        self._textures: WeakKeyDictionary[Texture, Any] = WeakKeyDictionary()

    def draw(self, marks: dict[object, Mark], width: int, height: int) -> None:
        for key in self._drawn.keys() - marks.keys():
            _delete(self._drawn.pop(key)[1])
        if not marks:
            return
        self._window.projection = Mat4.orthogonal_projection(0, width, -height, 0, -1, 1)
        for key, mark in marks.items():
            old, thing = self._drawn.get(key, (None, None))
            if mark != old:
                if isinstance(mark, Words) and isinstance(old, Words) and mark.style == old.style:
                    _reword(thing, old, mark)
                else:
                    if thing:
                        _delete(thing)
                    thing = self._make(mark)
                self._drawn[key] = mark, thing
            is_srgb = isinstance(mark, Picture) and isinstance(mark.texture, RenderTexture)
            (gl.glEnable if is_srgb else gl.glDisable)(gl.GL_FRAMEBUFFER_SRGB)  # Reading it decodes it.
            self._drawn[key][1].draw()

    def _make(self, mark: Mark) -> Any:
        if isinstance(mark, Words):
            return _label(mark)
        if isinstance(mark, Backing):
            mark = _fitted(mark)
        left, top, width, height = mark.area
        if isinstance(mark, Box):
            corner = min(mark.corner, width / 2, height / 2)
            if corner < 1:
                return pyglet.shapes.Rectangle(left, -top - height, width, height, mark.color)
            return pyglet.shapes.RoundedRectangle(left, -top - height, width, height, corner, 6, mark.color)
        return self._sprite(mark)

    def _sprite(self, mark: Picture) -> Any:
        rows, columns, _ = mark.texture.pixels.shape
        if isinstance(mark.texture, RenderTexture):
            self._textures[mark.texture] = _Borrowed(columns, rows, gl.GL_TEXTURE_2D, self._name_of(mark.texture))
        elif mark.texture not in self._textures:
            image = pyglet.image.ImageData(columns, rows, "RGBA", mark.texture.pixels[::-1].tobytes())
            texture = self._textures[mark.texture] = image.get_texture()
            gl.glBindTexture(gl.GL_TEXTURE_2D, texture.id)
            gl.glGenerateMipmap(gl.GL_TEXTURE_2D)
            for setting, value in (
                (gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR_MIPMAP_LINEAR),
                (gl.GL_TEXTURE_MAG_FILTER, gl.GL_LINEAR if mark.texture.smooth else gl.GL_NEAREST),
                (gl.GL_TEXTURE_WRAP_S, gl.GL_CLAMP_TO_EDGE),
                (gl.GL_TEXTURE_WRAP_T, gl.GL_CLAMP_TO_EDGE),
            ):
                gl.glTexParameteri(gl.GL_TEXTURE_2D, setting, value)
        left, top, width, height = mark.area
        # In pyglet's default batch, which is never drawn and so never tidied, it would keep its texture for ever.
        batch = pyglet.graphics.Batch()
        sprite = pyglet.sprite.Sprite(self._textures[mark.texture], left, -top - height, batch=batch, subpixel=True)
        sprite.update(scale_x=width / columns, scale_y=height / rows)
        sprite.color = mark.color
        return sprite

    def close(self) -> None:
        """Free everything. Its context must be current."""
        self.draw({}, 0, 0)
        self._textures.clear()


def _delete(thing: Any) -> None:
    thing.delete()
    BackedBufferObject.get_region.cache_clear()  # This unbounded cache keeps every buffer that was ever edited.


def _label(words: Words) -> Any:
    size, (across, down), bold, font, width = words.style
    return pyglet.text.Label(
        words.text,
        round(words.x),
        -round(words.y),
        # pyglet aligns lines only within a width. About the anchor, one that is never reached does as well.
        width=width or 16384,
        multiline=True,
        align=_ACROSS[across],
        anchor_x=_ACROSS[across],
        anchor_y=_DOWN[down],
        font_name=[font, *_SANS_SERIF] if font else _SANS_SERIF,
        font_size=size,
        dpi=72,  # So that a point is a pixel.
        weight="bold" if bold else "normal",
        color=words.color,
    )


def _fitted(backing: Backing) -> Box:
    words = backing.words
    label, (across, down), margin = _label(words), words.style.pivot, words.style.size / 3
    width, height = label.content_width, label.content_height
    _delete(label)
    left, top = round(words.x) - across * width, round(words.y) - down * height
    return Box(Area(left - margin, top - margin, width + 2 * margin, height + 2 * margin), margin, backing.color)


def _reword(label: Any, old: Words, new: Words) -> None:
    if new.text != old.text:
        label.text = new.text
    if new.color != old.color:
        label.color = new.color
    if (new.x, new.y) != (old.x, old.y):
        label.position = round(new.x), -round(new.y), 0
