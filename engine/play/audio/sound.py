"""Sounds, from files or numbers."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from engine.assets.files import Fault, read_bytes, reporting
from engine.core import checks
from engine.core.errors import UsageError
from engine.play.audio.recording import BLOCK_FRAMES, Recording, Samples

_RATE, _LEAST_RATE, _MOST_RATE = 44100, 1000, 192_000
_STREAMED_SECONDS = 10
_positive = checks.number(above=0)


class Sound:
    """Samples that any number of voices can play at once.

    Args:
        samples: (n,) for mono or (n, 2) for stereo: floats from -1 to 1, or int16.
        rate: samples a second.
    """

    _recording: Recording | None = None

    def __init__(self, samples: ArrayLike, rate: int = _RATE) -> None:
        given = np.asarray(samples)
        is_whole = given.dtype == np.int16
        is_shaped = given.size and given.ndim and given.shape[1:] in ((), (1,), (2,))
        if not (is_shaped and (is_whole or given.dtype.kind == "f")):
            raise UsageError(f"Sound samples must be (n,) or (n, 2) floats or int16, not {given.dtype} {given.shape}")
        if not np.isfinite(given).all():
            raise UsageError("Sound samples hold NaN or infinity")
        whole = given.clip(-32767) if is_whole else (given.clip(-1, 1) * 32767).round().astype(np.int16)
        self.samples = whole.reshape(len(given), -1)
        self.rate: int = checks.whole(_LEAST_RATE, _MOST_RATE)("Sound rate", rate)

    def __repr__(self) -> str:
        return f"<Sound of {self.seconds:.2f} s>"

    @cached_property
    def samples(self) -> Samples:
        """(n, channels) of int16. Asking for those of a sound that streams decodes all of it."""
        return np.concatenate(list(blocks_of(self)))

    @property
    def seconds(self) -> float:
        """How long it lasts."""
        return (self._recording.frames if self._recording else len(self.samples)) / self.rate

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a WAV, Ogg Vorbis, MP3 or FLAC file. One of over ten seconds streams: it is decoded as it plays."""
        with reporting(path):
            recording = Recording(read_bytes(Path(path)))
            if not _LEAST_RATE <= recording.rate <= _MOST_RATE:
                raise Fault(f"it has {recording.rate:,} samples a second", f"resample it to {_RATE:,}")
            if recording.frames <= _STREAMED_SECONDS * recording.rate:
                return cls(np.concatenate(list(recording.blocks())), recording.rate)
        sound = cls.__new__(cls)
        sound._recording, sound.rate = recording, recording.rate
        return sound

    @classmethod
    def tone(cls, pitch: float = 440.0, seconds: float = 0.2, *, end_pitch: float | None = None) -> Self:
        """A beep that dies away, at `pitch` hertz or sliding from there to `end_pitch`."""
        count = max(round(_positive("seconds", seconds) * _RATE), 1)
        start = _positive("pitch", pitch)
        pitches = np.geomspace(start, start if end_pitch is None else _positive("end_pitch", end_pitch), count)
        # Rising over a few milliseconds keeps it from clicking.
        loudness = np.minimum(np.arange(count) / 200, 1) * np.linspace(1, 0, count) ** 2
        return cls(0.5 * loudness * np.sin(2 * np.pi * pitches.cumsum() / _RATE))


def channels_of(sound: Sound) -> int:
    return sound._recording.channels if sound._recording else sound.samples.shape[1]


def blocks_of(sound: Sound) -> Iterator[Samples]:
    """All of it in order, a little at a time."""
    if sound._recording and "samples" not in vars(sound):
        return sound._recording.blocks()
    return (sound.samples[start : start + BLOCK_FRAMES] for start in range(0, len(sound.samples), BLOCK_FRAMES))
