"""The viewer's traced picture. Tracing is too slow for every frame, so one is drawn and held over the scene."""

from engine import PRESETS, App, Image, LightSource, Transform
from engine.cli.view_labels import Labels
from engine.components.widgets import pixels_per_unit


class TracedStill:
    def __init__(self, app: App, eye: Transform, labels: Labels) -> None:
        self._app, self._eye, self._labels = app, eye, labels
        self._is_due = False
        self._entity: int | None = None
        self._seen_from: object = None

    @property
    def label(self) -> str:
        """Empty unless one is on its way or on show."""
        return "Tracing..." if self._is_due else "Traced still: G goes back" if self._entity else ""

    def toggle(self) -> None:
        """It is traced in the next `update`, so that a frame with the label comes first."""
        was_on = bool(self.label)
        self.dismiss()
        self._is_due = not was_on

    def dismiss(self) -> None:
        if self._entity:
            self._app.destroy(self._entity)
        self._entity, self._is_due = None, False

    def update(self, lights: list[LightSource]) -> None:
        view = self._eye.matrix.round(9).tolist(), self._app.window_size
        if self._is_due:
            self._is_due, self._seen_from = False, view
            self._trace(lights)
        elif view != self._seen_from or self._app.input.scroll:
            self.dismiss()

    def _trace(self, lights: list[LightSource]) -> None:
        app, techniques, had_stats = self._app, [light.shadows for light in lights], self._app.show_stats
        self._labels.hide()
        app.show_stats = False
        for light in lights:
            light.shadows = PRESETS["traced"]
        try:
            pixels = app.screenshot()
        finally:
            app.show_stats = had_stats
            for light, technique in zip(lights, techniques, strict=True):
                light.shadows = technique
        size = [side / pixels_per_unit(app.window_size) for side in app.window_size]
        self._entity = app.spawn(Image(pixels, size=size, layer=-1))
