"""Draws a game as it should be seen: between fixed steps, with its particles and its interface."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engine.components.graphics import Graphics
from engine.geometry.arrays import Floats
from engine.play.loop import Loop
from engine.play.ui.layout import lay_out, lay_out_table
from engine.play.ui.stats import StatsTable
from engine.render.views import find_viewpoint
from engine.world.world import World

if TYPE_CHECKING:
    from engine.play.ui.overlay import Overlay
    from engine.render.renderer import Renderer


class Screen:
    """Owns a renderer."""

    def __init__(self, world: World, loop: Loop, renderer: Renderer) -> None:
        self._world, self._loop, self.renderer = world, loop, renderer
        self._overlay: Overlay | None = None
        self._table: StatsTable | None = None

    def draw(self, graphics: Graphics, camera: int | None, size: tuple[int, int] | None) -> None:
        loop = self._loop
        self._follow_stats()
        self.renderer.time = loop.clock.now

        def overlay(width: int, height: int) -> None:
            self._draw_interface(camera, (width, height))

        is_wanted = self._overlay or self._table or loop.interface.has_widgets
        with loop.interpolation.showing(loop.clock.blend):
            self.renderer.draw(graphics, camera, size, loop.particles.billboards(), overlay if is_wanted else None)

    def _follow_stats(self) -> None:
        if self._loop.times is None:
            self._table = None
            return
        stats, self._table = self.renderer.stats, self._table or StatsTable()
        counts = {"entities": len(self._world.entities), "particles": len(self._loop.particles)}
        counts |= {"draws": stats.draws, "casters": stats.casters, "GL calls": stats.gl_calls}
        self._table.add_frame({**self._loop.times, **stats.systems}, counts)

    def _draw_interface(self, camera: int | None, size: tuple[int, int]) -> None:
        def project(point: Floats) -> Floats:
            pixel: Floats = find_viewpoint(self._world, camera, size).project(point[None])[0]
            return pixel

        if not self._overlay:
            from engine.play.ui.overlay import Overlay

            self._overlay = Overlay(self.renderer.context.window)
        marks = lay_out(self._world, size, self._loop.interface.pointed_at, project)
        if self._table:
            marks |= lay_out_table(self._table.rows, size)
        self._overlay.draw(marks, *size)

    def close(self) -> None:
        if self._overlay:
            self.renderer.context.make_current()
            self._overlay.close()
        self.renderer.close()
