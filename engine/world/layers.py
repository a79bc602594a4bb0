"""Layers as bits."""

from typing import Any

import numpy as np

from engine.components.layers import DEFAULT_LAYER, LayerNames, Layers
from engine.core.errors import UsageError
from engine.geometry.arrays import Ints, grown
from engine.world.hierarchy import Hierarchy

MOST_LAYERS = 24
"""The bits that a float32 holds exactly, as the shaders' tables must."""
DEFAULT, EVERY_LAYER = 1, (1 << MOST_LAYERS) - 1


class LayerMasks:
    """Gives each name a bit when it is first used, and each row the mask of the nearest `Layers` at or above it."""

    def __init__(self, hierarchy: Hierarchy, components: dict[int, Layers]) -> None:
        self._hierarchy, self._components = hierarchy, components
        self._bits = {DEFAULT_LAYER: DEFAULT}
        self._holders: set[int] = set()
        self._links = -1
        self.by_row: Ints = np.zeros(0, np.int32)

    def mask(self, names: LayerNames | None) -> int:
        """None stands for every layer."""
        if names is None:
            return EVERY_LAYER
        for name in names:
            if name not in self._bits and len(self._bits) == MOST_LAYERS:
                raise UsageError(f"a world can have only {MOST_LAYERS} layers, so there is no room for {name!r}")
            self._bits.setdefault(name, 1 << len(self._bits))
        return sum(self._bits[name] for name in names)

    def update(self, touched: set[Any]) -> None:
        """Add the entities whose layers have changed to `touched`."""
        hierarchy, components = self._hierarchy, self._components
        if len(self.by_row) < len(hierarchy):
            self.by_row = grown(self.by_row, len(hierarchy), DEFAULT)
        if not (self._holders or components):
            return
        holders_changed = not (touched.isdisjoint(self._holders) and components.keys().isdisjoint(touched))
        if hierarchy.link_revision != self._links or holders_changed:
            own = np.full(len(hierarchy), -1, np.int32)
            for entity in components.keys() & hierarchy.rows.keys():
                own[hierarchy.rows[entity]] = self.mask(components[entity].names)
            masks = hierarchy.inherited(own, DEFAULT)
            touched.update(filter(None, hierarchy.entity[masks != self.by_row].tolist()))
            self.by_row, self._holders, self._links = masks, set(components), hierarchy.link_revision
