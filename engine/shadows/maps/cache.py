"""Keeps the atlas's depths between frames, and draws only what has changed in them.

A tile that is new gets all its casters. One that outlasts a frame keeps its static casters in a second atlas: from
then on only the dynamic casters are drawn, after their footprints of last frame have been put back from there.
While no caster is dynamic, the live atlas is its own cache.
"""

from functools import cached_property

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, are_all, products
from engine.geometry.viewpoint import Lens
from engine.gpu.device import Device, Rect
from engine.gpu.layouts import InstanceLayout
from engine.gpu.objects import DEPTH, R16, RGBA32F, Framebuffer, Image, VertexArray
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.shadows.maps.cascades import BRIEF
from engine.shadows.maps.draws import MapDraw, map_draws, submit
from engine.shadows.maps.records import FittedMap
from engine.shadows.maps.tiles import Tiles
from engine.shadows.maps.tints import TintLayers
from engine.world.mobility import Mobility

_FOOTPRINT = InstanceLayout(
    "Footprint", tile_from_mesh="mat4", tile="vec4", center="vec3", half_size="vec3", radius="float"
)
_RESTORE = Shader("maps/restore.frag", "maps/footprint.vert")
_OVERWRITING = RenderState(depth="ALWAYS", depth_write=True)
_TEXELS_A_FOOTPRINT = 6000  # About as many can be copied in one sweep for the cost of one scattered footprint.


