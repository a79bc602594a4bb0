"""Shadows as gameplay: `App.lighting`."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import ArrayLike

from engine.components.graphics import Graphics
from engine.components.layers import DEFAULT_LAYER, LayerNames, layer_names
from engine.components.light_source import LightSource
from engine.components.techniques import ShadowVolumes
from engine.core import checks
from engine.core.errors import UsageError
from engine.core.triples import triple
from engine.geometry.arrays import Floats, Ints, dot, length
from engine.play.families import with_descendants
from engine.play.sky_light import SkyLight
from engine.shadows.traced.rays import Rays
from engine.world.light_textures import projector_of
from engine.world.world import World

_LUMINANCE = 0.2126, 0.7152, 0.0722
_some_layers = checks.optional(layer_names)


def _points(value: ArrayLike) -> Floats:
    points = checks.array("points", value)
    if points.size and points.shape[1:] != (3,):
        raise UsageError(f"points must have the shape (n, 3), not {points.shape}: for one point, use lighting.at")
    return points.reshape(-1, 3)


class Lighting:
    """How much light reaches points, on screen or off, by rays on the CPU. Nothing needs to be drawn.

    It follows the picture's casters, proxies, poses, cutouts and glass, with the hard edge of a light of no size.
    Lift points a little off the surfaces that they lie on.
    """

    def __init__(self, world: World, graphics: Callable[[], Graphics]) -> None:
        self._world, self.rays, self._sky = world, Rays(world), SkyLight(world, graphics)

    def at(
        self,
        point: checks.Vector,
        light: int | None = None,
        *,
        falloff: bool = True,
        ignore: int | Iterable[int] = (),
        layers: LayerNames = DEFAULT_LAYER,
        sky: bool = False,
    ) -> float:
        """The brightness at a point, in the units of `LightSource.intensity`.

        Args:
            point: in the world.
            light: the entity of one light; None adds up all.
            falloff: with False, a light counts as 1 whatever its colour, texture, intensity, distance, range and cone.
                For one light the answer is then the share that no shadow takes.
            ignore: entities that cast nothing here, with all that they carry, such as the player's own body.
            layers: those that the point is in. Only lights that light one of them count.
            sky: add the sky's light on a surface that faces up, through its shadows. It takes 256 paths a point.
        """
        points = [checks.vector("the point", point)]
        return float(self.at_points(points, light, falloff=falloff, ignore=ignore, layers=layers, sky=sky)[0])

    def at_points(
        self,
        points: ArrayLike,
        light: int | None = None,
        *,
        falloff: bool = True,
        ignore: int | Iterable[int] = (),
        layers: LayerNames = DEFAULT_LAYER,
        sky: bool = False,
    ) -> Floats:
        """`at` for (n, 3) points, as (n,). A hundred cost little more than one."""
        brightness: Floats = (
            self.colors(points, light, falloff=falloff, ignore=ignore, layers=layers, sky=sky) @ _LUMINANCE
        )
        return brightness

    def colors(
        self,
        points: ArrayLike,
        light: int | None = None,
        *,
        falloff: bool = True,
        ignore: int | Iterable[int] = (),
        layers: LayerNames = DEFAULT_LAYER,
        sky: bool = False,
    ) -> Floats:
        """`at_points` as (n, 3) linear red, green and blue."""
        places, ignored, lights = _points(points), self._prepare(ignore), self._world.lights
        if light is not None:
            self._world.get(checks.entity("the light", light), LightSource)
        mask = self._world.layers.mask(layer_names("layers", layers))
        chosen = np.array(
            [i for i, one in enumerate(lights.entities) if light in (None, one) and lights.layers[i] & mask], np.intp
        )
        directions, distances = self._toward(chosen, places)
        strength = self._falloff(chosen, directions, distances) if falloff else np.ones_like(distances)
        passed = np.ones((*strength.shape, 3))
        techniques = [lights.sources[number].shadows for number in chosen]
        casters = np.array(
            [lights.caster_layers[i] if how else 0 for i, how in zip(chosen, techniques, strict=True)], int
        )
        skips = np.array([isinstance(technique, ShadowVolumes) for technique in techniques], bool)
        for casting in set(casters.tolist()) - {0}:
            pair = ((casters == casting)[:, None] & (strength > 0)).nonzero()
            rays = places[pair[1]], directions[pair], distances[pair]
            passed[pair] = self.rays.transmittance(
                *rays, skip_cutouts=skips[pair[0]], ignored_rows=ignored, layers=casting
            )
        left = lights.shadowed[chosen, None]
        shares = left + (1 - left) * passed
        for place, number in enumerate(chosen.tolist() if falloff else ()):
            if projector := projector_of(self._world, number):
                shares[place] *= projector.colors(places)
        radiance = lights.radiance[chosen] if falloff else np.ones((len(chosen), 3))
        total: Floats = np.einsum("lnc,ln,lc->nc", shares, strength, radiance)
        if checks.flag("sky", sky):
            total += self._sky.shares(places)[:, None] * (self._sky.color() if falloff else 1)
        return total

    def between(
        self,
        start: checks.Vector,
        end: checks.Vector,
        *,
        ignore: int | Iterable[int] = (),
        caster_layers: LayerNames | None = None,
    ) -> float:
        """The share of light that would get from one point to the other: a line of sight that leaves can block."""
        (x, y, z), (to_x, to_y, to_z) = triple("start", start), triple("end", end)
        ignored, mask = self._prepare(ignore), self._world.layers.mask(_some_layers("caster_layers", caster_layers))
        if not (distance := math.hypot(to_x - x, to_y - y, to_z - z)):
            return 1.0
        way = (to_x - x) / distance, (to_y - y) / distance, (to_z - z) / distance
        red, green, blue = self.rays.along((x, y, z), way, distance, ignored, mask)
        return red * _LUMINANCE[0] + green * _LUMINANCE[1] + blue * _LUMINANCE[2]

    def _prepare(self, ignore: int | Iterable[int]) -> set[int]:
        """Bring the world up to date, and return the ignored rows."""
        self._world.catch_up()
        rows = self._world.hierarchy.rows
        return {rows[entity] for entity in with_descendants(self._world, ignore) if entity in rows}

    def _toward(self, chosen: Ints, points: Floats) -> tuple[Floats, Floats]:
        """(lights, points, 3) directions to the lights, and (lights, points) distances."""
        lights = self._world.lights
        is_sun, offsets = lights.is_sun[chosen], lights.position[chosen, None] - points
        offsets[is_sun] = -lights.direction[chosen[is_sun], None]
        distances = length(offsets)
        directions = offsets / np.maximum(distances, 1e-30)[..., None]
        distances[is_sun] = np.inf
        return directions, distances

    def _falloff(self, chosen: Ints, directions: Floats, distances: Floats) -> Floats:
        lights = self._world.lights
        is_sun = lights.is_sun[chosen, None]
        squares = np.where(is_sun, 1, distances**2)
        radii = np.array([lights.sources[number].source_radius for number in chosen])[:, None]
        window = (1 - (squares / lights.range[chosen, None] ** 2) ** 2).clip(0, 1)
        scale, offset = lights.cone[chosen].T[..., None]
        cone = (offset - dot(directions, lights.direction[chosen, None]) * scale).clip(0, 1)
        return np.where(is_sun, 1, (window * cone) ** 2 / np.maximum(squares, np.maximum(radii**2, 1e-8)))
