"""Keeps the interface's quads in step with its widgets, laying out only those that have changed."""

import math
from collections.abc import Iterator

from engine.assets.material import Texture
from engine.components.widget_controls import Binding, Control
from engine.components.widget_groups import Group
from engine.components.widgets import Bar, Panel, Text, Widget
from engine.play.ui.arrangement import Styling, fills_window
from engine.play.ui.draw_list import Batch, DrawList, Locator, Order
from engine.play.ui.fonts import Fonts
from engine.play.ui.glyph_atlas import ROOMY_HEIGHT, GlyphAtlas
from engine.play.ui.layout import Layout
from engine.play.ui.marks import Mark, texture_of
from engine.play.ui.quads import quads_of
from engine.world.widget_journal import KINDS, WidgetJournal
from engine.world.world import World

_PICTURELESS = frozenset((Text, Bar, Panel))
_TABLE_ORDER = (math.inf,)
_TALLEST_ATLAS = 8192
"""Rows. Below that, an atlas may grow to twice what was needed when it was last renewed."""


class Overlay:
    """`largest_texture` is the driver's limit."""

    def __init__(self, world: World, styling: Styling, largest_texture: int) -> None:
        self._journal, self._styling = WidgetJournal(world), styling
        self._theme_revision = self._input_revision = 0
        self._tallest = min(_TALLEST_ATLAS, largest_texture)
        self._atlas_limit = min(ROOMY_HEIGHT, self._tallest)
        self._layout = Layout((1, 1), styling, Fonts())
        self._list = DrawList()
        self._orders: dict[int, tuple[Order, ...]] = {}
        """By slot: the pieces that are in the list."""
        self._pointed_at: Control | None = None
        self._table: list[tuple[str, str]] | None = None

    @property
    def atlas(self) -> GlyphAtlas:
        return self._layout.fonts.atlas

    @property
    def needs_depth(self) -> bool:
        return bool(self._list.occluded)

    def update(self, window: tuple[int, int], pointed_at: Control | None, table: list[tuple[str, str]] | None) -> None:
        """`table` is rows of names and figures to show over everything."""
        theme, controls = self._styling.theme, self._styling.input
        if controls._revision != self._input_revision:
            self._input_revision, widgets = controls._revision, self._journal.widgets
            self._journal.changed.update(slot for slot in widgets if isinstance(widgets[slot], Binding | Group))
        if window != self._layout.window or theme._revision != self._theme_revision:
            self._theme_revision = theme._revision
            self._start_over(window, self._layout.fonts)
        if pointed_at is not self._pointed_at:
            for control in filter(None, (pointed_at, self._pointed_at)):
                self._journal.touch(control)
            self._pointed_at = pointed_at
        self._lay_out(table)
        if self.atlas.height > self._atlas_limit:
            self._renew_atlas(table)

    def batches(self, pixels_of: Locator, depths_of: Locator) -> list[Batch]:
        return self._list.batches(pixels_of, depths_of)

    def _start_over(self, window: tuple[int, int], fonts: Fonts) -> None:
        self._layout, self._list, self._table = Layout(window, self._styling, fonts), DrawList(), None
        self._orders.clear()
        self._journal.changed.update(self._journal.widgets)

    def _renew_atlas(self, table: list[tuple[str, str]] | None) -> None:
        """Keep just the glyphs that are shown, rasterised smaller if they would not leave room for more."""
        fonts = Fonts()
        while True:
            self._start_over(self._layout.window, fonts)
            self._lay_out(table)
            if 2 * self.atlas.height <= self._tallest or fonts.largest == 1:
                break
            fonts = Fonts(fonts.largest // 2)
        self._atlas_limit = min(max(ROOMY_HEIGHT, 2 * self.atlas.height), self._tallest)

    def _lay_out(self, table: list[tuple[str, str]] | None) -> None:
        journal = self._journal
        journal.update()
        for slot in journal.changed:
            self._place(slot, journal.widgets.get(slot))
        journal.changed.clear()
        if table is not self._table:
            self._list.put(_TABLE_ORDER, b"".join(map(quads_of, self._layout.table(table) if table else [])))
            self._table = table

    def _place(self, slot: int, widget: Widget | None) -> None:
        orders: tuple[Order, ...] = ()
        if widget and widget.visible:
            is_pinned = widget.anchor == "world" and not fills_window(widget)
            marks = self._layout.marks(widget, self._pointed_at)
            for part, texture in ((marks, None),) if type(widget) in _PICTURELESS else _by_picture(marks):
                order = widget.layer, slot, orders[-1][2] + 1 if orders else 0
                orders += (order,)
                quads = b"".join(map(quads_of, part))
                self._list.put(order, quads, texture if quads else None, slot // KINDS if is_pinned else 0)
                if widget.occluded or self._list.occluded:
                    self._list.occlude(order, widget.occluded and is_pinned)
        if (before := self._orders.get(slot, ())) != orders:
            for gone in set(before).difference(orders):
                self._list.remove(gone)
            self._orders[slot] = orders
            if not orders:
                del self._orders[slot]


def _by_picture(marks: list[Mark]) -> Iterator[tuple[list[Mark], Texture | None]]:
    """Runs of them with one picture at most."""
    first, current = 0, None
    for index, texture in enumerate(map(texture_of, marks)):
        if texture and current and texture is not current:
            yield marks[first:index], current
            first = index
        current = texture or current
    yield marks[first:], current
