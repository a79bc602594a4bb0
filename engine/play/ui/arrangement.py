"""Finds where a widget and all that it holds lie. What is drawn and what is clicked both go by this."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from engine.assets.material import Texture
from engine.components.input import Input
from engine.components.theme import DEFAULT_THEME, Theme
from engine.components.widget_controls import Control
from engine.components.widget_groups import HEADING, Grid, Group, Menu, Row, ScrollList, children_of
from engine.components.widgets import Area, Bar, Image, Panel, Text, Widget, pixels_per_unit
from engine.play.ui.typesetting import Paragraph, Style, typeset

if TYPE_CHECKING:
    from engine.play.ui.fonts import Fonts

TAB = 50
"""Units between tab stops."""
SCROLL_BAR = 18
"""Units beside a list, for its bar."""
_LABEL = 0.45 / DEFAULT_THEME.text_size
"""The size of a control's words, in its height times the theme's text size."""


class Styling:
    """All besides the widgets that their look depends on."""

    def __init__(self, controls: Input) -> None:
        self.theme, self.input = Theme(), controls


class Placed(NamedTuple):
    widget: Widget
    area: Area
    """Inside its padding, if it is a group."""
    clip: Area | None = None
    """What the lists that it is in show."""
    lists: tuple[Placed, ...] = ()
    """Those lists, outermost first."""
    padding: float = 0.0
    overflow: float = 0.0
    """The pixels that a list can scroll by."""

    @property
    def outer(self) -> Area:
        return grown(self.area, self.padding)

    def holds(self, x: float, y: float) -> bool:
        return self.outer.holds(x, y) and (self.clip is None or self.clip.holds(x, y))


class _Measured(NamedTuple):
    """In units."""

    widget: Widget
    width: float
    height: float
    stretches: bool = False
    cells: tuple[_Measured, ...] = ()
    columns: tuple[float, ...] = ()
    rows: tuple[float, ...] = ()


def grown(area: Area, margin: float) -> Area:
    return Area(area.left - margin, area.top - margin, area.width + 2 * margin, area.height + 2 * margin)


def fills_window(root: Widget) -> bool:
    """Such a panel does so whatever its anchor."""
    return isinstance(root, Panel) and root.size is None


def overlap(one: Area, other: Area | None) -> Area:
    if other is None:
        return one
    left, top = max(one.left, other.left), max(one.top, other.top)
    right = min(one.left + one.width, other.left + other.width)
    bottom = min(one.top + one.height, other.top + other.height)
    return Area(left, top, max(right - left, 0), max(bottom - top, 0))


def value_area(control: Control, area: Area) -> Area:
    """The part of a setting that is right of its label."""
    margin = min(0.35 * area.height, area.width / 8)
    start = 0.45 * area.width if control.text else margin
    return Area(area.left + start, area.top, area.width - start - margin, area.height)


def slider_track(control: Control, area: Area) -> Area:
    """Where its knob's middle runs. Its number is shown to the right."""
    left, top, width, height = value_area(control, area)
    return Area(left + height / 5, top, max(width - 1.9 * height, width / 3), height)


def scroll_thumb(place: Placed, scrolled: float, scale: float) -> Area:
    """The part of a list's bar that stands for what is shown."""
    left, top, width, height = place.area
    length = max(height * height / (height + place.overflow), min(24 * scale, height / 2))
    start = (height - length) * min(scrolled / place.overflow, 1)
    return Area(left + width - 6 * scale, top + start, 6 * scale, length)


