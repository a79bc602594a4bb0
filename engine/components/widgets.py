"""The interface: components that are drawn over the picture.

Their measures are in units of a 1280 x 720 window, and are scaled to fit the real one.
"""

# ruff: noqa: RUF009 (what `themed` returns cannot be changed)

import os
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias, get_args

from engine.assets.material import Texture
from engine.components.theme import font_or_file, font_size, or_themed, themed, width_and_height
from engine.core import checks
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

_positive, _text = checks.number(above=0), checks.instance(str)
themed_color = or_themed(checks.rgba)
on_screen = checks.one_of(*(anchor for anchor in get_args(Anchor) if anchor != "world"))


def _pair(name: str, value: Any) -> tuple[float, ...]:
    return checks.vector_field(name, value, 2)


class Area(NamedTuple):
    """A rectangle in pixels, from the top left of the window."""

    left: float
    top: float
    width: float
    height: float

    @property
    def center(self) -> tuple[float, float]:
        """The pixel in its middle."""
        return self.left + self.width / 2, self.top + self.height / 2

    def holds(self, x: float, y: float) -> bool:
        return 0 <= x - self.left < self.width and 0 <= y - self.top < self.height


def pixels_per_unit(window: tuple[int, int]) -> float:
    return min(window[0] / DESIGN_SIZE[0], window[1] / DESIGN_SIZE[1])


@dataclass(kw_only=True, eq=False)
class Widget(Observable):
    """What every part of the interface has."""

    anchor: Anchor = "center"
    """The point of the window that the same point of the widget is put at, or "world" to centre it on its entity."""
    offset: checks.VectorField = checks.VectorField((0.0, 0.0))
    """From there, right and down."""
    visible: bool = True
    layer: int = 0
    """Higher layers cover lower ones. Within one, later entities cover earlier ones."""
    occluded: bool = False
    """With the anchor "world": hide it behind what is at least half a unit nearer the camera than its entity."""

    _is_description = True
    field_checks: ClassVar[dict[str, checks.Check]] = {
        "anchor": checks.one_of(*get_args(Anchor)),
        "offset": _pair,
        **dict.fromkeys(("visible", "occluded"), checks.flag),
        "layer": checks.whole(-1000, 1000),
    }

    @property
    def pivot(self) -> tuple[float, float]:
        """The anchor as shares of a width and a height."""
        return _PIVOTS[self.anchor]

    def area(self, size: checks.Vector, window: tuple[int, int], pin: checks.Vector | None = None) -> Area:
        """Where it lies if it has that size in units. `pin` is the anchor's pixel, if that is not the window's."""
        return self._area(size, window, pin, pixels_per_unit(window))

    def _area(self, size: checks.Vector, window: tuple[int, int], pin: checks.Vector | None, scale: float) -> Area:
        (across, down), (right, below), (width, height) = _PIVOTS[self.anchor], self.offset, size
        x, y = (across * window[0], down * window[1]) if pin is None else pin
        left, top = x + (right - across * width) * scale, y + (below - down * height) * scale
        return Area(left, top, width * scale, height * scale)


@dataclass(eq=False)
class Text(Widget):
    """Words, shown as written: nothing in them is markup. Lines are aligned to the anchor's side."""

    text: str = ""
    _: KW_ONLY
    size: float = themed("text_size")
    """The height of the font."""
    color: checks.Color = themed("text_color")
    bold: bool = False
    font: str | os.PathLike[str] | None = None
    """The name of an installed font, or the path of a TTF or OTF file; None for the theme's."""
    width: float | None = None
    """Wrap lines that are longer."""
    shadow: bool = True
    """A dark edge, which keeps it readable over most things."""
    background: checks.Color | None = None
    """The colour of a box that fits behind it."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Widget.field_checks,
        "text": _text,
        "size": or_themed(font_size),
        "color": themed_color,
        "background": checks.optional(checks.rgba),
        "font": checks.optional(font_or_file),
        "width": checks.optional(_positive),
        **dict.fromkeys(("bold", "shadow"), checks.flag),
    }


@dataclass(eq=False)
class Panel(Widget):
    """A plain rectangle."""

    size: checks.Vector | None = None
    """None covers the window, for dimming and fades."""
    _: KW_ONLY
    color: checks.Color = themed("panel_color")
    corner: float = themed("corner")
    """The radius of its corners."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Widget.field_checks,
        "size": checks.optional(width_and_height),
        "color": themed_color,
        "corner": or_themed(checks.number(0)),
    }


def picture_of(name: str, value: Any) -> Texture:
    if isinstance(value, str | os.PathLike):
        return Texture.load(value)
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
        "picture": picture_of,
        "size": checks.optional(width_and_height),
        "color": checks.rgba,
    }


@dataclass(eq=False)
class Bar(Widget):
    """A meter that fills from the left."""

    value: float = 1.0
    """Empty at 0 or less, and full at 1 or more."""
    _: KW_ONLY
    size: checks.VectorField = checks.VectorField((240.0, 18.0))
    color: checks.Color = themed("accent")
    background: checks.Color = themed("panel_color")

    field_checks: ClassVar[dict[str, checks.Check]] = {
        **Widget.field_checks,
        "value": checks.number(),
        "size": width_and_height,
        **dict.fromkeys(("color", "background"), themed_color),
    }
