"""Each technique against rays, and what sets each apart."""

import numpy as np
import pytest
from ray_truth import near_edges, trace
from scenery import (
    BASIC,
    EVERY,
    EXTRUSIONS,
    KINDS,
    assert_true_shadows,
    at,
    caster,
    eye,
    floor,
    is_exact,
    light,
    linear,
    over,
    two_sided,
    visibility,
    yard,
)

from engine import (
    PRESETS,
    Camera,
    LightSource,
    Material,
    Mesh,
    Model,
    ShadowCaster,
    ShadowMaps,
    ShadowVolumes,
    Transform,
    UsageError,
)


@over(EVERY)
@pytest.mark.parametrize("kind", KINDS)
def test_shadows_match_rays(app, shadows, kind):
    yard(app, shadows, kind)
    assert_true_shadows(app)


@over(EVERY)
def test_orthographic_shadows_match_rays(app, shadows):
    _, sun = yard(app, shadows)
    app.add(next(app.each(Camera))[0], Camera.orthographic(7))
    assert_true_shadows(app, sun)
    assert_true_shadows(app, light(app, shadows, "point", at=(0.5, 2.2, 0.2)), margin=1 if is_exact(shadows) else 5)


@over(BASIC)
@pytest.mark.parametrize(("scale", "place"), [(1e-3, 0), (1e3, 0), (1, 1e6)])
def test_scale_and_distance_from_the_origin_change_nothing(app, shadows, scale, place):
    root = app.spawn(Transform((place, place / 2, -place), scale=scale))
    centre = np.array((place, place / 2, -place))
    eye(app, centre + np.multiply((0, 5, 8), scale), centre, Camera(near=0.1 * scale, far=500 * scale))
    caster(app, Mesh.plane(30), (0, 0, 0), parent=root)
    caster(app, Mesh.torus(segments=20), (0, 1.5, 0), (20, 0, 0), 2, parent=root)
    for kind in KINDS:
        assert_true_shadows(app, light(app, shadows, kind, centre + np.multiply((3, 7, -2), scale), centre))


@pytest.mark.parametrize("counting", ["auto", "zfail"])
def test_the_three_extrusions_give_one_picture(app, counting):
    _, lamp = yard(app, None, "point", range=12)
    caster(app, Mesh.plane(2), (1, 2, 3), (30, 0, 0))
    pictures = []
    for name in EXTRUSIONS:
        app.get(lamp, LightSource).shadows = ShadowVolumes(extrusion=name, counting=counting)
        pictures.append(visibility(app))
    assert 0.02 < (pictures[0] == 0).mean() < 0.9
    assert np.array_equal(pictures[0], pictures[1])
    assert np.array_equal(pictures[0], pictures[2])


def test_forced_zpass_fails_only_with_the_eye_in_shadow(app):
    yard(app, ShadowVolumes(counting="zpass"), at=(0, 1, 0))
    assert_true_shadows(app)
    caster(app, Mesh.box(2), (0, 8, 8))
    truth = trace(app)
    assert (np.abs(visibility(app) - truth.lit)[truth.judged] > 0.5).mean() > 0.5


def test_xor_fails_only_where_shadows_overlap(app):
    eye(app)
    floor(app, casts=False)
    caster(app, Mesh.box((2, 0.1, 2)), (-0.5, 3, 0))
    caster(app, Mesh.box((2, 0.1, 2)), (0.5, 3.5, 0))
    light(app, ShadowVolumes(counting="xor"), at=(0, 1, 0))
    seen = visibility(app)
    assert [at(app, seen, (x, 0, 0)) for x in (-2, -1, 0, 1, 2)] == [1, 0, 1, 0, 1]


def edge_scene(app, shadows, kind, height, **fields):
    """The eye looks straight down at the shadow of a plate's edge along x = 0. Returns x and visibility across it."""
    eye(app, (0, 0.2, 0), camera=Camera.orthographic(2, near=0.01))
    floor(app)
    caster(app, Mesh.box((6, 0.01, 12)), (-3, height, 0))
    light(app, shadows, kind, (0, 10, 0), **fields)
    return (np.arange(240) + 0.5 - 120) / 80, visibility(app)[40:120].mean(axis=0)