class AtlasCache:
    """The images of an atlas of one size, each made when it is first needed, and what is known of their tiles."""

    def __init__(self, device: Device, size: tuple[int, int], has_owners: bool) -> None:
        self._device, self.size, self.has_owners = device, size, has_owners
        self._footprint_array = VertexArray(device.objects, _FOOTPRINT.texels)
        self._footprints: Floats = _FOOTPRINT.zeros(0)
        self._crowded_tiles: list[Rect] = []
        self._drawn: object = None
        self._static_key: object = None
        self._last_static_draws: tuple[object, list[MapDraw]] = None, []
        self._tiles: Tiles | None = None
        # For each tile: whether the live atlas has it, the static one has, and dynamic casters are drawn in it.
        self._is_live = self._is_cached = self._has_dynamic = np.zeros(0, bool)

    @property
    def tiles(self) -> Tiles:
        assert self._tiles
        return self._tiles

    @cached_property
    def live(self) -> Framebuffer:
        """Depths, and whose proxy is nearest at each texel."""
        return self._depths()

    @cached_property
    def static(self) -> Framebuffer:
        """The same, of static casters alone."""
        return self._depths()

    @cached_property
    def tints(self) -> TintLayers:
        return TintLayers(self.size)

    @cached_property
    def moments(self) -> Framebuffer:
        return self._half_size()

    @cached_property
    def half_blurred(self) -> Framebuffer:
        return self._half_size()

    def _depths(self) -> Framebuffer:
        objects = self._device.objects
        owners = [Image(objects, self.size, R16)] if self.has_owners else []
        return Framebuffer(objects, *owners, depth=Image(objects, self.size, DEPTH))

    def _half_size(self) -> Framebuffer:
        objects, (width, height) = self._device.objects, self.size
        return Framebuffer(objects, Image(objects, (width // 2, height // 2), RGBA32F, smooth=True))

    def update(self, frame: Frame, maps: list[FittedMap], mobility: Mobility) -> Bools | None:
        """Bring the live depths up to date. Returns which of the `tiles` changed, or None if nothing at all did."""
        if frame.waits:
            self._device.use(_RESTORE, OWNERS=self.has_owners)
        savings, is_new_plan = frame.graphics.savings, self._replan(maps, frame.view.lens)
        detail = savings.detail_levels, frame.meshes.studies.lod_version
        if (static_key := (mobility.version, len(mobility.dynamic_casters) > 0, detail)) != self._static_key:
            self._static_key, self._drawn = static_key, None
            self._is_cached[:] = False
        if not savings.cached_maps:
            self._is_live[:] = self._is_cached[:] = False
        is_settled = not len(mobility.dynamic_casters) and are_all(self._is_cached)
        view = frame.view.view_from_world.tobytes(), frame.view.lens
        drawn = frame.drawables.revision, self.tiles.follows_view and not is_settled and view, savings.culling
        if drawn == self._drawn and are_all(self._is_live) and not is_new_plan:
            return None
        self._drawn = drawn
        return self._draw_depths(frame, mobility)

    def _replan(self, maps: list[FittedMap], lens: Lens) -> bool:
        """Carry over what is known of the tiles that a new plan shares with the old. Returns whether it is new."""
        if (old := self._tiles) and maps == old.maps and lens is old.lens:
            return False
        tiles = self._tiles = Tiles(maps, self.size, lens, old)
        places = tiles.places_in(old) if old else [-1] * len(tiles.all)
        facts = np.zeros((3, len(self._is_live) + 1), bool)
        facts[:, :-1] = self._is_live, self._is_cached, self._has_dynamic
        self._is_live, self._is_cached, self._has_dynamic = facts.take(places, axis=1)
        return old is None or places != [*range(len(old.all))]

    def _draw_depths(self, frame: Frame, mobility: Mobility) -> Bools:
        device, tiles, was_cached = self._device, self.tiles, self._is_cached.copy()
        is_still = not len(mobility.dynamic_casters) and frame.graphics.savings.cached_maps
        if frame.graphics.savings.cached_maps:  # A tile that is likely to last is cached at once.
            self._is_live |= (tiles.lifetime >= BRIEF) & (is_still | (tiles.lifetime < np.inf))
        new, lasting = (~self._is_live).nonzero()[0], self._is_live.nonzero()[0]
        uncached = (self._is_live > was_cached).nonzero()[0]
        device.draw_to(self.live)
        self._restore_footprints()  # First, as some may lie where other tiles are now.
        if len(uncached):
            self._clear(self.live if is_still else self.static, uncached)
            submit(frame, self._static_draws(frame, mobility, uncached))
            if not is_still:
                device.copy(self.static, self.live, tiles.rects(uncached.tolist()))
            self._is_cached[uncached] = True
        pairs = dynamic = tiles.pairs(frame, lasting, mobility.dynamic_casters, seen=True)
        if len(new):
            self._clear(self.live, new)
            of_new = tiles.pairs(frame, new, frame.drawables.caster_rows, seen=True)
            pairs = np.concatenate([of_new[0], dynamic[0]]), np.concatenate([of_new[1], dynamic[1]])
            self._is_live[new] = True
        submit(frame, map_draws(frame, tiles, pairs))

        had_dynamic, self._has_dynamic = self._has_dynamic, np.zeros(len(tiles.all), bool)
        self._has_dynamic[dynamic[0]] = True
        self._note_footprints(frame, *dynamic)
        changed: Bools = ~was_cached | had_dynamic | self._has_dynamic
        return changed

    def _static_draws(self, frame: Frame, mobility: Mobility, places: Ints) -> list[MapDraw]:
        """If no caster has become static since last time, the old draws are reused, less those that have moved."""
        tiles, (old_key, draws) = self.tiles, self._last_static_draws
        detail = frame.graphics.savings.detail_levels, frame.meshes.studies.version
        key = tiles, places.tobytes(), mobility.arrivals, frame.drawables.structure, detail
        if key == old_key:
            draws = [draw for draw in (old.only(mobility.is_static) for old in draws) if len(draw.rows)]
        else:
            draws = map_draws(frame, tiles, tiles.pairs(frame, places, mobility.static_casters))
        self._last_static_draws = key, draws
        return draws

    def _clear(self, target: Framebuffer, places: Ints) -> None:
        for rect in [None] if len(places) == len(self.tiles.all) else self.tiles.rects(places.tolist()):
            self._device.draw_to(target, rect)
            self._device.clear((0, 0, 0, 0) if target.colors else None, depth=True)
        self._device.draw_to(target)

    def _note_footprints(self, frame: Frame, places: Ints, rows: Ints) -> None:
        """Note what the next frame must restore: each dynamic caster's footprint, or whole tiles if that is less."""
        tiles, drawables, rects = self.tiles, frame.drawables, self.tiles.rects(self._has_dynamic.nonzero()[0].tolist())
        is_crowded = len(rows) * _TEXELS_A_FOOTPRINT > sum((x1 - x0) * (y1 - y0) for x0, y0, x1, y1 in rects)
        self._crowded_tiles = rects if is_crowded else []
        footprints = self._footprints = _FOOTPRINT.zeros(0 if is_crowded else len(rows))
        if len(footprints):
            matrices, bounds = drawables.world_from_mesh.take(rows, axis=0), drawables.local_bounds.take(rows, axis=0)
            footprints["tile_from_mesh"] = products(tiles.tile_from_world, places, matrices)
            footprints["tile"], footprints["radius"] = tiles.placements.take(places, axis=0), bounds[:, 6]
            footprints["center"], footprints["half_size"] = bounds[:, :3], bounds[:, 3:6]

    def _restore_footprints(self) -> None:
        device = self._device
        if self._crowded_tiles:
            device.copy(self.static, self.live, self._crowded_tiles)
        elif len(self._footprints):
            device.use(_RESTORE, OWNERS=self.has_owners).set(atlas_texel=(1 / self.size[0], 1 / self.size[1]))
            device.bind("static_depths", self.static.depth)
            device.bind("static_owners", self.static.color if self.has_owners else None)
            device.set_state(_OVERWRITING)
            device.draw_generated(self._footprint_array, 6, self._footprints)
