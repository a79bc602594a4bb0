"""The look of the whole interface: `App.theme`."""

import itertools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from engine.assets.fonts import is_font_file, open_font
from engine.core import checks, srgb
from engine.core.errors import UsageError, shown
from engine.core.watched import Checked

T = TypeVar("T")

# As numbers, because colours that are written as text bring in Pillow.
_AMBER = tuple(srgb.decoded(channel / 255) for channel in (0xF2, 0xB8, 0x4B))
_SLATE = (*(srgb.decoded(channel / 255) for channel in (0x1C, 0x22, 0x30)), 0xE6 / 255)

_revisions = itertools.count(1)
_text, _length = checks.instance(str), checks.number(0)
font_size = checks.number(most=400, above=0)


def font_or_file(name: str, value: Any) -> str:
    is_path = isinstance(value, os.PathLike)
    font: str = _text(name, os.fspath(value) if is_path else value)
    if not is_font_file(font):
        if is_path or Path(font).name != font or font.lower().endswith((".woff", ".woff2")):
            raise UsageError(f"{name} must be a .ttf, .otf or .ttc file if it is a path, not {shown(value)}")
        return font
    open_font(font, 12)
    return str(Path(font).absolute())


def width_and_height(name: str, value: Any) -> tuple[float, ...]:
    return checks.WholeVector(_length(name, side) for side in checks.vector(name, value, 2))


@dataclass(kw_only=True, eq=False)
class Theme(Checked):
    """The font, colours and sizes of every widget that was not given its own. A change shows at once."""

    font: str | os.PathLike[str] | None = None
    """The name of an installed font, or the path of a TTF or OTF file; None for the system's sans serif."""
    text_size: float = 24.0
    """Of a `Text`. The words on controls grow with it."""
    title_size: float = 52.0
    text_color: checks.Color = (1.0, 1.0, 1.0, 1.0)
    accent: checks.Color = _AMBER
    """Of what is selected, and of what fills a bar or a slider."""
    control_color: checks.Color = _SLATE
    panel_color: checks.Color = (0.0, 0.0, 0.0, 0.6)
    """Of panels, and behind bars."""
    button_size: checks.VectorField = checks.VectorField((320.0, 52.0))
    setting_size: checks.VectorField = checks.VectorField((560.0, 46.0))
    """Of sliders, toggles, choices, text fields and bindings."""
    corner: float = 8.0
    gap: float = 12.0
    """Between the widgets of a group."""

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "font": checks.optional(font_or_file),
        **dict.fromkeys(("text_size", "title_size"), font_size),
        **dict.fromkeys(("text_color", "accent", "control_color", "panel_color"), checks.rgba),
        **dict.fromkeys(("button_size", "setting_size"), width_and_height),
        **dict.fromkeys(("corner", "gap"), _length),
    }

    def __post_init__(self) -> None:
        self._revision = next(_revisions)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        self.__dict__["_revision"] = next(_revisions)

    def _of(self, value: T) -> T:
        """What a widget's field stands for."""
        field: Any = value
        resolved: T = self.__dict__[field.part] if type(value) in _THEMED_TYPES else value
        return resolved


DEFAULT_THEME = Theme()


class _Themed:
    """A field's default. It reads as the default theme's value, so it can be tweened, and is drawn as the app's."""

    part: str


class _ThemedNumber(_Themed, float):
    pass


class _ThemedVector(_Themed, checks.WholeVector):
    pass


_THEMED_TYPES = frozenset((_ThemedNumber, _ThemedVector))


def themed(part: str) -> Any:
    """The default of a field that follows that field of the theme."""
    plain = getattr(DEFAULT_THEME, part)
    value = _ThemedNumber(plain) if isinstance(plain, float) else _ThemedVector(plain)
    vars(value)["part"] = part
    return value


def or_themed(check: checks.Check) -> checks.Check:
    return lambda name, value: value if isinstance(value, _Themed) else check(name, value)
