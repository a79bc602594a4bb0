"""The sun's way across the courtyard's sky."""

import math

from engine import App, LightSource, Transform, sunlight_color
from game_sample.showcase.courtyard import Courtyard

_DEGREES_A_SECOND = 6
_POLE = (0.23, 0.5, -0.85)
"""What the sun turns about: square to its first direction, so that the night is as long as the day."""


class Day:
    """Until it first runs, the courtyard keeps its painted evening."""

    def __init__(self, app: App, courtyard: Courtyard) -> None:
        self._app, self._sun, self._hills, self._speed = app, courtyard.lights["Sun"], courtyard.hills, 0
        app.on_update(self._run)

    @property
    def is_running(self) -> bool:
        return bool(self._speed)

    def switch(self, step: int) -> None:
        """Stop it, or start it forwards or backwards."""
        self._speed = 0 if self._speed else step * _DEGREES_A_SECOND
        self._app.graphics.sky.follows_sun = True

    def _run(self, dt: float) -> None:
        if self._speed:
            transform = self._app.get(self._sun, Transform)
            transform.rotate(_POLE, -self._speed * dt)
            elevation = math.degrees(math.asin(-transform.forward[1]))
            light = self._app.get(self._sun, LightSource)
            light.color = sunlight_color(elevation)
            light.intensity = 13 - 10 * min(max(elevation - 20, 0) / 30, 1)  # The exposure suits a low sun.
            self._hills.color = (min(max((elevation + 8) / 25, 0.03), 1),) * 3
