"""The interface: components that are drawn over the picture.

Their measures are in units of a 1280 x 720 window, and are scaled to fit the real one.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from engine.assets.fonts import is_font_file, open_font
from engine.assets.material import Texture
from engine.core import checks
from engine.core.errors import LoadError, UsageError, shown
from engine.core.watched import Observable
from engine.geometry.arrays import Pixels

Anchor: TypeAlias = Literal[
    "top_left", "top", "top_right", "left", "center", "right", "bottom_left", "bottom", "bottom_right", "world"
]
Action: TypeAlias = Callable[[], object]

_PIVOTS = {
    anchor: (
        0.0 if "left" in anchor else 1.0 if "right" in anchor else 0.5,
        0.0 if "top" in anchor else 1.0 if "bottom" in anchor else 0.5,
    )
    for anchor in get_args(Anchor)
}

DESIGN_SIZE = (1280, 720)
MENU_GAP = 12
MENU_TITLE_HEIGHT = 90

_positive, _text = checks.number(above=0), checks.instance(str)
_on_screen = checks.one_of(*(anchor for anchor in get_args(Anchor) if anchor != "world"))


def _pair(name: str, value: Any) -> tuple[float, ...]:
    return checks.vector_field(name, value, 2)


def _size(name: str, value: Any) -> tuple[float, ...]:
    return checks.WholeVector(checks.number(0)(name, side) for side in _pair(name, value))


def _action(name: str, value: Any) -> Any:
    if value is not None and not callable(value):
        raise UsageError(f"{name} must be a function, not {shown(value)}: leave out the () after its name")
    return value


class Area(NamedTuple):
    """A rectangle in pixels, from the top left of the window."""

    left: float
    top: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.left < self.width and 0 <= y - self.top < self.height


def pixels_per_unit(window: tuple[int, int]) -> float:
    return min(window[0] / DESIGN_SIZE[0], window[1] / DESIGN_SIZE[1])


@dataclass(kw_only=True, eq=False)
class Widget(Observable):
    """What every part of the interface has."""

    anchor: Anchor = "center"
    """The point of the window that the same point of the widget is put at, or "world" to centre it on its entity."""
    offset: checks.Vector = (0.0, 0.0)
    """From there, right and down."""
    visible: bool = True
    layer: int = 0
    """Higher layers cover lower ones. Within one, later entities cover earlier ones."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "anchor": checks.one_of(*get_args(Anchor)),
        "offset": _pair,
        "visible": checks.flag,
        "layer": checks.whole(-1000, 1000),
    }

    @property
    def pivot(self) -> tuple[float, float]:
        """The anchor as shares of a width and a height."""
        return _PIVOTS[self.anchor]

    def area(self, size: checks.Vector, window: tuple[int, int], pin: checks.Vector | None = None) -> Area:
        """Where it lies if it has that size in units. `pin` is the anchor's pixel, if that is not the window's."""
        scale, (across, down) = pixels_per_unit(window), self.pivot
        x, y = (across * window[0], down * window[1]) if pin is None else pin
        left, top = x + (self.offset[0] - across * size[0]) * scale, y + (self.offset[1] - down * size[1]) * scale
        return Area(left, top, size[0] * scale, size[1] * scale)


def _font(name: str, value: Any) -> str:
    is_path = isinstance(value, os.PathLike)
    font: str = _text(name, os.fspath(value) if is_path else value)
    if not is_font_file(font):
        if is_path:
            raise UsageError(f"{name} must be a .ttf, .otf or .ttc file if it is a path, not {shown(value)}")
        return font
    open_font(font, 12)
    return str(Path(font).absolute())


@dataclass(eq=False)
class Text(Widget):
    """Words, shown as written: nothing in them is markup. Lines are aligned to the anchor's side."""

    text: str = ""
    _: KW_ONLY
    size: float = 24.0
    """The height of the font."""
    color: checks.Color = (1.0, 1.0, 1.0, 1.0)
    bold: bool = False
    font: str | os.PathLike[str] | None = None
    """The name of an installed font, or the path of a TTF or OTF file; None for the system's sans serif."""
    width: float | None = None
    """Wrap lines that are longer."""
    shadow: bool = True
    """A dark edge, which keeps it readable over most things."""
    background: checks.Color | None = None
    """The colour of a box that fits behind it."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Widget.field_checks,
        "text": _text,
        "size": checks.number(most=400, above=0),
        "color": checks.rgba,
        "background": checks.optional(checks.rgba),
        "font": checks.optional(_font),
        "width": checks.optional(_positive),
        **dict.fromkeys(("bold", "shadow"), checks.flag),
    }


@dataclass(eq=False)
class Panel(Widget):
    """A plain rectangle."""

    size: checks.Vector | None = None
    """None covers the window, for dimming and fades."""
    _: KW_ONLY
    color: checks.Color = (0.0, 0.0, 0.0, 0.6)
    corner: float = 8.0
    """The radius of its corners."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Widget.field_checks,
        "size": checks.optional(_size),
        "color": checks.rgba,
        "corner": checks.number(0),
    }


