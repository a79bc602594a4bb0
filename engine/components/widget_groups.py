"""The widgets that hold and place others. What a group holds is not spawned: it shows and hides with the group."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import accumulate
from typing import Any, ClassVar

from engine.components.theme import DEFAULT_THEME, or_themed, themed
from engine.components.widget_controls import Binding, Button, Choice, Control, Slider, TextField, Toggle
from engine.components.widgets import (
    Action,
    Area,
    Bar,
    Image,
    Panel,
    Text,
    Widget,
    on_screen,
    pixels_per_unit,
)
from engine.core import checks
from engine.core.callbacks import callback
from engine.core.errors import UsageError, shown

HEADING = 90 / DEFAULT_THEME.title_size
"""The room for a menu's title, in its size."""


def _widget(name: str, value: Any) -> Widget:
    if not isinstance(value, Widget):
        raise UsageError(f"{name} must be a Button, a Text or another widget, not {shown(value)}")
    return value


def _widgets(name: str, value: Any) -> tuple[Widget, ...]:
    given = value if isinstance(value, Iterable) else [value]
    widgets = tuple(_widget(f"each of {name}", widget) for widget in given)
    if any(isinstance(widget, Menu) for widget in widgets):
        raise UsageError(f"{name} cannot have a Menu: spawn the Menu, and put rows and columns in it")
    return widgets


@dataclass(kw_only=True, eq=False)
class Group(Widget):
    """What every group has. A child's anchor aligns it in its cell; its offset and layer do not count."""

    gap: float = themed("gap")
    background: checks.Color | None = None
    """The colour of a box behind it."""
    padding: float | None = None
    """Round its children. None gives two gaps if it has a background, and otherwise none."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Widget.field_checks,
        "gap": or_themed(checks.number(0)),
        "background": checks.optional(checks.rgba),
        "padding": checks.optional(checks.number(0)),
    }
    _children_field: ClassVar[str] = "children"

    def __setattr__(self, name: str, value: Any) -> None:
        if name == self._children_field:
            value = _widgets(f"{type(self).__name__}.{name}", value)
            if any(self in family(child) for child in value):
                raise UsageError(f"a {type(self).__name__} cannot hold itself")
        super().__setattr__(name, value)


def children_of(group: Group) -> Sequence[Widget]:
    children: Sequence[Widget] = getattr(group, group._children_field)
    return children


def family(widget: Widget) -> Iterator[Widget]:
    """It and all that it holds, in order, whether visible or not."""
    yield widget
    if isinstance(widget, Group):
        for child in children_of(widget):
            yield from family(child)


def controls_in(widget: Widget) -> list[Control]:
    return [member for member in family(widget) if isinstance(member, Control)]


@dataclass(eq=False)
class Row(Group):
    """Widgets side by side."""

    children: Sequence[Widget]

    field_checks: ClassVar[dict[str, checks.Check]] = {**Group.field_checks, "children": _widgets}


@dataclass(eq=False)
class Column(Group):
    """Widgets one under another."""

    children: Sequence[Widget]

    field_checks: ClassVar[dict[str, checks.Check]] = Row.field_checks


@dataclass(eq=False)
class Grid(Group):
    """Widgets in rows, which are filled from the left."""

    children: Sequence[Widget]
    columns: int = 2

    field_checks: ClassVar[dict[str, checks.Check]] = {**Row.field_checks, "columns": checks.whole(1)}


@dataclass(eq=False)
class ScrollList(Group):
    """A column that shows only so much of itself. The wheel, its bar and a menu's selection scroll it."""

    children: Sequence[Widget]
    height: float = 300.0
    _: KW_ONLY
    scroll: float = 0.0
    """How much has gone past the top. Too much shows the end."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Row.field_checks,
        "anchor": on_screen,
        "height": checks.number(above=0),
        "scroll": checks.number(0),
    }


@dataclass(eq=False)
class Menu(Group):
    """A column whose controls are worked by the mouse or the "menu_" actions. Only the topmost visible menu listens."""

    buttons: Sequence[Widget]
    """Buttons, or any other widgets and groups of them."""
    _: KW_ONLY
    title: str = ""
    on_back: Action | None = None
    """Called on "menu_back": Escape, or B on a gamepad."""
    selected: int = 0
    """The place of the highlighted one among all its controls, in the order that they are written."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Group.field_checks,
        "anchor": on_screen,
        "buttons": _widgets,
        "title": checks.instance(str),
        "on_back": callback(),
        "selected": checks.whole(0),
    }
    _children_field: ClassVar[str] = "buttons"

    def arrange(self, window: tuple[int, int]) -> tuple[Area, list[tuple[Button, Area]]]:
        """Where the title and each visible button of a plain menu of buttons lie. `App.area_of` knows of any menu."""
        listed = [button for button in self.buttons if isinstance(button, Button) and button.visible]
        heading, scale = HEADING * DEFAULT_THEME.title_size * bool(self.title), pixels_per_unit(window)
        *tops, end = accumulate((button.size[1] + self.gap for button in listed), initial=heading)
        whole = self.area((max((button.size[0] for button in listed), default=0), end - self.gap), window)
        return whole._replace(height=heading * scale), [
            (button, whole._replace(top=whole.top + top * scale, height=button.size[1] * scale))
            for button, top in zip(listed, tops, strict=True)
        ]


WIDGETS: tuple[type[Widget], ...] = (
    *(Panel, Image, Bar, Row, Column, Grid, ScrollList),
    *(Button, Slider, Toggle, Choice, TextField, Binding, Menu, Text),
)
"""In the order that one entity's are drawn."""
