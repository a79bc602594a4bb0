"""Light, materials and the sky, against their formulas."""

import numpy as np
import pytest
from ray_truth import near_edges, trace
from scenery import BASIC, EVERY, at, caster, eye, floor, light, linear, over, ring_texture, visibility, yard

from engine import (
    PRESETS,
    AmbientOcclusion,
    Camera,
    Fog,
    LightSource,
    Material,
    Mesh,
    Model,
    ProxyMesh,
    Sky,
    Text,
    Texture,
    Transform,
    UsageError,
)
from engine.components.graphics import VIEWS
from engine.systems.render import opaque


def swatch(app, material, size=4):
    app.graphics.sky.ambient = 0
    eye(app, (0, 5, 0), camera=Camera.orthographic(4))
    return app.spawn(Model(Mesh.plane(size), material))


def shown(app, point=(0, 0, 0)):
    return at(app, linear(app.screenshot()), point)


@pytest.mark.parametrize("degrees", [0, 45, 70])
def test_a_matte_surface_follows_lambert(app, degrees):
    swatch(app, Material((0.8, 0.4, 0.2), roughness=1))
    light(app, None, at=(np.sin(np.radians(degrees)), np.cos(np.radians(degrees)), 0), intensity=2)
    assert shown(app) == pytest.approx(np.array((0.8, 0.4, 0.2)) * 2 / np.pi * np.cos(np.radians(degrees)), abs=0.02)


def test_a_lamp_falls_off_with_the_square_of_distance_and_ends_at_its_range(app):
    swatch(app, Material("white", roughness=1), 20)
    lamp = app.get(light(app, None, "point", (0, 2, 0), intensity=6), LightSource)
    assert shown(app)[0] == pytest.approx(6 / 4 / np.pi, rel=0.04)
    x = 2 + 0.5 * 4 / app.size[1]  # The middle of a pixel.
    assert shown(app, (x, 0, 0))[0] == pytest.approx(6 / (4 + x**2) / np.pi * 2 / np.hypot(2, x), rel=0.04)
    lamp.range = 2.8
    assert shown(app, (2, 0, 0))[0] == 0


def test_a_spot_lights_only_its_cone(app):
    swatch(app, Material("white"), 20)
    light(app, None, "spot", (0, 2, 0), angle=45, inner_angle=30, intensity=6)
    assert shown(app, (1, 0, 0))[0] > 0.2
    assert shown(app, (2.05, 0, 0))[0] == 0


@pytest.mark.parametrize("samples", [1, 4])
def test_every_grey_comes_out_as_it_went_in(new_app, samples):
    greys = np.arange(200, dtype=np.uint8)  # Those below the tone map's knee.
    ramp = Texture(np.dstack([greys[None]] * 3), smooth=False)
    swatch(app := new_app((200, 200), samples), Material("white", texture=ramp, unlit=True))
    assert np.array_equal(app.screenshot()[100, :, 0], greys)


@pytest.mark.parametrize("fog", [None, Fog(color="red")], ids=["clear", "foggy"])
@pytest.mark.parametrize("exposure", [1, 5])
def test_clearing_to_the_ground_gives_what_the_sky_s_shader_would(app, monkeypatch, fog, exposure):
    camera = app.get(eye(app), Transform)
    app.graphics.fog, app.graphics.exposure = fog, exposure

    def pictures():
        for pitch, roll in [(-90, 0), (-60, 0), (-30, 0), (0, 0), (40, 0), (-30, 25), (-50, 90), (-20, 180)]:
            camera.rotation = pitch, 30, roll
            yield app.screenshot().astype(int)

    cleared = np.array(list(pictures()))
    monkeypatch.setattr(opaque, "clear_to_ground", lambda frame, scene, depth: frame.device.clear(depth=depth) or 0)
    assert np.abs(cleared - list(pictures())).max() <= 1


def test_textures_are_srgb_with_their_top_row_first(app):
    pixels = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (128, 128, 128)]], np.uint8)
    swatch(app, Material((0.5, 0.5, 0.5), texture=Texture(pixels, smooth=False), unlit=True))
    corners = [shown(app, (x, 0, z)) for z in (-1, 1) for x in (-1, 1)]
    assert np.array(corners) == pytest.approx(linear(pixels.reshape(4, 3)) / 2, abs=0.01)


@pytest.mark.parametrize(("bump", "towards"), [((218, 128, 218), (1, 1, 0)), ((128, 218, 218), (0, 1, -1))])
def test_a_normal_map_leans_right_with_red_and_up_with_green(app, bump, towards):
    swatch(app, Material("white", roughness=1, normal_texture=Texture(np.full((2, 2, 3), bump, np.uint8))))
    light(app, None, at=towards, intensity=1.5)
    assert shown(app)[0] == pytest.approx(1.5 / np.pi, rel=0.05)


