"""The front door: a world, a loop and a picture."""

from __future__ import annotations

import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from typing import TYPE_CHECKING, Self

import numpy as np

from engine.components.body import Hit
from engine.components.camera import Camera
from engine.components.graphics import Graphics
from engine.components.layers import LayerNames
from engine.components.theme import Theme
from engine.components.transform import Transform
from engine.components.widgets import Area, Widget
from engine.core import checks
from engine.core.callbacks import call, check_function
from engine.core.errors import GraphicsError, UsageError
from engine.core.triples import triple
from engine.geometry.arrays import Floats, Pixels
from engine.play.app_entities import AppEntities, Path
from engine.play.app_schedule import AppSchedule
from engine.play.loop import Loop
from engine.play.mistakes import check_setting
from engine.play.screen import Screen
from engine.render.renderer import Renderer
from engine.render.views import PlacedView, RenderSettings, camera_at, main_camera
from engine.world.world import World

if TYPE_CHECKING:
    from engine.play.devices import Devices

_LONGEST_FRAME = 0.25
"""Seconds. A slower frame slows the game, instead of calling for ever more fixed steps."""
_seconds = checks.number(0)
_FIELD_CHECKS = {
    "title": checks.instance(str),
    "graphics": checks.instance(Graphics),
    "camera": checks.optional(checks.entity),
    **dict.fromkeys(("headless", "fullscreen", "vsync"), checks.flag),
}


