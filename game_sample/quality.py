"""How much the picture may cost. The rules do not depend on it: light queries are the same at every quality."""

import statistics
from dataclasses import dataclass

from engine import PRESETS, AmbientOcclusion, App, LightSource, Model


@dataclass
class SoftAtBest:
    """A component for a light whose shadows are soft when that can be afforded."""


@dataclass
class Beams:
    """A component for a light that shows in the air, from this quality up."""

    least_quality: str


@dataclass
class Sways:
    """A component for a model that this shader moves, when shadow maps can afford to be redrawn for it."""

    shader: str


@dataclass(frozen=True)
class _Preset:
    samples: int
    most_lines: int
    """The height in pixels beyond which the scene is drawn smaller than the window, and stretched."""
    shadow_detail: float
    bloom: float
    occlusion: bool
    soft_technique: str
    sky_shadows: bool
    sway: bool


_PRESETS = {
    "lowest": _Preset(1, 180, 0.25, 0.0, False, "map", sky_shadows=False, sway=False),
    "low": _Preset(1, 320, 0.5, 0.0, False, "map", sky_shadows=False, sway=False),
    "medium": _Preset(1, 720, 1.0, 0.5, False, "map", sky_shadows=True, sway=True),
    "high": _Preset(4, 2160, 1.0, 0.5, True, "pcss", sky_shadows=True, sway=True),
}
CHOICES = ("auto", *_PRESETS)
_SLOW_FRAME = 1 / 26
_SECONDS_JUDGED = 3.0


class Quality:
    """The player's choice. "auto" starts high, or low on a software renderer, and steps down while frames are slow."""

    def __init__(self, app: App, choice: str) -> None:
        self._app, self.choice = app, choice
        self._affordable = "low" if not app.headless and app.renderer.driver.is_software else "high"
        self._frame_times: list[float] = []
        with app.lasting():
            app.on_update(self._watch_frames, when_paused=True)

    @property
    def level(self) -> str:
        return self._affordable if self.choice == "auto" else self.choice

    @property
    def label(self) -> str:
        return f"Quality: auto ({self.level})" if self.choice == "auto" else f"Quality: {self.choice}"

    def choose_next(self, step: int) -> None:
        self.choice = CHOICES[(CHOICES.index(self.choice) + step) % len(CHOICES)]
        self.apply()

    def apply(self) -> None:
        """Call this once a scene is built."""
        preset, graphics = _PRESETS[self.level], self._app.graphics
        graphics.samples = preset.samples
        self._fit_resolution()
        graphics.shadow_detail, graphics.bloom = preset.shadow_detail, preset.bloom
        graphics.ambient_occlusion = AmbientOcclusion(radius=0.9) if preset.occlusion else None
        for _, light, _ in self._app.each(LightSource, SoftAtBest):
            light.shadows = PRESETS[preset.soft_technique]
        graphics.sky.shadows = preset.sky_shadows
        for entity, light in self._app.each(LightSource):  # Each light that shows in the air costs a pass.
            least = self._app.get(entity, Beams).least_quality if self._app.has(entity, Beams) else None
            light.scattering = float(least is not None and CHOICES.index(self.level) >= CHOICES.index(least))
        for _, model, sways in self._app.each(Model, Sways):
            model.material.shader = sways.shader if preset.sway else None
        self._frame_times.clear()

    def _fit_resolution(self) -> None:
        share = _PRESETS[self.level].most_lines / self._app.window_size[1]
        self._app.graphics.resolution = min(max(share, 0.1), 1)

    def _watch_frames(self, dt: float) -> None:
        self._fit_resolution()  # The window may have changed size.
        if self.choice != "auto" or self._affordable == "lowest":
            return
        self._frame_times.append(dt)
        if sum(self._frame_times) >= _SECONDS_JUDGED:
            # The median forgives the few frames in which a scene loads.
            if statistics.median(self._frame_times) > _SLOW_FRAME:
                self._affordable = CHOICES[CHOICES.index(self._affordable) - 1]
                self.apply()
            self._frame_times.clear()