def test_entities_with_different_colours_share_one_draw(app):
    swatch(app, Material("black", unlit=True))
    models = [Model(Mesh.box(0.5), Material(np.eye(3)[i] / 2, unlit=True)) for i in range(3)]
    for x, model in enumerate(models):
        app.spawn(Transform((x - 1, 1, 0)), model)
    assert np.array([shown(app, (x, 1, 0)) for x in (-1, 0, 1)]) == pytest.approx(np.eye(3) / 2, abs=0.01)
    assert app.renderer.stats.draws == 5  # Two meshes' depths and colours, and the sky.
    models[0].material.color = (0.25, 0.25, 0)
    assert shown(app, (-1, 1, 0)) == pytest.approx((0.25, 0.25, 0), abs=0.01)


def test_metal_mirrors_the_sky_and_matte_is_lit_by_it(app):
    app.graphics.sky = Sky(zenith=(0, 0, 0.5), horizon=(0, 0, 0.5), ground=(0.5, 0, 0), ambient=1)
    eye(app, (0, 0, 5), camera=Camera.orthographic(2.4))
    app.spawn(Model(Mesh.sphere(1), ball := Material("white", metallic=1, roughness=0.05)))
    assert shown(app, (0, 0.3, 1)) == pytest.approx((0, 0, 0.5), abs=0.02)
    assert shown(app, (0, -0.3, 1)) == pytest.approx((0.5, 0, 0), abs=0.02)
    ball.metallic, ball.roughness = 0, 1
    assert shown(app, (0, 0.5, 1)) == pytest.approx((0.125, 0, 0.375), abs=0.02)


def test_bright_light_rolls_off_and_blooms(app):
    swatch(app, glow := Material("black", emission=(1, 1, 1)), 1)
    app.graphics.sky = Sky(zenith="black", horizon="black", ground="black")
    levels = []
    for glow.emission_strength in (0.5, 1, 2, 8):
        levels.append(shown(app)[0])
    assert levels[0] == pytest.approx(0.5, abs=0.01)
    assert (np.diff(levels) > 0).all()
    assert shown(app, (0.8, 0, 0))[0] == 0
    app.graphics.bloom = 1
    assert shown(app, (0.8, 0, 0))[0] > shown(app, (1.8, 0, 0))[0] + 0.05


def test_fog_leaves_half_at_its_distance(app):
    swatch(app, Material((0.5, 0, 0), unlit=True))
    app.graphics.fog = Fog(distance=5, color=(0, 0.5, 0))
    assert shown(app) == pytest.approx((0.25, 0.25, 0), abs=0.01)


TOON = """
void paint(inout Surface surface) { surface.color = vec3(0.0, surface.position.x > -3.0 ? 0.5 : 0.25, 0.0); }
vec3 shade(Surface surface, vec3 to_light) { return surface.color * step(0.1, dot(surface.normal, to_light)); }
"""


@over(EVERY)
def test_a_game_s_own_shader_receives_every_kind_of_shadow(app, shadows):
    app.graphics.sky.ambient = 0
    eye(app)
    app.spawn(Model(Mesh.plane(30), Material(shader=TOON)))
    caster(app, Mesh.box(2), (0, 9, 0))
    light(app, shadows, at=(0, 1, 0), intensity=1)
    assert [shown(app, (x, 0, 0))[1] for x in (-4, 0, 2)] == pytest.approx((0.25, 0, 0.5), abs=0.01)


def test_a_shader_that_does_not_compile_is_reported_at_its_own_line(app):
    swatch(app, Material(shader="\n\nvoid paint(inout Surface surface) { surface.colour = vec3(1.0); }"))
    with pytest.raises(UsageError, match=r"Material.shader does not compile.*3.*colour"):
        app.screenshot()


def occlusion(app, **settings):
    app.graphics.ambient_occlusion, app.graphics.view = AmbientOcclusion(**settings), "ao"
    return app.screenshot()[..., 0] / 255


@pytest.mark.parametrize("traced", [False, True])
@pytest.mark.parametrize("height", [None, 6], ids=["perspective", "orthographic"])
@pytest.mark.parametrize("radius", [1, 2])
def test_occlusion_beside_a_wall_is_what_geometry_says(app, traced, height, radius):
    eye(app, (0, 4, 5), camera=Camera(height=height))
    floor(app)
    caster(app, Mesh.box((20, 6, 1)), (0, 3, -0.5))
    seen = occlusion(app, radius=radius, traced=traced)
    for share in (0.15, 0.5, 1.2):
        # The wall hides a segment of the disc that the hemisphere projects to.
        hidden = (np.arccos(min(share, 1)) - min(share, 1) * np.sqrt(1 - min(share, 1) ** 2)) / np.pi
        x, y = app.project((0, 0, share * radius))
        assert seen[int(y), int(x) - 10 : int(x) + 10].mean() == pytest.approx(1 - hidden, abs=0.07)


