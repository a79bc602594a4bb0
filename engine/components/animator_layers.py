"""Clips in play. Their clocks are rows of one table, so that any number of them advance at once."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np

from engine.assets.clips import Clip
from engine.geometry.arrays import Floats, Ints, grown

TIME, SPEED, LOOPS, DURATION, FADE, SHARE, RUNNING = range(7)


def _column(index: int) -> Any:
    def write(layer: Layer, value: float) -> None:
        Layer.clocks[layer.row, index] = value

    return property(lambda layer: Layer.clocks.item(layer.row, index), write)


class Layer:
    """A clip in play, which covers the layers under it as it fades in. No clip stands for the rest pose."""

    __slots__ = ("clip", "row")
    clocks: ClassVar[Floats] = np.zeros((0, RUNNING + 1))
    _free: ClassVar[list[int]] = []

    time, speed, loops, running = _column(TIME), _column(SPEED), _column(LOOPS), _column(RUNNING)
    share = _column(SHARE)
    """How far it has faded in."""

    def __init__(self, clip: Clip | None, speed: float = 1.0, loop: bool = True, fade: float = 0.0) -> None:
        if not self._free:
            count = len(Layer.clocks)
            Layer.clocks = grown(Layer.clocks, 2 * count + 64)
            self._free.extend(range(count, len(Layer.clocks)))
        self.clip, self.row = clip, self._free.pop()
        Layer.clocks[self.row] = 0, speed, loop, clip.duration if clip else 0, fade, not fade, True

    def __del__(self) -> None:
        self._free.append(self.row)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy gets a row of its own."""
        return Layer, (self.clip,), Layer.clocks[self.row].tolist()

    def __setstate__(self, clock: list[float]) -> None:
        Layer.clocks[self.row] = clock

    def seek(self, time: float) -> None:
        duration = self.clip.duration if self.clip else 0.0
        wraps = duration and not 0 <= time <= duration and self.loops
        self.time = time % duration if wraps else min(max(time, 0.0), duration)


def advance_clocks(rows: Ints, dt: float) -> Ints:
    """Move those layers on. Returns the places in `rows` of the ones that have just faded in fully."""
    time, speed, loops, duration, fade, share, running = Layer.clocks.take(rows, axis=0).T
    time += dt * speed * running
    held = np.minimum(np.maximum(time, 0), duration)
    Layer.clocks[rows, TIME] = np.mod(time, duration, out=held, where=(held != time) & (loops * duration > 0))
    fading: Ints = (share < running).nonzero()[0]
    if not len(fading):
        return fading
    Layer.clocks[rows[fading], SHARE] = shares = np.minimum(share[fading] + dt / fade[fading], 1)
    covering: Ints = fading[shares == 1]
    return covering
