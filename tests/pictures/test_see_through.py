"""Cutouts, glass, and the shadows that they cast and receive."""

import numpy as np
import pytest
from scenery import BASIC, EVERY, KINDS, at, caster, drawn, eye, floor, light, linear, over, ring_texture, visibility

from engine import PRESETS, Camera, Fog, Material, Mesh, Model, Particles, RenderTexture, ShadowCaster, Transform


def from_below(app):
    """The eye looks down on the floor from under everything else."""
    eye(app, (0, 1, 0), camera=Camera.orthographic(5))
    floor(app)


@over(EVERY)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("mode", ["cutout", "blend"])
def test_a_shadow_has_its_texture_s_hole(app, shadows, kind, mode):
    from_below(app)
    caster(app, Mesh.plane(3), (0, 2, 0), material=Material("white", texture=ring_texture(), alpha_mode=mode))
    light(app, shadows, kind, (0, 8, 0))
    radius = np.hypot(*np.meshgrid(np.arange(240) - 119.5, np.arange(160) - 79.5)) / 32 / (1.5 if kind == "sun" else 2)
    seen = visibility(app)
    assert seen[(radius < 0.35) | (radius > 1)].min() > 0.95
    assert seen[(radius > 0.55) & (radius < 0.8)].max() < 0.05


@over(BASIC)
def test_volume_lights_can_skip_cutouts(app, shadows):
    from_below(app)
    leaves = Model(Mesh.plane(3), Material(texture=ring_texture()))
    app.spawn(Transform((0, 2, 0)), leaves, ShadowCaster(cutouts="skip"))
    light(app, shadows, at=(0, 1, 0))
    assert at(app, visibility(app), (1, 0, 0)) == (shadows == PRESETS["volume"])


@pytest.mark.parametrize("samples", [1, 4])
@over(BASIC)
def test_a_cutout_is_seen_through(new_app, shadows, samples):
    eye(app := new_app(samples=samples), (0, 5, 0), camera=Camera.orthographic(4))
    app.spawn(Model(Mesh.plane(20), Material((0, 1, 0), unlit=True)))
    caster(app, Mesh.plane(3), material=Material((1, 0, 0), texture=ring_texture(), unlit=True))
    light(app, shadows)
    picture = app.screenshot()
    assert [at(app, picture, (x, 1, 0)).argmax() for x in (0, 1, 1.45)] == [1, 0, 1]


@over(EVERY)
@pytest.mark.parametrize("kind", KINDS)
def test_red_glass_throws_red_light_inside_its_frame_s_dark_shadow(new_app, shadows, kind):
    (app := new_app((120, 80))).graphics.sky.ambient = 0
    from_below(app)
    caster(app, Mesh.plane(2), (0, 2, 0), material=Material((1, 0.1, 0), transmission=1))
    caster(app, Mesh.torus(1.1, 0.35, 16), (0, 2, 0))
    lamp = light(app, shadows, kind, (0, 20, 0), intensity=1.5 if kind == "sun" else 600)
    picture = linear(app.screenshot())
    full = at(app, picture, (2.2, 0, 0))
    assert at(app, picture, (0, 0, 0)) / full == pytest.approx((1, 0.1, 0), abs=0.05)
    assert at(app, picture, (1.2, 0, 0)).max() < 0.01
    assert at(app, visibility(app, lamp), (0, 0, 0)) == pytest.approx(1.1 / 3, abs=0.02)


@over(BASIC)
def test_glass_tints_only_what_is_behind_it(app, shadows):
    app.graphics.sky.ambient = 0
    eye(app, (0, 3, 0), camera=Camera.orthographic(5))
    floor(app)
    caster(app, Mesh.plane(6), (0, 5, 0), material=Material((1, 1, 0), transmission=1))
    caster(app, Mesh.plane(6), (0, 1, 0), (180, 0, 0), material=Material((0, 1, 1), transmission=1))
    caster(app, Mesh.box((1, 0.1, 1)), (0, 2, 0))
    light(app, shadows, at=(0, 1, 0), intensity=1.5)
    picture = app.screenshot()
    assert (at(app, picture, (0, 2, 0)) > 100).tolist() == [True, True, False]
    assert (at(app, picture, (2, 0, 0)) > 100).tolist() == [False, True, False]


