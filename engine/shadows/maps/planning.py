"""Fits the views of each shadow map, and gives each view a tile of the atlas."""

import math
from collections.abc import Hashable, Sequence
from typing import Literal

import numpy as np

from engine.components.light_source import LightSource
from engine.components.techniques import SIZED_PRESETS, ShadowMaps, preset_name
from engine.core.errors import GraphicsError
from engine.geometry.arrays import Floats, power_of_two_above
from engine.render.frame import Frame
from engine.shadows.maps.cascades import fit_cascades
from engine.shadows.maps.lamp_budget import LARGEST, SMALLEST, LampBudget
from engine.shadows.maps.packing import AtlasLayout, Rect, Size, pack
from engine.shadows.maps.projections import WIDEST_SPOT, Projection, lamp_projection
from engine.shadows.maps.records import FittedMap
from engine.shadows.maps.requests import FOR_UNMASKED, Request
from engine.shadows.maps.sun_grid import SunGrid

ATLAS_WIDTH, BUDGET_ROWS = 4096, 6144
"""Suns may fill so many rows of the atlas, and lamps as many again."""
_MOST_SUN_SQUEEZE, _MOST_LAMP_SQUEEZE = 12, 8
_FAINTEST = 1 / 1000  # Less light than this cannot change a pixel.
_DRIFT = 0.05  # Lamps are sized again once any has come nearer, or gone further, by this share.


class Planner:
    """Remembers, for one camera, what keeps its maps steady: each sun's grid and cascades, each lamp's size, and
    each tile's place.
    """

    def __init__(self) -> None:
        self._grids: dict[int, SunGrid] = {}
        self._maps: dict[Hashable, FittedMap] = {}
        self._layout = AtlasLayout()
        self._shapes: object = None
        self._rects: list[list[Rect | None]] = []
        self._budget = LampBudget()
        self._lamps: dict[int, tuple[int, float]] = {}
        """By the light's number: its level, and how far its map reaches."""
        self._sized_for: tuple[object, list[float]] = None, []

    def fit(self, frame: Frame, wanted: list[Request], receiver_box: Floats) -> tuple[list[FittedMap], tuple[int, int]]:
        """Each request's map, and the size of the atlas. If they would not fit, they are squeezed until they do."""
        largest, rows = frame.device.objects.largest_texture, int(BUDGET_ROWS * max(frame.shadow_detail, 1))
        width, tallest = min(ATLAS_WIDTH, largest), min(2 * rows, largest)
        if frame.waits or not frame.graphics.savings.cached_maps:  # Such a frame owes nothing to those before it.
            self._maps, self._layout, self._shapes, self._sized_for = {}, AtlasLayout(), None, (None, [])
        self._turn_grids(frame)
        if wanted[-1].light.number >= frame.lights.sun_count:
            self._size_lamps(frame, receiver_box, width * tallest / 2)
        names = [(frame.lights.entities[one.light.number], one.readers, one.selection) for one in wanted]
        last = list(map(self._maps.get, names))
        sun_squeeze = lamp_squeeze = 0
        while True:
            projections = [
                self._lamp(frame, request, lamp_squeeze, width)
                if request.light.number >= frame.lights.sun_count
                else self._sun(frame, request, receiver_box, sun_squeeze, width, old.projection if old else None)
                for request, old in zip(wanted, last, strict=True)
            ]
            if not (misfit := self._arrange(names, projections, width, tallest)):
                break
            if misfit == "lamps" and lamp_squeeze < _MOST_LAMP_SQUEEZE:
                lamp_squeeze += 1
            elif (sun_squeeze := sun_squeeze + 1) == _MOST_SUN_SQUEEZE:
                cure = "give some lights volumes or no shadows"
                raise GraphicsError(f"{len(wanted)} shadow maps do not fit in the atlas: {cure}")
        fitted = list(map(_fitted, wanted, projections, self._rects, last))
        self._maps = dict(zip(names, fitted, strict=True))
        return fitted, self._layout.size if self._layout.rects else (0, 0)

    def _arrange(
        self, names: Sequence[Hashable], projections: list[Projection], width: int, tallest: int
    ) -> Literal["suns", "lamps"] | None:
        """Give each view a tile, or else say which need too many texels."""
        shapes = [(one.first_split, [view and view.size for view in one.views]) for one in projections]
        if (names, shapes, width, tallest) == self._shapes:
            return None
        sizes: dict[Hashable, Size] = {
            (name, place): size
            for name, (first, own) in zip(names, shapes, strict=True)
            for place, size in enumerate(own, first)
            if size
        }
        of_suns = sum(math.prod(view.size) for one in projections if not one.position for view in one.views if view)
        if of_suns > width * tallest / 2:
            return "suns"
        if sum(map(math.prod, sizes.values())) > width * tallest or pack(tuple(sizes.values()), width)[1] > tallest:
            return "lamps"
        self._layout.arrange(sizes, width, tallest)
        tiles = map(self._layout.rects.__getitem__, sizes)
        self._shapes = names, shapes, width, tallest
        self._rects = [[size and next(tiles) for size in own] for _, own in shapes]
        return None

    def _turn_grids(self, frame: Frame) -> None:
        lights, old, self._grids = frame.lights, self._grids, {}
        for entity, way in zip(lights.entities, lights.direction[: lights.sun_count].tolist(), strict=False):
            grid = self._grids[entity] = old.get(entity) or SunGrid(tuple(way))
            grid.turn_to(tuple(way))

    def _sun(
        self, frame: Frame, request: Request, receiver_box: Floats, squeeze: int, widest: int, last: Projection | None
    ) -> Projection:
        grid = self._grids[frame.lights.entities[request.light.number]]
        detail, spread = _detail(frame, request) / math.sqrt(2) ** squeeze, _source_size(frame, request)
        return fit_cascades(frame.view, grid, receiver_box, request.caster_box, detail, spread, widest, last)

    def _size_lamps(self, frame: Frame, receiver_box: Floats, budget: float) -> None:
        """Every lamp counts, in view or not."""
        lights, lens, eye, (low, high) = frame.lights, frame.view.lens, frame.view.eye.tolist(), receiver_box.tolist()
        numbers = [i for i in range(lights.sun_count, len(lights)) if lights.sources[i].shadows]
        positions, ranges = lights.position.take(numbers, axis=0).tolist(), lights.range.take(numbers).tolist()
        far = [_reach(at, own, low, high) for at, own in zip(positions, ranges, strict=True)]
        distances = [math.dist(at, eye) for at in positions]
        cones = lights.cone.tobytes()
        inputs = lights.entities, lights.kinds, cones, far, lens, budget, frame.shadow_detail, frame.drawables.any_flags
        old_inputs, old = self._sized_for
        if inputs == old_inputs and all(abs(a - b) <= _DRIFT * b for a, b in zip(distances, old, strict=True)):
            return
        self._sized_for = inputs, distances
        # A face gets about as many texels as the lamp's reach spans pixels, on a screen of 720 to 1080 rows.
        pixels = np.array(far) / (np.maximum(distances, far) if lens.perspective else 1)
        pixels *= min(max(lens.size[1], 720), 1080) / lens.half_size.item(1)
        ideal = np.log2(0.7 * pixels).clip(SMALLEST - 4.5, LARGEST - 0.5)
        areas = np.array([_area(frame, lights.sources[i]) for i in numbers])
        levels = self._budget.levels([lights.entities[i] for i in numbers], ideal, np.array(distances), areas, budget)
        self._lamps = dict(zip(numbers, zip(levels.tolist(), far, strict=True), strict=True))

    def _lamp(self, frame: Frame, request: Request, squeeze: int, largest_side: int) -> Projection:
        number = request.light.number
        source, (level, far) = frame.lights.sources[number], self._lamps[number]
        side = power_of_two_above(2**level * _widening(source) * _detail(frame, request))
        angle = source.angle if source.kind == "spot" else 180.0
        return lamp_projection(
            tuple(request.light.vector[:3].tolist()),
            tuple(frame.lights.direction[number].tolist()) if angle <= WIDEST_SPOT else (),
            angle,
            far,
            power_of_two_above(math.sqrt(source.intensity * frame.graphics.exposure / _FAINTEST)),
            min(max(int(side) >> squeeze, 2**SMALLEST), largest_side),
            _source_size(frame, request) > 0,
        )


