"""Draws a game as it should be seen: between fixed steps, and with its interface."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from engine.geometry.arrays import Floats
from engine.play.loop import Loop
from engine.play.ui.layout import lay_out, lay_out_table
from engine.play.ui.stats import StatsTable
from engine.render.renderer import Renderer
from engine.render.textures import Textures
from engine.render.views import PlacedView, RenderSettings, main_camera
from engine.world.world import World

if TYPE_CHECKING:
    from engine.play.ui.overlay import Overlay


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
        self._overlay: Overlay | None = None
        self._table: StatsTable | None = None
        renderer.serve(settings, lambda: (world, size()))

    def draw(self) -> None:
        loop, size = self._loop, self._size()
        self._follow_stats()
        self.renderer.time = loop.clock.now
        with loop.interpolation.showing(loop.clock.blend):
            self.renderer.render(self._world, size)
            if self._overlay or self._table or loop.interface.has_widgets:
                self.renderer.draw_over(lambda textures: self._draw_interface(textures, size))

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

    def _draw_interface(self, textures: Textures, size: tuple[int, int]) -> None:
        view, corner = PlacedView.of(self._world, main_camera(self._world, self._settings.camera) or 0, size)

        def project(point: Floats) -> Floats:
            """Outside a viewport it counts as behind the camera, so as not to show over another's."""
            x, y, depth = view.project(point[None])[0].tolist()
            is_inside = view.lens.size == size or (0 <= x < view.lens.size[0] and 0 <= y < view.lens.size[1])
            return np.array([x + corner[0], y + corner[1], depth * is_inside])

        if not self._overlay:
            from engine.play.ui.overlay import Overlay

            self._overlay = Overlay(self.renderer.window, lambda feed: textures.target_of(feed).color.name)
        marks = lay_out(self._world, size, self._loop.interface.pointed_at, project)
        if self._table:
            marks |= lay_out_table(self._table.rows, size)
        self._overlay.draw(marks, *size)

    def close(self) -> None:
        if self._overlay:
            self.renderer.window.switch_to()
            self._overlay.close()
        self.renderer.close()
        self.renderer.window.close()
