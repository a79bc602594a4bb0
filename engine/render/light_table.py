"""Lays lights and their maps out as `lighting/light.glsl` reads them."""

import math
from typing import Any, get_args

import numpy as np

from engine.components.techniques import SIZED_PRESETS, Filter, ShadowVolumes, Technique, preset_name
from engine.geometry.arrays import Floats
from engine.gpu.api import float_bytes
from engine.render.frame import FittedMap, Frame, Mask

LIGHT_TEXELS = 10

_FILTERS = get_args(Filter)
_NO_MASK = Mask(0, 0, 0)
_NO_MAP = (-1.0,) + (0.0,) * 17
_NO_GLASS = (-1.0, 0.0)
_NO_SUN = bytes(16 * LIGHT_TEXELS)
_NO_VIEW = (0.0,) * 8


def source_size(frame: Frame, number: int) -> float:
    """A lamp's radius, or the tangent of a sun's."""
    light = frame.lights.sources[number]
    return math.tan(math.radians(min(light.source_radius, 45))) if light.kind == "sun" else light.source_radius


def light_table(frame: Frame, maps: dict[int, FittedMap], masks: dict[int | None, Mask]) -> Floats:
    """A record for each light in view, another for each whose tints are in a second map, and then all their views."""
    lights, eye = frame.lights, frame.view.eye
    records = [(light, maps.get(light.number)) for light in frame.lights_in_view]
    glass_records = {}
    for place, (light, own) in enumerate(records.copy()):
        if (whole := frame.whole_maps.get(light.number)) and whole.tinted:
            glass_records[place] = place if whole is own else len(records)
            records += [(light, whole)] * (whole is not own)

    positions, directions, ranges = (lights.position - eye).tolist(), lights.direction.tolist(), lights.range.tolist()
    radiances, shadowed, cones = lights.radiance.tolist(), lights.shadowed.tolist(), lights.cone.tolist()
    numbers: list[float] = []
    views: list[float] = []
    for place, (light, fitted) in enumerate(records):
        i, shadows = light.number, lights.sources[light.number].shadows
        numbers += (*positions[i], ranges[i] ** -2) if light.vector[3] else (*light.vector[:3].tolist(), -1)
        numbers += (*radiances[i], source_size(frame, i), *shadowed[i], shadows is not None)
        numbers += (*directions[i], cones[i][0], *masks.get(i, _NO_MASK), cones[i][1])
        numbers += (
            _map_numbers(fitted, LIGHT_TEXELS * len(records) + len(views) // 4, eye, views) if fitted else _NO_MAP
        )
        numbers += (LIGHT_TEXELS * glass_records[place], _glass_blur(shadows)) if place in glass_records else _NO_GLASS
    return np.frombuffer(float_bytes(numbers + views), np.float32).reshape(-1, 4)


def daylight_block(frame: Frame, texels: Floats) -> bytes:
    """The block of `lighting/daylight.glsl`, given the light table."""
    graphics = frame.graphics
    sky, fog_density = graphics.sky, 1 / graphics.fog.distance if graphics.fog else 0
    numbers: Any = *sky.zenith, sky.ambient, *sky.horizon, graphics.exposure, *sky.ground, fog_density
    return float_bytes(numbers) + (texels[:LIGHT_TEXELS].tobytes() if frame.lights.sun_count else _NO_SUN)


def _glass_blur(shadows: Technique | None) -> float:
    if preset_name(shadows) in SIZED_PRESETS:
        return -1
    return shadows.blur if isinstance(shadows, ShadowVolumes) and shadows.softening == "blur" else 0


def _map_numbers(fitted: FittedMap, first_view: int, eye: Floats, views: list[float]) -> tuple[float, ...]:
    """A light's numbers about its map. Its views are added to `views`."""
    projection, settings = fitted.projection, fitted.settings
    x_axis, y_axis = projection.axes()[:2].tolist() if projection.direction else ((0, 0, 0),) * 2
    # A sun's views are fixed to the world, and shading's positions are from the eye.
    eye_x, eye_y, eye_z = (0, 0, 0) if projection.position else projection.axes().dot(eye).tolist()
    for view, rect in zip(projection.views, fitted.rects, strict=True):
        if view and rect:
            x, y = (rect[0] + rect[2]) / 2 + view.center[0], (rect[1] + rect[3]) / 2 + view.center[1]
            views += (view.scale, 1 / view.scale, x + eye_x * view.scale, y + eye_y * view.scale, *rect)
        else:
            views += _NO_VIEW
    return (
        *(first_view, _FILTERS.index(settings.filter), settings.kernel, projection.near - eye_z),
        *(settings.constant_bias, settings.slope_bias, settings.normal_bias, projection.far - eye_z),
        *(*x_axis, settings.min_variance, *y_axis, settings.exponential),
        *(projection.first_rung - 1, len(projection.views) - 0.5),
    )
