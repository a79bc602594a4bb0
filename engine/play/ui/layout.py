"""Turns widgets into boxes, pictures and words, in pixels from the top left and in the order that they are drawn."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

from engine.assets.material import Texture
from engine.components.transform import Transform
from engine.components.widgets import WIDGETS, Area, Bar, Button, Image, Menu, Panel, Text, Widget, pixels_per_unit
from engine.core import srgb
from engine.geometry.arrays import Floats
from engine.world.world import World

Bytes: TypeAlias = tuple[int, ...]
"""A colour as sRGB and alpha from 0 to 255."""

_LIGHT, _DARK, _FAINT = (255, 255, 255, 255), (20, 22, 28, 255), (255, 255, 255, 90)


class Box(NamedTuple):
    area: Area
    corner: float
    color: Bytes


class Picture(NamedTuple):
    area: Area
    texture: Texture
    color: Bytes


class Style(NamedTuple):
    """All of some words that needs them laid out afresh."""

    size: int
    pivot: tuple[float, float] = (0.5, 0.5)
    bold: bool = False
    font: str | None = None
    width: int | None = None


class Words(NamedTuple):
    text: str
    x: float
    y: float
    color: Bytes
    style: Style


class Backing(NamedTuple):
    """A box that fits some words, which only the overlay can measure."""

    words: Words
    color: Bytes


Mark: TypeAlias = Box | Picture | Words | Backing


def _encoded(linear: Any) -> Bytes:
    *channels, alpha = linear
    return tuple(round(255 * channel) for channel in (*map(srgb.encoded, channels), alpha))


def lay_out(
    world: World, window: tuple[int, int], pointed_at: Button | None, project: Callable[[Floats], Floats]
) -> dict[object, Mark]:
    """Every mark, by a key that stays the same from frame to frame. `project` gives a point's pixel and depth."""
    shown = [(entity, one) for kind in WIDGETS for entity, one in world.all(kind).items() if one.visible]
    marks: dict[object, Mark] = {}
    for entity, widget in sorted(shown, key=lambda pair: (pair[1].layer, pair[0])):
        pin = None
        if widget.anchor == "world":
            *pin, depth = project(world.get(entity, Transform).world_position).tolist()
            if not depth > 0:
                continue
        for number, mark in enumerate(_marks(widget, window, pin, pointed_at)):
            marks[entity, type(widget), number] = mark
    return marks


def _marks(
    widget: Widget, window: tuple[int, int], pin: list[float] | None, pointed_at: Button | None
) -> Iterator[Mark]:
    scale = pixels_per_unit(window)
    match widget:
        case Text():
            x, y, *_ = widget.area((0, 0), window, pin)
            width = None if widget.width is None else max(round(widget.width * scale), 1)
            style = Style(_font_size(widget.size, scale), widget.pivot, widget.bold, widget.font, width)
            words = Words(widget.text, x, y, _encoded(widget.color), style)
            if widget.background is not None and widget.text:
                yield Backing(words, _encoded(widget.background))
            yield from _shadowed(words) if widget.shadow else [words]
        case Panel(size=None):
            yield Box(Area(0, 0, *window), 0, _encoded(widget.color))
        case Panel() if widget.size is not None:
            yield Box(widget.area(widget.size, window, pin), widget.corner * scale, _encoded(widget.color))
        case Image(picture=Texture() as texture):
            size = texture.size if widget.size is None else widget.size
            yield Picture(widget.area(size, window, pin), texture, _encoded(widget.color))
        case Bar():
            left, top, width_, height = area = widget.area(widget.size, window, pin)
            rim, share = min(2 * scale, height / 4), min(max(widget.value, 0), 1)
            filled = Area(left + rim, top + rim, (width_ - 2 * rim) * share, height - 2 * rim)
            yield Box(area, 5 * scale, _encoded(widget.background))
            yield Box(filled, 3 * scale, _encoded(widget.color))
        case Button():
            yield from _button(widget, widget.area(widget.size, window), widget is pointed_at, scale)
        case Menu():
            heading, places = widget.arrange(window)
            across = widget.pivot[0]
            style = Style(_font_size(52, scale), (across, 0.0), bold=True)
            yield from _shadowed(Words(widget.title, heading.left + across * heading.width, heading.top, _LIGHT, style))
            for button, area in places:
                yield from _button(button, area, widget.buttons.index(button) == widget.selected, scale)


def _font_size(units: float, scale: float) -> int:
    return max(round(units * scale), 1)


def _shadowed(words: Words) -> list[Mark]:
    drop = max(round(words.style.size / 18), 1)
    return [words._replace(x=words.x + drop, y=words.y + drop, color=(0, 0, 0, words.color[3] * 3 // 4)), words]


def _button(button: Button, area: Area, highlighted: bool, scale: float) -> Iterator[Mark]:
    color = _encoded(button.highlight if highlighted and button.enabled else button.color)
    red, green, blue, _ = color
    ink = _FAINT if not button.enabled else _DARK if 0.3 * red + 0.6 * green + 0.1 * blue > 140 else _LIGHT
    yield Box(area, 8 * scale, color)
    style = Style(_font_size(0.45 * button.size[1], scale))
    yield Words(button.text, area.left + area.width / 2, area.top + area.height / 2, ink, style)


def lay_out_table(rows: list[tuple[str, str]], window: tuple[int, int]) -> dict[object, Mark]:
    """Names and figures on a dark panel at the top right."""
    size = max(_font_size(15, pixels_per_unit(window)), 11)
    panel = Area(window[0] - 19 * size, size, 18 * size, (1.3 * len(rows) + 1) * size)
    marks: dict[object, Mark] = {"table": Box(panel, size / 3, (0, 0, 0, 170))}
    for line, (name, figure) in enumerate(rows):
        y = panel.top + (1.3 * line + 0.5) * size
        marks["name", line] = Words(name, panel.left + size / 2, y, _LIGHT, Style(size, (0.0, 0.0)))
        marks["figure", line] = Words(figure, panel.left + panel.width - size / 2, y, _LIGHT, Style(size, (1.0, 0.0)))
    return marks