@pytest.mark.parametrize("samples", [1, 4])
def test_occlusion_darkens_only_the_sky_s_light_and_leaves_no_bright_rims(new_app, samples):
    eye(app := new_app(samples=samples), (1, 3, 4))
    floor(app)
    for x in (-1.1, 0, 1.1):
        caster(app, Mesh.box(), (x, 0.5, 0), material=Material("white" if x == 0 else (0.05, 0.05, 0.05)))
    light(app, None, intensity=1)
    plain = app.screenshot().astype(int)
    app.graphics.ambient_occlusion = AmbientOcclusion()
    darker = app.screenshot() - plain
    assert darker.max() <= 0
    assert darker.min() < -10
    app.graphics.sky.ambient = 0
    occluded, app.graphics.ambient_occlusion = app.screenshot(), None
    assert np.array_equal(occluded, app.screenshot())


def test_the_seam_between_tiles_that_differ_only_in_metal_is_smoothed(new_app):
    app = new_app(samples=4)
    app.spawn(Transform((0, 8, 0), (-90, 10, 0)), Camera(height=4))
    for x, metallic in ((-2, 0), (2, 1)):
        app.spawn(Transform((x, 0, 0)), Model(Mesh.plane(4), Material("white", metallic=metallic, roughness=0.3)))
    light(app, None)
    (x, y), picture = np.int64(app.project((0, 0, 0))), app.screenshot()[..., 0].astype(int)
    seam = picture[y - 10 : y + 10, x - 4 : x + 4]
    assert np.ptp(seam) > 12 and (abs(seam - (seam.min() + seam.max()) / 2) < np.ptp(seam) / 3).sum() >= 10


def test_a_crease_that_runs_through_pixels_middles_is_smoothed(new_app):
    app = new_app((65, 32), samples=4)
    app.spawn(Transform((0, 0, 8)), Camera(height=2))
    app.spawn(Transform(rotation=(0, 45, 0)), Model(Mesh.box(4)))
    light(app, None, at=(1, 0, 0.3))
    left, middle, right = app.screenshot()[:, 31:34, 0].astype(int).T
    assert (left + 10 < middle).all() and (middle < right - 10).all()


def test_the_richest_material_needs_no_more_samplers_than_opengl_promises(new_app):
    eye(app := new_app(samples=4, sky_shadows=True))
    app.graphics.ambient_occlusion = AmbientOcclusion()
    floor(app)
    slots = "texture", *(f"{name}_texture" for name in ("normal", "occlusion", "emission", "metallic_roughness"))
    caster(
        app, Mesh.box(), material=Material(emission="red", alpha_mode="opaque", **dict.fromkeys(slots, ring_texture()))
    )
    caster(app, Mesh.box((2, 0.01, 2)), (1, 3, 0), material=Material("red", transmission=0.8))
    caster(app, Mesh.box((3, 2, 0.002)), (0, 1, -3))
    light(app, PRESETS["volume"])
    light(app, PRESETS["vsm"], "spot")
    app.draw()
    assert 15 <= max(len(program.inputs) for program in app.renderer._device._programs.values()) <= 16


@pytest.mark.parametrize("samples", [1, 4])
def test_each_view_shows_something_of_its_own(new_app, samples):
    props, _ = yard(app := new_app(samples=samples), PRESETS["map"])
    app.add(props[1], ProxyMesh.simplified(60))
    light(app, PRESETS["volume"], "point", (-2, 5, 2))
    pictures = {}
    for app.graphics.view in VIEWS:
        pictures[app.graphics.view] = app.screenshot().tobytes()
    assert len(set(pictures.values())) == len(VIEWS)


def test_the_stencil_view_colours_exactly_the_shadows(app):
    yard(app, PRESETS["volume"])
    plain, truth = app.screenshot(), trace(app)
    app.graphics.view = "stencil"
    coloured = (np.abs(app.screenshot() - plain.astype(int)) > 1).any(axis=2)
    judged = truth.judged & ~near_edges(1, truth.lit)
    assert np.array_equal(coloured[judged], ~truth.lit[judged])


@over(BASIC)
def test_the_visibility_view_is_the_factor_that_lights_the_picture(app, shadows):
    app.graphics.sky.ambient = 0
    _, sun = yard(app, shadows, intensity=1.5)
    seen, shadowed = visibility(app), linear(app.screenshot())[..., 0]
    app.get(sun, LightSource).shadows = None
    on_floor = np.abs(trace(app).points[..., 1]) < 1e-6
    assert np.abs(shadowed - seen * linear(app.screenshot())[..., 0])[on_floor & ~near_edges(1, on_floor)].max() < 0.01


def test_new_text_leaves_the_engine_s_own_textures_alone(app):
    yard(app, PRESETS["map"])
    app.graphics.bloom = 1
    plain = app.screenshot()
    for words in ("first", "OTHER GLYPHS"):
        label = app.spawn(Text(words))
        assert not np.array_equal(app.screenshot(), plain)
        app.destroy(label)
    assert np.array_equal(app.screenshot(), plain)
