"""Samples many clips, each at its own time, at once.

A clip's *numbers* are those of its tracks, end to end. The ones that change are cut into *lanes*: a rotation, or one
number of anything else. What a lane does from each key to the next is worked out once, as the *terms* of a curve.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.assets.clips import Clip, Track
from engine.geometry.arrays import Floats, Ints, dot, length, normalized, spans, starts_of


@dataclass(eq=False)
class _Curve:
    width: int
    evaluate: Callable[[Floats, Floats], Floats]
    """From (terms, lanes), and each lane's share of the way to its next key, to (width, lanes)."""


def _polynomial(terms: Floats, share: Floats) -> Floats:
    """The highest power is first."""
    values: Floats = terms[0]
    for term in terms[1:]:
        values *= share
        values += term
    return values


def _arc(terms: Floats, share: Floats) -> Floats:
    sine = np.sin(terms[8] * share)  # Of at most a right angle.
    values: Floats = terms[:4] * np.sqrt(1 - sine * sine) + terms[4:8] * sine
    return values


def _cubic_turn(terms: Floats, share: Floats) -> Floats:
    return normalized(_polynomial(terms.reshape(4, 4, -1), share).T).T


_LINE, _ARC = _Curve(1, _polynomial), _Curve(4, _arc)
_CUBIC, _CUBIC_TURN = _Curve(1, _polynomial), _Curve(4, _cubic_turn)


def _following(keys: Floats) -> Floats:
    """The last key is followed by itself, so it holds."""
    return np.concatenate([keys[1:], keys[-1:]])


def _lanes(track: Track) -> tuple[_Curve, dict[int, Floats]]:
    """The (terms, keys) of each lane, by the first of the track's numbers that it gives."""
    is_turn, start = track.channel == "rotation", track.values
    moves = (start != start[0]).any(axis=0)
    if track.tangents is not None:
        moves |= track.tangents.any(axis=(0, 1))
    if not moves.any():
        return _LINE, {}
    if track.tangents is not None:
        span, rise = (_following(track.times) - track.times)[:, None], _following(start) - start
        leaving, arriving = track.tangents[:, 1] * span, _following(track.tangents[:, 0]) * span
        terms = np.array([leaving + arriving - 2 * rise, 3 * rise - 2 * leaving - arriving, leaving, start])
        if is_turn:
            return _CUBIC_TURN, {0: terms.swapaxes(1, 2).reshape(16, -1)}
        return _CUBIC, {number: terms[:, :, number] for number in moves.nonzero()[0]}
    if is_turn:
        start = normalized(start)
    end = start if track.interpolation == "step" else _following(start)
    if is_turn:  # Slerp goes round the circle through both keys, whose axes are the first and one at right angles.
        cosine = dot(start, end)
        chord = np.where(cosine[:, None] < 0, -end, end) - start  # Exactly zero between equal keys, so they lie still.
        across = chord - start * dot(start, chord)[:, None]
        return _ARC, {0: np.vstack([start.T, normalized(across).T, np.arctan2(length(across), np.abs(cosine))])}
    terms = np.array([end - start, start])
    return _LINE, {number: terms[:, :, number] for number in moves.nonzero()[0]}


class _Keyframes:
    """One clip's keys. Tracks with the same times share a timeline."""

    def __init__(self, clip: Clip) -> None:
        firsts: list[Floats] = []
        timelines: dict[bytes, int] = {}
        lanes: defaultdict[_Curve, list[tuple[int, int, int]]] = defaultdict(list)
        terms: defaultdict[_Curve, list[Floats]] = defaultdict(list)
        place = 0
        for track in clip.tracks:
            curve, moving = _lanes(track)
            for number, own in moving.items():
                timeline = timelines.setdefault(track.times.tobytes(), len(timelines))
                lanes[curve].append((timeline, place + number, len(track.times)))
                terms[curve].append(own)
            firsts.append(normalized(track.values[0]) if track.channel == "rotation" else track.values[0])
            place += len(firsts[-1])
        self.numbers = np.concatenate([np.zeros(0), *firsts])
        """At the first keys. Those that are in no lane stay so."""
        self.timelines = [np.frombuffer(times) for times in timelines]
        self.lanes = {curve: np.array(own) for curve, own in lanes.items()}
        """A row for each: its timeline, its place among the numbers, and how many keys it has."""
        self.terms = {curve: np.hstack(own) for curve, own in terms.items()}