@over(EVERY)
def test_a_transparent_surface_receives_shadows(app, shadows):
    app.graphics.sky.ambient = 0
    eye(app, (0, 3, 0), camera=Camera.orthographic(5))
    app.spawn(Model(Mesh.plane(20), Material("black", unlit=True)))
    app.spawn(Transform((0, 2, 0)), Model(Mesh.plane(6), Material((1, 1, 1, 0.5))))
    caster(app, Mesh.box(), (3, 5, 0))
    light(app, shadows, at=(1, 1, 0))
    picture = app.screenshot()
    assert at(app, picture, (0, 2, 0)).max() < 5
    assert at(app, picture, (-2, 2, 0)).min() > 100


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_transparent_surfaces_blend_from_far_to_near_in_linear_light(app, order):
    eye(app, (0, 5, 0), camera=Camera.orthographic(4))
    app.spawn(Model(Mesh.plane(20), Material("black", unlit=True)))
    for layer in order:
        color = (*np.eye(3)[layer] * 0.5, 0.5)
        app.spawn(Transform((0, 1 + layer, 0)), Model(Mesh.plane(2 + layer), Material(color, unlit=True)))
    assert at(app, linear(app.screenshot()), (0, 0, 0)) == pytest.approx((1 / 16, 1 / 8, 1 / 4), abs=0.01)


@over({name: PRESETS[name] for name in ("map", "vsm", "pcss", "wedge", "blurred", "traced", "volume")})
def test_a_pane_that_fills_its_frame_leaves_no_white_rim(app, shadows):
    app.graphics.sky.ambient = 0
    from_below(app)
    caster(app, Mesh.plane(2), (0, 3, 0), material=Material((1, 0, 0), transmission=1))
    for x, z in ((4, 0), (-4, 0), (0, 4), (0, -4)):
        caster(app, Mesh.box((6, 0.1, 2) if x else (14, 0.1, 6)), (x, 3, z))
    light(app, shadows, at=(0, 1, 0), intensity=1.5, source_radius=4)
    red, green = linear(app.screenshot()).max(axis=(0, 1))[:2]
    assert red > 0.3
    assert green < 0.05 * red


def facing_the_eye(app, material, place=(0, 0, 0), size=2):
    return app.spawn(Transform(place, (90, 0, 0)), Model(Mesh.plane(size), material))


@pytest.mark.parametrize("color", ["white", "red"])
def test_glass_fades_into_thick_fog(app, color):
    eye(app, (0, 0, 10))
    app.graphics.fog = Fog(distance=1, color=(0.2, 0.2, 0.2))
    facing_the_eye(app, Material("white"), (0, 0, -5), 40)
    facing_the_eye(app, Material(color, transmission=1))
    assert linear(app.screenshot()) == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("samples", [1, 4])
def test_cutouts_in_one_plane_show_through_each_other_s_holes(new_app, samples):
    eye(app := new_app(samples=samples), (0, 0, 3), camera=Camera.orthographic(3))
    for x, color in ((-0.33, (0.5, 0, 0)), (0.33, (0, 0.5, 0))):
        facing_the_eye(app, Material(color, texture=ring_texture(), unlit=True), (x, 0, 0))
    picture = linear(app.screenshot())
    assert at(app, picture, (0.33, 0, 0)) == pytest.approx((0.5, 0, 0), abs=0.01)
    assert at(app, picture, (-0.33, 0, 0)) == pytest.approx((0, 0.5, 0), abs=0.01)


@over(BASIC)
@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("cut", ["s.alpha = step(0.0, s.position.x);", "if (s.position.x < 0.0) discard;"])
def test_a_game_s_own_shader_can_cut_holes(new_app, shadows, samples, cut):
    eye(app := new_app(samples=samples), (0, 0, 4))
    light(app, shadows)
    caster(app, Mesh.box(), (0, 3, 0))
    facing_the_eye(app, Material((0, 0.5, 0), unlit=True), (0, 0, -1), 4)
    shader, mode = f"void paint(inout Surface s) {{ {cut} }}", "cutout" if "alpha" in cut else "opaque"
    facing_the_eye(app, Material((0.5, 0, 0), unlit=True, alpha_mode=mode, shader=shader))
    picture = linear(app.screenshot())
    assert at(app, picture, (-0.5, 0, 0)) == pytest.approx((0, 0.5, 0), abs=0.01)
    assert at(app, picture, (0.5, 0, 0)) == pytest.approx((0.5, 0, 0), abs=0.01)