class Arrangement:
    """For one size of window and one theme."""

    def __init__(self, window: tuple[int, int], theme: Theme, fonts: Fonts | None = None) -> None:
        self.window, self.theme, self.scale, self._fonts = window, theme, pixels_per_unit(window), fonts
        self._font = None if theme.font is None else str(theme.font)

    @property
    def fonts(self) -> Fonts:
        if self._fonts is None:  # They bring in Pillow, which a headless game may never need.
            from engine.play.ui.fonts import Fonts

            self._fonts = Fonts()
        return self._fonts

    def font_size(self, units: float) -> int:
        return max(round(units * self.scale), 1)

    def label_size(self, control: Control) -> int:
        return self.font_size(_LABEL * self.theme.text_size * self.theme._of(control.size)[1])

    def line(self, text: str, size: int, pivot: tuple[float, float] = (0.0, 0.5), bold: bool = False) -> Paragraph:
        """In the theme's font."""
        return typeset(text, Style(size, pivot, bold, self._font, tab=TAB * self.scale), self.fonts)

    def paragraph(self, text: Text, size: int) -> Paragraph:
        width = math.inf if text.width is None else round(text.width * self.scale)
        font = self._font if text.font is None else str(text.font)
        return typeset(text.text, Style(size, text.pivot, text.bold, font, width, TAB * self.scale), self.fonts)

    def anchored(self, widget: Widget, width: float, height: float) -> Area:
        """Where it lies if it has that size in units."""
        return widget._area((width, height), self.window, (0, 0) if widget.anchor == "world" else None, self.scale)

    def places(self, root: Widget) -> list[Placed]:
        """It and what is visible in it, as they are drawn. One in the world is measured from its entity's pixel."""
        if fills_window(root):
            return [Placed(root, Area(0, 0, *self.window))]
        measured = self._measure(root)
        places: list[Placed] = []
        self._place(measured, self.anchored(root, measured.width, measured.height), None, (), places)
        return places

    def _measure(self, widget: Widget) -> _Measured:
        match widget:
            case Control():
                width, height = self.theme._of(widget.size)
                return _Measured(widget, width, height, stretches=True)
            case Group():
                return self._measure_group(widget)
            case Text():
                paragraph = self.paragraph(widget, self.font_size(self.theme._of(widget.size)))
                return _Measured(widget, paragraph.width / self.scale, paragraph.height / self.scale)
            case Bar() | Panel() | Image() if widget.size is not None:
                return _Measured(widget, widget.size[0], widget.size[1])
            case Image(picture=Texture() as texture):
                return _Measured(widget, *texture.size)
        return _Measured(widget, 0, 0)

    def _spacing(self, group: Group) -> tuple[float, float, float]:
        """Its gap, its padding and the room for its title."""
        gap = self.theme._of(group.gap)
        padding = (0 if group.background is None else 2 * self.theme.gap) if group.padding is None else group.padding
        return gap, padding, HEADING * self.theme.title_size if isinstance(group, Menu) and group.title else 0

    def _measure_group(self, group: Group) -> _Measured:
        cells = tuple(self._measure(child) for child in children_of(group) if child.visible)
        wanted = len(cells) if isinstance(group, Row) else group.columns if isinstance(group, Grid) else 1
        across = max(min(wanted, len(cells)), 1)
        columns = tuple(max((cell.width for cell in cells[first::across]), default=0) for first in range(across))
        rows = tuple(max(cell.height for cell in cells[at : at + across]) for at in range(0, len(cells), across))
        gap, padding, heading = self._spacing(group)
        width, height = _span(columns, gap), heading + _span(rows, gap)
        if isinstance(group, ScrollList):
            width, height = width + SCROLL_BAR, group.height
        if isinstance(group, Menu) and group.background is not None:
            title = self.line(group.title, self.font_size(self.theme.title_size), bold=True)
            width = max(width, title.width / self.scale)
        stretches = across == 1 or any(cell.stretches for cell in cells)
        return _Measured(group, width + 2 * padding, height + 2 * padding, stretches, cells, columns, rows)

    def _place(
        self, measured: _Measured, area: Area, clip: Area | None, lists: tuple[Placed, ...], places: list[Placed]
    ) -> None:
        group, scale = measured.widget, self.scale
        if not isinstance(group, Group):
            places.append(Placed(group, area, clip, lists))
            return
        gap, padding, heading = self._spacing(group)
        place = Placed(group, grown(area, -padding * scale), clip, lists, padding * scale)
        room, top = place.area.width / scale, place.area.top + heading * scale
        if isinstance(group, ScrollList):
            place = place._replace(overflow=max(_span(measured.rows, gap) - group.height, 0) * scale)
            room, top = room - SCROLL_BAR, top - min(group.scroll * scale, place.overflow)
            clip, lists = overlap(place.area, clip), (*lists, place)
        places.append(place)
        spare, cells = (room - _span(measured.columns, gap)) / len(measured.columns), iter(measured.cells)
        for row in measured.rows:
            left = place.area.left
            for column, cell in zip(measured.columns, cells, strict=False):
                width, (across, down) = column + spare if cell.stretches else cell.width, cell.widget.pivot
                x, y = left + across * (column + spare - width) * scale, top + down * (row - cell.height) * scale
                self._place(cell, Area(x, y, width * scale, cell.height * scale), clip, lists, places)
                left += (column + spare + gap) * scale
            top += (row + gap) * scale


def _span(sizes: tuple[float, ...], gap: float) -> float:
    return sum(sizes) + gap * max(len(sizes) - 1, 0)
