"""Effects and music, synthesised with numpy."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from engine import Sound
from game_sample.art.shapes import Array

_RATE = 22050


def _times(seconds: float) -> Array:
    return np.arange(round(seconds * _RATE)) / _RATE


def _struck(note: float, seconds: float, overtones: tuple[float, ...] = (1, 2, 3, 4)) -> Array:
    """A plucked string, or with other overtones a bell. The note is in semitones from middle C."""
    times, pitch = _times(seconds), 261.63 * 2 ** (note / 12)
    wave = sum(np.sin(2 * np.pi * pitch * n * times) * np.exp(-times * (3 + n) / seconds) / n**1.5 for n in overtones)
    shaped: Array = wave * np.minimum(times / 0.004, 1) * np.minimum((seconds - times) / 0.05, 1)
    return shaped


def _bell(note: float, seconds: float) -> Array:
    return _struck(note, seconds, (1, 2.76, 5.4))


def _hiss(seconds: float, pitch: float) -> Array:
    """Noise about a pitch. It loops without a click."""
    count = len(_times(seconds))
    octaves = np.log2(np.fft.rfftfreq(count, 1 / _RATE) / pitch + 1e-9)
    noise = np.fft.irfft(np.fft.rfft(np.random.default_rng(1).normal(size=count)) * np.exp(-(octaves**2)), count)
    scaled: Array = noise / abs(noise).max()
    return scaled


def _fading(wave: Array) -> Array:
    faded: Array = wave * np.linspace(1, 0, len(wave)) ** 2 * np.minimum(np.arange(len(wave)) / 80, 1)
    return faded


def _mixed(seconds: float, peak: float, notes: Iterable[tuple[float, Array]]) -> Sound:
    """Waves that start at given seconds. What runs past the end comes round to the start, as a loop needs."""
    mix = np.zeros_like(_times(seconds))
    for start, wave in notes:
        mix[(round(start * _RATE) + np.arange(len(wave))) % len(mix)] += wave
    return Sound(mix * peak / abs(mix).max(), _RATE)


def _tune(beat: float, chords: list[tuple[int, int, int]], melody: list[int | None]) -> Sound:
    """Each chord is picked for a bar of eight beats, under a bell that plays on every other beat."""
    notes = []
    for bar, (root, third, fifth) in enumerate(chords):
        notes.append((8 * bar * beat, _struck(root - 12, 8 * beat)))
        for step, note in enumerate((root, fifth, root + 12, third + 12, root + 12, fifth, third + 12, fifth)):
            notes.append(((8 * bar + step) * beat, 0.4 * _struck(note, 3 * beat)))
    notes += [(2 * step * beat, 0.5 * _bell(note, 6 * beat)) for step, note in enumerate(melody) if note is not None]
    echoes = [(start + 1.5 * beat, 0.25 * wave) for start, wave in notes]
    return _mixed(8 * len(chords) * beat, 0.35, notes + echoes)


@cache
def dusk_music() -> Sound:
    chords = [(-7, -3, 0), (-12, -8, -5), (-10, -7, -3), (-14, -10, -7)]
    return _tune(0.42, chords, [21, None, 19, 17, 16, None, 19, None, 17, 16, 14, None, 14, 17, 19, None])


@cache
def night_music() -> Sound:
    chords = [(-10, -7, -3), (-10, -7, -3), (-14, -10, -7), (-15, -11, -8)] * 2
    call: list[int | None] = [14, None, None, 17, 16, None, 14, None, None, None, 17, 14, 13, None, None, None]
    answer: list[int | None] = [21, None, 20, 21, None, 17, None, 14, 22, None, 21, 17, 16, None, 13, None]
    return _tune(0.3, chords, call + answer)


class Effects:
    """Every effect, made at once so that none is made in the middle of a level."""

    def __init__(self) -> None:
        self.click = Sound(0.25 * _struck(14, 0.12), _RATE)
        self.footstep = Sound(0.14 * _fading(_hiss(0.07, 700)), _RATE)
        self.boot = Sound(0.7 * _fading(_hiss(0.14, 220)), _RATE)
        self.snuff = Sound(0.45 * _fading(_hiss(0.5, 2400)), _RATE)
        self.scrape = Sound(0.35 * _hiss(1, 260) * (1 + 0.5 * np.sin(2 * np.pi * 13 * _times(1))), _RATE)
        self.gate = _mixed(1.6, 0.4, ((0.1 * link, _bell(-8 + link % 3, 0.25)) for link in range(13)))
        self.treasure = _mixed(1.2, 0.4, ((0.07 * n, _bell(note, 0.9)) for n, note in enumerate((21, 26, 30, 33))))
        self.noticed = _mixed(0.5, 0.45, [(0, _struck(2, 0.2)), (0.1, _struck(8, 0.4))])
        self.alarm = _mixed(2.2, 0.6, ((0.2 * n, _bell(8 - 6 * (n % 2), 1.2)) for n in range(6)))
        fanfare = enumerate((2, 6, 9, 14, 9, 14, 18))
        self.victory = _mixed(2.4, 0.5, ((0.13 * n, _struck(note, 1.5)) for n, note in fanfare))


effects = cache(Effects)
