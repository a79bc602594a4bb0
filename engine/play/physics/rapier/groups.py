"""Named layers as rapier's bits."""

from collections.abc import Iterable

import rapier3d as rp

from engine.components.layers import DEFAULT_LAYER
from engine.core.errors import UsageError

_MOST_LAYERS = 31
_QUERIES = 1 << _MOST_LAYERS
"""Every mask has this bit, and queries are in it, so that a collider cannot hide from them by its own mask."""
_EVERY = 2 * _QUERIES - 1


class Groups:
    def __init__(self) -> None:
        self._bits = {DEFAULT_LAYER: 1}

    def of(self, layers: Iterable[str], mask: Iterable[str] | None) -> rp.InteractionGroups:
        """For a collider or a character."""
        meets = _EVERY if mask is None else sum(map(self._bit, mask)) | _QUERIES
        return rp.InteractionGroups(rp.Group(sum(map(self._bit, layers))), rp.Group(meets))

    def narrowed(self, wanted: rp.QueryFilter, mask: Iterable[str]) -> rp.QueryFilter:
        meets = sum(self._bits.get(name, 0) for name in mask)
        return wanted.groups(rp.InteractionGroups(rp.Group(_QUERIES), rp.Group(meets)))

    def _bit(self, name: str) -> int:
        if name not in self._bits and len(self._bits) == _MOST_LAYERS:
            raise UsageError(f"physics can have {_MOST_LAYERS} layers, and {name!r} would be one more")
        return self._bits.setdefault(name, 1 << len(self._bits))
