"""Tells which widgets have changed."""

from collections.abc import Mapping
from typing import Generic, TypeVar

from engine.components.widgets import Menu, Widget

W = TypeVar("W", bound=Widget)


class WidgetJournal(Generic[W]):
    """Follows `world.all(kind)` for one reader. The world's own journal would have a bar's model extracted with it."""

    def __init__(self, widgets: Mapping[int, W]) -> None:
        self.widgets = widgets
        self.changed: set[int] = set()
        """The entities whose widgets came, went or were assigned to. The reader calls `update`, and clears this."""
        self._known: dict[int, W] = {}
        self._watched: dict[int, tuple[Widget, ...]] = {}
        self._has_menus = False

    def update(self) -> None:
        if self.widgets != self._known:
            for entity, _ in self.widgets.items() ^ self._known.items():
                self.changed.add(entity)
                self._watch(entity)
            self._known = dict(self.widgets)
        for entity in self.changed if self._has_menus else ():  # Its buttons may be others now.
            self._watch(entity)

    def touch(self, widget: W) -> None:
        """Count it as changed."""
        self.changed.update(entity for (_, entity), changed in widget._watchers.items() if changed is self.changed)

    def _watch(self, entity: int) -> None:
        key = id(self.changed), entity
        for part in self._watched.pop(entity, ()):
            part._watchers.pop(key, None)
        if widget := self.widgets.get(entity):
            self._has_menus = isinstance(widget, Menu)
            self._watched[entity] = (widget, *widget.buttons) if isinstance(widget, Menu) else (widget,)
            for part in self._watched[entity]:
                part._watchers[key] = self.changed