def _picture(name: str, value: Any) -> Texture:
    if isinstance(value, str | os.PathLike):
        import PIL.Image

        try:
            with PIL.Image.open(value) as file:
                value = np.array(file.convert("RGBA"))
        except (OSError, ValueError, PIL.Image.DecompressionBombError) as error:
            raise LoadError(f"cannot read the image {value}: {getattr(error, 'strerror', None) or error}") from None
    return value if isinstance(value, Texture) else Texture(value)


@dataclass(eq=False)
class Image(Widget):
    """A picture."""

    picture: Texture | Pixels | str | os.PathLike[str]
    """A texture, an array of pixels or an image file. Read back as a texture."""
    _: KW_ONLY
    size: checks.Vector | None = None
    """None for one unit a texel."""
    color: checks.Color = (1.0, 1.0, 1.0, 1.0)
    """Multiplies it."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Widget.field_checks,
        "picture": _picture,
        "size": checks.optional(_size),
        "color": checks.rgba,
    }


@dataclass(eq=False)
class Bar(Widget):
    """A meter that fills from the left."""

    value: float = 1.0
    """Empty at 0 or less, and full at 1 or more."""
    _: KW_ONLY
    size: checks.Vector = (240.0, 18.0)
    color: checks.Color = "#f2b84b"
    background: checks.Color = (0.0, 0.0, 0.0, 0.6)

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Widget.field_checks,
        "value": checks.number(),
        "size": _size,
        **dict.fromkeys(("color", "background"), checks.rgba),
    }


@dataclass(eq=False)
class Button(Widget):
    """Calls a function when it is clicked. In a `Menu` it answers the keyboard and gamepad too."""

    text: str
    on_click: Action | None = None
    _: KW_ONLY
    size: checks.Vector = (320.0, 52.0)
    enabled: bool = True
    color: checks.Color = "#1c2230e6"
    highlight: checks.Color = "#f2b84b"
    """Its colour while it is pointed at or selected."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Widget.field_checks,
        "anchor": _on_screen,
        "text": _text,
        "on_click": _action,
        "size": _size,
        "enabled": checks.flag,
        **dict.fromkeys(("color", "highlight"), checks.rgba),
    }


def _buttons(name: str, value: Any) -> tuple[Button, ...]:
    given = value if isinstance(value, Iterable) else [value]
    return tuple(checks.instance(Button)(f"each of {name}", button) for button in given)


@dataclass(eq=False)
class Menu(Widget):
    """A column of buttons, worked by the mouse or the "menu_" actions. Only the topmost visible menu listens."""

    buttons: Sequence[Button]
    """The menu places them, so their own anchors and offsets do not count."""
    _: KW_ONLY
    title: str = ""
    on_back: Action | None = None
    """Called on "menu_back": Escape, or B on a gamepad."""
    selected: int = 0
    """The place in `buttons` of the highlighted one."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Widget.field_checks,
        "anchor": _on_screen,
        "buttons": _buttons,
        "title": _text,
        "on_back": _action,
        "selected": checks.whole(0),
    }

    def arrange(self, window: tuple[int, int]) -> tuple[Area, list[tuple[Button, Area]]]:
        """Where its title lies, and each visible button."""
        listed, scale = [button for button in self.buttons if button.visible], pixels_per_unit(window)
        heading = MENU_TITLE_HEIGHT if self.title else 0
        width = max((button.size[0] for button in listed), default=0)
        whole = self.area((width, heading + sum(button.size[1] + MENU_GAP for button in listed) - MENU_GAP), window)
        places, top = [], whole.top + heading * scale
        for button in listed:
            places.append((button, whole._replace(top=top, height=button.size[1] * scale)))
            top += (button.size[1] + MENU_GAP) * scale
        return whole._replace(height=heading * scale), places


WIDGETS: tuple[type[Widget], ...] = (Panel, Image, Bar, Button, Menu, Text)
"""In the order that one entity's are drawn."""
