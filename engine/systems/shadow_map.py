"""Draws every shadow map into one atlas."""

from itertools import compress

from engine.geometry.arrays import Bools
from engine.gpu.objects import Sampler
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.records import PosedVertices, VisibleSet
from engine.render.systems import RenderSystem
from engine.shadows.maps.cache import AtlasCache
from engine.shadows.maps.draws import warm_up
from engine.shadows.maps.packing import halved
from engine.shadows.maps.planning import Planner
from engine.shadows.maps.records import FittedMap, ShadowAtlas
from engine.shadows.maps.requests import FOR_OPAQUE, FOR_PROXIED, FOR_UNMASKED, Requester
from engine.shadows.maps.walls import ThinCasters
from engine.world.extraction import PROXIED

_MOMENTS, _BLUR = Shader("maps/moments.frag"), Shader("maps/blur.frag")


class _Kept:
    def __init__(self, frame: Frame) -> None:
        self.comparing = Sampler.comparing(frame.device.objects)
        self.requester, self.planner, self.thin_casters = Requester(), Planner(), ThinCasters()
        self.atlas: AtlasCache | None = None

    def atlas_of(self, frame: Frame, size: tuple[int, int]) -> AtlasCache:
        has_owners = bool(frame.drawables.any_flags & PROXIED)
        if not self.atlas or (self.atlas.size, self.atlas.has_owners) != (size, has_owners):
            self.atlas = AtlasCache(frame.device, size, has_owners)
        return self.atlas


class ShadowMapSystem(RenderSystem):
    """Fits each light's views, packs them in an atlas, and draws what has changed: depths, tints and moments."""

    reads, may_read, writes = (VisibleSet,), (PosedVertices,), (ShadowAtlas,)

    def process(self, frame: Frame) -> None:
        visible, kept = frame[VisibleSet], frame.cache(_Kept)
        if frame.waits:  # Such a frame owes nothing to those before it.
            kept.thin_casters = ThinCasters()
        if frame.waits and any(light.shadows for light in frame.lights.sources):
            warm_up(frame)
        wanted = kept.requester.requests(frame, visible)
        maps, size = kept.planner.fit(frame, wanted, visible.receiver_box) if wanted else ([], (0, 0))
        if not size[1]:
            if not any(light.shadows for light in frame.lights.sources):
                kept.atlas = None
            return

        atlas = kept.atlas_of(frame, size)
        changed = atlas.update(frame, maps, visible.mobility)
        has_tints, has_moments = any(one.tinted for one in maps), any(one.settings.filter == "vsm" for one in maps)
        assert atlas.live.depth is not None
        frame.device.bind("atlas_depths", atlas.live.depth)
        if changed is not None and has_tints:
            atlas.tints.draw(frame, atlas.tiles, changed)
        if changed is not None and has_moments:
            _blur_moments(frame, atlas, changed)

        def read_by(readers: int) -> dict[int, FittedMap]:
            pairs = zip(wanted, maps, strict=True)
            return {request.light.number: one for request, one in pairs if readers & request.readers and one.rects}

        record = ShadowAtlas(
            maps=read_by(FOR_OPAQUE),
            whole_maps=read_by(FOR_UNMASKED),
            proxy_maps=read_by(FOR_PROXIED),
            depths=atlas.live.depth,
            comparing=kept.comparing,
            owners=atlas.live.color if atlas.has_owners else None,
            tints=atlas.tints.image if has_tints else None,
            moments=atlas.moments.color if has_moments else None,
            has_thin_casters=kept.thin_casters.are_there(frame, visible.mobility),
        )
        frame.put(record)


def _blur_moments(frame: Frame, atlas: AtlasCache, changed: Bools) -> None:
    device = frame.device
    for tile in compress(atlas.tiles.all, changed.tolist()):
        if (settings := tile.settings).filter != "vsm":
            continue
        half, projection = halved(tile.rect), tile.projection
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
