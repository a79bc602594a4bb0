"""Works controls and menus. It needs no window, so scripted input works them too."""

from collections.abc import Callable
from typing import Any

import esper

from engine.components.control_names import GAMEPAD, MOUSE
from engine.components.input import Input
from engine.components.input_state import NOTHING, Stroke
from engine.components.widget_controls import Binding, Button, Choice, Control, Slider, TextField, Toggle
from engine.components.widget_groups import WIDGETS, Group, Menu, ScrollList, controls_in
from engine.components.widgets import Area, Widget
from engine.core.callbacks import call
from engine.play.ui.arrangement import SCROLL_BAR, Placed, Styling, scroll_thumb, slider_track, value_area
from engine.play.ui.hit_testing import HitTester
from engine.play.ui.selection import neighbour
from engine.play.ui.text_editing import TextEditor
from engine.world.world import World

_REPEAT_AFTER, _REPEAT_EVERY = 0.4, 0.05
"""Seconds, for a key that is held on a slider or in a text field. The system repeats letters."""
_REPEATING = {"left", "right", "backspace", "delete", *(one for one in GAMEPAD if one.endswith(("_up", "_down")))}
_NOTCH = 58
"""The units that the wheel scrolls by."""
_WAYS = {"menu_up": (0, -1), "menu_down": (0, 1), "menu_left": (-1, 0), "menu_right": (1, 0)}
_PAGES = {"pageup": -1, "pad_lb": -1, "pagedown": 1, "pad_rb": 1}


