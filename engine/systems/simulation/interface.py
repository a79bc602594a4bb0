"""Works buttons and menus. It needs no window, so scripted input works them too."""

from collections.abc import Callable

import esper
import numpy as np

from engine.components.input import Input
from engine.components.widgets import WIDGETS, Button, Menu
from engine.world.widget_journal import WidgetJournal
from engine.world.world import World


class InterfaceSystem(esper.Processor):
    """A press that it uses is hidden from the game."""

    def __init__(self, world: World, controls: Input, window_size: Callable[[], tuple[int, int]]) -> None:
        self._menus, self._buttons = world.all(Menu), _ButtonAreas(world)
        self._widgets = [world.all(kind) for kind in WIDGETS]
        self._input, self._window_size = controls, window_size
        self.pointed_at: Button | None = None
        """The button under the pointer, of those that are in no menu."""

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

    def process(self, dt: float) -> None:
        self.pointed_at = None
        menu = self.open_menu
        if menu or not self._input.captured:
            self.pointed_at = self._buttons.under(self._input.mouse, self._window_size, menu)
        if self.pointed_at and self._input.consume("mouse_left"):
            _click(self.pointed_at)
        elif menu:
            self._work(menu)

    def _work(self, menu: Menu) -> None:
        controls = self._input
        usable = [place for place, button in enumerate(menu.buttons) if button.visible and button.enabled]
        if usable:
            turn = controls.consume("menu_down") - controls.consume("menu_up")
            now = usable.index(menu.selected) if menu.selected in usable else 0
            if menu.selected != (selected := usable[(now + turn) % len(usable)]):  # Assigning has it laid out again.
                menu.selected = selected
            clicked, accepted = controls.consume("mouse_left"), controls.consume("menu_accept")
            # A pointer at rest must not take the selection back from the keyboard.
            if clicked or any(controls.mouse_motion):
                for button, area in menu.arrange(self._window_size())[1]:
                    if button.enabled and area.holds(*controls.mouse):
                        menu.selected, accepted = menu.buttons.index(button), accepted or clicked
            if accepted:
                _click(menu.buttons[menu.selected])
                return
        if menu.on_back and controls.consume("menu_back"):
            menu.on_back()


class _ButtonAreas:
    """Where the buttons that are in no menu lie, kept until one of them changes."""

    def __init__(self, world: World) -> None:
        self._journal = WidgetJournal(world.all(Button))
        self._window = 0, 0
        self._usable: list[Button] = []
        self._areas = np.zeros((0, 4))

    def under(
        self, pixel: tuple[float, float], window_size: Callable[[], tuple[int, int]], menu: Menu | None
    ) -> Button | None:
        """The topmost one there, unless it lies below the menu."""
        self._journal.update()
        if self._journal.changed or (self._usable and window_size() != self._window):
            self._measure(window_size())
        if not self._usable:
            return None
        within = pixel - self._areas[:, :2]
        hits = np.flatnonzero(((within >= 0) & (within < self._areas[:, 2:])).all(axis=1))
        button = self._usable[hits[-1]] if len(hits) else None
        return None if button and menu and button.layer < menu.layer else button

    def _measure(self, window: tuple[int, int]) -> None:
        buttons = sorted(self._journal.widgets.items(), key=lambda pair: (pair[1].layer, pair[0]))
        self._usable = [button for _, button in buttons if button.visible and button.enabled]
        self._areas = np.array([button.area(button.size, window) for button in self._usable])
        self._window = window
        self._journal.changed.clear()


def _click(button: Button) -> None:
    if button.on_click:
        button.on_click()
