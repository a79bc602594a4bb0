"""Draws a game as it should be seen: between fixed steps, and with its interface."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from engine.gpu.device import Device
from engine.play.loop import Loop
from engine.play.ui.occlusion import SceneDepth
from engine.play.ui.pins import Pins
from engine.play.ui.stats import StatsTable
from engine.render.frame import Frame
from engine.render.renderer import Renderer
from engine.render.textures import Textures
from engine.render.views import RenderSettings, main_camera, stack_of
from engine.world.world import World

if TYPE_CHECKING:
    from engine.play.ui.overlay import Overlay
    from engine.play.ui.painter import Painter


class Screen:
    """Owns a window and its renderer."""

    def __init__(
        self,
        world: World,
        loop: Loop,
        settings: RenderSettings,
        renderer: Renderer,
        size: Callable[[], tuple[int, int]],
    ) -> None:
        self._world, self._loop, self._settings, self.renderer, self._size = world, loop, settings, renderer, size
        self._interface: tuple[Overlay, Painter] | None = None
        self._pins, self._depth, self._is_laid_out = Pins(world), SceneDepth(), False
        self._table: StatsTable | None = None
        renderer.serve(settings, lambda: (world, size()))

    def draw(self, wait: bool = False) -> None:
        loop, size = self._loop, self._size()
        self._follow_stats()
        self.renderer.time = loop.clock.now
        has_interface, self._is_laid_out = self._interface or self._table or loop.interface.has_widgets, False
        with loop.interpolation.showing(loop.clock.blend):
            self.renderer.render(self._world, size, wait, self._keep_depth if has_interface else None)
            if has_interface:
                self.renderer.draw_over(lambda device, textures: self._draw_interface(device, textures, size))

    def show(self) -> None:
        self.renderer.present()
        self.renderer.window.flip()

    def _follow_stats(self) -> None:
        if self._loop.times is None:
            self._table = None
            return
        stats, self._table = self.renderer.stats, self._table or StatsTable()
        counts = {"entities": len(self._world.entities), "particles": len(self._loop.particles)}
        counts |= {"draws": stats.draws, "casters": stats.casters, "GL calls": stats.gl_calls}
        self._table.add_frame({**self._loop.times, **stats.systems}, counts)

    def _laid_out(self, device: Device, textures: Textures) -> tuple[Overlay, Painter]:
        interface = self._loop.interface
        if not self._interface:  # These bring in Pillow's fonts, which a game with no widgets need not wait for.
            from engine.play.ui.overlay import Overlay
            from engine.play.ui.painter import Painter

            overlay = Overlay(self._world, interface.styling, device.objects.largest_texture)
            self._interface = overlay, Painter(device, textures)
        if not self._is_laid_out:
            self._interface[0].update(self._size(), interface.pointed_at, self._table.rows if self._table else None)
            self._is_laid_out = True
        return self._interface

    def _keep_depth(self, frame: Frame) -> None:
        overlay, _ = self._laid_out(frame.device, frame.textures)
        if not overlay.needs_depth:
            self._depth.target = None
        elif frame.camera == main_camera(self._world, self._settings.camera):
            self._depth.take(frame)

    def _draw_interface(self, device: Device, textures: Textures, size: tuple[int, int]) -> None:
        overlay, painter = self._laid_out(device, textures)
        camera, depth = main_camera(self._world, self._settings.camera) or 0, self._depth.target
        locators = (partial(find, camera=camera, window=size) for find in (self._pins.locate, self._pins.depths))
        if batches := overlay.batches(*locators):
            scene = (depth.color, stack_of(self._world, camera, size).rect) if depth else None
            painter.draw(batches, overlay.atlas, size, scene)

    def close(self) -> None:
        self.renderer.close()
        self.renderer.window.close()
