"""Turns a widget into boxes, pictures and words, in pixels from the top left and in the order that they are drawn."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from engine.assets.material import Texture
from engine.components.widgets import Area, Bar, Button, Image, Menu, Panel, Text, Widget, pixels_per_unit
from engine.core import srgb
from engine.play.ui.fonts import Fonts
from engine.play.ui.typesetting import Paragraph, Style, typeset

Bytes: TypeAlias = tuple[int, ...]
"""A colour as sRGB and alpha from 0 to 255."""

_LIGHT, _DARK, _FAINT = (255, 255, 255, 255), (20, 22, 28, 255), (255, 255, 255, 90)
_TAB = 50
"""Units between tab stops."""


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


Mark: TypeAlias = Box | Picture | Words


def _to_bytes(linear: Any) -> Bytes:
    *channels, alpha = linear
    return tuple(round(255 * channel) for channel in (*map(srgb.encoded, channels), alpha))


_encoded: Callable[[Any], Bytes] = lru_cache(1024)(_to_bytes)


class Layout:
    """For one size of window."""

    def __init__(self, window: tuple[int, int], fonts: Fonts) -> None:
        self.window, self.fonts, self._scale = window, fonts, pixels_per_unit(window)

    def marks(self, widget: Widget, pointed_at: Button | None) -> list[Mark]:
        """Those of a widget that is anchored in the world are measured from its entity's pixel."""
        window, scale, pin = self.window, self._scale, (0, 0) if widget.anchor == "world" else None
        match widget:
            case Text():
                return self._text(widget, widget.area((0, 0), window, pin))
            case Bar():
                left, top, width, height = area = widget.area(widget.size, window, pin)
                rim, share = min(2 * scale, height / 4), min(max(widget.value, 0), 1)
                filled = Area(left + rim, top + rim, (width - 2 * rim) * share, height - 2 * rim)
                return [
                    Box(area, 5 * scale, _encoded(widget.background)),
                    Box(filled, 3 * scale, _encoded(widget.color)),
                ]
            case Panel() if widget.size is not None:
                return [Box(widget.area(widget.size, window, pin), widget.corner * scale, _encoded(widget.color))]
            case Panel():
                return [Box(Area(0, 0, *window), 0, _encoded(widget.color))]
            case Image(picture=Texture() as texture):
                size = texture.size if widget.size is None else widget.size
                return [Picture(widget.area(size, window, pin), texture, _encoded(widget.color))]
            case Button():
                return self._button(widget, widget.area(widget.size, window), widget is pointed_at)
            case Menu():
                return self._menu(widget)
        return []

    def _font_size(self, units: float) -> int:
        return max(round(units * self._scale), 1)

    def _text(self, text: Text, place: Area) -> list[Mark]:
        size, pivot, scale = self._font_size(text.size), text.pivot, self._scale
        width = math.inf if text.width is None else round(text.width * scale)
        font = None if text.font is None else str(text.font)
        paragraph = typeset(text.text, Style(size, pivot, text.bold, font, width, _TAB * scale), self.fonts)
        words = Words(paragraph, place.left, place.top, _encoded(text.color), _drop(size) if text.shadow else 0)
        if text.background is None or not text.text:
            return [words]
        margin, width, height = size / 3, paragraph.width, paragraph.height
        left, top = round(place.left) - pivot[0] * width, round(place.top) - pivot[1] * height
        area = Area(left - margin, top - margin, width + 2 * margin, height + 2 * margin)
        return [Box(area, margin, _encoded(text.background)), words]

    def _button(self, button: Button, area: Area, highlighted: bool) -> list[Mark]:
        color = _encoded(button.highlight if highlighted and button.enabled else button.color)
        red, green, blue, _ = color
        ink = _FAINT if not button.enabled else _DARK if 0.3 * red + 0.6 * green + 0.1 * blue > 140 else _LIGHT
        style = Style(self._font_size(0.45 * button.size[1]), tab=_TAB * self._scale)
        x, y = area.left + area.width / 2, area.top + area.height / 2
        return [Box(area, 8 * self._scale, color), Words(typeset(button.text, style, self.fonts), x, y, ink)]

    def _menu(self, menu: Menu) -> list[Mark]:
        heading, places = menu.arrange(self.window)
        marks: list[Mark] = []
        if menu.title:
            across, size = menu.pivot[0], self._font_size(52)
            title = typeset(menu.title, Style(size, (across, 0.0), bold=True, tab=_TAB * self._scale), self.fonts)
            marks.append(Words(title, heading.left + across * heading.width, heading.top, _LIGHT, _drop(size)))
        for button, area in places:
            marks += self._button(button, area, menu.buttons.index(button) == menu.selected)
        return marks

    def table(self, rows: list[tuple[str, str]]) -> list[Mark]:
        """Names and figures on a dark panel at the top right."""
        size = max(self._font_size(15), 11)
        panel = Area(self.window[0] - 19 * size, size, 18 * size, (1.3 * len(rows) + 1) * size)
        marks: list[Mark] = [Box(panel, size / 3, (0, 0, 0, 170))]
        for line, row in enumerate(rows):
            for side, text in enumerate(row):
                x, y = panel.left + size / 2 + side * (panel.width - size), panel.top + (1.3 * line + 0.5) * size
                marks.append(Words(typeset(text, Style(size, (side, 0.0)), self.fonts), x, y, _LIGHT))
        return marks


def _drop(size: int) -> int:
    return max(round(size / 18), 1)