def _fitted(request: Request, projection: Projection, rects: list[Rect | None], old: FittedMap | None) -> FittedMap:
    """The `old` one if it is the same, so that what has been worked out from it is kept."""
    same = old and (old.projection, old.rects, old.settings, old.tinted)
    if old and same == (projection, rects, request.settings, request.tinted):
        return old
    return FittedMap(projection, request.settings, request.selection, request.tinted, rects)


def _reach(position: list[float], light_range: float, low: list[float], high: list[float]) -> float:
    """A lamp's range, or less if the box of receivers ends sooner. That goes in steps, so that maps can be kept."""
    (x, y, z), (left, bottom, back), (right, top, front) = position, low, high
    furthest = math.hypot(max(x - left, right - x), max(y - bottom, top - y), max(z - back, front - z))
    return min(light_range, power_of_two_above(furthest))


def _widening(source: LightSource) -> int:
    """A wide spot's one view covers as much as several of a cube's."""
    return 2 if source.kind == "spot" and 30 < source.angle <= WIDEST_SPOT else 1


def _area(frame: Frame, source: LightSource) -> float:
    """The texels of a lamp's map at level 0. One that only stands beside a mask is usually not there."""
    views = 1 if source.kind == "spot" and source.angle <= WIDEST_SPOT else 6
    detail = source.shadows.detail if isinstance(source.shadows, ShadowMaps) else 1
    is_mapped = isinstance(source.shadows, ShadowMaps) or frame.drawables.any_flags
    return views * power_of_two_above(_widening(source) * detail * frame.shadow_detail) ** 2 * bool(is_mapped)


def _detail(frame: Frame, request: Request) -> float:
    is_faint = request.readers == FOR_UNMASKED and not request.tinted
    return request.settings.detail * frame.shadow_detail * (0.5 if is_faint else 1)


def _source_size(frame: Frame, request: Request) -> float:
    """As `Lights.size` has it, if this map's penumbrae follow it."""
    number = request.light.number
    is_sized = request.tinted and preset_name(frame.lights.sources[number].shadows) in SIZED_PRESETS
    return frame.lights.size[number] if is_sized or request.settings.filter == "pcss" else 0.0
