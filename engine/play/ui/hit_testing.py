"""Finds what the pointer is on."""

from collections.abc import Callable, Iterator
from itertools import chain

from engine.assets.material import RenderTexture, Texture
from engine.components.theme import Theme
from engine.components.widget_controls import Control
from engine.components.widget_groups import WIDGETS, Group, ScrollList, family
from engine.components.widgets import Bar, Image, Panel, Text, Widget
from engine.play.ui.arrangement import Arrangement, Placed, Styling, fills_window, grown
from engine.play.ui.glyph_atlas import ROOMY_HEIGHT
from engine.world.widget_journal import KINDS, WidgetJournal
from engine.world.world import World

_SOLID = 0.5
"""What is at least this opaque takes the clicks of what it covers. Flashes and tints do not."""
_BUSY_KINDS = (Bar, Text)
"""These change all the time, so they are not followed, but looked at when the pointer moves or clicks."""


class HitTester:
    """Keeps the places of the widgets that can be worked, until they change."""

    def __init__(self, world: World, styling: Styling, window_size: Callable[[], tuple[int, int]]) -> None:
        self._journal = WidgetJournal(world, [kind for kind in WIDGETS if kind not in _BUSY_KINDS])
        self._busy = [(WIDGETS.index(kind), world.all(kind)) for kind in _BUSY_KINDS]
        self._styling, self._window_size = styling, window_size
        self._theme_revision = 0
        self.arrangement = Arrangement((1, 1), styling.theme)
        self.worked: dict[int, list[Placed]] = {}
        """By slot: the places in each visible widget that has a control or a list."""
        self.revision = 0
        """Counts the updates in which anything may have moved."""

    def update(self) -> None:
        journal, theme, window = self._journal, self._styling.theme, self._window_size()
        journal.update()
        fonts = self.arrangement._fonts
        is_crowded = fonts is not None and fonts.atlas.height > ROOMY_HEIGHT
        if window != self.arrangement.window or theme._revision != self._theme_revision:
            self.arrangement, self._theme_revision = Arrangement(window, theme, fonts), theme._revision
            journal.changed.update(journal.widgets)
        if not journal.changed:
            return
        if is_crowded:
            self.arrangement = Arrangement(window, theme)
        for slot in journal.changed:
            root = journal.widgets.get(slot)
            if root and _is_on_screen(root) and any(isinstance(one, Control | ScrollList) for one in family(root)):
                self.worked[slot] = self.arrangement.places(root)
            else:
                self.worked.pop(slot, None)
        journal.changed.clear()
        self.revision += 1

    def under(self, x: float, y: float) -> tuple[Widget, list[Placed]] | None:
        """The spawned widget whose control or list is uncovered there, and its parts there from the top down."""
        hits = [
            (places[0].widget.layer, slot)
            for slot, places in self.worked.items()
            if any(isinstance(place.widget, Control | ScrollList) and place.holds(x, y) for place in places)
        ]
        if not hits:
            return None
        theme, top = self.arrangement.theme, max(hits)
        for slot, widget in self._spawned():
            is_bare = isinstance(widget, Text) and widget.background is None
            if (widget.layer, slot) > top and _is_on_screen(widget) and not is_bare:
                places = self.worked.get(slot) or self.arrangement.places(widget)
                if any(self._opacity(place, theme, x, y) >= _SOLID for place in places):
                    return None
        places = self.worked[top[1]]
        return places[0].widget, [place for place in reversed(places) if place.holds(x, y)]

    def find(self, widget: Widget) -> Placed | None:
        """Where any widget is, unless it is hidden, in the world or not spawned."""
        self.update()
        roots = (root for _, root in self._spawned() if _is_on_screen(root) and widget in family(root))
        return next((one for root in roots for one in self.arrangement.places(root) if one.widget is widget), None)

    def _spawned(self) -> Iterator[tuple[int, Widget]]:
        busy = ((entity * KINDS + kind, widget) for kind, table in self._busy for entity, widget in table.items())
        return chain(self._journal.widgets.items(), busy)

    def _opacity(self, place: Placed, theme: Theme, x: float, y: float) -> float:
        widget, area = place.widget, place.area
        if isinstance(widget, Text) and widget.text:
            place = place._replace(area=grown(area, self.arrangement.font_size(theme._of(widget.size)) / 3))
        if not place.holds(x, y):
            return 0
        match widget:
            case Panel():
                return float(theme._of(widget.color)[3])
            case Bar():
                is_filled = x < area.left + widget.value * area.width
                return max(float(theme._of(widget.background)[3]), is_filled * float(theme._of(widget.color)[3]))
            case Image(picture=Texture() as texture):
                across, down = (x - area.left) / area.width, (y - area.top) / area.height
                return float(widget.color[3]) * _alpha(texture, across, down)
            case Text() | Group() if widget.background is not None:
                return float(widget.background[3])
        return 0


def _is_on_screen(root: Widget) -> bool:
    return root.visible and (root.anchor != "world" or fills_window(root))


def _alpha(texture: Texture, across: float, down: float) -> float:
    if isinstance(texture, RenderTexture):
        return 1
    height, width = texture.pixels.shape[:2]
    return float(texture.pixels[int(down * height), int(across * width), 3]) / 255
