"""What `lighting/sky.glsl` is told of the sky: three colours, the time of day, or a panorama."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from engine.assets.panorama import BLURRED_SIZE, LOBES, SHARP_SIZE
from engine.components.daylight import daylight_at, sunlight_color
from engine.components.graphics import Graphics
from engine.gpu.layouts import constants
from engine.world.lights import Lights

constants("Panorama", SHARP_SIZE=SHARP_SIZE, BLURRED_SIZE=BLURRED_SIZE, BLURRED_LEVELS=len(LOBES))
ZENITH_OVERHEAD = 0.88
"""The zenith's share of the light on a surface that faces up."""
constants("SkyGradient", ZENITH_OVERHEAD=ZENITH_OVERHEAD)

_DISC_RADIANCE, _SMALLEST_DISC = 40, math.radians(0.6)


class SkyInputs(NamedTuple):
    zenith: Sequence[float]
    horizon: Sequence[float]
    ground: Sequence[float]
    defines: dict[str, int]
    """Empty for a sky of three colours."""
    uniforms: dict[str, Any]


def sky_inputs(graphics: Graphics, lights: Lights) -> SkyInputs:
    sky: Any = graphics.sky
    if sky.panorama:
        zenith, horizon, ground = sky.panorama._colors
        return SkyInputs(zenith, horizon, ground, {"PANORAMA": 1}, {"panorama_turn": sky.rotation / 360 % 1})
    if not sky.follows_sun:
        return SkyInputs(sky.zenith, sky.horizon, sky.ground, {}, {})
    fog = graphics.fog
    to_sun, size = ((-lights.direction[0]).tolist(), lights.size[0]) if lights.sun_count else ([0, -1, 0], 0)
    elevation = math.degrees(math.asin(min(max(to_sun[1], -1), 1)))
    day = daylight_at(elevation)
    uniforms = {
        "sky_to_sun": tuple(to_sun),
        "sun_glow": tuple(day.glow),
        "sun_disc": (*(_DISC_RADIANCE * part for part in sunlight_color(elevation)), max(size, _SMALLEST_DISC)),
        "starlight": min(max(-(elevation + 4) / 10, 0), 1),
        "fog_glow": float(not (fog and fog.color)),
    }
    return SkyInputs(day.zenith, day.horizon, [day.ground_share * part for part in sky.ground], {"DAY": 1}, uniforms)
