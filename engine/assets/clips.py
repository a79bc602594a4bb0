"""Animation as data: keys for positions, rotations, scales and morph weights."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from engine.core import checks
from engine.core.errors import UsageError
from engine.geometry.arrays import Floats, dot, length
from engine.geometry.rotations import from_angles

Target: TypeAlias = str | int | None
Channel: TypeAlias = Literal["position", "rotation", "scale", "weights"]
Interpolation: TypeAlias = Literal["step", "linear", "cubic"]

_channel = checks.one_of(*get_args(Channel))
_interpolation = checks.one_of(*get_args(Interpolation))
_WIDTHS = {"position": 3, "rotation": 4, "scale": 3}
_WIDEST_TURN = 90


class Track:
    """How one thing about one entity changes. Before its first key and after its last, it holds still.

    Args:
        target: the `Name` of an entity under the `Animator`'s own, or an entity, or None for the animator's own.
        channel: "position", "rotation" or "scale" of its `Transform`, or the "weights" of its `Morph`.
        times: seconds, in order.
        values: one for each time. Rotations are degrees about x, y and z, or quaternions; a scale can be one number.
        interpolation: "step", "linear" or "cubic".
        tangents: for "cubic", (keys, 2, n) changes a second into and out of each key. Without them the curve is
            made smooth, and eases in and out.
    """

    __slots__ = ("channel", "interpolation", "tangents", "target", "times", "values")

    def __init__(
        self,
        target: Target,
        channel: Channel,
        times: ArrayLike,
        values: ArrayLike,
        interpolation: Interpolation = "linear",
        *,
        tangents: ArrayLike | None = None,
    ) -> None:
        is_name = target is None or isinstance(target, str)
        self.target: Target = target if is_name else checks.whole(1)("Track target (a name or an entity)", target)
        self.channel: Channel = _channel("Track channel", channel)
        self.interpolation: Interpolation = _interpolation("Track interpolation", interpolation)
        self.times, self.values = _numbers("times", times), _numbers("values", values)
        if self.times.ndim != 1 or not len(self.times) or (self.times[1:] < self.times[:-1]).any():
            raise UsageError("Track times must be one or more numbers of seconds, in rising order")
        if self.values.ndim not in (1, 2) or len(self.values) != len(self.times) or not self.values.size:
            raise UsageError(f"Track has {len(self.times)} times, but values of the shape {self.values.shape}")
        if self.values.ndim == 1:
            self.values = self.values[:, None].repeat(3 if channel == "scale" else 1, axis=1)
        if channel == "rotation" and self.values.shape[1] == 3 and tangents is None:
            if interpolation != "step":
                self.times, self.values = _in_short_turns(self.times, self.values)
            self.values = np.column_stack(from_angles(*self.values.T))
        width = self.values.shape[1]
        if width != _WIDTHS.get(channel, width):
            raise UsageError(f"each key of a {channel} Track needs {_WIDTHS[channel]} numbers, not {width}")
        if channel == "rotation" and not length(self.values).all():
            raise UsageError("a rotation Track cannot hold a quaternion of all zeros: no turn is (0, 0, 0, 1)")
        self.tangents = None if tangents is None else _numbers("tangents", tangents)
        if self.tangents is not None:
            if interpolation != "cubic" or self.tangents.shape != (len(self.times), 2, width):
                raise UsageError(f"Track tangents need interpolation='cubic' and the shape (keys, 2, {width})")
        elif interpolation == "cubic":
            if channel == "rotation":
                self.values = _on_one_side(self.values)
            self.tangents = _smooth_tangents(self.times, self.values)
        self.times.flags.writeable = self.values.flags.writeable = False  # They are packed once, when first played.

    def __repr__(self) -> str:
        return f"<Track of {len(self.times)} {self.interpolation} keys for the {self.channel} of {self.target!r}>"


class Clip:
    """Tracks that play together, from 0 seconds to their last key. Any number of animators can share one."""

    def __init__(self, name: str, tracks: Iterable[Track]) -> None:
        self.name: str = checks.instance(str)("Clip name", name)
        checked: list[Track] = [checks.instance(Track)("each of a Clip's tracks", track) for track in tracks]
        self.tracks = tuple({(track.target, track.channel): track for track in checked}.values())
        """Of two for the same channel of one target, the later is kept."""
        self.duration = max([0.0, *(float(track.times[-1]) for track in self.tracks)])
        """Seconds."""
        self._parts: dict[tuple[Track, ...], Clip] = {}

    def __repr__(self) -> str:
        return f"<Clip {self.name!r} of {self.duration:.3g} s>"

    def __deepcopy__(self, memo: object) -> Clip:
        return self

    # The rest is for `AnimationSystem`.

    def part(self, tracks: tuple[Track, ...]) -> Clip:
        """A clip of only these of its tracks. It is the same one each time, so its keys are packed once."""
        if tracks not in self._parts:
            self._parts[tracks] = Clip(self.name, tracks)
        return self._parts[tracks]


@dataclass(frozen=True)
class BlendSpace:
    """Clips at rising values of one number. Between two of those values, those two clips are mixed."""

    name: str
    clips: tuple[Clip, ...]
    values: tuple[float, ...]

    def locate(self, value: float) -> tuple[float, float]:
        """The place among the clips, where 0.5 is half way from the first to the second; and the cycles a second."""
        above = bisect_right(self.values, value)
        low, high = max(above - 1, 0), min(above, len(self.values) - 1)
        share = (value - self.values[low]) / (self.values[high] - self.values[low]) if high > low else 0.0
        first, second = self.clips[low].duration, self.clips[high].duration
        # A still pose has no cycle of its own, so it takes its neighbour's.
        seconds = first + (second - first) * share if first and second else first or second or 1.0
        return low + share, 1 / seconds


def _numbers(name: str, values: ArrayLike) -> Floats:
    try:
        array = np.array(values, float)
    except (TypeError, ValueError):
        raise UsageError(f"Track {name} must be numbers, and as many for each key") from None
    if not np.isfinite(array).all():
        raise UsageError(f"Track {name} hold NaN or infinity")
    return array


def _in_short_turns(times: Floats, degrees: Floats) -> tuple[Floats, Floats]:
    """Quaternions go the short way round, so a turn from 0 to 360 needs keys in between."""
    steps = np.clip(np.ceil(np.abs(np.diff(degrees, axis=0)).max(axis=1) / _WIDEST_TURN), 1, 1000).astype(int)
    places = np.concatenate([*(key + np.arange(count) / count for key, count in enumerate(steps)), [len(steps)]])
    keys = np.arange(len(times))
    return np.interp(places, keys, times), np.column_stack([np.interp(places, keys, axis) for axis in degrees.T])


def _on_one_side(quaternions: Floats) -> Floats:
    """q and -q are one rotation: choose the one nearer to the key before."""
    flips = np.where(dot(quaternions[1:], quaternions[:-1]) < 0, -1, 1)
    aligned: Floats = quaternions * np.cumprod([1, *flips])[:, None]
    return aligned


def _smooth_tangents(times: Floats, values: Floats) -> Floats:
    """Catmull-Rom slopes, level at both ends."""
    slopes = np.zeros_like(values)
    slopes[1:-1] = (values[2:] - values[:-2]) / np.maximum(times[2:] - times[:-2], 1e-9)[:, None]
    return np.stack([slopes, slopes], axis=1)
