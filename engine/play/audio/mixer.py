"""What is being heard: `App.audio`. It keeps its own time, so it behaves alike with speakers and without."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from engine.components.transform import Transform
from engine.core import checks
from engine.core.watched import Checked
from engine.geometry.arrays import Floats, length, normalized
from engine.play.audio.sound import Sound
from engine.world.world import World

MOST_VOICES = 32

_volume = checks.number(0)


@dataclass
class Mix:
    """How far a voice has got, and how it is heard."""

    seconds: float = 0.0
    gain: float = 0.0
    direction: tuple[float, ...] = (0.0, 0.0, 0.0)
    """Where it comes from in the camera's space: a unit vector, or shorter when it is all round the listener."""
    held: bool = False
    """By a pause."""
    done: bool = False
    is_music: bool = False
    level: float = 1.0
    fade: float = 0.0
    """What a second adds to `level`."""
    point: Floats | None = None


@dataclass(eq=False)
class Voice(Checked):
    """A sound that is playing. Its `volume`, `pitch` and `at` can be changed or tweened."""

    sound: Sound
    at: int | checks.Vector | None
    volume: float
    pitch: float
    loop: bool
    reach: float

    field_checks: ClassVar[dict[str, checks.Check]] = {
        "sound": checks.instance(Sound),
        "at": checks.optional(checks.entity_or_point),
        "volume": _volume,
        "pitch": checks.number(0.1, 10),
        "loop": checks.flag,
        "reach": checks.number(above=0),
    }

    def __post_init__(self) -> None:
        self._mix = Mix()

    @property
    def mix(self) -> Mix:
        """How it was heard in the last step."""
        return self._mix

    @property
    def playing(self) -> bool:
        """False once it has ended or been stopped."""
        return not self._mix.done

    def stop(self, fade: float = 0.0) -> None:
        """End it, at once or over `fade` seconds."""
        if checks.number(0)("fade", fade):
            self._mix.fade = -1 / fade
        else:
            self._mix.done = True


class Audio(Checked):
    """Sounds and music, heard from the camera. Headless, or with no audio device, all works but is silent."""

    volume: float
    """Multiplies everything."""
    music_volume: float

    field_checks: ClassVar[dict[str, checks.Check]] = dict.fromkeys(("volume", "music_volume"), _volume)

    def __init__(self, world: World, listener: Callable[[], Transform | None]) -> None:
        self.volume = self.music_volume = 1.0
        self._world, self._listener = world, listener
        self._voices: list[Voice] = []

    @property
    def voices(self) -> list[Voice]:
        """All that is playing, oldest first."""
        return [voice for voice in self._voices if voice.playing]

    def play(
        self,
        sound: Sound,
        at: int | checks.Vector | None = None,
        *,
        volume: float = 1.0,
        pitch: float = 1.0,
        loop: bool = False,
        reach: float = 30.0,
    ) -> Voice:
        """Start a sound. It waits during a pause, unless it began in one; a loop ends with its entity or its scene.

        Args:
            sound: what to play.
            at: an entity to follow, or a point. With None it is heard the same from everywhere.
            volume: 1 plays it as recorded.
            pitch: 2 is an octave higher, and twice as fast.
            loop: repeat until it is stopped.
            reach: the distance from the camera at which it has faded to nothing.
        """
        voice = Voice(sound, at, volume, pitch, loop, reach)
        if isinstance(voice.at, int):
            voice.mix.point = self._world.get(voice.at, Transform).world_position
        if len(playing := self.voices) >= MOST_VOICES:
            min(playing, key=lambda old: (old.mix.is_music, old.loop)).stop()
        self._voices.append(voice)
        return voice

    def music(self, sound: Sound | None, *, volume: float = 1.0, fade: float = 1.0) -> None:
        """Loop this through pauses and scenes, in place of other music. What is already playing carries on."""
        checks.optional(checks.instance(Sound))("the music", sound)
        volume, fade, carries_on = _volume("volume", volume), checks.number(0)("fade", fade), False
        for voice in self.voices:
            if voice.mix.is_music and voice.sound is sound:
                voice.volume, voice.mix.fade, carries_on = volume, abs(voice.mix.fade), True
            elif voice.mix.is_music:
                voice.stop(fade)
        if sound is not None and not carries_on:
            mix = self.play(sound, volume=volume, loop=True).mix
            mix.is_music = True
            if fade:
                mix.level, mix.fade = 0.0, 1 / fade

    def end_scene(self) -> None:
        """Stop all but the music and short sounds from nowhere, such as the click that ended the scene."""
        for voice in self._voices:
            voice.mix.done |= not voice.mix.is_music and (voice.loop or voice.mix.held or voice.at is not None)

    def advance(self, real_dt: float, paused: bool, was_paused: bool) -> None:
        """Move every voice on, and mix it. The step that a pause begins in holds the voices that were playing."""
        if not self._voices:
            return
        listener = self._listener()
        world_from_ears = listener.world_matrix if listener else np.eye(4)
        for voice in self._voices:
            mix = voice.mix
            mix.held = paused and (mix.held or (not was_paused and mix.seconds > 0 and not mix.is_music))
            if not mix.held:
                mix.done |= not voice.loop and mix.seconds >= voice.sound.seconds
                mix.seconds += real_dt * voice.pitch
                mix.level = min(mix.level + mix.fade * real_dt, 1.0)
                mix.done |= mix.level <= 0 and mix.fade < 0
            mix.gain = voice.volume * max(mix.level, 0) * self.volume * (self.music_volume if mix.is_music else 1)
            if voice.at is not None:
                self._place(voice, world_from_ears)
        self._voices[:] = self.voices

    def _place(self, voice: Voice, world_from_ears: Floats) -> None:
        mix = voice.mix
        if not isinstance(voice.at, int):
            mix.point = np.array(voice.at)
        elif source := self._world.all(Transform).get(voice.at):
            mix.point = source.world_position
        else:
            mix.done |= voice.loop
        if mix.point is not None:
            away = mix.point - world_from_ears[:3, 3]
            distance = float(length(away))
            mix.gain *= max(1 - distance / voice.reach, 0) ** 2
            heard = normalized(world_from_ears[:3, :3].T) @ away / max(distance, voice.reach / 30)
            mix.direction = tuple(heard.tolist())
