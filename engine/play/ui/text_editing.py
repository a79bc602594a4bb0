"""Edits a text field, by keys or by gamepad."""

import string
import unicodedata

from engine.components.input import Input
from engine.components.input_state import Stroke
from engine.components.widget_controls import TextField
from engine.components.widgets import Area
from engine.core.callbacks import call
from engine.play.ui.arrangement import Arrangement, value_area

_WHEEL = string.ascii_uppercase + string.ascii_lowercase + string.digits + "-_. "
"""The letters that a gamepad turns through."""
_TURNS = {"pad_up": 1, "left_stick_up": 1, "pad_down": -1, "left_stick_down": -1}
_AS_KEYS = {"pad_left": "backspace", "left_stick_left": "backspace", "pad_a": "enter", "pad_b": "escape"}


def text_start(arrangement: Arrangement, field: TextField, area: Area) -> float:
    """The x of its first letter, which is moved left to keep the caret in view."""
    part, size = value_area(field, area), arrangement.label_size(field)
    caret = arrangement.line(field.value[: field._ends()[1]], size).width if field.editing else 0
    return part.left + size / 2 - max(caret - (part.width - size), 0)


class TextEditor:
    """Has one field, for as long as that is `editing`."""

    def __init__(self, field: TextField, controls: Input) -> None:
        self.field, self._input, self._original = field, controls, field.value

    def finish(self) -> None:
        self.field.editing, self.field._selection = False, None

    def point(self, x: float, arrangement: Arrangement, area: Area, extend: bool) -> None:
        """Put the caret as near as it can be."""
        field = self.field
        x, size = x - text_start(arrangement, field, area), arrangement.label_size(field)
        ends = range(len(field.value) + 1)
        self._move(min(ends, key=lambda end: abs(arrangement.line(field.value[:end], size).width - x)), extend)

    def strike(self, stroke: Stroke) -> None:
        field, key = self.field, _AS_KEYS.get(stroke.control, stroke.control)
        value, caret, (start, end) = field.value, field._ends()[1], sorted(field._ends())
        if stroke.text:
            self._replace(start, end, stroke.text)
        elif key in ("left", "right"):
            edge = start if key == "left" else end
            beside = _beside(value, caret, -1 if key == "left" else 1, stroke.shortcut)
            self._move(edge if start < end and not stroke.shift else beside, stroke.shift)
        elif key in ("home", "end"):
            self._move(0 if key == "home" else len(value), stroke.shift)
        elif key in ("backspace", "delete"):
            if start == end:
                start, end = sorted((caret, _beside(value, caret, 1 if key == "delete" else -1, stroke.shortcut)))
            self._replace(start, end, "")
        elif key in _TURNS:
            turned = (_WHEEL.find(value[caret - 1]) + _TURNS[key]) % len(_WHEEL) if caret else 0
            self._replace(max(caret - 1, 0), caret, _WHEEL[turned])
        elif key in ("pad_right", "left_stick_right"):
            self._replace(caret, caret, "a" if value else "A")
        elif key in ("enter", "escape", "tab"):
            if key == "escape":
                self._set(self._original)
            self.finish()
            if key == "enter" and field.on_submit:
                call(field.on_submit, field.value)
        elif stroke.shortcut:
            # A shortcut goes by the letter on the key, or by its place where the layout has no Latin letters.
            letter = self._input._label_of(key).lower()
            self._shortcut(letter if letter.isascii() else key, start, end)

    def _shortcut(self, letter: str, start: int, end: int) -> None:
        if letter == "a":
            self.field._selection = 0, len(self.field.value)
        elif letter == "v":
            self._replace(start, end, " ".join(self._input.clipboard.splitlines()))
        elif letter in ("c", "x") and start < end:
            self._input.clipboard = self.field.value[start:end]
            if letter == "x":
                self._replace(start, end, "")

    def _move(self, caret: int, extend: bool) -> None:
        self.field._selection = self.field._ends()[0] if extend else caret, caret

    def _replace(self, start: int, end: int, text: str) -> None:
        field = self.field
        before, after = field.value[:start], field.value[end:]
        text = "".join(one for one in text[: 4 * field.max_length] if unicodedata.category(one) not in ("Cc", "Cs"))
        head = unicodedata.normalize("NFC", before + text)[: max(field.max_length - len(after), len(before))]
        field._selection = len(head), len(head)
        self._set(head + after)

    def _set(self, value: str) -> None:
        if value != self.field.value:
            self.field.value = value
            if self.field.on_change:
                call(self.field.on_change, value)


def _beside(text: str, caret: int, way: int, by_word: bool) -> int:
    """The next place for the caret. It never parts a letter from its marks."""
    while 0 < (caret := min(max(caret + way, 0), len(text))) < len(text):
        starts_word = text[caret - 1].isspace() and not text[caret].isspace()
        if starts_word if by_word else unicodedata.category(text[caret])[0] != "M":
            break
    return caret
