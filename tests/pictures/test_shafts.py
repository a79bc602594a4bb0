"""Light in the air, against a numerical integral along each view ray; and projected textures."""

import numpy as np
import pytest
from scenery import BASIC, KINDS, at, caster, eye, light, linear, over

from engine import (
    PRESETS,
    Camera,
    Fog,
    LightSource,
    Material,
    Mesh,
    Model,
    RenderTexture,
    Sky,
    Texture,
    Transform,
    UsageError,
)

SIZE, EYE, WALL, LAMP = (160, 120), np.array([0, 0, 8.0]), -4.0, np.array([0.3, 5, 0.2])
SLAB = np.array([(-1.0, 2.4, -1.5), (0.8, 2.6, 1.5)])
INTENSITY = {"sun": 3, "point": 90, "spot": 110}
QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 255)]], np.uint8)


def black():
    return Material("black", unlit=True)


def foggy(new_app, shadows, kind, samples=4, wall=True, **fields):
    """All is black but for the shafts. Returns the app and the light."""
    app = new_app(SIZE, samples)
    app.graphics.sky = Sky(zenith="black", horizon="black", ground="black")
    app.graphics.fog = Fog(distance=12, scattering=1)
    eye(app, EYE, camera=Camera(fov=50))
    if wall:
        app.spawn(Transform((0, 0, WALL - 0.5)), Model(Mesh.box((20, 14, 1)), black()))
    return app, light(app, shadows, kind, LAMP, intensity=INTENSITY[kind], **fields)


def slab(app, material=None):
    caster(app, Mesh.box(SLAB[1] - SLAB[0]), SLAB.mean(axis=0), material=material or black())


def rays(pixels):
    across, down = (np.array(pixels) + 0.5 - np.array(SIZE) / 2).T * (2 * np.tan(np.radians(25)) / SIZE[1])
    ways = np.column_stack([across, -down, -np.ones(len(across))])
    return ways / np.linalg.norm(ways, axis=1, keepdims=True)


def integral(app, entity, pixels, through=(1, 1, 1), end=WALL, steps=2000):
    """`through` is what the slab lets through."""
    source, fog, ways = app.get(entity, LightSource), app.graphics.fog, rays(pixels)
    lengths, axis = (end - EYE[2]) / ways[:, 2:], -LAMP / np.linalg.norm(LAMP)
    travel = lengths * (np.arange(steps) + 0.5) / steps
    points = EYE + ways[:, None] * travel[..., None]
    if source.kind == "sun":
        to_light, strength = np.broadcast_to(-axis, points.shape), 1
    else:
        distance = np.linalg.norm(LAMP - points, axis=2)
        to_light, strength = (LAMP - points) / distance[..., None], distance**-2
        strength *= (1 - (distance / (source.range or np.inf)) ** 4).clip(0) ** 2
    if source.kind == "spot":
        outer, inner = np.cos(np.radians([source.angle, source.inner_angle]))
        strength *= ((-to_light @ axis - outer) / (inner - outer)).clip(0, 1) ** 2
    crossings = (SLAB[:, None, None] - points) / to_light
    is_behind = crossings.min(axis=0).max(axis=2).clip(0) < crossings.max(axis=0).min(axis=2)
    g, extinction = fog.anisotropy, np.log(2) / fog.distance
    phase = (1 - g * g) / (4 * np.pi * (1 + g * g - 2 * g * (to_light * ways[:, None]).sum(axis=2)) ** 1.5)
    each = source.intensity * strength * phase * extinction * np.exp(-extinction * travel) * lengths / steps
    return fog.scattering * (each[..., None] * np.where(is_behind[..., None], through, 1)).sum(axis=1)


def seen(app, pixels):
    columns, rows = np.array(pixels).T
    return linear(app.screenshot())[rows, columns]


