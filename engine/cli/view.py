"""`gnomon view`."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar, get_args

from engine import (
    PRESETS,
    AmbientOcclusion,
    Animator,
    App,
    Camera,
    FlyCamera,
    GnomonError,
    LightSource,
    Name,
    OrbitCamera,
    ProxyMesh,
    ShadowMaps,
    ShadowVolumes,
    Text,
    Transform,
    preset_name,
)
from engine.assets.files import Stamp, stamp
from engine.assets.reading import read
from engine.cli.staging import add_what_is_missing, apply_options, load_files, model_box, with_fields
from engine.components.graphics import VIEWS
from engine.geometry.arrays import length
from engine.shadows.settings import Counting, Extrusion

T = TypeVar("T")

_RELOAD_SECONDS = 0.5
_HELP = """T technique   L light   V view   X extrusion   Z counting   K filter width
O occlusion   P proxies   N next clip   Space pause   F orbit or fly (WASD, Q, E)
Drag to turn, wheel to zoom   Shift reverses   F3 statistics   H help   Esc quit"""


def run(options: Namespace) -> None:
    with App(f"{options.files[0].name} - Gnomon", options.size) as app:
        Viewer(app, options)
        app.run()


class Viewer:
    def __init__(self, app: App, options: Namespace) -> None:
        self._app, self._options, self._news = app, options, ""
        self._loaded = load_files(app, options)
        self._stamps = self._stamps_as_loaded()
        self._box = model_box(app)
        self._loaded += add_what_is_missing(app)
        apply_options(app, options)
        self._eye = self._own_camera()
        self._play(options.clip)
        app.spawn(status := Text(anchor="top_left", offset=(14, 10), size=17, width=1240))
        app.spawn(help := Text(_HELP, anchor="bottom_left", offset=(14, -10), size=17))
        self._status = status
        self._keys: dict[str, Callable[[], object]] = {
            "t": self._next_technique,
            "l": self._next_light,
            "v": lambda: setattr(app.graphics, "view", self._next(VIEWS, app.graphics.view)),
            "x": lambda: self._next_field("extrusion", get_args(Extrusion)),
            "z": lambda: self._next_field("counting", get_args(Counting)),
            "k": lambda: self._next_field("width", (None, 1, 3, 5, 7, 9)),
            "o": self._toggle_occlusion,
            "p": self._toggle_proxies,
            "n": lambda: self._play(self._next([None, *self._clips], self._clip)),
            "space": lambda: setattr(app.time, "paused", not app.time.paused),
            "f": self._toggle_flying,
            "f3": lambda: setattr(app, "show_stats", not app.show_stats),
            "h": lambda: setattr(help, "visible", not help.visible),
            "escape": app.quit,
        }
        app.on_update(self._update, when_paused=True)
        app.every(_RELOAD_SECONDS, self._reload_if_changed, when_paused=True)

    def _own_camera(self) -> int:
        """A free copy of the chosen camera, which outlives a reload. It orbits what lies ahead of it."""
        app, chosen = self._app, self._app.camera or 0
        pose, lens = app.get(chosen, Transform).world_matrix, app.get(chosen, Camera)
        position, forward = pose[:3, 3], -pose[:3, 2] / length(pose[:3, 2])
        ahead = max(float((self._box.mean(axis=0) - position) @ forward), 0.1 * self._size)
        self._orbit_distance = ahead
        target = position + forward * ahead
        app.camera = app.spawn(
            Transform(position).looking_at(target),
            Camera(lens.fov, lens.near, lens.far, lens.height),
            OrbitCamera(target),
        )
        return app.camera

    @property
    def _size(self) -> float:
        return float(length(self._box[1] - self._box[0])) or 1.0

    @property
    def _lights(self) -> list[LightSource]:
        """Those that the keys act on."""
        chosen = self._app.graphics.view_light
        return [light for entity, light in self._app.each(LightSource) if chosen in (None, entity)]

    @property
    def _clips(self) -> list[str]:
        return list(dict.fromkeys(name for _, animator in self._app.each(Animator) for name in animator.clips))

    def _next(self, choices: Sequence[T], present: T) -> T:
        step = -1 if self._app.input.held("shift") else 1
        return choices[(choices.index(present) + step) % len(choices)] if present in choices else choices[0]

    def _update(self, dt: float) -> None:
        for key, act in self._keys.items():
            if self._app.input.pressed(key):
                self._news = ""
                try:
                    act()
                except GnomonError as error:  # Such as wedges with XOR: say why, and carry on.
                    self._news = str(error)
        self._status.text = "\n".join(filter(None, [*self._describe(), self._news]))

    def _describe(self) -> list[str]:
        app, technique, chosen = self._app, self._lights[0].shadows, self._app.graphics.view_light
        name = app.get(chosen, Name).text if chosen and app.has(chosen, Name) else f"light {chosen}"
        lines = [f"{name if chosen else 'All lights'}: {preset_name(technique)}", f"View: {app.graphics.view}"]
        if isinstance(technique, ShadowVolumes):
            lines[0] += f", {technique.extrusion} extrusion, {technique.counting} counting"
        elif isinstance(technique, ShadowMaps) and technique.filter in ("pcf", "vsm"):
            lines[0] += f", {technique.kernel} texels wide"
        if clips := self._clips:
            first = max(clips.index(self._clip) - 2, 0) if self._clip in clips else 0
            shown = [f"[{clip}]" if clip == self._clip else clip for clip in clips[first : first + 6]]
            lines.append(f"{len(clips)} clips: " + "  ".join(shown) + ("  ..." if first + 6 < len(clips) else ""))
        return lines

    def _next_technique(self) -> None:
        self._options.shadows = self._next(list(PRESETS), preset_name(self._lights[0].shadows))
        for light in self._lights:
            light.shadows = PRESETS[self._options.shadows]

    def _next_light(self) -> None:
        graphics = self._app.graphics
        lit = [entity for entity, light in self._app.each(LightSource) if light.enabled]
        graphics.view_light = self._next([None, *lit], graphics.view_light)

    def _next_field(self, name: str, choices: Sequence[object]) -> None:
        value = self._next(choices, getattr(self._lights[0].shadows, name, None))
        for light in self._lights:
            light.shadows = with_fields(light.shadows, {name: value})

    def _toggle_occlusion(self) -> None:
        graphics, radius = self._app.graphics, self._options.ao or min(1.0, self._size / 10)
        graphics.ambient_occlusion = None if graphics.ambient_occlusion else AmbientOcclusion(radius=radius)

    def _toggle_proxies(self) -> None:
        for _, proxy in self._app.each(ProxyMesh):
            proxy.enabled = not proxy.enabled

    def _toggle_flying(self) -> None:
        app, eye = self._app, self._eye
        transform = app.get(eye, Transform)
        if app.has(eye, OrbitCamera):
            self._orbit_distance = float(length(transform.position - app.remove(eye, OrbitCamera).target))
            app.add(eye, FlyCamera(self._size / 5))
        else:
            app.remove(eye, FlyCamera)
            app.add(eye, OrbitCamera(transform.position + transform.forward * self._orbit_distance))

    def _play(self, clip: str | None) -> None:
        self._clip = clip
        for _, animator in self._app.each(Animator):
            if clip in animator.clips:
                animator.play(clip, fade=0.2)
            else:
                animator.stop(0.2)

    def _stamps_as_loaded(self) -> dict[Path, Stamp]:
        """Of the files, and of the textures and buffers that they name."""
        descriptions = (read(path, self._options.root) for path in self._options.files)
        return {path: then for description in descriptions for path, then in description.stamps.items()}

    def _reload_if_changed(self) -> None:
        """A file that is broken, or still being written, leaves the old one on show."""
        if (stamps := {path: stamp(path) for path in self._stamps}) == self._stamps:
            return
        app, self._stamps, technique = self._app, stamps, self._lights[0].shadows
        try:
            loaded = load_files(app, Namespace(**{**vars(self._options), "clip": None, "time": None}))
        except GnomonError as error:
            self._news = str(error)
            print(f"gnomon: {error}", file=sys.stderr)
            return
        for entity in self._loaded:
            app.destroy(entity)
        lens = app.remove(self._eye, Camera)  # Or the files would seem to have a camera, and get no ground.
        self._loaded = loaded + add_what_is_missing(app)
        app.add(self._eye, lens)
        app.graphics.view_light = None
        for _, light in app.each(LightSource) if self._options.shadows else ():
            light.shadows = technique
        self._play(self._clip)
        self._stamps, self._news = self._stamps_as_loaded(), "Reloaded"
