"""What is known to go wrong with shadows, each in its smallest scene and under default settings."""

import itertools

import numpy as np
import pytest
from ray_truth import trace, trace_samples
from scenery import (
    BASIC,
    EVERY,
    KINDS,
    VOLUMES,
    WIDEST,
    assert_true_shadows,
    at,
    caster,
    eye,
    floor,
    light,
    linear,
    over,
    two_sided,
    visibility,
    yard,
)

from engine import PRESETS, Camera, LightSource, Material, Mesh, Model, ShadowCaster, ShadowMaps, Transform

MAPS = {name: PRESETS[name] for name in ("hard", "map", "vsm", "pcss")}


@over(EVERY | WIDEST)
@pytest.mark.parametrize(("kind", "place"), [("spot", (2, 4, 0)), ("point", (0, 1, 0)), ("sun", (10, 1.1, -3))])
def test_a_bare_floor_has_no_acne(app, shadows, kind, place):
    eye(app, (0, 2, 8), camera=Camera(far=1000))
    floor(app, 2000)
    light(app, shadows, kind, place, source_radius=0.3)
    assert visibility(app)[trace(app, least_cosine=0.09).judged].min() > 0.95


@over(EVERY | WIDEST)
@pytest.mark.parametrize("kind", KINDS)
def test_shadows_are_dark_right_up_to_the_contact(app, shadows, kind):
    eye(app, (0, 4, 4), (0, 0.7, 0))
    floor(app)
    caster(app, Mesh.box((3, 1, 2)), (0, 0.5, 0))
    caster(app, Mesh.box((0.6, 0.3, 0.3)), (0, 1.15, 0))
    light(app, shadows, kind, (0, 5, -4))
    seen = visibility(app)
    assert at(app, seen, (0, 0, 1.05)) < 0.05
    assert at(app, seen, (0, 1, 0.2)) < 0.1


@over(EVERY)
@pytest.mark.parametrize("kind", ["point", "spot"])
def test_a_pillar_just_under_a_lamp_casts(app, shadows, kind):
    eye(app)
    floor(app)
    caster(app, Mesh.box((0.1, 3, 0.1)), (0, 1.5, 0))
    light(app, shadows, kind, (0, 3.1, 0))
    assert_true_shadows(app)


@over(MAPS | BASIC)
@pytest.mark.parametrize("place", [0, 500])
def test_shadow_edges_stay_put_as_the_camera_slides_and_turns(app, shadows, place):
    """Texels many pixels wide would show any shift of their grid."""
    app.size = 480, 320  # An edge along a column of pixels is only found to within half of one.
    shadows = ShadowMaps(filter=shadows.filter, detail=1 / 16) if isinstance(shadows, ShadowMaps) else shadows
    camera = app.get(eye(app, (place, 3, 3), (place, 0, 0)), Transform)
    floor(app, at=(place, 0, 0))
    caster(app, Mesh.box((1, 0.1, 1)), (place + 2.4, 6, -1.8), (0, 20, 0))
    light(app, shadows, at=(4, 10, -3))
    centres = []
    for _ in range(8):
        camera.x += 0.013
        camera.rotate_y(0.4)
        points = trace(app).points
        area = np.linalg.norm(np.cross(*np.gradient(points, axis=(0, 1))), axis=2)
        weight = (1 - visibility(app)) * area * (np.abs(points - (place, 0, 0)).max(axis=2) < 1.5)
        centres.append((points * weight[..., None]).sum(axis=(0, 1)) / weight.sum())
    assert np.ptp(centres, axis=0).max() < 0.008


@over(EVERY)
def test_a_shadow_from_the_eye_to_the_horizon_has_no_seam(app, shadows):
    eye(app, (0, 1.5, 0), (0, 0, -8))
    floor(app, 2000)
    caster(app, Mesh.box((2, 0.2, 1900)), (3, 6, 0))
    light(app, shadows, at=(1, 2, 0))
    assert_true_shadows(app)
    seen = visibility(app)
    assert max(at(app, seen, (0, 0, -z)) for z in np.geomspace(2.2, 60, 200)) < 0.02