# Runs of neighbours, so that bands or a pattern would show.
PIXELS = [(x + step, y + step // 2) for x in (42, 74, 80, 114) for y in (50, 70, 90) for step in range(4)]


@over(BASIC)
@pytest.mark.parametrize("kind", KINDS)
def test_shafts_match_the_integral_with_and_without_a_blocker(new_app, shadows, kind):
    app, entity = foggy(new_app, shadows, kind)
    clear = integral(app, entity, PIXELS)
    np.testing.assert_allclose(seen(app, PIXELS), clear, rtol=0.1)
    slab(app)
    blocked = integral(app, entity, PIXELS, through=(0, 0, 0))
    assert (blocked < 0.8 * clear).sum() > 30
    np.testing.assert_allclose(seen(app, PIXELS), blocked, rtol=0.1)


@over(BASIC)
def test_stained_glass_colours_a_shaft(new_app, shadows):
    app, entity = foggy(new_app, shadows, "spot", samples=1)
    slab(app, Material((1, 0, 0), transmission=1))
    np.testing.assert_allclose(seen(app, PIXELS), integral(app, entity, PIXELS, through=(1, 0, 0)), rtol=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_a_light_that_reaches_no_surface_shows_against_the_sky(new_app, kind):
    app, entity = foggy(new_app, BASIC["map"], kind, wall=False, range=12)
    truth = integral(app, entity, PIXELS, end=-90)
    np.testing.assert_allclose(seen(app, PIXELS), truth, rtol=0.1)


@pytest.mark.parametrize("samples", [1, 4])
def test_a_silhouette_has_no_halo(new_app, samples):
    app, entity = foggy(new_app, None, "point", samples)
    app.spawn(Transform((0.013, 0, 6)), Model(Mesh.box((0.07, 9, 0.001)), black()))
    left, right = (app.project((x, 0, 6))[0] for x in (0.013 - 0.035, 0.013 + 0.035))
    on = [(x, y) for x in range(int(left) + 1, int(right)) for y in (60, 61)]
    beside = [(x, y) for x in (int(left) - 2, int(left) - 1, int(right) + 1, int(right) + 2) for y in (60, 61)]
    np.testing.assert_allclose(seen(app, on), integral(app, entity, on, end=6), rtol=0.1)
    np.testing.assert_allclose(seen(app, beside), integral(app, entity, beside), rtol=0.1)


@pytest.mark.parametrize("samples", [1, 4])
def test_a_transparent_model_dims_only_the_shafts_behind_it(new_app, samples):
    app, entity = foggy(new_app, None, "point", samples)
    app.spawn(Transform(rotation=(90, 0, 0)), Model(Mesh.plane(8), Material((0, 0, 0, 0.75), unlit=True)))
    whole, near = integral(app, entity, PIXELS), integral(app, entity, PIXELS, end=0)
    np.testing.assert_allclose(seen(app, PIXELS), near + 0.25 * (whole - near), rtol=0.1)


def test_a_light_can_stay_out_of_the_air(new_app):
    app, _ = foggy(new_app, BASIC["volume"], "point", scattering=0)
    assert not app.screenshot().any()


@pytest.mark.parametrize("kind", KINDS)
def test_a_texture_colours_the_air(new_app, kind):
    app, entity = foggy(new_app, BASIC["map"], kind, texture=Texture(np.full((2, 2, 3), (255, 188, 0), np.uint8)))
    np.testing.assert_allclose(seen(app, PIXELS), integral(app, entity, PIXELS) * (1, 0.5, 0), rtol=0.1)


def projection(app, kind, texture, far=0):
    """A light and the eye, both square to a white wall."""
    app.graphics.sky.ambient = 0
    eye(app, (far, 0, 6), (far, 0, 0))
    app.spawn(Transform((far, 0, 0), (90, 0, 0)), Model(Mesh.plane(20), Material("white", roughness=1)))
    intensity = 1.5 if kind == "sun" else 24
    return light(app, None, kind, (far, 0, 4), (far, 0, 0), intensity=intensity, texture=texture)


@pytest.mark.parametrize("far", [0, 1e5])
@pytest.mark.parametrize("kind", KINDS)
def test_a_texture_lies_upright_on_surfaces_and_in_queries(app, kind, far):
    projection(app, kind, Texture(QUARTERS, smooth=False), far)
    picture, points = linear(app.screenshot()), [(far + x, y, 0) for y in (0.25, -0.25) for x in (-0.25, 0.25)]
    truth = QUARTERS.reshape(4, 3) / 255 * 1.5
    np.testing.assert_allclose(app.lighting.colors(points), truth, atol=0.03)
    np.testing.assert_allclose([at(app, picture, point) for point in points], truth / np.pi, atol=0.03)
    assert app.lighting.at(points[0], falloff=False) == pytest.approx(1)


@pytest.mark.parametrize("wrap", ["repeat", "clamp", "mirror"])
@pytest.mark.parametrize("kind", KINDS)
def test_queries_agree_with_the_picture_of_any_placed_texture(app, dice, kind, wrap):
    pixels, scale = (
        dice.integers(0, 256, (3, 4, 4), np.uint8) | np.uint8([0, 0, 0, 128]),
        {"sun": 0.2, "spot": 2, "point": 3}[kind],
    )
    projection(app, kind, Texture(pixels, wrap_u=wrap, wrap_v=wrap, scale=(scale, scale), rotation=20, offset=(0.3, 0)))
    pixel = 1 / (app.project((1, 0, 0))[0] - app.project((0, 0, 0))[0])
    points = (dice.integers(-45, 45, (40, 3)) + 0.5) * (pixel, pixel, 0)
    cosines = 1 if kind == "sun" else 4 / np.linalg.norm(points - (0, 0, 4), axis=1, keepdims=True)
    picture, truth = linear(app.screenshot()), app.lighting.colors(points) * cosines / np.pi
    assert truth.std() > 0.02
    np.testing.assert_allclose([at(app, picture, point) for point in points], truth, atol=0.015)


def test_a_saved_world_keeps_a_light_s_texture(new_app, tmp_path):
    first = new_app()
    light(first, None, "spot", texture=Texture(QUARTERS, scale=(2, 3)), scattering=0.5)
    first.save(tmp_path / "world.glb")
    second = new_app()
    second.load(tmp_path / "world.glb")
    _, loaded = next(second.each(LightSource))
    assert (loaded.texture.pixels[..., :3] == QUARTERS).all()
    assert (tuple(loaded.texture.scale), loaded.scattering) == ((2, 3), 0.5)


def test_a_light_refuses_a_render_texture():
    with pytest.raises(UsageError, match="RenderTexture"):
        LightSource.spot(texture=RenderTexture((4, 4)))


@pytest.mark.parametrize("shadows", ["map", "volume", "traced"])
def test_an_orthographic_view_of_odd_size_shows_shafts_up_to_glass(new_app, shadows):
    app = new_app((81, 61))
    app.graphics.sky, app.graphics.fog = Sky(horizon="black", ambient=0), Fog(distance=12, scattering=1, anisotropy=0)
    eye(app, EYE, camera=Camera.orthographic(4))
    caster(app, Mesh.box((20, 6, 1)), (0, 0, WALL - 0.5), material=black())
    app.spawn(Transform((0, 0, -2), (90, 0, 0)), Model(Mesh.plane(9), Material((0, 0, 0, 0.999), unlit=True)))
    caster(app, Mesh.box((4, 0.2, 4)), (2, 3, 2), material=black())
    light(app, PRESETS[shadows], at=(0, 9, 0))
    picture, left = linear(app.screenshot()), 0.5 ** (np.array([4, 8, 10]) / 12)
    np.testing.assert_allclose(picture[:, :35], 3 / (4 * np.pi) * (1 - left[2]), rtol=0.1)
    np.testing.assert_allclose(picture[:, 46:], 3 / (4 * np.pi) * (1 - left[2] - left[0] + left[1]), rtol=0.1)
