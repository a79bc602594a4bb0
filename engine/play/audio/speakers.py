"""Plays voices through pyglet, which falls back to silence where there is no audio device."""

from typing import Any

import engine.gpu.pyglet_options  # noqa: F401

# isort: split
from pyglet.media import Player, Source, get_audio_driver
from pyglet.media.codecs.base import AudioData, AudioFormat
from pyglet.media.drivers.base import AbstractAudioPlayer

from engine.play.audio.mixer import MOST_VOICES, Voice
from engine.play.audio.playhead import Playhead

_RESAMPLED_AHEAD = 0.3
"""Seconds. A change of pitch is heard this late, and a stall of the audio thread must be shorter."""


class _Stream(Source):  # type: ignore[misc]
    def __init__(self, voice: Voice, resamples: bool) -> None:
        self._voice, self._playhead, self._resamples = voice, Playhead(voice), resamples
        self.audio_format = AudioFormat(self._playhead.channels, 16, voice.sound.rate)
        self._duration = voice.sound.seconds

    def is_precise(self) -> bool:
        return True

    def seek(self, timestamp: float) -> None:
        """A player rewinds its source once that has ended, and seeks at no other time."""
        self._playhead = Playhead(self._voice)

    def get_audio_data(self, num_bytes: float, compensation_time: float = 0.0) -> Any:
        count = int(num_bytes) // self.audio_format.bytes_per_frame
        data = self._playhead.read(count, self._voice.pitch if self._resamples else 1.0).tobytes()
        return AudioData(data, len(data)) if data else None


class Speakers:
    """A player for each voice."""

    def __init__(self) -> None:
        self._players: dict[Voice, Any] = {}
        # Only OpenAL holds a pitch. pyglet's PulseAudio driver compounds it, and its XAudio2 driver overwrites it.
        self._resamples = type(get_audio_driver()).__name__ != "OpenALDriver"
        if self._resamples:
            AbstractAudioPlayer.audio_buffer_length = _RESAMPLED_AHEAD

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
                player.queue(_Stream(voice, self._resamples))
            # Within one unit drivers only pan, so the fading with distance is ours and the same on them all.
            heard = {"volume": voice.mix.gain, "position": voice.mix.direction}
            for field, value in (heard if self._resamples else heard | {"pitch": voice.pitch}).items():
                if getattr(player, field) != value:  # Each can be a round trip to a sound server.
                    setattr(player, field, value)
            if player.source and player.playing == voice.mix.held:
                (player.pause if voice.mix.held else player.play)()

    def _delete(self, voice: Voice) -> None:
        player = self._players.pop(voice)
        player.pause()
        player.delete()

    def close(self) -> None:
        for voice in list(self._players):
            self._delete(voice)
