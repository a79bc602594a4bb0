"""Cutouts hide and shade their true share at any distance, and leaves let light through."""

import numpy as np
import pytest
from scenery import BASIC, EVERY, at, caster, eye, floor, light, linear, over, ring_texture, visibility

from engine import PRESETS, Material, Mesh, Model, ShadowCaster, Sky, Texture, Transform

NIGHT = {"zenith": "black", "horizon": "black", "ground": "black", "ambient": 0}
SPOTS = np.array([(x, 0, z) for x in np.linspace(-1.4, 1.4, 31) for z in np.linspace(-1.4, 1.4, 31)])


def slats(solid, clear=0, alpha=255, across=True):
    """Of every 16 texels, `solid` have that alpha."""
    row = np.where(np.arange(512) % 16 < solid, alpha, clear).astype(np.uint8)
    grid = np.tile(row, (512, 1))
    return Texture(np.dstack([np.full((512, 512, 3), 255, np.uint8), grid if across else grid.T]))


def mean_at(app, picture, points):
    return np.mean([at(app, picture, point) for point in points])


@over(BASIC)
@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize(
    ("fields", "share"),
    [
        ({"texture": slats(2)}, 0.125),
        ({"texture": slats(12)}, 0.75),
        ({"texture": slats(4), "alpha_mode": "blend"}, 0.25),
        ({"texture": slats(4, 100, 160), "alpha_cutoff": 0.51}, 0.25),
        ({"texture": slats(4), "shader": "void paint(inout Surface s) { s.color *= 0.5; }"}, 0.25),
    ],
    ids=["sparse", "dense", "blend", "faint", "painted"],
)
def test_a_fence_hides_and_shades_its_share_at_any_distance(new_app, shadows, samples, fields, share):
    place = (app := new_app(samples=samples)).get(eye(app), Transform)
    app.graphics.sky = Sky(**NIGHT)
    app.spawn(Model(Mesh.plane(200), Material((0.5, 0.5, 0.5), unlit=True)))
    caster(app, Mesh.plane(4), (0, 2, 0), material=Material("black", unlit=True, **fields))
    light(app, shadows, at=(5, 2, 0))
    for height in (7, 14, 30):
        place.position = -2, height, 0
        place.look_at((-2, 0, 0), up=(0.3, 0, -1))
        hidden = 1 - 2 * mean_at(app, linear(app.screenshot())[..., 0], SPOTS + np.array([0, 2, 0]))
        shaded = 1 - mean_at(app, visibility(app), SPOTS * (0.7, 1, 1) - (5, 0, 0))
        assert (hidden, shaded) == pytest.approx((share, share), abs=0.04)


def test_layers_of_far_leaves_add_up(app):
    eye(app, (0, 25, 0.1))
    app.spawn(Model(Mesh.plane(200), Material((0.5, 0.5, 0.5), unlit=True)))
    for layer in range(4):
        leaves = Material("black", unlit=True, texture=slats(4, across=layer % 2))
        caster(app, Mesh.plane(4), (0.013 * layer, 2 + 0.31 * layer, 0), material=leaves)
    hidden = 1 - 2 * mean_at(app, linear(app.screenshot())[..., 0], SPOTS + np.array([0, 2, 0]))
    assert hidden == pytest.approx(1 - 0.75**4, abs=0.2)


def test_a_far_fence_does_not_sparkle_as_the_camera_slides(app):
    place = app.get(eye(app, (0, 20, 0.1)), Transform)
    app.spawn(Model(Mesh.plane(60), Material("black", texture=Texture(slats(5).pixels, scale=(15, 15)))))
    frames = []
    for place.x in np.linspace(0, 0.2, 5):
        frames.append(app.screenshot().astype(int))
    assert (np.abs(np.diff(frames, axis=0)) > 8).mean() < 0.002


