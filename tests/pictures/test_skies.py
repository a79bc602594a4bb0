"""Skies that follow the sun, and panoramas."""

import numpy as np
import pytest
from PIL import Image
from scenery import at, eye, linear

from engine import (
    Camera,
    LightSource,
    LoadError,
    Material,
    Mesh,
    Model,
    Panorama,
    Sky,
    Transform,
    UsageError,
    sunlight_color,
)


def towards(elevation):
    return np.array([0, np.sin(np.radians(elevation)), -np.cos(np.radians(elevation))])


def test_the_day_goes_from_blue_through_red_to_black(app):
    app.graphics.sky = Sky(follows_sun=True)
    eye(app, (0, 0, 0), towards(15), Camera(fov=70))
    app.spawn(Transform(10 * towards(25) + (4, 0, 0)), Model(Mesh.sphere(1), Material(roughness=1)))
    app.spawn(sun := Transform(), LightSource.sun(intensity=0))
    high, low, ball = {}, {}, {}
    for elevation in (80, 30, 2, -30):
        sun.look_at(-towards(elevation))
        picture = linear(app.screenshot())
        high[elevation], low[elevation] = (at(app, picture, 50 * towards(up) + (8, 0, 0)) for up in (42, 2))
        ball[elevation] = at(app, picture, 10 * towards(25) + (4, 0.5, 0.8)).sum()
        if elevation == 30:
            assert at(app, picture, 50 * towards(30)).min() > 0.9 > at(app, picture, 50 * towards(34)).max()
    assert high[80][2] > 2 * high[80][0]
    assert low[2][0] > 2 * low[2][2]
    assert max(high[-30].max(), low[-30].max()) < 0.05
    assert ball[80] > 1.5 * ball[2] > 10 * ball[-30] > 0


def test_sunlight_reddens_and_goes_out():
    assert sunlight_color(90) == pytest.approx((1, 1, 1), abs=0.01)
    red, green, blue = sunlight_color(3)
    assert red > 1.5 * green > 3 * blue
    assert sunlight_color(-2) == (0, 0, 0)


def lopsided():
    """Light that is linear in the direction, whose irradiance is known: a third of the slope is lost."""
    down, around = np.meshgrid((np.arange(64) + 0.5) * np.pi / 64, (np.arange(128) - 63.5) * np.pi / 64, indexing="ij")
    ways = np.dstack([np.sin(down) * np.sin(around), np.cos(down), -np.sin(down) * np.cos(around)])
    return Panorama(0.3 + 0.25 * ways)


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("way", [(0, 0, 1), (0.6, 0, -0.8), (-0.6, 0.8, 0)])
def test_a_panorama_is_seen_mirrored_and_lights(new_app, way, rotation, samples):
    app, (x, y, z) = new_app((64, 64), samples), way
    app.graphics.sky, turned = (
        Sky(panorama=lopsided(), rotation=rotation, ambient=1),
        np.array((-z, y, x) if rotation else way),
    )
    eye(app, np.multiply(way, 5), camera=Camera(fov=30))
    np.testing.assert_allclose(linear(app.screenshot())[32, 32], 0.3 - 0.25 * turned, atol=0.015)
    app.spawn(model := Model(Mesh.sphere(1), Material("white", metallic=1, roughness=0)))
    np.testing.assert_allclose(linear(app.screenshot())[32, 32], 0.3 + 0.25 * turned, atol=0.025)
    model.material = Material("white", roughness=1)
    np.testing.assert_allclose(linear(app.screenshot())[32, 32], 0.3 + 0.25 * 2 / 3 * turned, atol=0.015)


HEAD = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n"
RUNS = bytes([2, 2, 0, 8, 136, 128, 8, *range(0, 128, 16), 132, 0, 132, 64, 136, 132])
FLAT = bytes([128, 64, 32, 128] * 8)


def test_hdr_files_keep_light_beyond_white(tmp_path):
    (path := tmp_path / "sky.hdr").write_bytes(HEAD + RUNS + FLAT)
    pixels = Panorama.load(path).pixels
    np.testing.assert_array_equal(pixels[0], [(8, x, 4 * (x > 3)) for x in range(8)])
    np.testing.assert_array_equal(pixels[1], [(0.5, 0.25, 0.125)] * 8)


def test_ordinary_images_are_srgb(tmp_path):
    Image.new("RGB", (4, 2), (255, 188, 0)).save(tmp_path / "sky.png")
    np.testing.assert_allclose(Panorama.load(tmp_path / "sky.png").pixels[0, 0], (1, 0.5, 0), atol=0.01)


def test_broken_panoramas_are_refused(tmp_path):
    whole, path = HEAD + RUNS + FLAT, tmp_path / "sky.hdr"
    for data in [*(whole[:end] for end in range(len(whole))), HEAD.replace(b"2 +X", b"999999 +X"), b"v/1\x01"]:
        path.write_bytes(data)
        with pytest.raises(LoadError, match=r"sky\.hdr"):
            Panorama.load(path)
    for pixels in (np.zeros((4, 4)), np.full((2, 4, 3), np.nan), np.zeros((2, 4, 3), int)):
        with pytest.raises(UsageError, match="pixels"):
            Panorama(pixels)
