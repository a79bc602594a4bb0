"""Sounds, from files or numbers."""

import os
import wave
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from engine.core import checks
from engine.core.errors import LoadError, UsageError

_RATE = 44100
_positive = checks.number(above=0)


class Sound:
    """Samples that any number of voices can play at once.

    Args:
        samples: (n,) for mono or (n, 2) for stereo: floats from -1 to 1, or int16.
        rate: samples a second.
    """

    def __init__(self, samples: ArrayLike, rate: int = _RATE) -> None:
        given = np.asarray(samples)
        if given.dtype == np.int16:
            given = given / 32767
        if given.dtype.kind != "f" or not given.size or not given.ndim or given.shape[1:] not in ((), (1,), (2,)):
            raise UsageError(f"Sound samples must be (n,) or (n, 2) floats or int16, not {given.dtype} {given.shape}")
        if not np.isfinite(given).all():
            raise UsageError("Sound samples hold NaN or infinity")
        self.samples = (given.reshape(len(given), -1).clip(-1, 1) * 32767).round().astype(np.int16)
        """(n, channels)."""
        self.rate: int = checks.whole(1000, 192_000)("Sound rate", rate)

    def __repr__(self) -> str:
        return f"<Sound of {self.seconds:.2f} s>"

    @property
    def seconds(self) -> float:
        """How long it lasts."""
        return len(self.samples) / self.rate

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a WAV file of 8 to 32 bit whole-number samples. Of more than two channels, the first two are kept."""
        try:
            with wave.open(os.fspath(path)) as file:
                channels, width, rate, count = file.getparams()[:4]
                data = file.readframes(count)
            whole = np.frombuffer(data, np.uint8, len(data) - len(data) % (channels * width))
            frames = whole.reshape(-1, channels, width)[:, :2]
            if width == 1:
                return cls(frames[..., 0] / 128 - 1, rate)
            return cls(frames[..., -2:].copy().view("<i2")[..., 0], rate)
        except OSError as error:
            raise LoadError(f"cannot read the sound {path}: {error.strerror}") from None
        except (wave.Error, EOFError, RuntimeError, ValueError) as error:
            cause = str(error) or "it ends too soon"
            raise LoadError(f"cannot read the sound {path} ({cause}): save it as a 16 bit PCM WAV file") from None

    @classmethod
    def tone(cls, pitch: float = 440.0, seconds: float = 0.2, *, end_pitch: float | None = None) -> Self:
        """A beep that dies away, at `pitch` hertz or sliding from there to `end_pitch`."""
        count = max(round(_positive("seconds", seconds) * _RATE), 1)
        start = _positive("pitch", pitch)
        pitches = np.geomspace(start, start if end_pitch is None else _positive("end_pitch", end_pitch), count)
        # Rising over a few milliseconds keeps it from clicking.
        loudness = np.minimum(np.arange(count) / 200, 1) * np.linspace(1, 0, count) ** 2
        return cls(0.5 * loudness * np.sin(2 * np.pi * pitches.cumsum() / _RATE))