@over({name: PRESETS[name] for name in ("pcss", "wedge", "traced")})
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("height", [1, 2, 4])
def test_a_penumbra_widens_with_distance_as_geometry_predicts(app, shadows, kind, height):
    x, seen = edge_scene(app, shadows, kind, height, source_radius=6 if kind == "sun" else 1)
    half_width = height * np.tan(np.radians(6)) if kind == "sun" else height / (10 - height)
    share = np.clip(x / half_width, -1, 1)
    disc = 0.5 + (share * np.sqrt(1 - share**2) + np.arcsin(share)) / np.pi
    assert np.abs(seen - disc).max() < 0.1
    assert np.abs(seen - (x > 0)).sum() == pytest.approx(np.abs(disc - (x > 0)).sum(), rel=0.15)


@pytest.mark.parametrize("filter", ["pcf", "vsm"])
def test_a_wider_kernel_is_softer(new_app, filter):
    edges = [edge_scene(new_app(), ShadowMaps(filter=filter, width=w, detail=0.25), "sun", 2)[1] for w in (1, 5, 9)]
    widths = [((edge > 0.03) & (edge < 0.97)).sum() for edge in edges]
    assert widths[0] < widths[1] < widths[2]
    assert all((np.diff(edge) > -0.01).all() for edge in edges)


@over(EVERY)
@pytest.mark.parametrize("kind", KINDS)
def test_a_shadow_is_the_same_size_on_a_floor_that_does_not_cast(app, shadows, kind):
    eye(app, (0, 0.2, 0), camera=Camera.orthographic(2, near=0.01))
    floor(app, casts=False)
    caster(app, Mesh.box((6, 0.01, 12)), (-3, 2, 0))
    light(app, shadows, kind, (0, 10, 0))
    assert visibility(app).mean() == pytest.approx(0.5, abs=0.005)


def test_a_hard_map_has_no_greys(new_app):
    yard(app := new_app(samples=1), PRESETS["hard"])
    seen = visibility(app)
    assert (np.minimum(seen, 1 - seen) < 0.02).all()


def bleeding(app, shadows, kind):
    """The most light under a wide plate, where the edge of a higher one passes over it."""
    caster(app, Mesh.box((8, 0.01, 8)), (0, 1, 0))
    return edge_scene(app, shadows, kind, 6)[1].max()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [5, 9])
def test_variance_maps_hardly_bleed_under_stacked_casters(app, kind, width):
    assert bleeding(app, ShadowMaps(filter="vsm", width=width), kind) < 0.05


def test_plain_variance_maps_do_bleed(app):
    assert bleeding(app, ShadowMaps(filter="vsm", exponential=False), "sun") > 0.3


def test_the_blur_softens_edges_but_does_not_cross_objects(app):
    eye(app, (0, 8, 0), camera=Camera.orthographic(4))
    floor(app, casts=False)
    app.spawn(Transform((0, 6, 0)), Model(Mesh.box((4, 0.1, 3)), visible=False), ShadowCaster(when_hidden=True))
    app.spawn(Transform((0, 7, 0)), Model(Mesh.plane(1)))  # Lit, and seen against the shadow all round it.
    light(app, ShadowVolumes(softening="blur", blur=0.2), at=(0, 1, 0))
    seen = visibility(app)
    assert 0.2 < at(app, seen, (2, 0, 0)) < 0.8
    assert seen[60:100, 100:140].min() == 1
    assert seen[60:100, 140:150].max() == 0


@pytest.mark.parametrize(("faces", "dark"), [("both", (1, 1)), ("front", (1, 0)), ("back", (0, 1))])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("mirror", [1, -1])
def test_which_faces_cast_can_be_chosen(app, faces, dark, kind, mirror):
    eye(app)
    floor(app, casts=False)
    for x, turn in ((-2, 0), (2, 180)):
        caster(app, Mesh.plane(2), (x, 2, 0), (turn, 0, 0), (mirror, 1, 1), two_sided())
    light(app, ShadowMaps(faces=faces), kind, (0, 20, 0))
    seen = visibility(app)
    assert tuple(1 - at(app, seen, (x, 0, 0.5)) for x in (-2, 2)) == dark


