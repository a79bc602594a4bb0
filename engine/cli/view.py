"""`gnomon view`: what its keys do, and what it says of them."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeVar, get_args

from engine import (
    PRESETS,
    AmbientOcclusion,
    Animator,
    App,
    GnomonError,
    LightSource,
    Name,
    ProxyMesh,
    ShadowMaps,
    ShadowVolumes,
    UsageError,
    preset_name,
)
from engine.cli.staging import apply_options, what_the_view_lacks, with_fields
from engine.cli.view_camera import ViewCamera
from engine.cli.view_files import WatchedFiles
from engine.cli.view_labels import Labels
from engine.cli.view_still import TracedStill
from engine.components.graphics import VIEWS
from engine.components.techniques import Counting, Extrusion, Technique

T = TypeVar("T")

_RELOAD_SECONDS = 0.5
_LIVE_PRESETS = [name for name in PRESETS if name != "traced"]
_NO_PROXIES = "These files have no proxies: give a node the custom property proxy_triangles"


def run(options: Namespace) -> None:
    with App(f"{options.files[0].name} - Gnomon", options.size) as app:
        Viewer(app, options)
        app.run()


class Viewer:
    def __init__(self, app: App, options: Namespace) -> None:
        self._app, self._options = app, options
        self._news = self._problem = ""
        self._backwards = False
        self._proxies_on: bool | None = None
        """None leaves them as the files have them."""
        self._changed_lights: set[int] = set()
        self._files = WatchedFiles(app, options)
        apply_options(app, options)
        self._camera, labels = ViewCamera(app, self._files.box), Labels(app)
        self._labels, self._still = labels, TracedStill(app, self._camera.transform, labels)
        self._play(options.clip)
        self._keys: dict[str, Callable[[], object]] = {
            "t": self._next_technique,
            "g": self._still.toggle,
            "l": self._next_light,
            "v": lambda: setattr(app.graphics, "view", self._next(VIEWS, app.graphics.view)),
            "x": lambda: self._next_field("extrusion", get_args(Extrusion), _is_volume, "volume, blurred or wedge"),
            "z": lambda: self._next_field("counting", get_args(Counting), _is_volume, "volume, blurred or wedge"),
            "k": lambda: self._next_field("width", (None, 1, 3, 5, 7, 9), _has_width, "map or vsm"),
            "o": self._toggle_occlusion,
            "p": self._toggle_proxies,
            "n": self._next_clip,
            "space": lambda: setattr(app.time, "paused", not app.time.paused),
            "f": self._camera.toggle_flying,
            "r": self._camera.reframe,
            "f3": lambda: setattr(app, "show_stats", not app.show_stats),
            "h": lambda: setattr(labels, "wants_help", not labels.wants_help),
            "escape": app.quit,
        }
        app.on_update(self._update, when_paused=True)
        app.every(_RELOAD_SECONDS, self._reload_if_changed, when_paused=True)

    @property
    def _lights(self) -> dict[int, LightSource]:
        """Those that the keys act on."""
        chosen = self._app.graphics.view_light
        return {entity: light for entity, light in self._app.each(LightSource) if chosen in (None, entity)}

    @property
    def _technique(self) -> Technique | None:
        return next(iter(self._lights.values())).shadows

    @property
    def _clips(self) -> list[str]:
        return list(dict.fromkeys(name for _, animator in self._app.each(Animator) for name in animator.clips))

    @property
    def _has_proxies_on(self) -> bool:
        return any(proxy.enabled for _, proxy in self._app.each(ProxyMesh))

    def _next(self, choices: Sequence[T], present: T) -> T:
        step = -1 if self._backwards else 1
        return choices[(choices.index(present) + step) % len(choices)] if present in choices else choices[0]

    def _update(self, dt: float) -> None:
        self._camera.update()
        try:
            self._still.update(list(self._lights.values()))
            for key in filter(self._app.input.pressed, self._keys):
                self._answer(key)
        except GnomonError as error:  # Such as wedges with XOR: say why, and carry on.
            self._problem = str(error)
        self._labels.show([*self._describe(), self._news], self._problem or self._why_the_view_is_empty())

    def _answer(self, key: str) -> None:
        self._news = self._problem = ""
        self._backwards = self._app.input.pressed(key, holding="shift")
        if key not in ("g", "h", "f3"):
            self._still.dismiss()
        self._keys[key]()

    def _describe(self) -> list[str]:
        app, technique, chosen = self._app, self._technique, self._app.graphics.view_light
        name = app.get(chosen, Name).text if chosen and app.has(chosen, Name) else f"light {chosen}"
        shadows = preset_name(technique)
        if isinstance(technique, ShadowVolumes):
            shadows += f", {technique.extrusion} extrusion, {technique.counting} counting"
        elif isinstance(technique, ShadowMaps) and _has_width(technique):
            shadows += f", {technique.kernel} texels wide"
        states = (
            f"View: {app.graphics.view}",
            f"Occlusion: {'on' if app.graphics.ambient_occlusion else 'off'}",
            f"Proxies: {'on' if self._has_proxies_on else 'off' if app.count(ProxyMesh) else 'none'}",
            "Flying" if self._camera.flying else "Orbiting",
            "Paused" if app.time.paused else "Playing",
        )
        lines = [f"{name if chosen else 'All lights'}: {self._still.label or shadows}", "   ".join(states)]
        if clips := self._clips:
            first = max(clips.index(self._clip) - 2, 0) if self._clip in clips else 0
            shown = [f"[{clip}]" if clip == self._clip else clip for clip in clips[first : first + 6]]
            lines.append(f"Clips ({len(clips)}): " + "  ".join(shown) + ("  ..." if first + 6 < len(clips) else ""))
        return lines

    def _why_the_view_is_empty(self) -> str:
        app, view = self._app, self._app.graphics.view
        if lack := what_the_view_lacks(app):
            return f"This view shows {lack.subject}: T changes the technique, and L the light"
        if view == "atlas" and not any(isinstance(light.shadows, ShadowMaps) for _, light in app.each(LightSource)):
            return "This view shows shadow maps: T changes the technique"
        if view == "proxies" and not self._has_proxies_on:
            return "This view shows proxies: P turns them on" if app.count(ProxyMesh) else _NO_PROXIES
        return ""

    def _next_technique(self) -> None:
        technique = PRESETS[self._next(_LIVE_PRESETS, preset_name(self._technique))]
        self._set_techniques(dict.fromkeys(self._lights, technique))

    def _set_techniques(self, techniques: dict[int, Technique | None]) -> None:
        for entity, technique in techniques.items():
            self._app.get(entity, LightSource).shadows = technique
        self._changed_lights |= techniques.keys()

    def _next_light(self) -> None:
        graphics = self._app.graphics
        lit = [entity for entity, light in self._app.each(LightSource) if light.enabled]
        graphics.view_light = self._next([None, *lit], graphics.view_light)

    def _next_field(
        self, name: str, choices: Sequence[object], applies: Callable[[Technique | None], bool], presets: str
    ) -> None:
        techniques = {entity: light.shadows for entity, light in self._lights.items() if applies(light.shadows)}
        if not techniques:
            raise UsageError(f"'{preset_name(self._technique)}' has no {name} to change: press T for {presets}")
        value = self._next(choices, getattr(next(iter(techniques.values())), name))
        self._set_techniques({entity: with_fields(one, {name: value}) for entity, one in techniques.items()})

    def _toggle_occlusion(self) -> None:
        graphics, radius = self._app.graphics, self._options.ao or min(1.0, self._camera.size / 10)
        graphics.ambient_occlusion = None if graphics.ambient_occlusion else AmbientOcclusion(radius=radius)

    def _toggle_proxies(self) -> None:
        if not self._app.count(ProxyMesh):
            raise UsageError(_NO_PROXIES)
        self._switch_proxies(not self._has_proxies_on)

    def _switch_proxies(self, on: bool) -> None:
        self._proxies_on = on
        for _, proxy in self._app.each(ProxyMesh):
            proxy.enabled = on

    def _next_clip(self) -> None:
        if not self._clips:
            raise UsageError("These files have no clips")
        self._play(self._next([None, *self._clips], self._clip))

    def _play(self, clip: str | None) -> None:
        self._clip = clip
        for _, animator in self._app.each(Animator):
            if clip in animator.clips:
                animator.play(clip, fade=0.2)
            else:
                animator.stop(0.2)

    def _reload_if_changed(self) -> None:
        """What the keys and the options have chosen carries over to the new entities."""
        if not self._files.have_changed():
            return
        app, lights, usual = self._app, _lights_by_name(self._app), self._technique
        chosen = next((key for key, entity in lights.items() if entity == app.graphics.view_light), None)
        kept = {
            key: app.get(entity, LightSource).shadows
            for key, entity in lights.items()
            if self._options.shadows or entity in self._changed_lights
        }
        try:
            self._files.reload(self._camera.entity)
        except GnomonError as error:
            self._news, self._problem = "", str(error)
            print(f"gnomon: {error}", file=sys.stderr)
            return
        lights = _lights_by_name(app)
        is_still_lit = chosen in lights and app.get(lights[chosen], LightSource).enabled
        app.graphics.view_light = lights[chosen] if chosen and is_still_lit else None
        self._set_techniques(
            {lights[key]: kept.get(key, usual) for key in lights if key in kept or self._options.shadows}
        )
        if self._proxies_on is not None:
            self._switch_proxies(self._proxies_on)
        self._play(self._clip)
        self._camera.set_box(self._files.box)
        self._still.dismiss()
        self._news, self._problem = "Reloaded", ""


def _is_volume(technique: Technique | None) -> bool:
    return isinstance(technique, ShadowVolumes)


def _has_width(technique: Technique | None) -> bool:
    return isinstance(technique, ShadowMaps) and technique.filter in ("pcf", "vsm")


def _lights_by_name(app: App) -> dict[tuple[str, int], int]:
    """Each light's entity, by its name and its place among its namesakes."""
    lights, seen = {}, Counter[str]()
    for entity, _ in app.each(LightSource):
        name = app.get(entity, Name).text if app.has(entity, Name) else ""
        seen[name] += 1
        lights[name, seen[name]] = entity
    return lights
