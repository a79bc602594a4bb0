"""Clips and blends in play. Their clocks are rows of one table, so that any number of them advance at once."""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from typing import Any, ClassVar, NamedTuple

import numpy as np

from engine.assets.clips import BlendSpace, Clip
from engine.geometry.arrays import Floats, Ints, grown

TIME, SPEED, LOOPS, DURATION, FADE, SHARE, RUNNING, PACE, PLACE, WEIGHT, EARLIER, LATER = range(12)
MOST_ACTIONS = 8
"""That can fade over each other on one layer."""
NO_ACTION = 0
"""A row of zeros, which is never given out."""


class Cue(NamedTuple):
    """An event, on an action's clock."""

    time: float
    place: int
    """Which of the action's clips has it."""
    name: str


def _column(index: int) -> Any:
    def write(action: Action, value: float) -> None:
        Action.clocks[action.row, index] = value

    return property(lambda action: Action.clocks.item(action.row, index), write)


class Action:
    """A clip or a blend in play, which covers the actions before it as it fades in. With neither, it only covers.

    A blend's clock counts cycles, which keeps its clips in step.
    """

    __slots__ = ("_cues", "_jumped_to", "clips", "fade_out", "motion", "row")
    clocks: ClassVar[Floats] = np.zeros((NO_ACTION + 1, LATER + 1))
    _free: ClassVar[list[int]] = []

    time, speed, loops, running = _column(TIME), _column(SPEED), _column(LOOPS), _column(RUNNING)
    duration = _column(DURATION)
    share = _column(SHARE)
    """How far it has faded in."""
    pace = _column(PACE)
    """How far its clock goes in a second."""
    place = _column(PLACE)
    """Among its clips: 1.5 is half way from the second to the third."""
    weight = _column(WEIGHT)
    """Its layer's."""
    earlier, later = _column(EARLIER), _column(LATER)
    """Nothing happens while its time stays between these."""

    def __init__(
        self, motion: Clip | BlendSpace | None, speed: float = 1.0, loop: bool = True, fade: float = 0.0
    ) -> None:
        if not self._free:
            count = len(Action.clocks)
            Action.clocks = grown(Action.clocks, 2 * count + 64)
            self._free.extend(range(count, len(Action.clocks)))
        self.motion, self.row = motion, self._free.pop()
        self.clips = motion.clips if isinstance(motion, BlendSpace) else (motion,) if motion else ()
        self.fade_out: float | None = None
        """If set, its layer stops at its end, over so many seconds."""
        self._cues: tuple[Cue, ...] = ()
        self._jumped_to: float | None = 0.0
        duration = motion.duration if isinstance(motion, Clip) else bool(motion)
        Action.clocks[self.row] = 0, speed, loop, duration, fade, not fade, True, 1, 0, 1, -math.inf, math.inf

    def __del__(self) -> None:
        self._free.append(self.row)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy gets a row of its own."""
        return Action, (self.motion,), (Action.clocks[self.row].tolist(), self.fade_out, self._cues, self._jumped_to)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Action.clocks[self.row], self.fade_out, self._cues, self._jumped_to = state

    def time_scale(self, clip: Clip) -> float:
        """The seconds of one of its clips that go to one unit of its clock."""
        return 1.0 if clip is self.motion else clip.duration

    @property
    def finished(self) -> bool:
        return bool(self.motion and not self.loops and self.time == self.duration * (self.speed >= 0))

    def seek(self, time: float) -> None:
        duration, before = self.duration, self.time
        wraps = duration and not 0 <= time <= duration and self.loops
        self.time = time % duration if wraps else min(max(time, 0.0), duration)
        if self.time != before:
            self._jumped_to = self.time
        self.wake()

    def blend(self, value: float) -> None:
        if isinstance(self.motion, BlendSpace):
            self.place, self.pace = self.motion.locate(value)

    def listen_for(self, events: dict[str, tuple[tuple[float, str], ...]]) -> None:
        """Takes the seconds and names of the events of each clip."""
        self._cues = tuple(
            Cue(min(seconds / (self.time_scale(clip) or 1), self.duration), place, name)
            for place, clip in enumerate(self.clips)
            for seconds, name in events.get(clip.name, ())
        )
        self.wake()

    def wake(self) -> None:
        """Have `advance_clocks` report its next move, if it has anything to look out for."""
        if self._cues or self.fade_out is not None:
            self.later = -math.inf

    def cues_passed(self, start: float, laps: int) -> list[Cue]:
        """Those of its strongest clip since `start`, in order. One at `start` counts if it has just jumped there."""
        end, way = self.time, 1 if self.speed >= 0 else -1
        cues = [cue for cue in self._cues if cue.place == round(self.place)]
        cues.sort(key=lambda cue: way * cue.time)
        first, last = (0, way * start), (abs(laps), way * end)
        passed = [
            cue
            for lap in range(abs(laps) + 1 if cues else 0)
            for cue in cues
            if first < (at := (lap, way * cue.time)) <= last or (at == first and start == self._jumped_to)
        ]
        self._jumped_to = None
        marks = sorted({0.0, self.duration, *(cue.time for cue in self._cues)})
        if (after := bisect_right(marks, end)) == bisect_left(marks, end):
            self.earlier, self.later = marks[after - 1], marks[after]
        else:  # It is on a mark, so any move is news.
            self.earlier, self.later = math.nextafter(end, -math.inf), math.nextafter(end, math.inf)
        return passed


class Advance(NamedTuple):
    """What moving some actions on has led to. They go by their places among those."""

    faded_in: list[int]
    arrivals: list[tuple[int, float, int]]
    """Each that may have passed a cue or an end, with its time before and the times that it has wrapped round."""


def advance_clocks(rows: Ints, dt: float) -> Advance:
    start, speed, loops, duration, fade, share, running, pace, _, _, earlier, later = Action.clocks.take(rows, axis=0).T
    step = dt * speed * running * pace
    unwrapped = start + step
    time = np.minimum(np.maximum(unwrapped, 0), duration)
    wraps = (time != unwrapped) & (loops * duration > 0)
    reached = np.where(wraps, unwrapped, time)
    Action.clocks[rows, TIME] = np.mod(unwrapped, duration, out=time, where=wraps)
    advance = Advance([], [])
    for place in ((reached <= earlier) | (reached >= later)).nonzero()[0].tolist():
        if step[place]:
            laps = round((reached[place] - time[place]) / duration[place]) if wraps[place] else 0
            advance.arrivals.append((place, start.item(place), laps))
    if len(fading := (share < running).nonzero()[0]):
        Action.clocks[rows[fading], SHARE] = shares = np.minimum(share[fading] + dt / fade[fading], 1)
        advance.faded_in.extend(fading[shares == 1].tolist())
    return advance