class App(AppSchedule, AppEntities):
    """A game: its entities, its systems and its window. It takes over the current esper world, unless that is in use.

    Args:
        title: the window's.
        size: the window's or the picture's width and height, in pixels.
        headless: open no window. `step` then only simulates, and `screenshot` draws.
        fullscreen: fill the screen. Like `vsync`, it can be changed later.
        vsync: wait for the screen between frames.
    """

    def __init__(
        self,
        title: str = "Gnomon",
        size: tuple[int, int] = (1280, 720),
        headless: bool = False,
        *,
        fullscreen: bool = False,
        vsync: bool = True,
    ) -> None:
        self._trial_frames = _trial_frames()
        self._devices: Devices | None = None
        self.title: str = title
        self.size = size
        self.headless: bool = checks.flag("headless", headless) or self._trial_frames is not None
        self.fullscreen: bool = fullscreen
        self.vsync: bool = vsync
        self.world = World()
        self._settings = RenderSettings()
        self._loop = Loop(self.world, lambda: self.window_size, self._listener, lambda: self.graphics)
        self.time = self._loop.clock
        """Pause, time scale and the fixed step."""
        self.input = self._loop.input
        """Actions, keys, mouse and gamepads."""
        self.physics = self._loop.physics
        """Gravity and ray casts."""
        self.audio = self._loop.audio
        """Sounds and music."""
        self.lighting = self._loop.lighting
        """How much light reaches a point."""
        self.navigation = self._loop.navigation
        """Paths round the colliders."""
        self._schedule = self._loop.schedule
        self._screen: Screen | None = None
        self._quitting = self._closed = False

    if not TYPE_CHECKING:  # A type checker that saw this would accept any attribute.

        def __setattr__(self, name: str, value: object) -> None:
            if name in _FIELD_CHECKS:
                value = _FIELD_CHECKS[name](f"App.{name}", value)
            elif name[0] != "_" and "_closed" in vars(self):
                check_setting(self, name, value)
            super().__setattr__(name, value)
            if name == "title" and vars(self).get("_screen"):
                self.renderer.window.set_caption(value)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Scenes

    def switch_scene(self, build: Callable[..., object], *arguments: object) -> None:
        """End the scene and call `build(*arguments)` to make the next: at once, or at the end of the step under way.

        The scene's entities, systems, timers, tweens, handlers, particles and sounds end with it, and any pause or
        time scale. What was made before the first scene, or under `lasting`, stays.
        """
        self._check_open()
        check_function(build, "a scene", *arguments)

        def enter() -> None:
            self._settings.camera, self.graphics.view_light = (
                entity if entity in self.world.entities else None for entity in (self.camera, self.graphics.view_light)
            )
            call(build, *arguments)

        self._loop.switch_scene(enter)

    def lasting(self) -> AbstractContextManager[None]:
        """`with app.lasting():` makes entities, systems, timers and handlers that outlive every scene."""
        return self._loop.scenes.lasting()

    # The view

    @property
    def size(self) -> tuple[int, int]:
        """The width and height that were asked for, in pixels. Assign to it to resize the window or the picture."""
        return self._size

    @size.setter
    def size(self, size: tuple[int, int]) -> None:
        checks.vector("size (a width and a height)", size, 2)
        width, height = (checks.whole(1)("each side of size", side) for side in size)
        self._size: tuple[int, int] = width, height
        if self._devices and not self.renderer.window.fullscreen:
            self.renderer.window.set_size(width, height)

    @property
    def window_size(self) -> tuple[int, int]:
        """In pixels, as it is now."""
        return self.renderer.window_size if self._devices else self._size

    @property
    def graphics(self) -> Graphics:
        """Settings for the whole picture."""
        return self._settings.graphics

    @graphics.setter
    def graphics(self, graphics: Graphics) -> None:
        self._settings.graphics = graphics

    @property
    def camera(self) -> int | None:
        """The camera entity to draw from; None for the oldest active one, which may have come with a loaded file."""
        return self._settings.camera

    @camera.setter
    def camera(self, entity: int | None) -> None:
        if entity is not None:
            self.world.get(entity, Camera)
        self._settings.camera = entity

    def _listener(self) -> Transform | None:
        return self.world.all(Transform).get(main_camera(self.world, self.camera) or 0)

    def _view(self, camera: int | None, pixel: tuple[float, ...] | None = None) -> PlacedView:
        self.world.catch_up()
        entity = camera_at(self.world, self.camera, self.window_size, pixel) if camera is None else camera
        return PlacedView.of(self.world, entity, self.window_size)

    def ray(self, pixel: checks.Vector | None = None, *, camera: int | None = None) -> tuple[Floats, Floats]:
        """The origin and direction through a pixel: by default the pointer's, or the middle one if that is captured.

        It is from the camera whose viewport that is in, unless another is given.
        """
        is_middle = pixel is None and self.input.captured
        place = checks.vector("the pixel", self.input.mouse if pixel is None else pixel, 2)
        view, (left, top) = self._view(camera, None if is_middle else place)
        return view.ray([side / 2 for side in view.lens.size] if is_middle else (place[0] - left, place[1] - top))

    def pick(
        self,
        pixel: checks.Vector | None = None,
        *,
        ignore: int | Iterable[int] = (),
        triggers: bool = False,
        mask: LayerNames | None = None,
    ) -> Hit | None:
        """The first collider or character along that `ray`."""
        return self.physics.raycast(*self.ray(pixel), ignore=ignore, triggers=triggers, mask=mask)

    def project(self, point: checks.Vector, *, camera: int | None = None) -> checks.WholeVector | None:
        """The pixel, from the top left, where the main camera or another shows a point; None if it is behind that."""
        view, (left, top) = self._view(camera)
        x, y, depth = view.project(np.array(triple("the point", point))).tolist()
        return checks.WholeVector((x + left, y + top)) if depth > 0 else None

    @property
    def theme(self) -> Theme:
        """The font, colours and sizes of the whole interface."""
        return self._loop.interface.styling.theme

    @theme.setter
    def theme(self, theme: Theme) -> None:
        self._loop.interface.styling.theme = checks.instance(Theme)("App.theme", theme)

    def area_of(self, widget: Widget) -> Area | None:
        """The pixels where a widget lies; None if it is hidden, anchored in the world or in nothing that is spawned."""
        return self._loop.interface.area_of(checks.instance(Widget)("the widget", widget))

    @property
    def show_stats(self) -> bool:
        """Whether the frame rate, each system's time and the counts of draws are shown over the picture."""
        return self._loop.times is not None

    @show_stats.setter
    def show_stats(self, shown: bool) -> None:
        self._loop.times = defaultdict(float) if checks.flag("show_stats", shown) else None

    # Running

    @property
    def renderer(self) -> Renderer:
        """What draws the world. OpenGL is not touched until this is first used."""
        return self._opened().renderer

    def _opened(self) -> Screen:
        if self._screen is None:
            self._check_open()
            from engine.gpu.window import open_window

            window = open_window(self.title, self.size, visible=not self.headless)
            try:
                renderer = Renderer(window)
            except GraphicsError:
                window.close()
                raise
            self._screen = Screen(self.world, self._loop, self._settings, renderer, lambda: self.window_size)
            if not self.headless:
                from engine.play.devices import Devices

                self._devices = Devices(window, self._loop)
        return self._screen

    def step(self, dt: float = 1 / 60) -> None:
        """Advance the game by `dt` seconds, without drawing."""
        self._check_open()
        if self._devices:
            self._devices.window.poll()
            self._quitting |= self._devices.window.closed
        self._loop.step(_seconds("dt", dt))
        if self._devices:
            self._devices.follow(self.fullscreen, self.vsync)

    def draw(self) -> None:
        """Draw the world as it stands, and show it if there is a window."""
        screen = self._opened()
        screen.draw()
        if self._devices:
            screen.show()
            self._devices.window.pace()

    def warm_up(self, progress: Callable[[float, str], None] | None = None) -> None:
        """Prepare the shaders, meshes, textures and sky shadows of all that is in the world, in view or not.

        A scene's first frame does this. For things that come later, spawn one of each, call it, and destroy them.

        Args:
            progress: called as `progress(share, doing)`, with a share from 0 to 1 of each task.
        """
        if progress is not None:
            check_function(progress, "progress", "share", "doing")
        renderer = self.renderer
        before, renderer.progress = renderer.progress, progress or renderer.progress
        try:
            self._loop.rehearse()
            self._opened().draw(wait=True)
        finally:
            renderer.progress = before

    def screenshot(self, path: Path | None = None) -> Pixels:
        """Draw the world as it stands, return it as height x width x 3 bytes of sRGB, and save it if given a path."""
        self._opened().draw(wait=True)
        pixels = self.renderer.pixels()
        if path is not None:
            from PIL import Image

            Image.fromarray(pixels).save(path)
        return pixels

    def run(self, *, frames: int | None = None, seconds: float | None = None) -> None:
        """Play until `quit` is called or the window is closed, and then `close`, as after any exception too.

        With a limit of `frames` or `seconds` it returns by then, and leaves the app open. Headless, it takes steps of
        `time.fixed_dt` as fast as it can and draws nothing.
        """
        frames_left = math.inf if frames is None else checks.whole(0)("frames", frames)
        seconds_left = math.inf if seconds is None else _seconds("seconds", seconds)
        is_limited = frames is not None or seconds is not None
        with ExitStack() as closing:
            closing.callback(self.close)
            if not self.headless:
                self._opened()
            elif not is_limited and self._trial_frames is not None:
                frames_left = self._trial_frames
            last = time.perf_counter() - self.time.fixed_dt
            while frames_left > 0 and seconds_left > 1e-9 and self.running:
                now = time.perf_counter()
                elapsed, last = min(now - last, _LONGEST_FRAME), now
                dt = self.time.fixed_dt if self.headless else self._loop.pace.affordable(elapsed)
                self.step(dt)
                if not self.headless and self.running:
                    self.draw()
                frames_left, seconds_left = frames_left - 1, seconds_left - dt
            if is_limited:
                closing.pop_all()
            elif self._trial_frames is not None:
                self.screenshot(os.environ.get("GNOMON_SCREENSHOT") or None)

    @property
    def running(self) -> bool:
        """False once `quit` or `close` has been called, or the player has closed the window."""
        return not (self._quitting or self._closed)

    def quit(self) -> None:
        """Make `run` return when the present step has finished."""
        self._quitting = True

    def close(self) -> None:
        """Free the mouse, the window, the GPU's memory and the world. From within a system, call `quit` instead."""
        if self._closed:
            return
        if self._loop.busy:
            raise UsageError("an App cannot be closed in the middle of a step: call app.quit() instead")
        self._closed = True
        with ExitStack() as closing:  # Each is closed, last first, even if another fails.
            for part in (self.world, self._screen, self._devices):
                if part:
                    closing.callback(part.close)
            self._screen = self._devices = None
            self._schedule.clear(keep_lasting=False)


def _trial_frames() -> int | None:
    """GNOMON_FRAMES makes any program headless, and makes `run` take so many steps, draw once and return."""
    given = os.environ.get("GNOMON_FRAMES", "").strip()
    if given and not given.isdecimal():
        raise UsageError(f"GNOMON_FRAMES must be a whole number of frames, not {given!r}")
    return int(given) if given else None