@pytest.mark.parametrize("mode", ["cutout", "blend"])
@pytest.mark.parametrize("alpha", [1, 0.6])
def test_clear_texels_leave_no_fringe(app, mode, alpha):
    place, pixels = app.get(eye(app, (0, 1, 0.01)), Transform), np.zeros((256, 256, 4), np.uint8)
    pixels[np.hypot(*(np.indices((256, 256)) % 32 - 15.5)) < 13] = (200, 120, 0, 255)
    app.spawn(Transform((0, -1, 0)), Model(Mesh.plane(200), Material("#c87800", unlit=True)))
    app.spawn(Model(Mesh.plane(3), Material((1, 1, 1, alpha), texture=Texture(pixels), alpha_mode=mode, unlit=True)))
    for place.y in (1, 4, 12):
        assert np.ptp(app.screenshot(), axis=(0, 1)).max() <= 4


def test_leaf_cards_marked_as_blended_are_cutouts_and_can_be_skipped(app):
    eye(app)
    floor(app)
    leaves = Material(texture=ring_texture(), alpha_mode="blend")
    card = caster(app, Mesh.plane(3), (0, 2, 0), material=leaves)
    light(app, PRESETS["volume"], at=(0, 1, 0))
    blended = app.screenshot()
    leaves.alpha_mode = "cutout"
    assert np.array_equal(app.screenshot(), blended)
    leaves.alpha_mode = "blend"
    assert at(app, visibility(app), (1, 0, 0)) == 0
    app.get(card, ShadowCaster).cutouts = "skip"
    assert at(app, visibility(app), (1, 0, 0)) == 1


@pytest.mark.parametrize("pane", [8, 60, 128, 220])
def test_a_blended_window_in_a_solid_frame_stays_blended(pane):
    pixels = np.full((64, 64, 4), 255, np.uint8)
    pixels[20:44, 20:44, 3] = pane
    assert not Texture(pixels).has_sharp_alpha


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("more", [{}, {"emission_texture": ring_texture()}], ids=["one texture", "two"])
def test_a_cutout_shows_on_a_floor_that_it_lies_in(new_app, samples, more):
    eye(app := new_app(samples=samples), (0, 5, 3))
    app.spawn(Model(Mesh.plane(4), Material("red", texture=ring_texture(), **more)))
    app.spawn(Model(Mesh.plane(4), Material("blue")))
    picture = app.screenshot()
    assert [at(app, picture, (x, 0, 0)).argmax() for x in (-1.4, 0, 1.4)] == [0, 2, 0]


def test_the_cells_of_a_sprite_sheet_share_one_image(app):
    eye(app)
    sheet, card, counts = ring_texture().pixels, Mesh.plane(), []
    for cell in range(3):
        app.spawn(Model(card, Material(texture=Texture(sheet, offset=(cell / 3, 0), scale=(1 / 3, 1)))))
        app.draw()
        app.draw()
        counts.append(len(app.renderer._device.objects.live))
    assert counts[1] == counts[2]


def test_smoke_is_not_foliage():
    alpha = 255 * np.exp(-(np.hypot(*np.meshgrid(*[np.linspace(-3, 3, 64)] * 2)) ** 2))
    assert not Texture(np.dstack([alpha] * 4).astype(np.uint8)).has_sharp_alpha


@over(EVERY)
@pytest.mark.parametrize("texture", [None, slats(15)], ids=["cloth", "leaf"])
def test_a_leaf_shows_the_light_and_the_shadows_on_its_far_side(app, shadows, texture):
    eye(app, (0, -4, 0.5), (0, 0, 0))
    app.graphics.sky = Sky(**NIGHT)
    leaf = Material("white", diffuse_transmission=0.4, double_sided=True, texture=texture)
    caster(app, Mesh.plane(4), (0, 0, 0), material=leaf)
    caster(app, Mesh.box((1.5, 0.1, 1.5)), (-1, 1, 0))
    light(app, shadows, at=(0, 1, 0), intensity=np.pi)
    picture, solid = linear(app.screenshot())[..., 0], 15 / 16 if texture else 1
    lit, shaded = (mean_at(app, picture, SPOTS / 4 + (x, 0, 0)) for x in (1, -1))
    assert (lit, shaded) == pytest.approx((0.4 * solid, 0), abs=0.02)
