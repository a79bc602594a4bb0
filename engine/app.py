"""The front door: a world, a loop and a picture."""

from __future__ import annotations

import math
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from engine.components.body import Hit
from engine.components.graphics import Graphics
from engine.components.name import Name
from engine.components.transform import Transform
from engine.core import checks
from engine.core.errors import GraphicsError, UsageError, suggestion
from engine.geometry.arrays import Floats, Pixels
from engine.play import bulk, families
from engine.play.lighting import Lighting
from engine.play.loop import Loop
from engine.play.mistakes import check_components, check_setting
from engine.play.schedule import Task, Timer, check_function
from engine.play.screen import Screen
from engine.play.tweens import Ease, Tween
from engine.render.renderer import Renderer
from engine.render.views import PlacedView, RenderSettings, camera_at, main_camera
from engine.world.world import World

if TYPE_CHECKING:
    from engine.assets.files import Progress
    from engine.play.devices import Devices

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
Update = Callable[[float], object]
U = TypeVar("U", bound=Update)
Path = str | os.PathLike[str]

_LONGEST_FRAME = 0.25
"""Seconds. A slower frame slows the game, instead of calling for ever more fixed steps."""
_seconds = checks.number(0)


class App:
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
        self.title: str = checks.instance(str)("the title", title)
        self.headless: bool = checks.flag("headless", headless) or self._trial_frames is not None
        checks.vector("size (a width and a height)", size, 2)
        width, height = (checks.whole(1)("each side of size", side) for side in size)
        self.size: tuple[int, int] = width, height
        self.fullscreen, self.vsync = fullscreen, vsync
        self.world = World()
        self._settings = RenderSettings()
        self._loop = Loop(self.world, lambda: self.window_size, self._listener)
        self.time = self._loop.clock
        """Pause, time scale and the fixed step."""
        self.input = self._loop.input
        """Actions, keys, mouse and gamepads."""
        self.physics = self._loop.physics
        """Gravity and ray casts."""
        self.audio = self._loop.audio
        """Sounds and music."""
        self.lighting = Lighting(self.world)
        """How much light reaches a point."""
        self._schedule = self._loop.schedule
        self._screen: Screen | None = None
        self._devices: Devices | None = None
        self._quitting = self._closed = False

    if not TYPE_CHECKING:  # A type checker that saw this would accept any attribute.

        def __setattr__(self, name: str, value: object) -> None:
            if name[0] != "_" and "_closed" in vars(self) and name not in (names := dir(self)):
                check_setting(name, names)
            super().__setattr__(name, value)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Entities

    def spawn(self, *components: object) -> int:
        """Make an entity of these components. It gets a `Transform` at the origin if it has none."""
        self._check_open()
        check_components(components)
        if Transform not in map(type, components):
            components = (Transform(), *components)
        return self.world.spawn(*components)

    def spawn_many(
        self,
        positions: ArrayLike,
        *components: object,
        rotations: ArrayLike | None = None,
        scales: ArrayLike = 1.0,
        parent: int | None = None,
    ) -> list[int]:
        """Make an entity at each of (n, 3) positions. Each gets a copy of the components; materials stay shared."""
        self._check_open()
        check_components(components)
        return bulk.spawn_many(self.world, positions, components, rotations, scales, parent)

    def transforms(self, entities: Iterable[int]) -> bulk.Transforms:
        """These entities' positions, rotations and scales as arrays that can be read and written."""
        return bulk.Transforms(self.world.get(entity, Transform) for entity in entities)

    def destroy(self, entity: int) -> None:
        """Remove an entity and all that it carries. One that is already gone is left alone."""
        self.world.destroy(checks.entity("what is destroyed", entity))

    def exists(self, entity: int) -> bool:
        """Whether it has been spawned and not destroyed."""
        return entity in self.world.entities

    def get(self, entity: int, kind: type[C]) -> C:
        """The entity's component of that type."""
        return self.world.get(entity, kind)

    def has(self, entity: int, kind: type) -> bool:
        """Whether the entity exists and has a component of that type."""
        return entity in self.world.all(kind)

    def add(self, entity: int, *components: object) -> None:
        """Give an entity components, in place of any that it has of the same types.

        An entity with no `Model` shares a `ShadowCaster` or `ProxyMesh.simplified` with the models that it carries.
        """
        check_components(components)
        families.add(self.world, entity, components)

    def remove(self, entity: int, kind: type[C]) -> C:
        """Take a component from an entity, and from the models that it shares it with, and return it."""
        return families.remove(self.world, entity, kind)

    def find(self, name: str, within: int | None = None) -> int:
        """The first entity with that `Name`, in the whole world or under the entity `within`."""
        for entity in self.world.named(name, within):
            return entity
        raise UsageError(
            f"nothing is named {name!r}: {suggestion(name, (n.text for n in self.world.all(Name).values()))}"
        )

    @overload
    def each(self, a: type[A], /) -> Iterator[tuple[int, A]]: ...
    @overload
    def each(self, a: type[A], b: type[B], /) -> Iterator[tuple[int, A, B]]: ...
    @overload
    def each(self, a: type[A], b: type[B], c: type[C], /) -> Iterator[tuple[int, A, B, C]]: ...
    def each(self, *kinds: type) -> Iterator[tuple[Any, ...]]:
        """Each entity that has all these components, and them. The loop may spawn and destroy as it goes."""
        tables: list[dict[int, Any]] = [
            self.world.all(checks.instance(type)("each kind of component", kind)) for kind in kinds
        ]
        fewest = min(tables, key=len)
        for entity in sorted(fewest):
            if all(entity in table for table in tables):
                yield entity, *(table[entity] for table in tables)

    def count(self, kind: type) -> int:
        """How many entities have a component of that type."""
        return len(self.world.all(checks.instance(type)("the kind of component", kind)))

    def load(
        self, path: Path, *, root: Path | None = None, physical_lights: bool = False, progress: Progress | None = None
    ) -> int:
        """Spawn a level or model from a file, and return the entity that carries it all.

        Args:
            path: a glTF, GLB, OBJ, STL or PLY file.
            root: a folder that the file may read from, besides its own.
            physical_lights: keep the file's lux and candela, instead of scaling its lights to suit the exposure.
            progress: called as `progress(share, doing)` while it loads, with a share from 0 to 1.
        """
        from engine.levels.loading import load

        self._check_open()
        if progress is not None:
            check_function(progress, "progress", "share", "doing")
        return load(self.world, path, root=root, physical_lights=physical_lights, progress=progress)

    def save(self, path: Path) -> None:
        """Write the world as a level that `load` reads."""
        from engine.levels.saving import save

        save(self.world, path)

    # Systems, timers and events

    @overload
    def on_update(self, update: U, *, when_paused: bool = False, late: bool = False) -> U: ...
    @overload
    def on_update(self, *, when_paused: bool = False, late: bool = False) -> Callable[[U], U]: ...
    def on_update(self, update: Update | None = None, *, when_paused: bool = False, late: bool = False) -> Any:
        """A decorator: call `update(dt)` every frame, with the game seconds since the last.

        With `when_paused` it runs through pauses, on real seconds. With `late` it runs after animation and physics.
        """
        if update is None:
            return partial(self.on_update, when_paused=when_paused, late=late)
        check_function(update, "a system", "dt")
        self._schedule.add(self._schedule.late if late else self._schedule.updates, Task(update, when_paused))
        return update

    def on_fixed_update(self, update: U) -> U:
        """A decorator: call `update(time.fixed_dt)` before each physics step. What it moves is drawn interpolated."""
        check_function(update, "a system", "dt")
        self._schedule.add(self._schedule.fixed, Task(update))
        return update

    def on(self, kind: type[A]) -> Callable[[Callable[[A], object]], Callable[[A], object]]:
        """A decorator: call `handler(event)` for each event of that class, such as `Entered` or one of your own."""
        checks.instance(type)("the class of event in @app.on(...)", kind)

        def register(handler: Callable[[A], object]) -> Callable[[A], object]:
            check_function(handler, "an event handler", "event")
            self._schedule.add(self._schedule.handlers(kind), Task(handler))
            return handler

        return register

    def emit(self, event: object) -> None:
        """Call, at once, the handlers of the event's class and of its base classes."""
        if isinstance(event, type):
            raise UsageError(f"an event must be an object, not a class: write {event.__name__}(...)")
        self._schedule.emit(event)

    def cancel(self, function: Callable[..., object]) -> None:
        """Stop calling a function, as a system, a handler or from a timer."""
        for task in self._schedule:
            task.done |= task.function == function

    def after(
        self, seconds: float, function: Callable[[], object], *, when_paused: bool = False, owner: int | None = None
    ) -> Timer:
        """Call `function()` once, after so many game seconds, unless the entity `owner` has been destroyed by then."""
        timer = Timer(
            function, _seconds("seconds", seconds), False, when_paused, owner, self._loop.tweens.catching_up()
        )
        self._schedule.add(self._schedule.timed, timer)
        return timer

    def every(
        self, seconds: float, function: Callable[[], object], *, when_paused: bool = False, owner: int | None = None
    ) -> Timer:
        """Like `after`, again and again until it is cancelled."""
        period = checks.number(1e-4)("seconds", seconds)
        timer = Timer(function, period, True, when_paused, owner, self._loop.tweens.catching_up())
        self._schedule.add(self._schedule.timed, timer)
        return timer

    def tween(
        self,
        subject: object,
        seconds: float,
        /,
        *,
        ease: Ease = "smooth",
        then: Callable[[], object] | None = None,
        when_paused: bool = False,
        owner: int | None = None,
        **goals: Any,
    ) -> Tween:
        """Move fields of a component, or of any object, to `goals` over time: `tween(transform, 0.5, y=2)`.

        Numbers, vectors, colours and rotations all work. `ease` is "linear", "smooth", "in", "out", "back" or a
        function from 0..1 to 0..1; `then()` is called at the end. A newer tween takes a field over from an older one.
        """
        tween = Tween(subject, seconds, goals, ease, then, when_paused, owner)
        self._loop.tweens.start(tween, self._schedule.lasting)
        return tween

    def switch_scene(self, build: Callable[..., object], *arguments: object) -> None:
        """End the scene and call `build(*arguments)` to make the next: at once, or at the end of the step under way.

        The scene's entities, systems, timers, tweens, handlers, particles and sounds end with it, and any pause or
        time scale. What was made before the first scene, or under `lasting`, stays.
        """
        check_function(build, "a scene", *arguments)

        def enter() -> None:
            self.camera, self.graphics.view_light = (
                entity if entity in self.world.entities else None for entity in (self.camera, self.graphics.view_light)
            )
            build(*arguments)

        self._loop.switch_scene(enter)

    def lasting(self) -> AbstractContextManager[None]:
        """`with app.lasting():` makes entities, systems, timers and handlers that outlive every scene."""
        return self._loop.scenes.lasting()

    # The view

    @property
    def window_size(self) -> tuple[int, int]:
        """In pixels, as it is now."""
        return self.renderer.window_size if self._devices else (self.size[0], self.size[1])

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
        self._settings.camera = entity

    def _listener(self) -> Transform | None:
        return self.world.all(Transform).get(main_camera(self.world, self.camera) or 0)

    def _view(self, camera: int | None, pixel: tuple[float, ...] | None = None) -> PlacedView:
        self.world.sync()
        entity = camera_at(self.world, self.camera, self.window_size, pixel) if camera is None else camera
        return PlacedView.of(self.world, entity, self.window_size)

    def ray(self, pixel: checks.Vector | None = None, *, camera: int | None = None) -> tuple[Floats, Floats]:
        """The origin and direction through a pixel: by default the pointer's, or the middle one if that is captured.

        It is from the camera whose viewport that is in, unless another is given.
        """
        is_middle = pixel is None and self.input.captured
        place = checks.vector("the pixel", self.input.mouse if pixel is None else pixel, 2)
        view, corner = self._view(camera, None if is_middle else place)
        origins, directions = view.rays(
            np.array([np.divide(view.lens.size, 2) if is_middle else np.subtract(place, corner)])
        )
        return origins[0], directions[0]

    def pick(
        self, pixel: checks.Vector | None = None, *, ignore: int | Iterable[int] = (), triggers: bool = False
    ) -> Hit | None:
        """The first collider or character along that `ray`."""
        return self.physics.raycast(*self.ray(pixel), ignore=ignore, triggers=triggers)

    def project(self, point: checks.Vector, *, camera: int | None = None) -> tuple[float, float] | None:
        """The pixel, from the top left, where the main camera or another shows a point; None if it is behind that."""
        view, (left, top) = self._view(camera)
        x, y, depth = view.project(np.array([checks.vector("the point", point)]))[0].tolist()
        return (x + left, y + top) if depth > 0 else None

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

    def _check_open(self) -> None:
        if self._closed:
            raise UsageError("this App has been closed, as run() does when it ends: make a new one")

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
        if not self.headless:
            screen.show()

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
                dt, last = self.time.fixed_dt if self.headless else min(now - last, _LONGEST_FRAME), now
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