_packed: WeakKeyDictionary[Clip, _Keyframes] = WeakKeyDictionary()


class _Lanes:
    """All of a library's lanes of one curve, clip by clip."""

    def __init__(self, curve: _Curve, clips: list[_Keyframes]) -> None:
        having = [clip for clip in clips if curve in clip.lanes]
        self.counts = np.array([len(clip.lanes.get(curve, ())) for clip in clips])
        self.timelines, self.places, keys = np.concatenate([clip.lanes[curve] for clip in having]).T
        self.first_keys = starts_of(keys)
        self.terms = np.concatenate([clip.terms[curve] for clip in having], axis=1)


class Library:
    """The keys of many clips in shared arrays, so that it costs no more to play different clips than the same one."""

    def __init__(self, clips: Iterable[Clip] = ()) -> None:
        self.indices = {clip: index for index, clip in enumerate(dict.fromkeys(clips))}
        packed = [_packed.get(clip) or _packed.setdefault(clip, _Keyframes(clip)) for clip in self.indices]
        self.numbers = [clip.numbers for clip in packed]
        self.sizes = np.array([len(numbers) for numbers in self.numbers], int)
        self.lanes = {curve: _Lanes(curve, packed) for curve in {curve for clip in packed for curve in clip.lanes}}
        self.timeline_counts = np.array([len(clip.timelines) for clip in packed], int)
        timelines = [times for clip in packed for times in clip.timelines]
        key_counts = np.array([len(times) for times in timelines], int)
        self.first_keys, self.times = starts_of(key_counts), np.concatenate([np.zeros(0), *timelines])
        self.spans = np.maximum(_following(self.times) - self.times, 1e-30)
        # numpy orders complex numbers by their real part first, so one search finds every timeline's key, exactly.
        self.order = np.arange(len(timelines)).repeat(key_counts) + 1j * self.times


class Sampler:
    """Gives the numbers of a list of clips, end to end. A clip can be listed any number of times."""

    def __init__(self, library: Library, clips: Sequence[Clip]) -> None:
        self._library = library
        indices = [library.indices[clip] for clip in clips]
        self._numbers = np.concatenate([np.zeros(0), *(library.numbers[index] for index in indices)])
        chosen = np.array(indices, int)
        self._timeline_counts = library.timeline_counts[chosen]
        timelines = spans(starts_of(library.timeline_counts)[chosen], self._timeline_counts)
        self._wanted, self._first_keys = timelines.astype(complex), library.first_keys[timelines]
        first_timelines, first_places = starts_of(self._timeline_counts), starts_of(library.sizes[chosen])
        self._lanes: list[tuple[_Curve, Ints, Ints, Ints]] = []
        for curve, lanes in library.lanes.items():
            counts = lanes.counts[chosen]
            if len(own := spans(starts_of(lanes.counts)[chosen], counts)):
                places = lanes.places[own] + first_places.repeat(counts) + np.arange(curve.width)[:, None]
                timelines = lanes.timelines[own] + first_timelines.repeat(counts)
                self._lanes.append((curve, timelines, lanes.first_keys[own], places.ravel()))

    def sample(self, times: Floats) -> Floats:
        """Takes a time for each clip. The next call overwrites the result."""
        library = self._library
        self._wanted.imag = times = times.repeat(self._timeline_counts)
        keys = np.maximum(library.order.searchsorted(self._wanted, "right") - 1, self._first_keys)
        lengths = library.spans.take(keys)
        shares = np.minimum(np.maximum(times - library.times.take(keys), 0), lengths) / lengths
        keys -= self._first_keys
        for curve, timelines, first_keys, places in self._lanes:
            terms = library.lanes[curve].terms.take(first_keys + keys.take(timelines), axis=1)
            self._numbers[places] = curve.evaluate(terms, shares.take(timelines)).ravel()
        return self._numbers