@pytest.mark.parametrize("samples", [1, 4])
def test_a_pond_dims_the_particles_under_it_and_not_those_over_it(new_app, samples):
    eye(app := new_app(samples=samples), (0, 4, 6))
    app.graphics.sky.ground = "black"
    app.spawn(Model(Mesh.plane(30), Material((0, 0, 0, 0.75), unlit=True)))
    near_and_under, far_and_over = (-1, -0.5, 2), (1, 0.8, -3)
    for place in (near_and_under, far_and_over):
        app.spawn(Transform(place), Particles(rate=0, burst=1, speed=0, size=0.8, color=(0.2, 0, 0), glow=2, life=9))
    app.step(0.5)
    picture = linear(app.screenshot())[..., 0]
    assert (at(app, picture, near_and_under), at(app, picture, far_and_over)) == pytest.approx((0.1, 0.4), abs=0.015)


def test_two_sided_glass_shows_its_far_side_first_in_one_draw(app):
    eye(app, (0, 0, 9), camera=Camera.orthographic(4))
    app.graphics.sky.ground = app.graphics.sky.horizon = app.graphics.sky.zenith = "black"
    box = Mesh.box()
    colors = np.where(box.positions[:, 2:] > 0, (0.5, 0, 0, 1), (0, 0.5, 0, 1))
    mesh, glass = (
        Mesh(box.positions, box.triangles, colors=colors),
        Material((1, 1, 1, 0.5), unlit=True, double_sided=True),
    )
    app.spawn(Model(mesh, glass))
    app.draw()
    draws = app.renderer.stats.draws
    app.spawn(Transform((2, 0, 0), (0, 180, 0)), Model(mesh, glass))
    picture = linear(app.screenshot())
    assert app.renderer.stats.draws == draws
    assert at(app, picture, (0, 0, 0)) == pytest.approx((0.25, 0.125, 0), abs=0.01)
    assert at(app, picture, (2, 0, 0)) == pytest.approx((0.125, 0.25, 0), abs=0.01)


def test_a_tint_starts_at_its_pane_on_a_vast_ground(app):
    eye(app, (0, 2, 3))
    floor(app, 20_000, casts=False)
    app.graphics.sky.ambient = 0
    caster(app, Mesh.box((1, 1, 0.02)), (0, 0.5, 0), material=Material("red", transmission=1))
    light(app, PRESETS["map"], at=(0, 1, -1))
    red, green, _ = at(app, linear(app.screenshot()), (0, 0, 0.15))
    assert red > 0.3 > 0.01 > green


@pytest.mark.parametrize("fields", [{"color": (1, 0, 0, 0.5)}, {"color": "red", "transmission": 1}], ids=str)
def test_lit_glass_shows_its_far_side_if_it_has_two(app, fields):
    eye(app)
    floor(app)
    light(app, None)
    caster(app, Mesh.box(2), (0, 1.5, 0), material=(glass := Material(double_sided=True, **fields)))
    both = at(app, drawn(app), (0, 1.5, 1)).astype(int)
    glass.double_sided = False
    one = at(app, drawn(app), (0, 1.5, 1))
    assert both[0] > both[1] + 30
    assert not np.array_equal(both, one)


def test_the_tint_of_a_pane_follows_the_camera_s_picture_that_it_shows(app):
    eye(app)
    floor(app)
    light(app, BASIC["map"], "point", (0, 4, 0), range=7, intensity=40)
    eye(app, (0, 0, 103), (0, 0, 100), Camera(target=(feed := RenderTexture((16, 16)))))
    app.spawn(Transform((0, 0, 100)), Model(Mesh.box(4), card := Material(unlit=True)))
    caster(app, Mesh.plane(1.5), (0, 2, 0), material=Material("white", texture=feed, transmission=1))
    for card.color, channel in (("red", 0), ("blue", 2), ("red", 0)):
        for _ in range(14):
            app.step()
            picture = drawn(app)
        assert at(app, picture, (0, 0, 0.5)).argmax() == channel