@over(EVERY)
@pytest.mark.parametrize("height", [None, 8], ids=["perspective", "orthographic"])
@pytest.mark.parametrize("place", [(40, 30, 0), (0, 30, 40), (0, 60, -90)], ids=["aside", "behind", "beyond"])
def test_a_caster_out_of_view_still_casts(app, shadows, height, place):
    eye(app, camera=Camera(far=30, height=height))
    floor(app)
    caster(app, Mesh.box(2), place)
    light(app, shadows, at=place)
    assert_true_shadows(app)


@over(EVERY)
def test_one_sided_quads_cast_whichever_way_they_face(app, shadows):
    eye(app)
    floor(app)
    caster(app, Mesh.plane(2), (-2, 2, 0))
    caster(app, Mesh.plane(2), (2, 2, 0), (180, 0, 0))
    light(app, shadows, at=(0, 5, -1))
    assert_true_shadows(app)
    assert [round(at(app, visibility(app), (x, 0, 0.8))) for x in (-2, 2)] == [0, 0]


@over(VOLUMES | BASIC)
@pytest.mark.parametrize("double_sided", [False, True])
def test_an_open_cube_casts_from_every_side_as_the_eye_walks_through(app, shadows, double_sided):
    camera = app.get(eye(app), Transform)
    floor(app)
    cube = Mesh.box(2)
    material = Material(double_sided=double_sided)
    turned = app.get(caster(app, Mesh(cube.positions, cube.triangles[2:]), (0, 3, 0), material=material), Transform)
    light(app, shadows, "point", (0, 6, -2))
    turns = [(0, 0, 0), (0, 90, 0), (0, 180, 0), (0, 270, 0), (0, 0, 90), (0, 0, 270), (30, 40, 50), (-70, 10, 200)]
    for turn, x in zip(turns, np.linspace(-3, 3, len(turns)), strict=True):
        turned.rotation, camera.position = turn, (x, 1.2, 2.2)
        camera.look_at((0, 0.5, -1))
        assert_true_shadows(app, expect="any", strays=2)


@over(EVERY)
def test_a_closed_room_is_dark_under_a_sun(app, shadows):
    eye(app, (0, 2, 3), (0, 1, 0))
    caster(app, Mesh.box((8, 4, 8)), (0, 2, 0), material=two_sided())
    app.spawn(Transform((0, 0.5, 0)), Model(Mesh.box()))
    light(app, shadows)
    assert_true_shadows(app, expect="dark")


@over(EVERY)
def test_a_lamp_in_a_box_wound_inwards_leaves_the_outside_dark(app, shadows):
    eye(app)
    floor(app)
    box = Mesh.box(2)
    caster(app, Mesh(box.positions, box.triangles[:, ::-1]), (0, 3, 0))
    light(app, shadows, "point", (0.1, 3, 0.2))
    seen, (lit, judged) = visibility(app), trace_samples(app)
    assert seen[judged & (lit == 0)].max() < 0.1
    assert_true_shadows(app)


@over(EVERY)
@pytest.mark.parametrize("shape", ["sheets", "plates", "entities"])
def test_256_layers_are_dark_beneath(new_app, shadows, shape):
    app = new_app((96, 64), samples=4)
    eye(app, (0, 3, 5))
    floor(app)
    layer = Mesh.plane(2) if shape == "sheets" else Mesh.box((2, 0.002, 2))
    heights = 8 + 0.01 * np.arange(256)
    if shape == "entities":
        app.spawn_many(heights[:, None] * (0, 1, 0), Model(layer), ShadowCaster())
    else:
        caster(app, Mesh.merged(layer.transformed(Transform((0, y, 0)).matrix) for y in heights), (0, 0, 0))
    light(app, shadows, at=(0, 1, 0))
    for _ in range(2):  # The second frame uses what the first one kept.
        seen = visibility(app)
        assert (at(app, seen, (0, 0, 0)), at(app, seen, (2, 0, 0))) == (0, 1)


@over(EVERY)
@pytest.mark.parametrize("on_parent", [False, True])
def test_a_mirrored_node_looks_like_a_mirrored_mesh(new_app, shadows, on_parent):
    shape = Mesh.merged([Mesh.cone(1, 2, 12).transformed(Transform((1, 0, 0), (0, 0, 40)).matrix), Mesh.box()])
    pictures = []
    for baked in (True, False):
        eye(app := new_app())
        floor(app)
        light(app, shadows)
        if baked:
            caster(app, shape.transformed(np.diag([-1, 1, 1, 1])), (0, 2, 0))
        else:
            parent = app.spawn(Transform(scale=(-1, 1, 1) if on_parent else 1))
            caster(app, shape, (0, 2, 0), scale=1 if on_parent else (-1, 1, 1), parent=parent)
        pictures.append(app.screenshot().astype(int))
    assert_true_shadows(app)
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 3).sum() <= 3


