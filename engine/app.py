"""The front door: a world, a loop and a picture."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Self, TypeVar

import esper

from engine.components.graphics import Graphics
from engine.components.name import Name
from engine.components.transform import Transform
from engine.core import checks
from engine.core.errors import UsageError, suggestion
from engine.geometry.arrays import Pixels
from engine.scene.world import World

if TYPE_CHECKING:
    from engine.renderer import Renderer

C = TypeVar("C")
Update = Callable[[float], None]


class App:
    """A game: its entities, its systems and its window.

    Args:
        title: the window's.
        size: the window's or the picture's width and height, in pixels.
        headless: open no window. `step` then only simulates, and `screenshot` draws.
    """

    def __init__(self, title: str = "Gnomon", size: tuple[int, int] = (1280, 720), headless: bool = False) -> None:
        self.title, self.headless = title, headless
        self.size = size
        self.world = World()
        self.graphics = Graphics()
        self.camera: int | None = None
        """The camera entity to draw from; None for the first active one."""
        self._updates: list[Update] = []
        self._renderer: Renderer | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def renderer(self) -> Renderer:
        """What draws the world. OpenGL is not touched until this is first used."""
        if self._renderer is None:
            from engine.gpu.context import Context
            from engine.renderer import Renderer

            self._renderer = Renderer(self.world, Context(self.title, self.size, visible=not self.headless))
        return self._renderer

    def spawn(self, *components: object) -> int:
        """Make an entity of these components. It gets a `Transform` at the origin if it has none."""
        if not any(type(component) is Transform for component in components):
            components = (Transform(), *components)
        return self.world.spawn(*components)

    def destroy(self, entity: int) -> None:
        """Remove an entity and all that it carries. One that is already gone is left alone."""
        self.world.destroy(entity)

    def get(self, entity: int, kind: type[C]) -> C:
        """The entity's component of that type."""
        return self.world.get(entity, kind)

    def has(self, entity: int, kind: type) -> bool:
        """Whether the entity exists and has a component of that type."""
        return entity in self.world.all(kind)

    def add(self, entity: int, *components: object) -> None:
        """Give an entity components, in place of any that it has of the same types."""
        self.world.components(entity)
        self.world.activate()
        for component in components:
            esper.add_component(entity, component)

    def remove(self, entity: int, kind: type[C]) -> C:
        """Take a component from an entity, and return it."""
        self.get(entity, kind)
        self.world.activate()
        return esper.remove_component(entity, kind)

    def find(self, name: str, within: int | None = None) -> int:
        """The first entity with that `Name`, in the whole world or under the entity `within`."""
        for entity in self.world.named(name, within):
            return entity
        raise UsageError(
            f"nothing is named {name!r}: {suggestion(name, (n.text for n in self.world.all(Name).values()))}"
        )

    def on_update(self, update: Update) -> Update:
        """A decorator: call `update(dt)` every frame, with the seconds since the last."""
        self._updates.append(update)
        return update

    def step(self, dt: float = 1 / 60) -> None:
        """Advance the game by `dt` seconds, without drawing."""
        dt = checks.number(0)("dt", dt)
        self.world.bury_dead()
        for update in self._updates:
            update(dt)
        self.world.bury_dead()
        esper.process(dt)

    def draw(self) -> None:
        """Draw the world as it stands, and show it if there is a window."""
        self.renderer.draw(self.graphics, self.camera, self.size if self.headless else None)
        self.renderer.present()

    def screenshot(self) -> Pixels:
        """Draw the world as it stands, and return it as height x width x 3 bytes of sRGB."""
        self.renderer.draw(self.graphics, self.camera, self.size if self.headless else None)
        return self.renderer.pixels()

    def run(self) -> None:
        """Step and draw until the window is closed."""
        with self:
            window, last = self.renderer.context.window, time.perf_counter()
            while not window.has_exit:
                window.dispatch_events()
                now = time.perf_counter()
                self.step(min(now - last, 0.25))
                self.draw()
                last = now

    def close(self) -> None:
        """Free the window, the GPU's memory and the world."""
        if self._renderer:
            self._renderer.close()
            self._renderer = None
        self.world.close()
