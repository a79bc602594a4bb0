"""Turns each `LightSource` into a row of arrays."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from engine.components.light_source import LightSource
from engine.components.techniques import Technique
from engine.components.transform import Transform
from engine.geometry.arrays import Bools, Floats, Ints, length
from engine.world.extraction import Touched
from engine.world.hierarchy import Hierarchy
from engine.world.layers import LayerMasks

Kind: TypeAlias = tuple[str, Technique | None, int]
"""What shaders' variants depend on of a light: its kind, its shadows, and the layers that it lights."""


class _Light(NamedTuple):
    source: LightSource
    row: int
    numbers: list[float]
    """Its range, and then its part of `radiance`, `shadowed` and `cone`."""
    size: float
    layers: int
    caster_layers: int


class Lights:
    """The enabled lights: suns first, then lamps, each in the order of their entities."""

    def __init__(self, hierarchy: Hierarchy, layers: LayerMasks) -> None:
        self._hierarchy, self._layers = hierarchy, layers
        self._known: dict[int, _Light] = {}
        self._rebuild()
        self._place(np.zeros((0, 4, 4)))

    def __len__(self) -> int:
        return len(self.entities)

    def extract(self, touched: Touched, moved: Ints) -> None:
        changed = False
        for entity in [entity for entity, held in touched.items() if LightSource in held or entity in self._known]:
            components = touched[entity]
            changed |= self._known.pop(entity, None) is not None
            if (light := components.get(LightSource)) and light.enabled and Transform in components:
                self._known[entity], changed = self._read(entity, light), True
        if changed:
            self._rebuild()
        if changed or len(moved):
            matrices = self._hierarchy.matrices.take(self._rows)
            if matrices.tobytes() != self._placed:
                self._place(matrices)

    def _read(self, entity: int, source: LightSource) -> _Light:
        light: Any = source  # Its colours are tuples of floats once they have been checked.
        numbers = [
            (light.kind != "sun" and light.range) or math.inf,
            *(part * light.intensity for part in light.color),
            *(1 - light.shadow_strength * (1 - part) for part in light.shadow_color),
            *_cone(light),
        ]
        size = math.tan(math.radians(min(light.source_radius, 45))) if light.kind == "sun" else light.source_radius
        masks = self._layers.mask(light.layers), self._layers.mask(light.caster_layers)
        return _Light(source, self._hierarchy.rows[entity], numbers, size, *masks)

    def _rebuild(self) -> None:
        self.entities = sorted(self._known, key=lambda entity: (self._known[entity].source.kind != "sun", entity))
        lights = [self._known[entity] for entity in self.entities]
        self.sources = [light.source for light in lights]
        self.kinds: list[Kind] = [(light.source.kind, light.source.shadows, light.layers) for light in lights]
        self._rows: Ints = np.array([light.row for light in lights], np.intp)
        self.sun_count = sum(source.kind == "sun" for source in self.sources)
        self.is_sun: Bools = np.arange(len(lights)) < self.sun_count
        numbers = np.array([light.numbers for light in lights], float).reshape(-1, 9)
        self.range: Floats = numbers[:, 0].copy()
        self.radiance: Floats = numbers[:, 1:4]
        """(n, 3): colour times intensity."""
        self.shadowed: Floats = numbers[:, 4:7]
        """(n, 3): the share of each light that is left in its full shadow."""
        self.cone: Floats = numbers[:, 7:]
        """(n, 2): the cone lets through clip(cosine to the axis * cone[0] + cone[1], 0, 1) squared."""
        self.size = [light.size for light in lights]
        """A lamp's radius, or the tangent of a sun's."""
        self.layers = [light.layers for light in lights]
        self.caster_layers = [light.caster_layers for light in lights]

    def _place(self, matrices: Floats) -> None:
        self._placed, backs = matrices.tobytes(), matrices[:, :3, 2]
        self.position: Floats = matrices[:, :3, 3]
        if 0 in (sizes := length(backs)).tolist():  # An entity scaled to nothing faces nowhere.
            backs[sizes == 0], sizes[sizes == 0] = (0, 0, 1), 1
        self.direction: Floats = backs / -sizes[:, None]
        """(n, 3): the way that each shines."""


def _cone(light: LightSource) -> tuple[float, float]:
    if light.kind != "spot":
        return 0.0, 1.0
    outer, inner = (math.cos(math.radians(angle)) for angle in (light.angle, light.inner_angle))
    scale = 1 / max(inner - outer, 1e-4)
    return scale, -outer * scale
