"""Sound files, decoded by miniaudio a block at a time."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from engine.assets.files import Fault

Samples: TypeAlias = NDArray[np.int16]
"""(frames, channels)."""

BLOCK_FRAMES = 8192
_CURE = "save it as WAV, Ogg Vorbis, MP3 or FLAC"


class Recording:
    """A file's bytes, still encoded. Of more than two channels, the first two are kept."""

    def __init__(self, data: bytes) -> None:
        import _cffi_backend  # noqa: F401  # Only compiled code in miniaudio imports it, where bundlers cannot see.
        import miniaudio

        # MP3 is last, since it has no header and is found by searching.
        for kind in ("wav", "flac", "vorbis", "mp3"):
            with suppress(miniaudio.MiniaudioError, ZeroDivisionError):
                info = getattr(miniaudio, f"{kind}_get_info")(data)
                break
        else:
            is_opus = b"OpusHead" in data[:64]
            raise Fault("it is Opus" if is_opus else "it is cut short, or is not a sound of a known format", _CURE)
        self._data, self._channels = data, info.nchannels
        self.rate: int = info.sample_rate
        self.frames: int = info.num_frames
        """As its header says, or 0 if that does not say."""
        if (first := next(self.blocks(), None)) is None:
            raise Fault("it holds no samples that can be read", _CURE)
        self.channels: int = first.shape[1]

    def blocks(self) -> Iterator[Samples]:
        """All of it from the start, or as much as comes before any damage."""
        import miniaudio

        form = {"nchannels": self._channels, "sample_rate": self.rate, "frames_to_read": BLOCK_FRAMES}
        with suppress(miniaudio.MiniaudioError):
            for block in miniaudio.stream_memory(self._data, **form):
                yield np.frombuffer(block, np.int16).reshape(-1, self._channels)[:, :2]
