"""Sound files of each format, and what the speakers are given."""

import struct
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from engine import LoadError, Sound, Voice
from engine.play.audio.playhead import Playhead

DATA = Path(__file__).parents[1] / "data"
TONE = np.sin(2 * np.pi * 440 * np.arange(4000) / 16000)[:, None] * [0.5, 0.25]
"""What the files named `tone` hold."""


def wav(path, values, bits=16, is_float=False, is_extensible=False, rate=16000, claimed=None):
    channels, tag = values.shape[1], 3 if is_float else 1
    whole = (values * 2**31).astype("<i4").reshape(-1, 1).view(np.uint8)[:, max(4 - bits // 8, 0) :]
    data = (values.astype(f"<f{bits // 8}") if is_float else whole).tobytes()
    block = channels * bits // 8
    head = struct.pack("<HHIIHH", 0xFFFE if is_extensible else tag, channels, rate, rate * block, block, bits)
    if is_extensible:
        head += struct.pack("<HHIH", 22, bits, 2**channels - 1, tag) + bytes.fromhex("000000001000800000aa00389b71")
    body = b"WAVEJUNK\3\0\0\0odd\0fmt " + struct.pack("<I", len(head)) + head
    body += b"data" + struct.pack("<I", claimed or len(data)) + data
    path.write_bytes(b"RIFF" + struct.pack("<I", len(body)) + body)
    return path


def playhead(sound, at=None, loop=False):
    return Playhead(Voice(sound, at, 1, 1, loop, 30))


@pytest.mark.parametrize("is_extensible", [False, True])
@pytest.mark.parametrize("channels", [1, 2, 6])
@pytest.mark.parametrize(("bits", "is_float"), [(16, False), (24, False), (32, False), (32, True), (64, True)])
def test_every_ordinary_wav_loads(tmp_path, bits, is_float, channels, is_extensible):
    values = TONE[:, :1] / np.arange(1, channels + 1)
    sound = Sound.load(wav(tmp_path / "a.wav", values, bits, is_float, is_extensible))
    assert sound.seconds == 0.25
    assert_allclose(sound.samples / 32767, values[:, :2], atol=1e-4)


@pytest.mark.parametrize("claimed", [0xFFFFFFFF, 0x7FFFFFFF, 10_000_000])
def test_a_wav_that_was_piped_or_cut_off_is_as_long_as_what_it_holds(tmp_path, claimed):
    assert Sound.load(wav(tmp_path / "a.wav", TONE, claimed=claimed)).seconds == 0.25


@pytest.mark.parametrize("kind", ["ogg", "mp3", "flac"])
def test_compressed_files_load_by_their_content_under_any_name(tmp_path, kind):
    (path := tmp_path / "Glöckchen ♪.wav").write_bytes((DATA / f"tone.{kind}").read_bytes())
    sound = Sound.load(path)
    assert (sound.rate, sound.seconds) == (16000, 0.25)
    assert np.abs(sound.samples / 32767 - TONE).mean() < 0.01


def test_refusals_give_the_cause(tmp_path):
    with pytest.raises(LoadError, match=r"a\.wav: it has 500 samples a second"):
        Sound.load(wav(tmp_path / "a.wav", TONE, rate=500))
    with pytest.raises(LoadError, match="no samples"):
        Sound.load(wav(tmp_path / "a.wav", TONE[:0]))
    (tmp_path / "a.ogg").write_bytes(b"OggS" + bytes(24) + b"OpusHead")
    with pytest.raises(LoadError, match=r"it is Opus: save it as .*Vorbis"):
        Sound.load(tmp_path / "a.ogg")


def test_music_is_decoded_as_it_plays_and_loops_with_no_gap(tmp_path):
    song = np.tile(TONE, (240, 1)) * np.linspace(1, 0.5, 960_000)[:, None]
    path = wav(tmp_path / "song.wav", song)
    Sound.load(DATA / "tone.ogg")
    tracemalloc.start()
    sound = Sound.load(path)
    head = playhead(sound, loop=True)
    for _ in range(239):
        head.read(4000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sound.seconds == 60 and peak < 1.3 * path.stat().st_size
    path.unlink()
    assert_allclose(head.read(8000) / 32767, np.vstack([song[-4000:], song[:4000]]), atol=1e-4)
    assert_allclose(sound.samples / 32767, song, atol=1e-4)


@pytest.mark.parametrize("pitch", [0.1, 1, 1.05, 10])
def test_a_pitch_holds_steady_from_read_to_read(pitch):
    ramp = np.arange(20_000, dtype=np.int16)
    head = playhead(Sound(ramp))
    heard = np.concatenate([head.read(777, pitch) for _ in range(int(30 / pitch) + 1)])[:, 0]
    assert len(heard) == pytest.approx(20_000 / pitch, abs=1) and not len(head.read(777, pitch))
    assert_allclose(heard, pitch * np.arange(len(heard)), atol=1)


def test_a_placed_sound_is_mono():
    assert_array_equal(playhead(Sound(np.int16([(10, 30), (0, -8)])), at=(1, 0, 0)).read(9), [[20], [-4]])


def test_drivers_that_cannot_hold_a_pitch_are_given_resampled_sound(monkeypatch):
    from engine.play.audio import speakers

    class Player:
        volume, pitch, position, playing = 1, 1, (0, 0, 0), True

        def queue(self, source):
            self.source = source

    monkeypatch.setattr(speakers, "Player", Player)
    for driver, pitch, step in (("PulseAudioDriver", 1, 2), ("XAudio2Driver", 1, 2), ("OpenALDriver", 2, 1)):
        monkeypatch.setattr(speakers, "get_audio_driver", type(driver, (), {}))
        made = speakers.Speakers()
        made.play([voice := Voice(Sound(np.arange(99, dtype=np.int16)), None, 1, 2, False, 30)])
        player = made._players[voice]
        assert player.pitch == pitch
        assert_array_equal(np.frombuffer(player.source.get_audio_data(6).data, np.int16), [0, step, 2 * step])