@over(EVERY)
@pytest.mark.parametrize("kind", ["sun", "spot"])
def test_a_vertical_light_is_right_and_the_same_in_each_frame(app, shadows, kind):
    yard(app, shadows, kind, at=(0, 8, 0))
    caster(app, Mesh.box((2, 0.2, 2)), (0, 4, 2))
    first, *later = (app.screenshot() for _ in range(4))
    assert all(np.array_equal(first, frame) for frame in later)
    assert_true_shadows(app)


@over(EVERY)
def test_what_is_added_or_aimed_just_before_a_frame_is_in_it(app, shadows):
    eye(app)
    floor(app)
    sun = light(app, shadows)
    app.screenshot()
    caster(app, Mesh.box(2), (0, 3, 2))
    app.get(sun, Transform).look_at((5, 0, 0))
    assert_true_shadows(app)


@over(BASIC)
@pytest.mark.parametrize("count", [24, 200])
def test_many_lamps_all_cast(new_app, shadows, count):
    app = new_app((400, 200))
    app.graphics.sky.ambient = 0
    across = int(np.ceil(np.sqrt(2 * count)))
    spots = np.array([(4.0 * (i % across), 0, 4.0 * (i // across)) for i in range(count)])
    middle = (spots.min(axis=0) + spots.max(axis=0)) / 2
    eye(app, np.add(middle, (0, 20, 0)), middle, Camera.orthographic(2.2 * across + 2))
    floor(app, 200)
    app.spawn_many(np.add(spots, (0.4, 0.5, 0)), Model(Mesh.box((0.1, 1, 1))), ShadowCaster())
    app.spawn_many(np.add(spots, (0, 0.6, 0)), LightSource.point(range=2, intensity=6, shadows=shadows))
    picture = app.screenshot()[..., 0]
    assert min(at(app, picture, spot - (1, 0, 0)) for spot in spots) > 60
    assert max(at(app, picture, np.add(spot, (1, 0, 0))) for spot in spots) < 10


@over(EVERY)
def test_only_shadow_casters_cast_and_hidden_ones_only_if_asked(app, shadows):
    eye(app)
    floor(app, casts=False)
    box = Mesh.box((1.2, 0.2, 1.2))
    app.spawn(Transform((-3, 2, 0)), Model(box))
    app.spawn(Transform((-1, 2, 0)), Model(box, visible=False), ShadowCaster())
    app.spawn(Transform((1, 2, 0)), Model(box, Material("red"), visible=False), ShadowCaster(when_hidden=True))
    caster(app, box, (3, 2, 0))
    app.spawn(Transform((3, 0.01, 0.4)), Model(Mesh.plane((1, 0.4)), receives_shadows=False))
    light(app, shadows, at=(0, 1, 0))
    seen = visibility(app)
    assert [round(at(app, seen, (x, 0, -0.2)), 1) for x in (-3, -1, 1, 3)] == [1, 1, 0, 0]
    assert at(app, seen, (3, 0, 0.4)) == 1
    red, green, _ = at(app, app.screenshot(), (1, 2, 0))
    assert red <= green + 2


@over(BASIC | {"wedge": PRESETS["wedge"]})
def test_a_coarse_smooth_ball_has_no_saw_teeth(new_app, shadows):
    """Along each row the light fades smoothly: a facet that fell into shadow all at once would make a step."""
    app = new_app((300, 300))
    app.graphics.sky.ambient = 0
    eye(app, (0, 0, 5), camera=Camera.orthographic(2.1))
    caster(app, Mesh.sphere(1, 16), (0, 0, 0), (20, 10, 15), material=Material(roughness=1))
    light(app, shadows, at=(10, 2, 1), intensity=2)
    middle = linear(app.screenshot())[70:230, 70:230, 0]
    assert middle.min() == 0
    assert middle.max() > 0.2
    assert np.abs(np.diff(middle, axis=1)).max() < 0.02


def hills(height):
    x, z = np.meshgrid(*[np.linspace(-20, 20, 21)] * 2)
    y = height * np.random.default_rng(1).random(x.shape)
    along_z, along_x = np.gradient(y, 2)
    corner = np.arange(21 * 21).reshape(21, 21)[:-1, :-1].reshape(-1, 1)
    normals = np.dstack([-along_x, np.ones_like(y), -along_z]).reshape(-1, 3)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    triangles = (corner + np.array([0, 21, 1, 1, 21, 22])).reshape(-1, 3)
    return Mesh(np.dstack([x, y, z]).reshape(-1, 3), triangles, normals=normals)


@over(BASIC)
@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize(
    ("height", "squash", "casts", "least"), [(1.2, 1, False, 0.999), (6, 0.02, True, 0.99), (1.2, 1, True, 0.8)]
)
def test_hiding_saw_teeth_leaves_smooth_hills_their_light(new_app, shadows, samples, height, squash, casts, least):
    eye(app := new_app(samples=samples), (0, 9, 18))
    app.graphics.sky.ambient = 0
    app.get(caster(app, hills(height), (0, 0, 0), scale=(1, squash, 1)), ShadowCaster).enabled = casts
    sun = light(app, shadows, at=(1, 0.36, 0))
    truth, shadowed = trace(app, sun), linear(app.screenshot())
    app.get(sun, LightSource).shadows = None
    lit = truth.judged & truth.lit
    assert lit.sum() > 5000
    assert shadowed[lit].sum() > least * linear(app.screenshot())[lit].sum()


@over(BASIC)
def test_a_low_lamp_with_no_range_casts_on_a_vast_ground(app, shadows):
    eye(app, (0, 1.2, 1.2))
    floor(app, 20_000)
    caster(app, Mesh.box((0.12, 0.2, 0.12)), (0.3, 0.1, 0))
    light(app, shadows, "point", (0, 0.45, 0), intensity=1)
    seen = visibility(app)
    assert (at(app, seen, (0.45, 0, 0)), at(app, seen, (-0.45, 0, 0))) == (0, 1)


def test_many_lamps_leave_the_sun_s_map_as_fine_as_it_was(app):
    _, sun = yard(app, ShadowMaps())
    alone = visibility(app, sun)
    for index in range(40):
        light(app, ShadowMaps(), "point", (index % 8 - 4, 3, index // 8), range=12)
    assert np.abs(visibility(app, sun) - alone).max() < 0.02


@over(EVERY)
def test_shadows_that_cross_each_remove_only_their_own_light(app, shadows):
    app.graphics.sky.ambient = 0
    eye(app, (0, 4, 0), camera=Camera.orthographic(8))
    floor(app)
    caster(app, Mesh.box((6, 0.1, 1)), (0, 5, 0))
    caster(app, Mesh.box((1, 0.1, 6)), (0, 6, 0))
    light(app, shadows, at=(0, 1, 0), color=(1, 0, 0), intensity=1.5, shadow_strength=0.5)
    light(app, shadows, at=(-1, 3, 0), color=(0, 1, 0), intensity=1.5)
    picture = linear(app.screenshot())
    red, green, _ = at(app, picture, (-2, 0, 2))
    expected = {
        (0, 0, 2): (0.5, 1),
        (-2.5, 0, 0): (0.5, 1),
        (2, 0, 2): (1, 0),
        (0, 0, 0): (0.5, 0),
        (2, 0, 0): (0.5, 0),
    }
    for point, shares in expected.items():
        assert at(app, picture, point)[:2] / (red, green) == pytest.approx(shares, abs=0.03)


@over({name: VOLUMES[name] for name in ("cpu", "geometry")})
def test_a_million_indices_cast_unprepared(new_app, shadows):
    app = new_app((120, 80))
    app.graphics.savings.detail_levels = False
    eye(app)
    floor(app)
    ring = Mesh.torus(2, 0.7, 580)
    assert ring.triangles.size > 1_000_000
    caster(app, ring, (4, 10, -3))
    light(app, shadows, at=(4, 10, -3))
    assert_true_shadows(app)


@over(BASIC)
def test_shadows_line_up_at_any_size(app, shadows):
    yard(app, shadows)
    for app.size in [(240, 160), (300, 200), (480, 320), (131, 277)]:
        assert_true_shadows(app)
    for app.size, app.graphics.resolution in itertools.product([(1, 1), (2, 300)], [0.5, 1]):
        assert app.screenshot().shape == (*app.size[::-1], 3)
