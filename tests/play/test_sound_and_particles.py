import wave

import numpy as np
import pytest

from engine import Camera, LoadError, Particles, Sound, Texture, Transform, UsageError
from engine.world.billboards import TEXTURE


def write_wav(path, data, width, channels):
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, width, 8000, 0, "NONE", ""))
        file.writeframes(data)
    return path


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_wav_files_of_every_width_load(tmp_path, width):
    values = [int(share * 256**width / 2) for share in (0, 0.5, -0.5, 0.25)]
    data = b"".join((v + 128).to_bytes(1) if width == 1 else v.to_bytes(width, "little", signed=True) for v in values)
    sound = Sound.load(write_wav(tmp_path / "a.wav", data, width, 2))
    assert sound.rate == 8000
    assert np.allclose(sound.samples / 32767, [(0, 0.5), (-0.5, 0.25)], atol=1e-3)


@pytest.mark.parametrize("content", [None, b"", b"OggS and so on", b"RIFF\x20\0\0\0WAVEfmt "])
def test_a_missing_or_broken_sound_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(LoadError, match=r"bad\.wav"):
        Sound.load(tmp_path / "bad.wav")


def test_a_sound_is_placed_about_the_camera_and_ends(app):
    app.spawn(Transform(rotation=(0, 90, 0)), Camera())
    bell = app.spawn(place := Transform((0, 0, -5)))
    voice = app.audio.play(Sound.tone(seconds=0.5), bell, reach=10)
    app.step()
    assert (voice.mix.gain, voice.mix.direction) == (0.25, pytest.approx((1, 0, 0)))
    place.z = 11
    app.step()
    assert voice.mix.gain == 0
    app.run(seconds=0.6)
    assert not voice.playing and not app.audio.voices


def test_a_pause_holds_sounds_but_not_music_or_the_menus_clicks(app):
    hum = app.audio.play(Sound.tone(), loop=True)
    app.audio.music(Sound.tone())
    app.step()
    app.time.paused = True
    app.audio.play(Sound.tone(seconds=1))
    app.run(frames=3)
    assert [voice.mix.held for voice in app.audio.voices] == [True, False, False]
    app.time.paused = False
    app.step()
    assert not hum.mix.held


def test_music_crossfades_and_outlasts_scenes(app):
    calm, tense = Sound.tone(200), Sound.tone(300)
    app.audio.music(calm, fade=0)
    app.switch_scene(lambda: app.audio.music(calm))
    app.audio.music(tense)
    app.run(seconds=0.25)
    assert [voice.mix.gain for voice in app.audio.voices] == pytest.approx([0.75, 0.25])
    app.run(seconds=1)
    assert [voice.sound for voice in app.audio.voices] == [tense]


def test_a_loop_ends_with_its_entity(app):
    voice = app.audio.play(Sound.tone(), torch := app.spawn(), loop=True)
    app.run(seconds=1)
    assert voice.playing
    app.destroy(torch)
    app.step()
    assert not voice.playing


def test_particles_fly_within_their_cone_and_die(app):
    fields = {"rate": 100, "life": 0.5, "speed": 2, "spread": 20, "variety": 0, "color": "red", "glow": 3}
    source = app.spawn(Transform((5, 0, 0), (0, 0, -90)), Particles(**fields))
    app.run(seconds=1)
    drawn = np.vstack(app.world.billboards()[:2]).T
    along, across = drawn[:, 0] - 5, np.hypot(drawn[:, 1], drawn[:, 2])
    assert len(drawn) == pytest.approx(50, abs=2)
    assert 0.85 < along.max() <= 1 and (across <= along * np.tan(np.radians(20)) + 1e-9).all()
    assert np.allclose(drawn[:, 3:7], (0.15, 3, 0, 0))
    spent = np.hypot(along, across)  # Each flies one unit in its life.
    assert drawn[:, 7] == pytest.approx(np.minimum(2 - 2 * spent, 1), abs=1e-6)
    assert drawn[:, 7].min() < 0.1 and drawn[:, 7].max() == 1
    app.destroy(source)
    app.run(seconds=0.6)
    assert app.world.billboards() is None


def test_a_trail_starts_where_its_emitter_is_drawn_between_fixed_steps(app):
    app.time.fixed_dt = 1 / 20
    app.spawn(rocket := Transform(), Particles(rate=60, life=9, speed=0))
    app.on_fixed_update(lambda dt: setattr(rocket, "x", rocket.x + 60 * dt))
    for _ in range(30):
        app.step(1 / 60)
    trail = np.sort(app.world.billboards().positions[0])
    assert np.allclose(np.diff(trail[5:]), 1)  # And not in a clump at each fixed step.


def test_a_fast_emitter_leaves_an_even_trail_but_none_across_jumps(app):
    app.spawn(rocket := Transform(), Particles(rate=600, life=9, speed=0))
    for rocket.x in (*range(1, 12), 100, -50):
        app.step(1 / 60)
        app.step(0)
    trail = np.sort(app.world.billboards().positions[0])
    assert np.allclose(np.diff(trail[(trail > 2.05) & (trail < 12)]), 0.1)
    assert set(trail[(trail < 0) | (trail > 11.01)]) == {100, -50}


def test_a_fast_jet_is_even(app):
    app.spawn(Particles(rate=600, life=9, speed=60, direction=(1, 0, 0), spread=0, variety=0))
    app.run(frames=4)
    assert np.allclose(np.diff(np.sort(app.world.billboards().positions[0])), 0.1, atol=1e-4)


def test_a_puff_outlives_its_entity(app):
    entity = app.spawn(Particles.puff(40))
    app.run(frames=5)
    assert (app.exists(entity), len(app._loop.particles)) == (False, 40)


def test_a_sound_follows_an_entity_that_came_from_an_array(app):
    (source,) = np.array(app.spawn_many([(3, 0, 0)]))
    voice = app.audio.play(Sound.tone(), source)
    app.step()
    assert voice.mix.direction == pytest.approx((1, 0, 0))


def test_music_that_is_refused_leaves_the_old_playing(app):
    app.audio.music(tune := Sound.tone())
    for sound, volume in (("theme.ogg", 1), (Sound.tone(), -1)):
        with pytest.raises(UsageError):
            app.audio.music(sound, volume=volume, fade=0)
    assert [voice.sound for voice in app.audio.voices] == [tune]


def test_particles_let_go_of_old_textures_and_keep_their_own(app):
    textures = [Texture(np.full((1, 1, 3), shade, np.uint8)) for shade in range(6)]
    app.spawn(Transform((-1, 0, 0)), Particles(rate=100, speed=0))
    for x, texture in enumerate(textures):
        app.spawn(Transform((x, 0, 0)), Particles.puff(1, texture=texture, speed=0, life=0.15, variety=0))
        app.run(seconds=0.1)
    app.spawn(Transform((6, 0, 0)), Particles.puff(1, texture=textures[0], speed=0))
    app.step()
    positions, looks, held = app.world.billboards()
    shown = {(x, (None, *held)[int(number)]) for x, number in zip(positions[0], looks[TEXTURE], strict=True)}
    assert shown == {(-1, None), (5, textures[5]), (6, textures[0])} and len(held) == 2
