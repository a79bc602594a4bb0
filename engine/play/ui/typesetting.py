"""Breaks text into lines and measures it. It needs no OpenGL."""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from engine.play.ui.fonts import Font, Fonts, Run

_SPACES, _LINE_ENDS = " \t\u200b", "\n\r\u2028\u2029"
_BREAKS = frozenset((*_SPACES, *_LINE_ENDS, "\r\n"))
# Each digit is a run of its own, so a number that keeps changing is never shaped. A keycap's marks stay with theirs.
_RUNS = re.compile(f"[^0-9{_SPACES}{_LINE_ENDS}]+|[0-9][\ufe0f\u20e3]*|\r\n|.", re.DOTALL)

_Line: TypeAlias = "tuple[list[tuple[Run, int]], int]"
"""Its runs, each with its x, and its width."""


class Style(NamedTuple):
    """How text is set. Its measures are in pixels."""

    size: int
    pivot: tuple[float, float] = (0.5, 0.5)
    """The point that it is placed by, as shares of its width and height. Lines are aligned to it."""
    bold: bool = False
    font: str | None = None
    width: float = math.inf
    """Lines are broken at spaces to be narrower."""
    tab: float = 50


class Paragraph(NamedTuple):
    """Text that has been set."""

    runs: list[tuple[Run, int, int]]
    """Each with the x and y of its baseline's start, from the pivot and before the zoom."""
    zoom: float
    width: float
    height: float


def typeset(text: str, style: Style, fonts: Fonts) -> Paragraph:
    size, (across, down), bold, name, width, tab = style
    font, zoom = fonts.find(name, size, bold)
    lines = _broken(text, font, width / zoom, max(round(tab / zoom), 1))
    line_height = font.ascent + font.descent
    height = line_height * len(lines)
    # A single line looks centred if only some of its descent counts.
    above = font.ascent // 2 + -(-font.descent // 4) if down == 0.5 and len(lines) == 1 else int(down * height)
    runs, y, widest = [], font.ascent - above, 0
    for line, length in lines:
        left = math.floor(-across * length)
        runs += [(run, left + x, y) for run, x in line]
        y, widest = y + line_height, max(widest, length)
    return Paragraph(runs, zoom, widest * zoom, height * zoom)


def _broken(text: str, font: Font, width: float, tab: int) -> list[_Line]:
    """Spaces before a break take no room. A word that is too long for a line sticks out."""
    lines: list[_Line] = []
    line: list[tuple[Run, int]] = []
    pen = end = 0
    # Where the line would break: how many runs stay, where they end, and where the next word starts.
    staying = staying_end = word_start = 0
    for part in _RUNS.findall(text):
        if part not in _BREAKS:
            line.append((run := font[part], pen))
            pen = end = pen + run.advance
            if pen >= width and staying:
                lines.append((line[:staying], staying_end))
                line = [(run, x - word_start) for run, x in line[staying:]]
                pen, end, staying = pen - word_start, end - word_start, 0
        elif part in _SPACES:
            pen += font[part].advance if part == " " else tab - pen % tab if part == "\t" else 0
            staying, staying_end, word_start = len(line), end, pen
        else:
            lines.append((line, end))
            line, pen, end, staying = [], 0, 0, 0
    lines.append((line, pen))
    return lines
