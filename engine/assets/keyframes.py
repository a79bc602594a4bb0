"""Samples every track of a clip, at many times, at once."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.assets.clips import Channel, Clip, Target, Track
from engine.geometry.arrays import Floats, normalized
from engine.geometry.rotations import slerp

LANE = 4
"""Every track is cut or padded to lanes of this many numbers, so that all of them fit one array."""


class Lane(NamedTuple):
    target: Target
    channel: Channel
    first: int
    """Which of the channel's numbers it starts at. Only morph weights need more than one lane."""
    width: int
    """How many numbers the whole channel has."""


class Keyframes:
    def __init__(self, clip: Clip) -> None:
        cut = [(track, first) for track in clip.tracks for first in range(0, track.values.shape[1], LANE)]
        self.lanes = [Lane(track.target, track.channel, first, track.values.shape[1]) for track, first in cut]
        counts = np.array([len(track.times) for track, _ in cut], int)
        self._last = np.cumsum(counts) - 1
        self._first = self._last - counts + 1
        self._times = np.concatenate([np.zeros(0), *(track.times for track, _ in cut)])
        # numpy orders complex numbers by their real part first, so one search finds every lane's key, exactly.
        self._order = np.arange(len(cut)).repeat(counts) + 1j * self._times
        self._values = np.zeros((len(self._times), LANE))
        self._tangents = np.zeros((len(self._times), 2, LANE))
        for (track, first), start in zip(cut, self._first.tolist(), strict=True):
            self._store(track, first, start)
        how = np.array([track.interpolation for track, _ in cut], str)
        turns = np.array([track.channel == "rotation" for track, _ in cut], bool)
        self._glides = how != "step"
        self._turns, self._cubic = turns.nonzero()[0], (how == "cubic").nonzero()[0]
        self._arcs = (turns & (how == "linear")).nonzero()[0]

    def _store(self, track: Track, first: int, start: int) -> None:
        values = track.values[:, first : first + LANE]
        keys, columns = slice(start, start + len(values)), slice(0, values.shape[1])
        is_arc = track.channel == "rotation" and track.tangents is None
        self._values[keys, columns] = normalized(values) if is_arc else values
        if track.tangents is not None:
            self._tangents[keys, :, columns] = track.tangents[:, :, first : first + LANE]

    def sample(self, times: Floats) -> Floats:
        """(times, lanes, `LANE`) values."""
        wanted = np.arange(len(self.lanes)) + 1j * times[:, None]
        before = np.maximum(self._order.searchsorted(wanted, "right") - 1, self._first)
        after = np.minimum(before + 1, self._last)
        span = self._times[after] - self._times[before]
        share = np.clip((times[:, None] - self._times[before]) / np.maximum(span, 1e-30), 0, 1) * self._glides
        start, end = self._values.take(before, axis=0), self._values.take(after, axis=0)
        values: Floats = start + (end - start) * share[..., None]
        if len(arcs := self._arcs):
            values[:, arcs] = slerp(start[:, arcs], end[:, arcs], share[:, arcs])
        if len(cubic := self._cubic):
            t, seconds = share[:, cubic, None], span[:, cubic, None]
            leaving, arriving = self._tangents[before[:, cubic], 1], self._tangents[after[:, cubic], 0]
            eased = start[:, cubic] + (end - start)[:, cubic] * t * t * (3 - 2 * t)
            values[:, cubic] = eased + seconds * t * (1 - t) * ((1 - t) * leaving - t * arriving)
            values[:, self._turns] = normalized(values[:, self._turns])
        return values


_packed: WeakKeyDictionary[Clip, Keyframes] = WeakKeyDictionary()


def keyframes(clip: Clip) -> Keyframes:
    """The clip's keys, packed when it is first played."""
    return _packed.get(clip) or _packed.setdefault(clip, Keyframes(clip))
