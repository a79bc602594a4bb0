"""Decides which shadow maps a frame needs, fits their views, and gives each view a tile of the atlas."""

import math
from typing import NamedTuple

from engine.components.techniques import SIZED_PRESETS, ShadowMaps, ShadowVolumes, preset_name
from engine.core.errors import GraphicsError
from engine.geometry.arrays import Bools, Floats, Ints, power_of_two_above
from engine.geometry.bounds import Bounds
from engine.render.frame import Frame
from engine.render.records import LightInView, VisibleSet
from engine.shadows import culling
from engine.shadows.maps.cascades import fit_cascades
from engine.shadows.maps.packing import pack
from engine.shadows.maps.projections import WIDEST_SPOT, Projection, lamp_projection
from engine.shadows.maps.records import FittedMap
from engine.world.extraction import CUTOUT, SKIP_CUTOUT, TRANSLUCENT, TRANSPARENT, Drawables
from engine.world.layers import EVERY_LAYER

ATLAS_WIDTH, TALLEST_ATLAS = 4096, 6144
_SMALLEST_FACE, _LARGEST_FACE = 32, 1024
_MOST_SUN_SQUEEZE, _MOST_LAMP_SQUEEZE = 12, 8
_FAINTEST = 1 / 1000  # Less light than this cannot change a pixel.
_COMPANION = ShadowMaps()


class Selection(NamedTuple):
    """The casters of a map: those in its layers, with any flag of `only` if it has some, and none of `never`."""

    layers: int = EVERY_LAYER
    only: int = 0
    never: int = 0

    def of(self, drawables: Drawables, rows: Ints) -> Bools:
        flags = drawables.flags.take(rows)
        chosen: Bools = (flags & self.never == 0) & (drawables.layers.take(rows) & self.layers != 0)
        return chosen & (flags & self.only != 0) if self.only else chosen


class Request(NamedTuple):
    light: LightInView
    settings: ShadowMaps
    selection: Selection
    caster_box: Floats
    for_opaque: bool
    """Whether it goes in `ShadowAtlas.maps`. It goes in `whole_maps` if it selects every kind of caster."""
    tinted: bool = False


def requests(frame: Frame, visible: VisibleSet) -> list[Request]:
    """A map for each map light. Other lights need one for cutouts and glass, which their masks cannot show."""
    drawables, found = frame.drawables, []
    if not len(drawables.caster_rows):
        return []
    see_through = drawables.caster_rows[:0]
    if drawables.any_flags & (CUTOUT | TRANSLUCENT):
        see_through = (drawables.flags & (CUTOUT | TRANSLUCENT)).nonzero()[0]
    blended = None
    if drawables.any_flags & TRANSPARENT:
        blended = drawables.bounds[visible.rows[drawables.flags[visible.rows] & TRANSPARENT != 0]]
    for light in visible.lights:
        settings, layers = frame.lights.sources[light.number].shadows, frame.lights.caster_layers[light.number]
        if settings is None:
            continue
        tinted = _in_range(frame, light, Selection(layers, TRANSLUCENT), see_through) is not None
        if isinstance(settings, ShadowMaps):
            found.append(Request(light, settings, Selection(layers), visible.caster_box, True, tinted))
            continue
        is_volume, cutouts = isinstance(settings, ShadowVolumes), Selection(layers, CUTOUT, SKIP_CUTOUT)
        if is_volume and (bounds := _in_range(frame, light, cutouts, see_through)):  # Rays see cutouts for themselves.
            found.append(Request(light, _COMPANION, cutouts, bounds.enclosure(), True))
        if tinted or (blended and blended.touching(light.box).any()):
            everything = Selection(layers, never=SKIP_CUTOUT * is_volume)
            found.append(Request(light, _COMPANION, everything, visible.caster_box, False, tinted))
    return found


def _in_range(frame: Frame, light: LightInView, selection: Selection, rows: Ints) -> Bounds | None:
    """The bounds of the selected casters among these that are in the light's range, if any is."""
    if not len(rows):
        return None
    bounds = frame.drawables.bounds[rows[selection.of(frame.drawables, rows)]]
    if light.vector[3]:
        bounds = bounds[culling.in_range(bounds, light.vector[None], frame.lights.range[[light.number]]).nonzero()[1]]
    return bounds if len(bounds.radius) else None


def fit(frame: Frame, wanted: list[Request], receiver_box: Floats) -> tuple[list[FittedMap], tuple[int, int]]:
    """Each request's map, and the size of the atlas. Until they fit they get coarser; suns keep half."""
    largest = frame.device.objects.largest_texture
    width, tallest = min(ATLAS_WIDTH, largest), min(int(TALLEST_ATLAS * max(frame.shadow_detail, 1)), largest)
    sun_squeeze = lamp_squeeze = 0
    while sun_squeeze < _MOST_SUN_SQUEEZE:
        projections = [
            _projection(frame, request, receiver_box, lamp_squeeze if request.light.vector[3] else sun_squeeze, width)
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


def _projection(frame: Frame, request: Request, receiver_box: Floats, squeeze: int, largest_side: int) -> Projection:
    light, settings, view = request.light, request.settings, frame.view
    source = frame.lights.sources[light.number]
    detail = settings.detail * frame.shadow_detail * (1 if request.for_opaque or request.tinted else 0.5)
    is_soft = settings.filter == "pcss" or (request.tinted and preset_name(source.shadows) in SIZED_PRESETS)
    size = frame.lights.size[light.number] if is_soft else 0.0
    direction = tuple(frame.lights.direction[light.number].tolist())
    if source.kind == "sun":
        detail /= math.sqrt(2) ** squeeze
        return fit_cascades(view, direction, receiver_box, request.caster_box, detail, size, largest_side)

    position = tuple(light.vector[:3].tolist())
    low, high = receiver_box.tolist()
    furthest = math.hypot(*(max(p - a, b - p) for p, a, b in zip(position, low, high, strict=True)))
    far = min(source.range or math.inf, power_of_two_above(furthest))
    # Space goes by the lamp's size on the screen, with a middling screen's as the least.
    depth = max(math.dist(position, view.eye.tolist()), far) if view.lens.perspective else 1.0
    pixels = far / (depth * view.lens.half_size[1]) * min(max(view.lens.size[1], 720), 1080)
    angle = source.angle if source.kind == "spot" else 180.0
    side = min(power_of_two_above(0.7 * pixels), _LARGEST_FACE) * (2 if 30 < angle <= WIDEST_SPOT else 1)
    side = min(max(int(power_of_two_above(side * detail)) >> squeeze, _SMALLEST_FACE), largest_side)
    visible_range = power_of_two_above(math.sqrt(source.intensity * frame.graphics.exposure / _FAINTEST))
    return lamp_projection(
        position, direction if angle <= WIDEST_SPOT else (), angle, far, visible_range, side, size > 0
    )
