"""Lays the lights in view out for `lighting/lighting.glsl`, with their masks and their maps."""

from array import array
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from engine.components.techniques import SIZED_PRESETS, ShadowVolumes, Technique, preset_name
from engine.geometry.arrays import Floats
from engine.gpu.device import Rect
from engine.gpu.layouts import Layout, TexelBlock, constants
from engine.render.frame import Frame
from engine.render.pictures import PicturedTable
from engine.render.records import LightInView
from engine.render.sky_inputs import SkyInputs
from engine.shadows.maps.records import SHADOW_MAP, FittedMap, ShadowAtlas
from engine.shadows.masks import Mask
from engine.world.extraction import BACKLIT

LIGHT = Layout(
    "Light",
    vector="vec3",  # From the eye to a lamp, or towards a sun.
    inverse_range2="float",
    radiance="vec3",
    size="float",  # A lamp's radius, or the tangent of a sun's.
    in_shadow="vec3",  # The share of it that its full shadow keeps.
    casts="bool",
    direction="vec3",
    cone_scale="float",
    mask="vec3",  # A `Mask`, or zeros.
    cone_offset="float",
    map=SHADOW_MAP,
    whole_map="int",  # The first texel of the `ShadowMap` of all its casters, or 0.
    proxy_map="int",  # The same, for the one that models with proxies read.
    is_tinted="bool",
    tint_blur="float",  # The tints' radius in the world; negative if the light's size sets it.
    has_volumes="bool",
    is_sun="bool",
    layers="int",
    projector="int",  # The first texel of its `Projector`, or 0.
)
DAYLIGHT = TexelBlock(
    "Daylight",
    zenith="vec3",
    ambient="float",
    horizon="vec3",
    exposure="float",
    ground="vec3",
    fog_density="float",
    fog_color="vec3",
    sun=LIGHT,
)

TILES = 24, 14
"""Across and up the screen. Each has its own list of lights."""
constants("LightTiles", TILES_ACROSS=TILES[0], TILES_UP=TILES[1])

_NO_MASK = (0, 0, 0)


def light_table(
    frame: Frame,
    in_view: list[LightInView],
    masks: Mapping[int, Mask],
    atlas: ShadowAtlas | None,
    pictures: PicturedTable,
    transparent: bool,
) -> Floats:
    """(n, 4): a `Light` for each in view, and then their maps' views, their other maps and their projectors."""
    lights, origin, first_free = frame.lights, frame.origin.tolist(), LIGHT.texels * len(in_view)
    positions, directions = (lights.position - frame.view.eye).tolist(), lights.direction.tolist()
    ranges = lights.range.tolist()
    radiances, shadowed, cones = lights.radiance.tolist(), lights.shadowed.tolist(), lights.cone.tolist()
    records, extras, maps = bytearray(), bytearray(), dict[FittedMap, tuple[float, ...]]()

    def append(texels: bytes) -> int:
        extras.extend(texels)
        return first_free + (len(extras) - len(texels)) // 16

    def with_views(fitted: FittedMap) -> tuple[float, ...]:
        if fitted not in maps:
            maps[fitted], views = fitted.for_shaders(origin, first_free + len(extras) // 16)
            extras.extend(views)
        return maps[fitted]

    def appended(fitted: FittedMap) -> int:
        return append(array("f", with_views(fitted)).tobytes())

    needs_whole = frame.drawables.any_flags & BACKLIT
    for i, vector, _, _ in in_view:
        is_sun, shadows = i < lights.sun_count, lights.sources[i].shadows
        shadow_fields: dict[str, Any] = {}
        if atlas and (fitted := (atlas.whole_maps if transparent else atlas.maps).get(i)):
            shadow_fields["map"] = with_views(fitted)
        if atlas and (whole := atlas.whole_maps.get(i)) and (whole.tinted or needs_whole):
            shadow_fields |= {"whole_map": appended(whole), "is_tinted": whole.tinted, "tint_blur": _tint_blur(shadows)}
        if atlas and (fitted := atlas.proxy_maps.get(i)) and not (transparent and isinstance(shadows, ShadowVolumes)):
            shadow_fields["proxy_map"] = appended(fitted)
        if lights.sources[i].texture:
            shadow_fields["projector"] = append(pictures.projector(frame, i))
        records += LIGHT.pack(
            vector=vector[:3].tolist() if is_sun else positions[i],
            inverse_range2=ranges[i] ** -2,
            radiance=radiances[i],
            size=lights.size[i],
            in_shadow=shadowed[i],
            casts=shadows is not None,
            direction=directions[i],
            cone_scale=cones[i][0],
            cone_offset=cones[i][1],
            mask=masks.get(i, _NO_MASK),
            has_volumes=isinstance(shadows, ShadowVolumes),
            is_sun=is_sun,
            layers=lights.layers[i],
            **shadow_fields,
        )
    return np.frombuffer(records + extras, np.float32).reshape(-1, 4)


def daylight_block(frame: Frame, sky: SkyInputs, table: Floats) -> bytes:
    """The sky, and the first sun of the light table."""
    fog: Any = frame.graphics.fog
    return DAYLIGHT.pack(
        zenith=sky.zenith,
        horizon=sky.horizon,
        ground=sky.ground,
        ambient=frame.graphics.sky.ambient,
        exposure=frame.graphics.exposure,
        fog_density=1 / fog.distance if fog else 0,
        fog_color=(fog and fog.color) or sky.horizon,
        **({"sun": table[: LIGHT.texels].ravel().tolist()} if frame.lights.sun_count else {}),
    )


def tile_lists(frame: Frame, in_view: list[LightInView]) -> Floats:
    """(tiles, n, 4): the first texel of each light that may reach each tile, but for the first sun; and then -1s."""
    first, (width, height), (across, up) = min(frame.lights.sun_count, 1), frame.size, TILES
    rects = [light.rect if frame.graphics.savings.light_tiles else frame.whole_screen for light in in_view[first:]]
    in_tiles = [
        ((left * across - 1) // width, (bottom * up - 1) // height, right * across // width, top * up // height)
        for left, bottom, right, top in rects
    ]
    return _lists(first, tuple(in_tiles))


@lru_cache(8)
def _lists(first: int, rects: tuple[Rect, ...]) -> Floats:
    """Each rectangle is of a light's first and last tiles."""
    (left, bottom, right, top), (across, up) = np.array(rects).reshape(-1, 4).T, TILES
    columns, rows = np.arange(across)[:, None], np.arange(up)[:, None, None]
    touches = (((columns >= left) & (columns <= right)) & ((rows >= bottom) & (rows <= top))).reshape(across * up, -1)
    tile, light = touches.nonzero()
    entry = touches.cumsum(axis=1)[tile, light] - 1
    lists = np.full((across * up, int(entry.max(initial=-1)) + 2, 4), -1, np.float32)
    lists[tile, entry, 0] = (light + first) * LIGHT.texels
    return lists


def _tint_blur(shadows: Technique | None) -> float:
    if preset_name(shadows) in SIZED_PRESETS:
        return -1
    return shadows.blur if isinstance(shadows, ShadowVolumes) and shadows.softening == "blur" else 0
