"""Draws every shadow map into one atlas, and only the parts of it that have changed."""

import numpy as np

from engine.geometry.arrays import Bools, Ints
from engine.gpu.device import Rect
from engine.gpu.objects import Framebuffer, Sampler
from engine.gpu.state import State
from engine.render.frame import FittedMap, Frame
from engine.render.systems import DrawingSystem, Stage
from engine.shadows.maps import planning
from engine.shadows.maps.cache import Atlas, atlas_size
from engine.shadows.maps.draws import MapDraw, map_draws, submit
from engine.shadows.maps.footprints import Footprints
from engine.shadows.maps.tiles import Layout
from engine.world.extraction import TRANSLUCENT


class ShadowMapSystem(DrawingSystem):
    """Reads the lights in view, and casters with their proxies and poses. Writes `maps` and the atlas.

    A tile that is new gets all its casters. One that outlasts a frame keeps its still casters in a second atlas: from
    then on only the moving casters are drawn, after what they covered last frame has been put back from there.
    """

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._comparing = Sampler(
            self.device.names,
            WRAP_S="CLAMP_TO_EDGE",
            WRAP_T="CLAMP_TO_EDGE",
            MIN_FILTER="LINEAR",
            MAG_FILTER="LINEAR",
            COMPARE_MODE="COMPARE_REF_TO_TEXTURE",
        )
        self._footprints = Footprints(self.device)
        self._forget()

    def _forget(self) -> None:
        self._atlas: Atlas | None = None
        self._plan: object = None
        self._layout: Layout | None = None
        self._drawn: object = None
        self._still_key: object = None
        self._last_still_draws: tuple[object, list[MapDraw]] = None, []
        self._footprints.forget()
        # For each tile of the layout: whether the live atlas has it, the still one has, and movers are drawn in it.
        self._is_live = self._is_kept = self._has_movers = np.zeros(0, bool)

    def process(self, frame: Frame) -> None:
        wanted = planning.requests(frame)
        fitted, needed = planning.fit(frame, wanted, self.device.names.largest_texture) if wanted else ([], (0, 0))
        if not needed[1]:
            return self._forget() if not any(light.shadows for light in frame.lights.sources) else None
        for request, one in zip(wanted, fitted, strict=True):
            if one.rects and request.for_opaque:
                frame.maps[request.light.number] = one
            if one.rects and not request.selection.only:
                frame.whole_maps[request.light.number] = one
        savings, size = frame.graphics.savings, atlas_size(needed, self.device.names.largest_texture)
        if not self._atlas or (self._atlas.size, self._atlas.has_owners) != (size, frame.has_proxies):
            self._forget()
            self._atlas = Atlas(self.device.names, size, frame.has_proxies)
        atlas, plan = self._atlas, (fitted, [request.selection for request in wanted], size, frame.view.lens)
        is_new_plan = plan != self._plan
        if is_new_plan or self._layout is None:
            self._plan, self._layout = plan, self._follow(Layout(*plan))
        if (still_key := (frame.stillness.version, savings.detail_levels)) != self._still_key:
            self._still_key, self._drawn = still_key, None
            self._is_kept[:] = False
        if not savings.cached_maps:
            self._is_live[:] = self._is_kept[:] = False

        depths = atlas.live.depth
        assert depths is not None
        self.device.bind("atlas_depths", depths)
        is_settled = not len(frame.stillness.moving_casters) and self._is_kept.all()
        view = frame.view.view_from_world.tobytes() if self._layout.follows_view and not is_settled else None
        drawn = frame.drawables.revision, view, savings.culling
        if is_new_plan or drawn != self._drawn or not self._is_live.all():
            self._drawn = drawn
            redrawn = self._draw_depths(frame, atlas, self._layout)
            self._draw_tints(frame, atlas, self._layout, fitted)
            if any(one.settings.filter == "vsm" for one in fitted):
                self._blur_moments(atlas, fitted, set(self._layout.rects(redrawn | is_new_plan)))
        self.device.bind("atlas_compared", depths, self._comparing)
        if atlas.has_owners:
            self.device.bind("atlas_owners", atlas.live.colors[0])
        frame.atlas = depths

    def _follow(self, layout: Layout) -> Layout:
        """Carry over what is known of the tiles that a new layout shares with the old."""
        old_places = {tile: place for place, tile in enumerate(self._layout.tiles)} if self._layout else {}
        places = [old_places.get(tile, -1) for tile in layout.tiles]
        self._is_live, self._is_kept, self._has_movers = (
            np.append(facts, False)[places] for facts in (self._is_live, self._is_kept, self._has_movers)
        )
        return layout

    def _draw_depths(self, frame: Frame, atlas: Atlas, layout: Layout) -> Bools:
        """Bring the live atlas up to date, and return which tiles changed."""
        device, stillness, was_kept = self.device, frame.stillness, self._is_kept.copy()
        new, lasting = (~self._is_live).nonzero()[0], self._is_live.nonzero()[0]
        unkept = (self._is_live > was_kept).nonzero()[0]
        device.draw_to(atlas.live)
        self._footprints.restore(atlas)  # First, as some may lie where other tiles are now.
        if len(unkept):
            self._clear(atlas.still, layout, unkept)
            submit(self.stage, frame, self._still_draws(frame, layout, unkept))
            device.copy(atlas.still, atlas.live, [layout.tiles[tile].rect for tile in unkept.tolist()])
            self._is_kept[unkept] = True
        if len(new):
            self._clear(atlas.live, layout, new)
            casters = layout.pairs(frame, new, frame.drawables.caster_rows, seen=True)
            submit(self.stage, frame, map_draws(frame, layout, casters))
            self._is_live[new] = True
        movers = layout.pairs(frame, lasting, stillness.moving_casters, seen=True)
        submit(self.stage, frame, draws := map_draws(frame, layout, movers))

        had_movers, self._has_movers = self._has_movers, np.zeros(len(layout.tiles), bool)
        self._has_movers[movers[0]] = True
        self._footprints.note(frame.drawables, draws, layout.rects(self._has_movers))
        changed: Bools = ~was_kept | had_movers | self._has_movers
        return changed

    def _still_draws(self, frame: Frame, layout: Layout, tiles: Ints) -> list[MapDraw]:
        """If casters have only left since the last time, the same draws will do without them."""
        stillness, (old_key, draws) = frame.stillness, self._last_still_draws
        key = layout, tiles.tobytes(), stillness.arrivals, frame.graphics.savings.detail_levels
        if key == old_key:
            draws = [draw for draw in (old.only(stillness.still) for old in draws) if len(draw.rows)]
        else:
            draws = map_draws(frame, layout, layout.pairs(frame, tiles, stillness.still_casters))
        self._last_still_draws = key, draws
        return draws

    def _clear(self, target: Framebuffer, layout: Layout, tiles: Ints) -> None:
        rects = [None] if len(tiles) == len(layout.tiles) else [layout.tiles[tile].rect for tile in tiles.tolist()]
        for rect in rects:
            self.device.draw_to(target, rect)
            self.device.clear((0, 0, 0, 0) if target.colors else None, depth=True)
        self.device.draw_to(target)

    def _draw_tints(self, frame: Frame, atlas: Atlas, layout: Layout, fitted: list[FittedMap]) -> None:
        if tinted := {rect for one in fitted if one.tinted for rect in one.rects}:
            tiles = np.array([place for place, tile in enumerate(layout.tiles) if tile.rect in tinted], np.intp)
            self.device.draw_to(atlas.tints)
            self.device.clear((1, 1, 1, 1))
            glass = (frame.drawables.flags & TRANSLUCENT).nonzero()[0]
            submit(self.stage, frame, map_draws(frame, layout, layout.pairs(frame, tiles, glass), tints=True))
            self.device.bind("atlas_tints", atlas.tints.colors[0])

    def _blur_moments(self, atlas: Atlas, fitted: list[FittedMap], only: set[Rect]) -> None:
        device = self.device
        for projection, settings, rects, _ in fitted:
            for rect in rects if settings.filter == "vsm" else ():
                if rect is None or rect not in only:
                    continue
                half = rect[0] // 2, rect[1] // 2, rect[2] // 2, rect[3] // 2
                device.use("common/screen.vert", "maps/moments.frag").set(
                    near_over_far=projection.near / projection.far if projection.position else 0.0,
                    exponential=settings.exponential,
                )
                device.draw_to(atlas.moments, half)
                device.fill(State())
                blur = device.use("common/screen.vert", "maps/blur.frag")
                passes = (
                    (atlas.moments, atlas.half_blurred, (1.0, 0.0)),
                    (atlas.half_blurred, atlas.moments, (0.0, 1.0)),
                )
                for source, target, along in passes:
                    blur.set(along=along, rect=half, width=settings.kernel)
                    device.bind("source", source.colors[0])
                    device.draw_to(target, half)
                    device.fill(State())
                device.bind("atlas_moments", atlas.moments.colors[0])
