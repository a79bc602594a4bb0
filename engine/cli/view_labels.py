"""What the viewer writes over the picture."""

from engine import App, Text
from engine.components.widgets import pixels_per_unit

_HELP = """T technique   G trace a still   L light   V view   X extrusion   Z counting
K filter width   O occlusion   P proxies   N next clip   Space pause
Drag to turn   Wheel to zoom   R reframe   F orbit or fly (WASD, Q, E)
Shift reverses   F3 statistics   H help   Esc quit"""
_SIZE, _LEAST_PIXELS = 17, 13
_DARK, _RED = "#101218d8", "#b3201ef2"


class Labels:
    """The state at the top, and at the bottom a problem or else the keys."""

    def __init__(self, app: App) -> None:
        self._app, self.wants_help = app, True
        self._status = Text(anchor="top_left", background=_DARK, shadow=False)
        self._help = Text(_HELP, anchor="bottom_left", background=_DARK, shadow=False)
        self._problem = Text(anchor="bottom_left", background=_RED, shadow=False, bold=True)
        self._texts = self._status, self._help, self._problem
        for text in self._texts:
            app.spawn(text)

    def show(self, status: list[str], problem: str) -> None:
        window = self._app.window_size
        scale = pixels_per_unit(window)
        size = min(max(_SIZE, _LEAST_PIXELS / scale), 400)
        for text in self._texts:
            text.size, text.width = size, max(window[0] / scale - 2 * size, size)
            text.offset = 0.8 * size, (0.8 if text is self._status else -0.8) * size
        self._status.text, self._problem.text = "\n".join(filter(None, status)), problem
        self._status.visible, self._problem.visible = True, bool(problem)
        self._help.visible = self.wants_help and not problem

    def hide(self) -> None:
        """Until the next `show`."""
        for text in self._texts:
            text.visible = False
