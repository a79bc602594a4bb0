"""Plays voices through pyglet, which falls back to silence where there is no audio device."""

from typing import Any

import numpy as np

import engine.gpu.pyglet_options  # noqa: F401

# isort: split
from pyglet.media import Player, Source
from pyglet.media.codecs.base import AudioData, AudioFormat

from engine.play.audio.mixer import MOST_VOICES, Voice


class _Samples(Source):  # type: ignore[misc]
    """A voice's samples. It loops by itself, since a player's own looping leaves a gap."""

    def __init__(self, voice: Voice) -> None:
        samples = voice.sound.samples
        if voice.at is not None and samples.shape[1] > 1:  # Drivers only place mono sounds.
            samples = samples.mean(axis=1, keepdims=True).astype(np.int16)
        self.audio_format = AudioFormat(samples.shape[1], 16, voice.sound.rate)
        self._duration = voice.sound.seconds
        self._voice, self._samples, self._next = voice, samples, 0

    def is_precise(self) -> bool:
        return True

    def seek(self, timestamp: float) -> None:
        self._next = int(timestamp * self._voice.sound.rate)

    def get_audio_data(self, num_bytes: float, compensation_time: float = 0.0) -> Any:
        end = self._next + int(num_bytes) // self.audio_format.bytes_per_frame
        wanted = np.arange(self._next, end if self._voice.loop else min(end, len(self._samples)))
        self._next += len(wanted)
        data = self._samples.take(wanted, axis=0, mode="wrap").tobytes()
        return AudioData(data, len(data)) if data else None


class Speakers:
    """A player for each voice."""

    def __init__(self) -> None:
        self._players: dict[Voice, Any] = {}

    def play(self, voices: list[Voice]) -> None:
        """Make the players match these voices."""
        for voice in self._players.keys() - voices:
            # The device runs a little behind the game, so a sound that has run its course is left to play out.
            ran_out = not voice.loop and voice.mix.seconds >= voice.sound.seconds
            if not (ran_out and self._players[voice].source and len(self._players) < 2 * MOST_VOICES):
                self._delete(voice)
        for voice in voices:
            if (player := self._players.get(voice)) is None:
                player = self._players[voice] = Player()
                player.queue(_Samples(voice))
            # Within one unit drivers only pan, so the fading with distance is ours and the same on them all.
            player.volume, player.pitch, player.position = voice.mix.gain, voice.pitch, voice.mix.direction
            if player.source and player.playing == voice.mix.held:
                (player.pause if voice.mix.held else player.play)()

    def _delete(self, voice: Voice) -> None:
        player = self._players.pop(voice)
        player.pause()
        player.delete()

    def close(self) -> None:
        for voice in list(self._players):
            self._delete(voice)
