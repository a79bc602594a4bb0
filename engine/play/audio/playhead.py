"""Reads through a voice's sound for the speakers, looping and resampling it."""

from collections.abc import Iterator

import numpy as np

from engine.play.audio.mixer import Voice
from engine.play.audio.recording import Samples
from engine.play.audio.sound import blocks_of, channels_of


class Playhead:
    """It loops by itself, since a player's own looping leaves a gap."""

    def __init__(self, voice: Voice) -> None:
        self.channels = channels_of(voice.sound) if voice.at is None else 1  # Drivers only place mono sounds.
        self._blocks = _repeated(voice)
        self._ahead: Samples = np.zeros((0, channels_of(voice.sound)), np.int16)
        """Decoded, and not yet passed."""
        self._position = 0.0
        """In frames of `_ahead`."""

    def read(self, count: int, pitch: float = 1.0) -> Samples:
        """The next `count` frames, or fewer at the end."""
        places = self._position + pitch * np.arange(count)
        end = self._position + pitch * count
        blocks, held = [self._ahead], len(self._ahead)
        while held < end + 1 and (block := next(self._blocks, None)) is not None:
            blocks.append(block)
            held += len(block)
        ahead, passed = np.concatenate(blocks), min(int(end), held)
        self._ahead, self._position = ahead[passed:], end - passed
        if not held:
            return ahead[:, : self.channels]
        columns = ahead.T if self.channels == ahead.shape[1] else [ahead.mean(axis=1)]
        heard = [np.interp(places[places < held], np.arange(held), column) for column in columns]
        return np.column_stack(heard).round().astype(np.int16)


def _repeated(voice: Voice) -> Iterator[Samples]:
    yield from blocks_of(voice.sound)
    while voice.loop:
        yield from blocks_of(voice.sound)