class InterfaceSystem(esper.Processor):
    """A press that it uses is hidden from the game."""

    def __init__(self, world: World, controls: Input, window_size: Callable[[], tuple[int, int]]) -> None:
        self.styling = Styling(controls)
        self._input, self._state = controls, controls._state
        self._hits = HitTester(world, self.styling, window_size)
        self._menus, self._widgets = world.all(Menu), [world.all(kind) for kind in WIDGETS]
        self._workable = [world.all(kind) for kind in WIDGETS if issubclass(kind, Control | Group)]
        self.pointed_at: Control | None = None
        """The control under the pointer, of those that are in no menu."""
        self._usable: dict[Widget, Placed] = {}
        self._dragged: Widget | None = None
        self._grip = 0.0
        """How far down its thumb a list's bar is held."""
        self._editor: TextEditor | None = None
        self._binding: Binding | None = None
        self._repeat: tuple[Stroke, Callable[[], object]] | None = None
        self._repeat_in = 0.0
        self._seen: object = None

    @property
    def has_widgets(self) -> bool:
        return any(self._widgets)

    @property
    def open_menu(self) -> Menu | None:
        """The one that listens."""
        if not self._menus:
            return None
        shown = [(menu.layer, entity) for entity, menu in self._menus.items() if menu.visible]
        return self._menus[max(shown)[1]] if shown else None

    def area_of(self, widget: Widget) -> Area | None:
        place = self._hits.find(widget)
        return place.outer if place else None

    def process(self, dt: float) -> None:
        if not (self._hits.worked or any(self._workable) or self._editor or self._binding):
            return
        self._hits.update()
        seen = self._hits.revision, self._input.captured
        has_changed, self._seen = seen != self._seen, seen
        if not (has_changed or self._repeat or self._state.now is not NOTHING):
            return
        menu = self.open_menu
        if has_changed:
            self._take_stock(menu)
        self._repeat_held(dt)
        if self._editor:
            self._edit(self._editor)
        if not self._point(menu) and menu and not self._editor:
            self._steer(menu)

    def _take_stock(self, menu: Menu | None) -> None:
        """Find what can be worked, and let go of what cannot."""
        self._usable = usable = {
            place.widget: place
            for places in self._hits.worked.values()
            if _listens(places[0].widget, menu)
            for place in places
            if place.overflow or (isinstance(place.widget, Control) and place.widget.enabled)
        }
        fields = [one for one in usable if isinstance(one, TextField) and one.editing]
        current = self._editor.field if self._editor else None
        if (newest := next((one for one in fields if one is not current), None)) or current not in fields:
            self._edit_in(newest)
            if menu and newest and newest in (listed := controls_in(menu)):
                _select(menu, listed.index(newest))
        if self._binding and (self._binding not in usable or self._input.rebinding != self._binding.action):
            if self._input.rebinding == self._binding.action:
                self._input.next_control(None)
            self._binding = None
        if menu and (choices := self._choices(menu)) and menu.selected not in choices:
            menu.selected = min(choices)

    def _choices(self, menu: Menu) -> dict[int, Placed]:
        return {index: self._usable[one] for index, one in enumerate(controls_in(menu)) if one in self._usable}

    def _hold(self, stroke: Stroke, again: Callable[[], object]) -> None:
        self._repeat, self._repeat_in = (stroke, again), _REPEAT_AFTER

    def _repeat_held(self, dt: float) -> None:
        if self._repeat and (self._state.now.strokes or not self._state.is_down(self._repeat[0].control)):
            self._repeat = None
        if self._repeat:
            self._repeat_in -= dt
            if self._repeat_in <= 0:
                self._repeat_in = _REPEAT_EVERY
                self._repeat[1]()

    # Text

    def _edit_in(self, field: TextField | None) -> None:
        if self._editor and self._editor.field is not field:
            self._editor.finish()
            self._editor = self._repeat = None
        if field and not self._editor:
            self._editor, field.editing = TextEditor(field, self._input), True

    def _edit(self, editor: TextEditor) -> None:
        strokes = [stroke for stroke in self._state.now.strokes if stroke.control not in MOUSE]
        if strokes:
            self._state.hide(stroke.control for stroke in strokes)
        for stroke in strokes:
            if editor.field.editing:
                editor.strike(stroke)
        if not editor.field.editing:
            self._edit_in(None)
        elif strokes and strokes[-1].control in _REPEATING:
            self._hold(strokes[-1], lambda: editor.strike(strokes[-1]))

    # The mouse

    def _point(self, menu: Menu | None) -> bool:
        """Whether it clicked a control."""
        controls, self.pointed_at = self._input, None
        if controls.captured and not menu:
            return False
        if not self._state.is_down("mouse_left") or self._dragged not in self._usable:
            self._dragged = None
        elif self._dragged and not controls.pressed("mouse_left"):
            if any(controls.mouse_motion):
                self._drag(self._usable[self._dragged], is_new=False)
            if not menu and isinstance(self._dragged, Control):
                self.pointed_at = self._dragged
            return False
        root, places = self._hits.under(*controls.mouse) or (None, [])
        is_on_widget = root is not None and _listens(root, menu)
        usable = [place for place in places if place.widget in self._usable]
        clicked = controls.consume("mouse_left") if is_on_widget or menu else controls.pressed("mouse_left")
        if controls.scroll and (scrolled := next((place for place in usable if place.overflow), None)):
            self._scroll(scrolled, -controls.scroll * _NOTCH * self._hits.arrangement.scale)
            self._state.consume_wheel()
        widget = usable[0].widget if usable else None
        if isinstance(widget, Control):
            if not isinstance(root, Menu):
                self.pointed_at = widget
            # A pointer at rest must not take the selection back from the keyboard.
            elif clicked or (any(controls.mouse_motion) and not (self._editor or controls.rebinding)):
                _select(root, controls_in(root).index(widget))
        if clicked:
            self._edit_in(widget if isinstance(widget, TextField) else None)
            if usable:
                self._click(usable[0])
        return clicked and bool(usable)

    def _click(self, place: Placed) -> None:
        widget, area, (x, y) = place.widget, place.area, self._input.mouse
        if isinstance(widget, Choice):
            part = value_area(widget, area)
            _adjust(widget, -1 if part.left - area.height / 2 <= x < part.left + part.width / 3 else 1)
        elif isinstance(widget, ScrollList):
            scale = self._hits.arrangement.scale
            if x >= area.left + area.width - SCROLL_BAR * scale:
                thumb = scroll_thumb(place, widget.scroll * scale, scale)
                self._grip = y - thumb.top if 0 <= y - thumb.top <= thumb.height else thumb.height / 2
                self._drag(place, is_new=True)
        elif isinstance(widget, Slider | TextField):
            if x >= value_area(widget, area).left - area.height / 4:
                self._drag(place, is_new=True)
        else:
            self._activate(widget)

    def _drag(self, place: Placed, is_new: bool) -> None:
        widget, arrangement, (x, y) = place.widget, self._hits.arrangement, self._input.mouse
        self._dragged = widget
        if isinstance(widget, Slider):
            track, (least, most) = slider_track(widget, place.area), widget.range
            _slide(widget, least + (most - least) * (x - track.left) / max(track.width, 1e-6))
        elif isinstance(widget, ScrollList):
            travel = place.area.height - scroll_thumb(place, 0, arrangement.scale).height
            share = min(max((y - self._grip - place.area.top) / travel, 0), 1)
            widget.scroll = share * place.overflow / arrangement.scale
        elif self._editor:
            self._editor.point(x, arrangement, place.area, extend=not is_new)

    def _scroll(self, place: Placed, pixels: float) -> float:
        """Returns how far it went."""
        assert isinstance(place.widget, ScrollList)
        scale = self._hits.arrangement.scale
        before = min(place.widget.scroll * scale, place.overflow)
        after = min(max(before + pixels, 0), place.overflow)
        place.widget.scroll = after / scale
        return after - before

    # Keys and gamepads

    def _steer(self, menu: Menu) -> None:
        controls = self._input
        if not self._state.now.pressed:
            return
        lists = [place for place in self._usable.values() if place.overflow]
        if choices := self._choices(menu):
            for action, way in _WAYS.items():
                if controls.pressed(action):
                    self._go(menu, choices, action, way)
            place = choices.get(menu.selected) or choices[min(choices)]
            lists = [*place.lists[-1:], *lists]
            if controls.consume("menu_accept"):
                self._activate(place.widget)
                return
        for control, way_down in _PAGES.items() if lists else ():
            if controls.consume(control):
                self._scroll(lists[0], 0.9 * way_down * lists[0].area.height)
        if menu.on_back and controls.consume("menu_back"):
            call(menu.on_back)

    def _go(self, menu: Menu, choices: dict[int, Placed], action: str, way: tuple[int, int]) -> None:
        current = menu.selected if menu.selected in choices else min(choices)
        widget = choices[current].widget
        if way[0] and isinstance(widget, Slider | Choice):
            if isinstance(widget, Slider):
                stroke = Stroke(min(self._state.now.pressed.intersection(self._input.controls(action))))
                self._hold(stroke, lambda: _adjust(widget, way[0]) if widget in self._usable else None)
            self._input.consume(action)
            _adjust(widget, way[0])
        elif (found := neighbour(choices, current, way)) != current or way[1]:
            self._input.consume(action)
            _select(menu, found)
            _, top, _, height = choices[found].area
            for outer in reversed(choices[found].lists):
                below = top + height - outer.area.top - outer.area.height
                top -= self._scroll(outer, min(top - outer.area.top, max(below, 0)))

    def _activate(self, widget: Widget) -> None:
        match widget:
            case Button() if widget.on_click:
                call(widget.on_click)
            case Toggle():
                _change(widget, not widget.value)
            case Choice():
                _adjust(widget, 1)
            case TextField():
                self._edit_in(widget)
            case Binding():
                self._input.rebind(widget.action, widget.on_change)
                self._binding = widget


def _listens(root: Widget, menu: Menu | None) -> bool:
    return menu is None or root is menu or (not isinstance(root, Menu) and root.layer >= menu.layer)


def _select(menu: Menu, index: int) -> None:
    if menu.selected != index:  # Assigning has it laid out again.
        menu.selected = index


def _adjust(widget: Slider | Choice, way: int) -> None:
    if isinstance(widget, Choice):
        _change(widget, widget.options[(widget.options.index(widget.value) + way) % len(widget.options)])
    else:
        _slide(widget, widget.value + way * (widget.step or (widget.range[1] - widget.range[0]) / 20))


def _slide(slider: Slider, value: float) -> None:
    least, most = slider.range
    if slider.step:
        value = least + round((value - least) / slider.step) * slider.step
    _change(slider, min(max(round(value, 12), least), most))


def _change(widget: Slider | Toggle | Choice, value: Any) -> None:
    if value != widget.value:
        widget.value = value
        if widget.on_change:
            call(widget.on_change, value)
