"""Works buttons and menus. It needs no window, so scripted input works them too."""

from collections.abc import Callable

import esper

from engine.components.input import Input
from engine.components.widgets import WIDGETS, Button, Menu
from engine.world.world import World


class InterfaceSystem(esper.Processor):
    """A press that it uses is hidden from the game."""

    def __init__(self, world: World, controls: Input, window_size: Callable[[], tuple[int, int]]) -> None:
        self._menus, self._buttons = world.all(Menu), world.all(Button)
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
        if self._buttons and (menu or not self._input.captured):
            window = self._window_size()
            under = [
                (button.layer, entity)
                for entity, button in self._buttons.items()
                if button.visible and button.enabled and (not menu or button.layer >= menu.layer)
                if button.area(button.size, window).holds(*self._input.mouse)
            ]
            self.pointed_at = self._buttons[max(under)[1]] if under else None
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
            menu.selected = usable[(now + turn) % len(usable)]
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


def _click(button: Button) -> None:
    if button.on_click:
        button.on_click()
