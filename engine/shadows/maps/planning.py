"""Fits the views of each shadow map, and gives each view a tile of the atlas."""

import math
from collections.abc import Hashable

import numpy as np

from engine.components.light_source import LightSource
from engine.components.techniques import SIZED_PRESETS, ShadowMaps, preset_name
from engine.core.errors import GraphicsError
from engine.geometry.arrays import Floats, length, power_of_two_above
from engine.render.frame import Frame
from engine.shadows.maps.cascades import fit_cascades
from engine.shadows.maps.lamp_budget import LARGEST, SMALLEST, LampBudget
from engine.shadows.maps.packing import AtlasLayout, Size, pack
from engine.shadows.maps.projections import WIDEST_SPOT, Projection, lamp_projection
from engine.shadows.maps.records import FittedMap
from engine.shadows.maps.requests import Readers, Request
from engine.shadows.maps.sun_grid import SunGrid

ATLAS_WIDTH, BUDGET_ROWS = 4096, 6144
"""Suns may fill so many rows of the atlas, and lamps as many again."""
_MOST_SUN_SQUEEZE, _MOST_LAMP_SQUEEZE = 12, 8
_FAINTEST = 1 / 1000  # Less light than this cannot change a pixel.


class Planner:
    """Remembers, for one camera, what keeps its maps steady: each sun's grid and cascades, each lamp's size, and
    each tile's place.
    """

    def __init__(self) -> None:
        self._grids: dict[int, SunGrid] = {}
        self._cascades: dict[Hashable, Projection] = {}
        self._layout = AtlasLayout()
        self._budget = LampBudget()
        self._lamps: dict[int, tuple[int, float]] = {}
        """By the light's number: its level, and how far its map reaches."""

    def fit(self, frame: Frame, wanted: list[Request], receiver_box: Floats) -> tuple[list[FittedMap], tuple[int, int]]:
        """Each request's map, and the size of the atlas. If they would not fit, they are squeezed until they do."""
        largest, rows = frame.device.objects.largest_texture, int(BUDGET_ROWS * max(frame.shadow_detail, 1))
        width, tallest = min(ATLAS_WIDTH, largest), min(2 * rows, largest)
        self._turn_grids(frame)
        if frame.lights.sun_count < len(frame.lights):
            self._size_lamps(frame, receiver_box, width * tallest / 2)
        if frame.waits or not frame.graphics.savings.cached_maps:  # Such a frame owes nothing to those before it.
            self._cascades, self._layout = {}, AtlasLayout()
        names = [(frame.lights.entities[one.light.number], one.readers, one.selection) for one in wanted]
        last, self._cascades = self._cascades, {}
        sun_squeeze = lamp_squeeze = 0
        while sun_squeeze < _MOST_SUN_SQUEEZE:
            projections = [
                self._lamp(frame, request, lamp_squeeze, width)
                if request.light.vector[3]
                else self._sun(frame, request, receiver_box, sun_squeeze, width, last.get(name))
                for request, name in zip(wanted, names, strict=True)
            ]
            sizes: dict[Hashable, Size] = {
                (name, place): view.size
                for name, projection in zip(names, projections, strict=True)
                for place, view in enumerate(projection.views, projection.first_split)
                if view
            }
            of_suns = sum(math.prod(view.size) for one in projections if not one.position for view in one.views if view)
            suns_fit, texels = of_suns <= width * tallest / 2, sum(map(math.prod, sizes.values()))
            if suns_fit and texels <= width * tallest and pack(tuple(sizes.values()), width)[1] <= tallest:
                break
            if suns_fit and lamp_squeeze < _MOST_LAMP_SQUEEZE:
                lamp_squeeze += 1
            else:
                sun_squeeze += 1
        else:
            cure = "give some lights volumes or no shadows"
            raise GraphicsError(f"{len(wanted)} shadow maps do not fit in the atlas: {cure}")
        self._cascades = dict(zip(names, projections, strict=True))
        self._layout.arrange(sizes, width, tallest)
        tiles = map(self._layout.rects.__getitem__, sizes)
        fitted = [
            FittedMap(projection, request.settings, [view and next(tiles) for view in projection.views], request.tinted)
            for request, projection in zip(wanted, projections, strict=True)
        ]
        return fitted, self._layout.size if sizes else (0, 0)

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
        lights, lens = frame.lights, frame.view.lens
        numbers = [i for i in range(lights.sun_count, len(lights)) if lights.sources[i].shadows]
        positions = lights.position.take(numbers, axis=0)
        furthest = length(np.abs(positions[:, None] - receiver_box).max(axis=1))
        far = np.minimum(lights.range.take(numbers), 2 ** np.ceil(np.log2(furthest + 1e-30)))
        distances = length(positions - frame.view.eye)
        # A face gets about as many texels as the lamp's reach spans pixels, on a screen of 720 to 1080 rows.
        pixels = far / (np.maximum(distances, far) if lens.perspective else 1)
        pixels *= min(max(lens.size[1], 720), 1080) / lens.half_size.item(1)
        ideal = np.log2(0.7 * pixels).clip(SMALLEST - 4.5, LARGEST - 0.5)
        areas = np.array([_area(frame, lights.sources[i]) for i in numbers])
        levels = self._budget.levels([lights.entities[i] for i in numbers], ideal, distances, areas, budget)
        self._lamps = dict(zip(numbers, zip(levels.tolist(), far.tolist(), strict=True), strict=True))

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
    is_faint = request.readers == Readers.UNMASKED and not request.tinted
    return request.settings.detail * frame.shadow_detail * (0.5 if is_faint else 1)


def _source_size(frame: Frame, request: Request) -> float:
    """As `Lights.size` has it, if this map's penumbrae follow it."""
    number = request.light.number
    is_sized = request.tinted and preset_name(frame.lights.sources[number].shadows) in SIZED_PRESETS
    return frame.lights.size[number] if is_sized or request.settings.filter == "pcss" else 0.0
