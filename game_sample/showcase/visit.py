"""Walking through the courtyard, and the keys that change its shadows."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from engine import (
    PRESETS,
    VIEWS,
    AmbientOcclusion,
    App,
    Camera,
    FirstPersonCamera,
    LightSource,
    Panel,
    ProxyMesh,
    Text,
    TracedShadows,
    Transform,
    preset_name,
)
from game_sample.controls import movement_label
from game_sample.quality import Quality
from game_sample.showcase import hall
from game_sample.showcase.courtyard import HALF_WIDTH, OBSTACLES, build_courtyard
from game_sample.showcase.day import Day

T = TypeVar("T")

TECHNIQUES = [name for name, technique in PRESETS.items() if not isinstance(technique, TracedShadows)]
"""All that are fast enough to walk through."""
_SPEED, _SHOULDERS = 3.5, 0.45
_FLOORS = np.array([
    [(-HALF_WIDTH, -HALF_WIDTH), (HALF_WIDTH, HALF_WIDTH)],
    [(hall.DOOR_X - hall.DOOR_ARCH, HALF_WIDTH - 1), (hall.DOOR_X + hall.DOOR_ARCH, hall.NORTH + 1)],
    [(hall.WEST, hall.NORTH), (hall.EAST, hall.SOUTH)],
])  # fmt: skip
"""The least and the most (x, z) of the courtyard, the doorway and the hall."""


def _after(choices: Sequence[T], present: T, step: int) -> T:
    return choices[(choices.index(present) + step) % len(choices)]


class Visit:
    """The showcase's scene."""

    def __init__(self, app: App, quality: Quality) -> None:
        self._app, self._quality = app, quality
        self.courtyard = build_courtyard(app)
        self.day = Day(app, self.courtyard)
        self._proxy = app.get(self.courtyard.statue, ProxyMesh)
        self.visitor = app.spawn(Transform((6, 0, 4)))
        self._eyes = FirstPersonCamera(self.visitor, yaw=62, pitch=-9, height=1.9, speed=0)
        app.spawn(Camera(fov=60), self._eyes)
        self._panel = Panel((350, 341), anchor="top_left", offset=(12, 12), color=(0, 0, 0.01, 0.6))
        self._keys = Text(anchor="top_left", offset=(26, 22), size=17, color="#f2b84b", bold=True)
        self.help = Text(anchor="top_left", offset=(100, 22), size=17)
        for widget in (self._panel, self._keys, self.help):
            app.spawn(widget)
        quality.apply()
        app.on_update(self._walk)
        app.on_update(self._answer_keys)

    def _walk(self, dt: float) -> None:
        """No `Character` is used, so that the showcase runs where the physics library cannot be installed."""
        controls, transform = self._app.input, self._app.get(self.visitor, Transform)
        stride = self._eyes.heading(controls.move) * _SPEED * (1 + controls.held("sprint")) * dt
        place = (transform.position + stride)[::2]
        for middle, radius in OBSTACLES:
            away = place - middle
            if 0 < (distance := float(np.linalg.norm(away))) < radius + _SHOULDERS:
                place = middle + away / distance * (radius + _SHOULDERS)
        inside = np.clip(place, _FLOORS[:, 0] + _SHOULDERS, _FLOORS[:, 1] - _SHOULDERS)
        transform.position[::2] = inside[np.linalg.norm(inside - place, axis=1).argmin()]

    def _answer_keys(self, dt: float) -> None:
        app, switches = self._app, self._switches()
        for key, (_, switch) in switches.items():
            if app.input.pressed(key):
                switch(-1 if app.input.held("shift") else 1)
        lines = {app.input.label(key): label for key, (label, _) in switches.items()}
        lines |= {"Shift": "Run, or switch backwards", "Mouse": f"Look; {movement_label(app)} walks"}
        lines[app.input.label("pause")] = "Menu"
        self._keys.text, self.help.text = "\n".join(lines), "\n".join(lines.values())

    def _switches(self) -> dict[str, tuple[str, Callable[[int], None]]]:
        """For each key, what it is set to, and a function that moves it a step on or back."""
        app, graphics, lights = self._app, self._app.graphics, self.courtyard.lights
        state = {True: "on", False: "off"}
        inspected = next((name for name, light in lights.items() if light == graphics.view_light), "any")
        return {
            **{str(number): self._technique_switch(name) for number, name in enumerate(lights, 1)},
            "t": (f"Run the day: {state[self.day.is_running]}", self.day.switch),
            "p": (f"Statue's proxy: {state[self._proxy.enabled]}", self._switch_proxy),
            "o": (f"Ambient occlusion: {state[graphics.ambient_occlusion is not None]}", self._switch_occlusion),
            "v": (f"View: {graphics.view}", self._switch_view),
            "l": (f"Light in that view: {inspected}", self._switch_inspected_light),
            "q": (self._quality.label, self._quality.choose_next),
            "f3": (f"Statistics: {state[app.show_stats]}", self._switch_statistics),
            "h": ("Hide this help", self._switch_help),
        }

    def _technique_switch(self, name: str) -> tuple[str, Callable[[int], None]]:
        light = self._app.get(self.courtyard.lights[name], LightSource)

        def switch(step: int) -> None:
            light.shadows = PRESETS[_after(TECHNIQUES, preset_name(light.shadows), step)]

        return f"{name} shadows: {preset_name(light.shadows)}", switch

    def _switch_proxy(self, step: int) -> None:
        self._proxy.enabled = not self._proxy.enabled

    def _switch_occlusion(self, step: int) -> None:
        graphics = self._app.graphics
        graphics.ambient_occlusion = None if graphics.ambient_occlusion else AmbientOcclusion()

    def _switch_view(self, step: int) -> None:
        graphics = self._app.graphics
        graphics.view = _after(VIEWS, graphics.view, step)

    def _switch_inspected_light(self, step: int) -> None:
        graphics = self._app.graphics
        graphics.view_light = _after([None, *self.courtyard.lights.values()], graphics.view_light, step)

    def _switch_statistics(self, step: int) -> None:
        self._app.show_stats = not self._app.show_stats

    def _switch_help(self, step: int) -> None:
        self._panel.visible = self._keys.visible = self.help.visible = not self.help.visible
