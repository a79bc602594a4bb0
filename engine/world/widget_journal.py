"""Tells which widgets have changed."""

from collections.abc import Collection

from engine.components.widget_groups import WIDGETS, Group, family
from engine.components.widgets import Widget
from engine.core.watched import unwatch, watch
from engine.world.world import World

KINDS = len(WIDGETS)
"""A spawned widget's slot is its entity times this, plus its place in `WIDGETS`. So slots sort as they are drawn."""


class WidgetJournal:
    """Follows some kinds of widget for one reader. The world's own journal would have a bar's model extracted too."""

    def __init__(self, world: World, kinds: Collection[type[Widget]] = WIDGETS) -> None:
        self.widgets: dict[int, Widget] = {}
        """By slot, as of the last `update`."""
        self.changed: set[int] = set()
        """The slots whose widgets came, went or were assigned to. The reader calls `update`, and clears this."""
        self._tables = [world.all(kind) if kind in kinds else {} for kind in WIDGETS]
        self._known: list[dict[int, Widget]] = [{} for _ in WIDGETS]
        self._watched: dict[int, tuple[Widget, ...]] = {}
        self._groups: set[int] = set()

    def update(self) -> None:
        if self._tables != self._known:
            for kind, (table, known) in enumerate(zip(self._tables, self._known, strict=True)):
                if table != known:
                    for entity, _ in table.items() ^ known.items():
                        self.changed.add(slot := entity * KINDS + kind)
                        self._watch(slot, table.get(entity))
                    self._known[kind] = dict(table)
        if self._groups and self.changed:
            for slot in self._groups & self.changed:  # It may hold others.
                self._watch(slot, self.widgets[slot])

    def touch(self, widget: Widget) -> None:
        """Count it as changed."""
        self.changed.update(slot for (_, slot), changed in widget._watchers.items() if changed is self.changed)

    def _watch(self, slot: int, widget: Widget | None) -> None:
        for part in self._watched.pop(slot, ()):
            unwatch(part, slot, self.changed)
        if widget is None:
            self.widgets.pop(slot, None)
            self._groups.discard(slot)
            return
        self.widgets[slot], self._watched[slot] = widget, tuple(family(widget))
        if isinstance(widget, Group):
            self._groups.add(slot)
        for part in self._watched[slot]:
            watch(part, slot, self.changed)