def test_biases_can_be_overridden(new_app):
    pictures = []
    for shadows in (
        ShadowMaps(constant_bias=0, slope_bias=0, normal_bias=0),
        ShadowMaps(constant_bias=100, detail=0.25),
    ):
        yard(app := new_app(), shadows)
        truth = trace(app)
        pictures.append((visibility(app) - truth.lit)[truth.judged & ~near_edges(3, truth.lit, truth.entity)])
    assert (pictures[0] < -0.1).mean() > 0.3, "no bias gives acne"
    assert (pictures[1] > 0.5).any(), "too much detaches shadows"


def test_techniques_mix_in_one_frame(app):
    yard(app, None)
    caster(app, Mesh.box((2, 0.2, 2)), (0, 3.5, 1))
    for place, name in enumerate(("volume", "map", "wedge", "vsm", "blurred", "pcss", "volume")):
        light(app, PRESETS[name], KINDS[place % 3], (place - 3, 7, -2))
    for entity, source in app.each(LightSource):
        if source.shadows:
            assert_true_shadows(app, entity)


@over(BASIC)
def test_strength_and_colour_set_what_a_shadow_keeps(app, shadows):
    app.graphics.sky.ambient = 0
    eye(app)
    floor(app)
    caster(app, Mesh.box(2), (0, 9, 0))
    light(app, shadows, at=(0, 1, 0), intensity=1.5, shadow_strength=0.8, shadow_color=(0.5, 0.25, 0))
    picture = linear(app.screenshot())
    assert at(app, picture, (0, 0, 0)) / at(app, picture, (1.5, 0, 0)) == pytest.approx((0.6, 0.4, 0.2), abs=0.02)


@over({name: PRESETS[name] for name in ("volume", "wedge", "blurred", "map")})
def test_antialiased_shadow_edges_line_up_with_objects(new_app, shadows):
    """A lit plate before a dark floor, and a dark one before a lit floor: neither has a rim of the other's shadow."""
    for plate_is_lit in (True, False):
        app = new_app(samples=4)
        app.graphics.sky.ambient = 0
        eye(app, (0, 5, 0), camera=Camera.orthographic(4))
        dark, pale = Material((0, 0, 0), roughness=1, metallic=1), Material((0.7, 0.7, 0.7), roughness=1)
        app.spawn(Model(Mesh.plane(30), pale if plate_is_lit else dark))
        app.spawn(Transform((0, 4, 0), (0, 27, 0)), Model(Mesh.plane(1), dark if plate_is_lit else pale))
        light(app, shadows, at=(3, 1, 0))
        blocker = (6, 2, 0) if plate_is_lit else (6, 6, 0)
        shape = Mesh.box((12, 0.01, 12) if plate_is_lit else (3, 0.01, 3))
        app.spawn(Transform(blocker), Model(shape, visible=False), ShadowCaster(when_hidden=True))
        # Whatever is pale is in shadow, and whatever is lit is black.
        assert linear(app.screenshot()).max() < 0.02


def test_antialiasing_smooths_the_edge_of_a_volume(new_app):
    greys = []
    for samples in (1, 4):
        yard(app := new_app(samples=samples), ShadowVolumes())
        seen = visibility(app)
        greys.append(((seen > 0.1) & (seen < 0.9)).sum())
    assert greys[0] == 0
    assert greys[1] > 100


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: ShadowMaps(filter="pcs"), "did you mean 'pcss'"),
        (lambda: ShadowMaps(filter="pcss", width=5), "source_radius"),
        (lambda: ShadowMaps(width=4), "odd"),
        (lambda: ShadowMaps(exponential=False), "filter='vsm'"),
        (lambda: ShadowVolumes(softening="wedge", counting="xor"), "xor"),
        (lambda: ShadowVolumes(blur=1), "softening='blur'"),
        (lambda: LightSource.sun(shadows=ShadowVolumes), r"ShadowVolumes\(...\)"),
    ],
)
def test_what_cannot_work_is_refused_where_it_is_written(make, reason):
    with pytest.raises(UsageError, match=reason):
        make()
