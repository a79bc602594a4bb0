"""Turns a widget into boxes, pictures and words, in pixels from the top left and in the order that they are drawn."""

from engine.assets.material import Texture
from engine.components.widget_controls import Control
from engine.components.widget_groups import Group, Menu, ScrollList, controls_in
from engine.components.widgets import Area, Bar, Image, Panel, Text, Widget
from engine.play.ui.arrangement import Arrangement, Placed, Styling, overlap, scroll_thumb
from engine.play.ui.control_marks import ControlMarks
from engine.play.ui.fonts import Fonts
from engine.play.ui.marks import Box, Clipped, Mark, Picture, Words, encoded, faded
from engine.play.ui.typesetting import Style, typeset


class Layout(Arrangement):
    """For one size of window and one theme."""

    def __init__(self, window: tuple[int, int], styling: Styling, fonts: Fonts) -> None:
        super().__init__(window, styling.theme, fonts)
        self._input = styling.input

    def marks(self, widget: Widget, pointed_at: Control | None) -> list[Mark]:
        """Those of a widget that is anchored in the world are measured from its entity's pixel."""
        if type(widget) is Text:  # These two change most often, and need no measuring.
            return self._text(widget, self.anchored(widget, 0, 0))
        if type(widget) is Bar:
            return self._bar(widget, self.anchored(widget, *widget.size))
        if isinstance(widget, Menu):
            pointed_at = next(iter(controls_in(widget)[widget.selected :]), None)
        marks: list[Mark] = []
        for place in self.places(widget):
            if place.clip is None:
                marks += self._placed(place, pointed_at)
            elif (shown := overlap(place.outer, place.clip)).height:
                whole = self._placed(place, pointed_at)
                is_cut = shown.height < place.outer.height - 1e-6
                marks += [Clipped(mark, place.clip) for mark in whole] if is_cut else whole
        return marks

    def _placed(self, place: Placed, highlighted: Control | None) -> list[Mark]:
        widget, area, of = place.widget, place.area, self.theme._of
        match widget:
            case Text():
                across, down = widget.pivot
                return self._text(widget, Area(area.left + across * area.width, area.top + down * area.height, 0, 0))
            case Bar():
                return self._bar(widget, area)
            case Panel():
                corner = 0 if widget.size is None else of(widget.corner) * self.scale
                return [Box(area, corner, encoded(of(widget.color)))]
            case Image(picture=Texture() as texture):
                return [Picture(area, texture, encoded(widget.color))]
            case Control():
                return ControlMarks(self, widget, area, widget is highlighted).marks(self._input)
            case Group():
                return self._group(widget, place)
        return []

    def _bar(self, bar: Bar, area: Area) -> list[Mark]:
        (left, top, width, height), scale, of = area, self.scale, self.theme._of
        rim, share = min(2 * scale, height / 4), min(max(bar.value, 0), 1)
        filled = Area(left + rim, top + rim, (width - 2 * rim) * share, height - 2 * rim)
        return [Box(area, 5 * scale, encoded(of(bar.background))), Box(filled, 3 * scale, encoded(of(bar.color)))]

    def _text(self, text: Text, place: Area) -> list[Mark]:
        of = self.theme._of
        size = self.font_size(of(text.size))
        paragraph = self.paragraph(text, size)
        words = Words(paragraph, place.left, place.top, encoded(of(text.color)), _drop(size) if text.shadow else 0)
        if text.background is None or not text.text:
            return [words]
        margin, width, height, pivot = size / 3, paragraph.width, paragraph.height, text.pivot
        left, top = round(place.left) - pivot[0] * width, round(place.top) - pivot[1] * height
        area = Area(left - margin, top - margin, width + 2 * margin, height + 2 * margin)
        return [Box(area, margin, encoded(text.background)), words]

    def _group(self, group: Group, place: Placed) -> list[Mark]:
        theme, area, ink = self.theme, place.area, encoded(self.theme.text_color)
        marks: list[Mark] = []
        if group.background is not None:
            corner = min(theme.corner * self.scale + place.padding / 2, 2 * theme.corner * self.scale)
            marks.append(Box(place.outer, corner, encoded(group.background)))
        if isinstance(group, Menu) and group.title:
            across, size = group.pivot[0], self.font_size(theme.title_size)
            title = self.line(group.title, size, (across, 0.0), bold=True)
            marks.append(Words(title, area.left + across * area.width, area.top, ink, _drop(size)))
        if isinstance(group, ScrollList) and place.overflow:
            thumb = scroll_thumb(place, group.scroll * self.scale, self.scale)
            marks.append(Box(thumb._replace(top=area.top, height=area.height), thumb.width, faded(ink, 0.12)))
            marks.append(Box(thumb, thumb.width, faded(ink, 0.6)))
        return marks

    def table(self, rows: list[tuple[str, str]]) -> list[Mark]:
        """Names and figures on a dark panel at the top right."""
        size = max(self.font_size(15), 11)
        panel = Area(self.window[0] - 19 * size, size, 18 * size, (1.3 * len(rows) + 1) * size)
        marks: list[Mark] = [Box(panel, size / 3, (0, 0, 0, 170))]
        for line, row in enumerate(rows):
            for side, text in enumerate(row):
                x, y = panel.left + size / 2 + side * (panel.width - size), panel.top + (1.3 * line + 0.5) * size
                marks.append(Words(typeset(text, Style(size, (side, 0.0)), self.fonts), x, y, (255, 255, 255, 255)))
        return marks


def _drop(size: int) -> int:
    return max(round(size / 18), 1)
