"""Moves a menu's selection from one control to the next."""

from engine.components.widget_groups import ScrollList
from engine.play.ui.arrangement import Placed


def neighbour(choices: dict[int, Placed], current: int, way: tuple[int, int]) -> int:
    """The nearest control that way, right and down, or else the furthest the other way. Sideways it keeps its row."""
    lists = list({outer.widget: outer for place in choices.values() for outer in place.lists}.values())
    here, ranked = choices[current], []
    y = _unrolled(here, lists)
    for index, place in choices.items():
        right, down = place.area.center[0] - here.area.center[0], _unrolled(place, lists) - y
        along, aside = (right * way[0], abs(down)) if way[0] else (down * way[1], abs(right))
        shares_row = abs(down) < (here.area.height + place.area.height) / 2 - 0.5
        if shares_row == bool(way[0]) and abs(along) > 0.5:
            ranked.append((along < 0, round(along), round(aside), index))
    return min(ranked)[-1] if ranked else current


def _unrolled(place: Placed, lists: list[Placed]) -> float:
    """The y of its middle if every list showed all of itself. Scrolled rows lie behind other controls."""
    y = place.area.center[1]
    for outer in lists:
        assert isinstance(outer.widget, ScrollList)
        if outer in place.lists:
            y += min(outer.widget.scroll * outer.area.height / outer.widget.height, outer.overflow)
            continue
        # The outermost list that they do not share stands for it, as its own row may be scrolled anywhere.
        stand_in = next((one for one in place.lists if one not in outer.lists), place)
        if stand_in.area.top >= outer.area.top + outer.area.height - 0.5:
            y += outer.overflow
    return y
