"""Decides which shadow maps a frame needs, fits their views, and gives each view a tile of the atlas."""

import math
from typing import NamedTuple

from engine.components.techniques import SIZED_PRESETS, ShadowMaps, ShadowVolumes, preset_name
from engine.core.errors import GraphicsError
from engine.geometry.arrays import Floats, Ints
from engine.geometry.bounds import Bounds
from engine.render.frame import FittedMap, Frame, LightInView
from engine.render.light_table import source_size
from engine.shadows import culling
from engine.shadows.maps.cascades import fit_cascades
from engine.shadows.maps.packing import pack
from engine.shadows.maps.projections import WIDEST_SPOT, Projection, lamp_projection, power_of_two_above
from engine.world.extraction import CUTOUT, SKIP_CUTOUT, TRANSLUCENT, TRANSPARENT

ATLAS_WIDTH, TALLEST_ATLAS = 4096, 6144
_SMALLEST_FACE, _LARGEST_FACE = 32, 1024
_MOST_SUN_SQUEEZE, _MOST_LAMP_SQUEEZE = 12, 8
_FAINTEST = 1 / 1000  # Less light than this cannot change a pixel.
_COMPANION = ShadowMaps()


class Selection(NamedTuple):
    """The casters that a map holds: those with any flag of `only`, if it has some, and with none of `never`."""

    only: int = 0
    never: int = 0

    def of(self, flags: Ints) -> Ints:
        chosen: Ints = (flags & self.never == 0) & ((flags & self.only != 0) if self.only else True)
        return chosen


_UNMASKED = Selection(CUTOUT, SKIP_CUTOUT)


class Request(NamedTuple):
    light: LightInView
    settings: ShadowMaps
    selection: Selection
    caster_box: Floats
    for_opaque: bool
    """Whether it goes in `Frame.maps`. It goes in `Frame.whole_maps` if it selects every kind of caster."""
    tinted: bool = False


def requests(frame: Frame) -> list[Request]:
    """A map for each map light. Other lights need one for what their masks cannot show or cannot reach."""
    drawables, found = frame.drawables, []
    if not len(drawables.caster_rows):
        return []
    glass = cutouts = drawables.caster_rows[:0]
    if drawables.any_flags & (CUTOUT | TRANSLUCENT):
        glass, cutouts = (drawables.flags & TRANSLUCENT).nonzero()[0], _UNMASKED.of(drawables.flags).nonzero()[0]
    seen, every_caster = frame.visible_rows, frame.extents.caster_box
    transparent = drawables.bounds[seen[drawables.flags[seen] & TRANSPARENT != 0]] if frame.transparent else None
    for light in frame.lights_in_view:
        settings = frame.lights.sources[light.number].shadows
        if settings is None:
            continue
        tinted = _reached(frame, light, glass) is not None
        if isinstance(settings, ShadowMaps):
            found.append(Request(light, settings, Selection(), every_caster, True, tinted))
            continue
        is_volume = isinstance(settings, ShadowVolumes)  # Rays see cutouts for themselves.
        if is_volume and (bounds := _reached(frame, light, cutouts)):
            found.append(Request(light, _COMPANION, _UNMASKED, bounds.enclosure(), True))
        if tinted or (transparent and culling.touching(transparent, light.box).any()):
            found.append(Request(light, _COMPANION, Selection(0, SKIP_CUTOUT * is_volume), every_caster, False, tinted))
    return found


def _reached(frame: Frame, light: LightInView, rows: Ints) -> Bounds | None:
    """The bounds of those of these casters that are in the light's range, if any is."""
    if not len(rows):
        return None
    bounds = frame.drawables.bounds[rows]
    if light.vector[3]:
        bounds = bounds[culling.in_range(bounds, light.vector[None], frame.lights.range[[light.number]]).nonzero()[1]]
    return bounds if len(bounds.radius) else None


def fit(frame: Frame, wanted: list[Request], largest_texture: int) -> tuple[list[FittedMap], tuple[int, int]]:
    """Each request's map, and the size of the atlas. Until they fit they get coarser; suns keep half."""
    width, tallest = min(ATLAS_WIDTH, largest_texture), min(TALLEST_ATLAS, largest_texture)
    tallest = min(int(tallest * max(frame.graphics.shadow_detail, 1)), largest_texture)
    sun_squeeze = lamp_squeeze = 0
    while sun_squeeze < _MOST_SUN_SQUEEZE:
        projections = [
            _projection(frame, request, lamp_squeeze if request.light.vector[3] else sun_squeeze, width)
            for request in wanted
        ]
        sizes = tuple(view.size for projection in projections for view in projection.views if view)
        if sum(map(math.prod, sizes)) <= width * tallest:
            corners, height = pack(sizes, width)
            if height <= tallest:
                break
        of_suns = sum(math.prod(view.size) for one in projections if not one.position for view in one.views if view)
        if of_suns > width * tallest / 2 or lamp_squeeze == _MOST_LAMP_SQUEEZE:
            sun_squeeze += 1
        else:
            lamp_squeeze += 1
    else:
        raise GraphicsError(
            f"{len(wanted)} shadow maps do not fit in the atlas: give some lights volumes or no shadows"
        )
    tiles = ((x, y, x + across, y + up) for (x, y), (across, up) in zip(corners, sizes, strict=True))
    fitted = [
        FittedMap(projection, request.settings, [view and next(tiles) for view in projection.views], request.tinted)
        for request, projection in zip(wanted, projections, strict=True)
    ]
    return fitted, (width, height)


def _projection(frame: Frame, request: Request, squeeze: int, largest_side: int) -> Projection:
    light, settings, view = request.light, request.settings, frame.view
    source = frame.lights.sources[light.number]
    detail = settings.detail * frame.graphics.shadow_detail * (1 if request.for_opaque or request.tinted else 0.5)
    is_soft = settings.filter == "pcss" or (request.tinted and preset_name(source.shadows) in SIZED_PRESETS)
    size = source_size(frame, light.number) if is_soft else 0.0
    direction = tuple(frame.lights.direction[light.number].tolist())
    if source.kind == "sun":
        detail /= math.sqrt(2) ** squeeze
        return fit_cascades(view, direction, frame.extents.receiver_box, request.caster_box, detail, size, largest_side)

    position = tuple(light.vector[:3].tolist())
    low, high = frame.extents.receiver_box.tolist()
    furthest = math.hypot(*(max(p - a, b - p) for p, a, b in zip(position, low, high, strict=True)))
    far = min(source.range or math.inf, power_of_two_above(furthest))
    # Space goes by the lamp's size on the screen, with a middling screen's as the least.
    depth = max(math.dist(position, view.eye.tolist()), far) if view.lens.perspective else 1.0
    pixels = far / (depth * view.lens.half_size[1]) * min(max(view.lens.size[1], 720), 1080)
    angle = source.angle if source.kind == "spot" else 180.0
    side = min(power_of_two_above(0.7 * pixels), _LARGEST_FACE) * (2 if 30 < angle <= WIDEST_SPOT else 1)
    side = min(max(int(power_of_two_above(side * detail)) >> squeeze, _SMALLEST_FACE), largest_side)
    seen = power_of_two_above(math.sqrt(source.intensity * frame.graphics.exposure / _FAINTEST))
    return lamp_projection(position, direction if angle <= WIDEST_SPOT else (), angle, far, seen, side, size > 0)
