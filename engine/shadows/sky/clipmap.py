"""Blocks of probes round the eye, each coarser and wider than the last, which follow it in steps.

The blocks go no further than the blockers, so a small level has few probes, and the last always covers them all.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Floats, Ints, length, power_of_two_above
from engine.gpu.layouts import constants
from engine.shadows.sky.blockers import Blockers, Candidates
from engine.shadows.sky.cells import Cells, cells_of
from engine.shadows.sky.probes import FRESH, MISSING, OUTDATED, PHASE, PROBE, trace

SPACINGS = 1, 2, 4, 16, 64, 256
"""Of each level, in that of the finest."""
SIZE = np.array([32, 12, 32])
"""The most cells in a block."""
STEP = np.array([4, 2, 4])
"""Cells by which a block moves."""
FADE = np.array([2.5, 1.0, 2.5])
"""Cells over which one gives way to the next."""
_MARGIN = np.array([4, 2, 4])
_NEAR_CELLS, _NEAR_RADII = 5, 4
"""Probes so close to a change are traced again at once. The rest hardly see it."""

constants("SkyProbes", SKY_LEVELS=len(SPACINGS), SKY_FADE=tuple(FADE.tolist()))


def finest_spacing(receivers: Floats, near: float = 0, far: float = 0) -> float:
    """One unit, unless both the camera's planes say that things are far larger, or the world that they are smaller."""
    scale = max(min(10 * near, far / 1000), 1)
    return power_of_two_above(min(scale, float((receivers[1] - receivers[0]).max()) / 24 or 1) * 0.75)


class Request(NamedTuple):
    eye: Floats
    bottom: float
    """Nothing lower is drawn."""
    candidates: Candidates | None
    """None if they are as they were."""


class Block(NamedTuple):
    """A finished level."""

    spacing: float
    cells: Cells
    limits: Ints
    """(2, 3): the first and last cell that it could have, wherever the eye went."""


class _Level:
    def __init__(self, finest: float, scale: int) -> None:
        self.scale = scale
        self.spacing, self.first, self.probes = finest * scale, np.zeros(3, int), np.zeros((0, 0, 0), PROBE)
        self.block: Block | None = None

    def limits(self, box: Floats, bottom: float) -> Ints:
        low, high = box / self.spacing - PHASE
        limits = np.array([np.floor(low) - _MARGIN, np.ceil(high) + _MARGIN], int)
        limits[0, 1] = min(np.ceil(bottom / self.spacing - PHASE[1]), limits[1, 1] - 1)
        return limits

    def move(self, limits: Ints, eye: Floats, exactly: bool) -> None:
        """Keep the probes that the new window shares with the old. It stays put while the eye hovers at a step."""
        counts = np.minimum(limits[1] - limits[0], SIZE)
        ideal = eye / self.spacing - PHASE - counts / 2
        first = (np.rint(ideal / STEP).astype(int) * STEP).clip(limits[0], limits[1] - counts)
        if self.probes.shape == tuple(counts + 1):
            is_near = np.abs(self.first - ideal) <= 0.7 * STEP
            first = first if exactly else np.where(is_near, self.first.clip(limits[0], limits[1] - counts), first)
            if (first == self.first).all():
                return
        old, self.probes = self.probes, np.zeros(counts + 1, PROBE)
        low, high = np.maximum(first, self.first), np.minimum(first + counts + 1, self.first + old.shape)
        if (low < high).all():
            self.probes[_between(low - first, high - first)] = old[_between(low - self.first, high - self.first)]
        self.first = first

    def outdate(self, boxes: Floats) -> None:
        freshness = self.probes["freshness"]
        np.minimum(freshness, OUTDATED, out=freshness)
        centers, halves = boxes.transpose(1, 0, 2) / self.spacing
        reaches = halves + np.maximum(_NEAR_CELLS, _NEAR_RADII * length(halves))[:, None]
        corners = np.rint([centers - self.first - reaches, centers - self.first + reaches]).clip(0, 1 + SIZE.max())
        for low, high in corners.astype(int).transpose(1, 0, 2)[length(halves) > 0.2]:
            freshness[_between(low, high)] = MISSING

    def is_stale(self, least: int) -> bool:
        is_placed = self.block and self.block.cells.first is self.first
        return not is_placed or bool((self.probes["freshness"] < least).any())

    def refresh(self, blockers: Blockers, limits: Ints, least: int, pause: Callable[[], None] = lambda: None) -> None:
        is_stale = self.probes["freshness"] < least
        self.probes[is_stale] = trace(blockers, np.argwhere(is_stale) + self.first, self.spacing, pause)
        self.block = Block(self.spacing, cells_of(blockers, self.probes, self.first, self.spacing, self.scale), limits)


def _between(low: Ints, high: Ints) -> tuple[slice, ...]:
    return tuple(map(slice, low, high))


class Clipmap:
    """Only one thread may use it at a time."""

    def __init__(self, spacing: float) -> None:
        self.spacing, self.blockers = spacing, Blockers()
        self._levels: dict[int, _Level] = {}
        self._turn = 0
        self.blocks: list[Block] = []
        """Finest first."""
        self.has_work = self.has_changes = False
        """Whether any level is still to be traced; and whether that is because the world has changed."""

    def advance(self, request: Request, pause: Callable[[], None]) -> None:
        """Bring one level up to date. They take turns, from the finest after a change."""
        if stale := self._plan(request, at_once=False):
            self._turn = next((scale for scale in stale if scale > self._turn), min(stale))
            self._levels[self._turn].refresh(self.blockers, stale.pop(self._turn), OUTDATED, pause)
        self._publish(bool(stale))

    def settle(self, request: Request, each: Callable[[Callable[[int], None], Iterable[int]], Iterable[None]]) -> None:
        """Bring all up to date, as if they were new. `each` is a `map`, which may use several threads."""
        stale = self._plan(request, at_once=True)
        list(each(lambda scale: self._levels[scale].refresh(self.blockers, stale[scale], FRESH), stale))
        self._publish(False)

    def _plan(self, request: Request, at_once: bool) -> dict[int, Ints]:
        """Returns the limits of each level that is stale."""
        if request.candidates and len(changed := self.blockers.update(request.candidates, request.eye, at_once)):
            self.has_changes, self._turn = True, 0
            for level in self._levels.values():
                level.outdate(changed)
        old, self._levels, stale, box = self._levels, {}, {}, self.blockers.box
        for scale in SPACINGS if box is not None else ():
            assert box is not None
            level = old.get(scale) or _Level(self.spacing, scale)
            # Further down than the blockers are wide, there is little shade.
            bottom = max(request.bottom, box[0, 1] - float(length(box[1] - box[0])))
            limits = level.limits(box, bottom)
            is_whole = (limits[1] - limits[0] <= SIZE).all()
            if is_whole or length(request.eye - request.eye.clip(*box)) < SIZE[0] * level.spacing:
                self._levels[scale] = level
                level.move(limits, request.eye, at_once)
                if level.is_stale(FRESH if at_once else OUTDATED):
                    stale[scale] = limits
                elif level.block and (level.block.limits != limits).any():
                    level.block = level.block._replace(limits=limits)
            if is_whole and 3 * level.spacing >= box[1, 1] - bottom:  # A wall's shade reaches about its height.
                break
        return stale

    def _publish(self, has_work: bool) -> None:
        self.blocks = [level.block for level in self._levels.values() if level.block]
        self.has_work, self.has_changes = has_work, self.has_changes and has_work
