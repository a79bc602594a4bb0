"""The widgets that a player works. Alone they answer the mouse, and in a `Menu` the keyboard and gamepad too."""

# ruff: noqa: RUF009 (what `themed` returns cannot be changed)

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from engine.assets.material import Texture
from engine.components.theme import or_themed, themed, width_and_height
from engine.components.widgets import Action, Widget, on_screen, picture_of, themed_color
from engine.core import checks
from engine.core.callbacks import callback
from engine.core.errors import UsageError, shown
from engine.geometry.arrays import Pixels

_text = checks.instance(str)


@dataclass(eq=False)
class Control(Widget):
    """What every widget that can be worked has."""

    text: str
    _: KW_ONLY
    size: checks.VectorField = themed("setting_size")
    """A group widens it to fill its column."""
    enabled: bool = True
    color: checks.Color = themed("control_color")
    highlight: checks.Color = themed("accent")
    """Its colour while it is pointed at or selected."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Widget.field_checks,
        "anchor": on_screen,
        "text": _text,
        "size": or_themed(width_and_height),
        "enabled": checks.flag,
        **dict.fromkeys(("color", "highlight"), themed_color),
    }


@dataclass(eq=False)
class Button(Control):
    """Calls a function when it is clicked."""

    on_click: Action | None = None
    _: KW_ONLY
    size: checks.VectorField = themed("button_size")
    icon: Texture | Pixels | str | os.PathLike[str] | None = None
    """A picture before its text: a texture, an array of pixels or an image file. Read back as a texture."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Control.field_checks,
        "on_click": callback(),
        "icon": checks.optional(picture_of),
    }


def _range(name: str, value: Any) -> tuple[float, ...]:
    least, most = ends = checks.vector_field(name, value, 2)
    if least >= most:
        raise UsageError(f"{name} must be a lesser number and a greater one, not {shown(value)}")
    return ends


@dataclass(eq=False)
class Slider(Control):
    """A number that is dragged, or nudged left and right."""

    value: float = 0.0
    on_change: Callable[[float], object] | None = None
    """Called with the value when the player changes it."""
    _: KW_ONLY
    range: checks.VectorField = checks.VectorField((0.0, 1.0))
    """The least and the most. From 0 to 1 is shown as a percentage."""
    step: float | None = None
    """The value is a whole number of these from the least. With None it is free, and a key moves it a twentieth."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Control.field_checks,
        "value": checks.number(),
        "on_change": callback("value"),
        "range": _range,
        "step": checks.optional(checks.number(above=0)),
    }


@dataclass(eq=False)
class Toggle(Control):
    """A switch."""

    value: bool = False
    on_change: Callable[[bool], object] | None = None
    """Called with the value when the player changes it."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Control.field_checks,
        "value": checks.flag,
        "on_change": callback("value"),
    }


def _options(name: str, value: Any) -> tuple[str, ...]:
    options = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else ()
    if not options or len({_text(f"each of {name}", option) for option in options}) < len(options):
        raise UsageError(f"{name} must be a list of one or more different words, not {shown(value)}")
    return options


@dataclass(eq=False)
class Choice(Control):
    """One of a few options, which are stepped through."""

    options: Sequence[str]
    value: str = ""
    """One of `options`: the first, if none is given or if they change and no longer have it."""
    on_change: Callable[[str], object] | None = None
    """Called with the value when the player changes it."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Control.field_checks,
        "options": _options,
        "value": _text,
        "on_change": callback("value"),
    }

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "value":
            value = checks.one_of(*self.options)("Choice.value", value or self.options[0])
        super().__setattr__(name, value)
        if name == "options" and self.value not in self.options:
            self.value = self.options[0]


@dataclass(eq=False)
class TextField(Control):
    """A line that the player types. `text` is its label, which may be empty."""

    value: str = ""
    on_change: Callable[[str], object] | None = None
    """Called with the value at each edit."""
    _: KW_ONLY
    on_submit: Callable[[str], object] | None = None
    """Called with the value on Enter, or A on a gamepad."""
    placeholder: str = ""
    """Shown faintly while it is empty."""
    max_length: int = 256
    editing: bool = False
    """Whether it has the keyboard, which the game then does not hear. A click or "menu_accept" sets it."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Control.field_checks,
        **dict.fromkeys(("value", "placeholder"), _text),
        **dict.fromkeys(("on_change", "on_submit"), callback("value")),
        "max_length": checks.whole(1),
        "editing": checks.flag,
    }

    def __post_init__(self) -> None:
        self._selection: tuple[int, int] | None = None

    def _ends(self) -> tuple[int, int]:
        """Where the selection began, and the caret. Both are after the last letter until they are moved."""
        length = len(self.value)
        start, caret = self._selection or (length, length)
        return min(start, length), min(caret, length)


@dataclass(eq=False)
class Binding(Control):
    """Shows an action's controls. Once it is clicked, the next control that the player presses is bound to it."""

    action: str
    on_change: Callable[[str], object] | None = None
    """Called with that control."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Control.field_checks,
        "action": _text,
        "on_change": callback("control"),
    }
