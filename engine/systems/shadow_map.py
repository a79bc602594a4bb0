"""Draws every shadow map into one atlas."""

import numpy as np

from engine.gpu.device import Rect
from engine.gpu.objects import Sampler
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.records import PosedVertices, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows.maps import planning
from engine.shadows.maps.cache import AtlasCache
from engine.shadows.maps.draws import map_draws, submit
from engine.shadows.maps.records import FittedMap, ShadowAtlas
from engine.world.extraction import PROXIED, TRANSLUCENT

_HEIGHT_STEP = 1024  # So that the atlas is seldom made again.
_MOMENTS, _BLUR = Shader("maps/moments.frag"), Shader("maps/blur.frag")


class _Kept:
    def __init__(self, frame: Frame) -> None:
        self.comparing = Sampler.comparing(frame.device.objects)
        self.atlas: AtlasCache | None = None

    def atlas_of(self, frame: Frame, width: int, height: int) -> AtlasCache:
        size = width, min(-(-height // _HEIGHT_STEP) * _HEIGHT_STEP, frame.device.objects.largest_texture)
        has_owners = bool(frame.drawables.any_flags & PROXIED)
        if not self.atlas or (self.atlas.size, self.atlas.has_owners) != (size, has_owners):
            self.atlas = AtlasCache(frame.device, size, has_owners)
        return self.atlas


class ShadowMapSystem(RenderSystem):
    """Fits each light's views, packs them in an atlas, and draws what has changed: depths, tints and moments."""

    reads, may_read, writes = (VisibleSet,), (PosedVertices,), (ShadowAtlas,)

    def process(self, frame: Frame) -> None:
        visible, kept = frame[VisibleSet], frame.cache(_Kept)
        requests = planning.requests(frame, visible)
        maps, (width, height) = planning.fit(frame, requests, visible.receiver_box) if requests else ([], (0, 0))
        if not height:
            if not any(light.shadows for light in frame.lights.sources):
                kept.atlas = None
            return

        atlas = kept.atlas_of(frame, width, height)
        changed = atlas.update(frame, maps, [request.selection for request in requests], visible.mobility)
        has_tints, has_moments = any(one.tinted for one in maps), any(one.settings.filter == "vsm" for one in maps)
        assert atlas.live.depth is not None
        frame.device.bind("atlas_depths", atlas.live.depth)
        if changed is not None and has_tints:
            _draw_tints(frame, atlas, maps)
        if changed is not None and has_moments:
            _blur_moments(frame, atlas, maps, set(atlas.tiles.rects(changed)))

        fitted = [(request, one) for request, one in zip(requests, maps, strict=True) if one.rects]
        record = ShadowAtlas(
            maps={request.light.number: one for request, one in fitted if request.for_opaque},
            whole_maps={request.light.number: one for request, one in fitted if not request.selection.only},
            depths=atlas.live.depth,
            comparing=kept.comparing,
            owners=atlas.live.color if atlas.has_owners else None,
            tints=atlas.tints.color if has_tints else None,
            moments=atlas.moments.color if has_moments else None,
        )
        frame.put(record)


def _draw_tints(frame: Frame, atlas: AtlasCache, maps: list[FittedMap]) -> None:
    tiles, tinted = atlas.tiles, {rect for one in maps if one.tinted for rect in one.rects}
    places = np.array([place for place, tile in enumerate(tiles.all) if tile.rect in tinted], np.intp)
    frame.device.draw_to(atlas.tints)
    frame.device.clear((1, 1, 1, 1))
    glass = (frame.drawables.flags & TRANSLUCENT).nonzero()[0]
    submit(frame, map_draws(frame, tiles, tiles.pairs(frame, places, glass), tints=True))


def _blur_moments(frame: Frame, atlas: AtlasCache, maps: list[FittedMap], only: set[Rect]) -> None:
    device = frame.device
    for projection, settings, rects, _ in maps:
        for rect in rects if settings.filter == "vsm" else ():
            if rect is None or rect not in only:
                continue
            half = rect[0] // 2, rect[1] // 2, rect[2] // 2, rect[3] // 2
            device.use(_MOMENTS).set(
                near_over_far=projection.near / projection.far if projection.position else 0.0,
                exponential=settings.exponential,
            )
            device.draw_to(atlas.moments, half)
            device.fill(RenderState())
            passes = (atlas.moments, atlas.half_blurred, (1.0, 0.0)), (atlas.half_blurred, atlas.moments, (0.0, 1.0))
            for source, target, along in passes:
                device.use(_BLUR).set(along=along, rect=half, width=settings.kernel)
                device.bind("source", source.color)
                device.draw_to(target, half)
                device.fill(RenderState())
