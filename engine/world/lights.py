"""The world's lights, as arrays."""

import math
from typing import Any

import numpy as np

from engine.components.light_source import LightSource
from engine.components.transform import Transform
from engine.geometry.arrays import Bools, Floats, Ints, normalized
from engine.world.hierarchy import Hierarchy


class Lights:
    """The enabled lights: suns first, then lamps, each in the order of their entities."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        self._known: dict[int, tuple[LightSource, int]] = {}
        self._rebuild()
        self._place()

    def __len__(self) -> int:
        return len(self.entities)

    def update(self, touched: dict[int, dict[type, Any]], moved: Ints) -> None:
        changed = False
        for entity in [entity for entity, held in touched.items() if LightSource in held or entity in self._known]:
            components = touched[entity]
            changed |= self._known.pop(entity, None) is not None
            if (light := components.get(LightSource)) and light.enabled and Transform in components:
                self._known[entity] = light, components[Transform].row
                changed = True
        if changed:
            self._rebuild()
        if changed or (len(moved) and self._matrices().tobytes() != self._placed):
            self._place()

    def _rebuild(self) -> None:
        self.entities = sorted(self._known, key=lambda entity: (self._known[entity][0].kind != "sun", entity))
        self.sources = [self._known[entity][0] for entity in self.entities]
        self._rows: Ints = np.array([self._known[entity][1] for entity in self.entities], np.intp)
        self.is_sun: Bools = np.array([light.kind == "sun" for light in self.sources], bool)
        self.sun_count = int(self.is_sun.sum())
        self.range: Floats = np.array([(light.kind != "sun" and light.range) or np.inf for light in self.sources])
        self.radiance: Floats = self._column("color", 3) * self._column("intensity", 1)
        """(n, 3): colour times intensity."""
        self.shadowed: Floats = 1 - self._column("shadow_strength", 1) * (1 - self._column("shadow_color", 3))
        """(n, 3): the share of each light that is left in its full shadow."""
        self.cone: Floats = np.array([_cone(light) for light in self.sources]).reshape(-1, 2)
        """(n, 2): the cone lets through clip(cosine to the axis * cone[0] + cone[1], 0, 1) squared."""

    def _column(self, field: str, width: int) -> Floats:
        return np.array([getattr(light, field) for light in self.sources], float).reshape(-1, width)

    def _matrices(self) -> Floats:
        return self._hierarchy.world_from_local.take(self._rows, axis=0)

    def _place(self) -> None:
        matrices = self._matrices()
        self._placed = matrices.tobytes()
        self.position: Floats = matrices[:, :3, 3]
        self.direction: Floats = normalized(-matrices[:, :3, 2])
        """(n, 3): the way that each shines."""
        self.direction[~self.direction.any(axis=1)] = (0, 0, -1)  # An entity scaled to nothing faces nowhere.


def _cone(light: LightSource) -> tuple[float, float]:
    if light.kind != "spot":
        return 0.0, 1.0
    outer, inner = (math.cos(math.radians(angle)) for angle in (light.angle, light.inner_angle))
    scale = 1 / max(inner - outer, 1e-4)
    return scale, -outer * scale
