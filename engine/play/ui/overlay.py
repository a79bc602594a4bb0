"""Keeps the interface's quads in step with its widgets, laying out only those that have changed."""

import math
from collections.abc import Callable

from engine.assets.material import Texture
from engine.components.widgets import WIDGETS, Button, Panel, Widget
from engine.geometry.arrays import Floats, Ints
from engine.play.ui.draw_list import Batch, DrawList, Order
from engine.play.ui.fonts import Fonts
from engine.play.ui.glyph_atlas import GlyphAtlas
from engine.play.ui.layout import Layout, Mark, Picture
from engine.play.ui.quads import quads_of
from engine.world.widget_journal import WidgetJournal
from engine.world.world import World

_TABLE_ORDER = (math.inf,)
_ROOMY_ATLAS, _TALLEST_ATLAS = 2048, 8192
"""Rows. Old glyphs are cleared out when the atlas passes the first, or twice what was needed the last time."""


class Overlay:
    """`largest_texture` is the driver's limit."""

    def __init__(self, world: World, largest_texture: int) -> None:
        self._journals = [WidgetJournal(world.all(kind)) for kind in WIDGETS]
        self._tallest = min(_TALLEST_ATLAS, largest_texture)
        self._atlas_limit = min(_ROOMY_ATLAS, self._tallest)
        self._layout = Layout((1, 1), Fonts())
        self._list = DrawList()
        self._orders: list[dict[int, Order]] = [{} for _ in WIDGETS]
        """For each kind of widget, by entity: the pieces that are in the list."""
        self._pointed_at: Button | None = None
        self._table: list[tuple[str, str]] | None = None

    @property
    def atlas(self) -> GlyphAtlas:
        return self._layout.fonts.atlas

    def update(self, window: tuple[int, int], pointed_at: Button | None, table: list[tuple[str, str]] | None) -> None:
        """`table` is rows of names and figures to show over everything."""
        if window != self._layout.window:
            self._start_over(window, self._layout.fonts)
        if pointed_at is not self._pointed_at:
            for button in filter(None, (pointed_at, self._pointed_at)):
                self._journals[WIDGETS.index(Button)].touch(button)
            self._pointed_at = pointed_at
        self._lay_out(table)
        if self.atlas.height > self._atlas_limit:
            self._renew_atlas(table)

    def batches(self, pixels_of: Callable[[Ints], Floats]) -> list[Batch]:
        """`pixels_of` says where entities are shown."""
        return self._list.batches(pixels_of)

    def _start_over(self, window: tuple[int, int], fonts: Fonts) -> None:
        self._layout, self._list, self._table = Layout(window, fonts), DrawList(), None
        for journal, orders in zip(self._journals, self._orders, strict=True):
            orders.clear()
            journal.changed.update(journal.widgets)

    def _renew_atlas(self, table: list[tuple[str, str]] | None) -> None:
        """Keep just the glyphs that are shown, rasterised smaller if they would not leave room for more."""
        fonts = Fonts()
        while True:
            self._start_over(self._layout.window, fonts)
            self._lay_out(table)
            if 2 * self.atlas.height <= self._tallest or fonts.largest == 1:
                break
            fonts = Fonts(fonts.largest // 2)
        self._atlas_limit = min(max(_ROOMY_ATLAS, 2 * self.atlas.height), self._tallest)

    def _lay_out(self, table: list[tuple[str, str]] | None) -> None:
        for kind, journal in enumerate(self._journals):
            journal.update()
            for entity in journal.changed:
                self._place(entity, kind, journal.widgets.get(entity))
            journal.changed.clear()
        if table is not self._table:
            self._put(_TABLE_ORDER, self._layout.table(table) if table else [])
            self._table = table

    def _place(self, entity: int, kind: int, widget: Widget | None) -> None:
        orders = self._orders[kind]
        order = (widget.layer, entity, kind) if widget and widget.visible else None
        if orders.get(entity, order) != order:
            self._list.remove(orders.pop(entity))
        if widget and order:
            is_pinned = widget.anchor == "world" and not (isinstance(widget, Panel) and widget.size is None)
            self._put(order, self._layout.marks(widget, self._pointed_at), entity if is_pinned else 0)
            orders[entity] = order

    def _put(self, order: Order, marks: list[Mark], pin: int = 0) -> None:
        quads = b"".join(map(quads_of, marks))
        texture: Texture | None = marks[0].texture if quads and isinstance(marks[0], Picture) else None
        self._list.put(order, quads, texture, pin)
