import numpy as np
import pytest

from engine import (
    LightSource,
    Material,
    Mesh,
    Model,
    Morph,
    ProxyMesh,
    ShadowCaster,
    ShadowMaps,
    ShadowVolumes,
    Texture,
    Transform,
)
from engine.shadows.traced.rays import Rays

HALF_CLEAR = np.array([[(255, 255, 255, 255)] * 4 + [(255, 255, 255, 0)] * 4], np.uint8)


@pytest.fixture
def sun(app):
    return app.spawn(Transform().looking_at((0, -1, 0)), LightSource.sun(intensity=1))


def roof(app, material=None, *others, y=2, **caster):
    return app.spawn(Transform((0, y, 0)), Model(Mesh.plane(2), material), ShadowCaster(**caster), *others)


def upward(app, points, rays=None, **options):
    app.world.sync()
    count = len(points)
    rays = rays or Rays(app.world)
    return rays.transmittance(
        np.array(points, float), np.tile((0.0, 1, 0), (count, 1)), np.full(count, np.inf), **options
    )


def test_lamps_fall_off_by_distance_range_and_cone(app):
    lamp = app.spawn(Transform((0, 2, 0)), LightSource.point(intensity=8, range=4))
    spot = app.spawn(Transform((0, 2, 0)).looking_at((0, 0, 0)), LightSource.spot(intensity=4, angle=30))
    points = [(0, 0, 0), (2, 0, 0), (9, 0, 0)]
    from_lamp = [2 * (1 - 1 / 16) ** 2, (1 - 1 / 4) ** 2, 0]
    assert app.lighting.at_points(points, lamp) == pytest.approx(from_lamp)
    assert app.lighting.at_points(points, spot) == pytest.approx([1, 0, 0])
    assert app.lighting.at((0, 0, 0)) == pytest.approx(from_lamp[0] + 1)
    assert app.lighting.at((9, 0, 0), falloff=False) == pytest.approx(2)
    assert app.lighting.at((0, 2, 0), lamp) == pytest.approx(800)
    app.get(lamp, LightSource).enabled = False
    assert app.lighting.at((0, 0, 0), lamp) == 0


def test_nothing_gives_nothing(app):
    assert app.lighting.at((0, 0, 0)) == 0
    assert app.lighting.at_points([]).shape == (0,)


def test_a_caster_beyond_the_lamp_takes_nothing(app):
    roof(app)
    app.spawn(Transform((0, 1, 0)), LightSource.point())
    assert app.lighting.at_points([(0, 0, 0), (0, 3, 0)], falloff=False) == pytest.approx([1, 0])
    assert [app.lighting.between((0, 0, 0), (0, y, 0)) for y in (0, 1.9, 2.1)] == pytest.approx([1, 1, 0])


def test_shadow_strength_colour_and_technique_count(app, sun):
    roof(app)
    light = app.get(sun, LightSource)
    light.shadow_strength, light.shadow_color = 0.5, (0, 0, 1)
    assert app.lighting.colors([(0, 0, 0)])[0] == pytest.approx((0.5, 0.5, 1))
    light.shadows = None
    assert app.lighting.at((0, 0, 0)) == pytest.approx(1)


def test_it_follows_moving_hiding_ignoring_and_destroying(app, sun):
    player = app.spawn()
    hat = roof(app)
    app.get(hat, Transform).parent = player

    def lit(**options):
        return app.lighting.at_points([(0, 0, 0), (5, 0, 0)], **options).round().tolist()

    assert (lit(), lit(ignore=player)) == ([0, 1], [1, 1])
    app.get(player, Transform).x = 5
    assert (lit(), lit(ignore=player)) == ([1, 0], [1, 1])
    app.get(hat, Model).visible = False
    assert lit() == [1, 1]
    app.get(hat, ShadowCaster).when_hidden = True
    assert lit() == [1, 0]
    app.destroy(player)
    assert lit() == [1, 1]


def test_cutouts_have_holes_and_volume_lights_can_skip_them(app, sun):
    roof(app, Material(texture=Texture(HALF_CLEAR)), cutouts="skip")
    points = [(-0.5, 0, 0), (0.5, 0, 0)]
    assert app.lighting.at_points(points) == pytest.approx([0, 1])
    app.get(sun, LightSource).shadows = ShadowVolumes()
    app.spawn(Transform().looking_at((0, -1, 0)), LightSource.sun(intensity=2, shadows=ShadowMaps()))
    assert app.lighting.at_points(points) == pytest.approx([1, 3])


@pytest.mark.parametrize(("wrap", "lit"), [("repeat", [0, 1]), ("clamp", [1, 1]), ("mirror", [1, 0])])
def test_textures_wrap(app, wrap, lit):
    roof(app, Material(texture=Texture(HALF_CLEAR, wrap_u=wrap, offset=(1, 0))))
    assert upward(app, [(-0.5, 0, 0), (0.5, 0, 0)])[:, 0].tolist() == lit


def test_each_pane_of_glass_tints_once_even_on_a_seam(app):
    roof(app, Material((1, 0.5, 0), transmission=0.8))
    roof(app, Material((1, 1, 0.5, 0.25)), y=3)
    points = [(0, 0, 0), (0.5, 0, 0.5), (0.5, 0, -0.5)]
    assert np.allclose(upward(app, points), np.multiply((0.8, 0.4, 0), (0.75, 0.75, 0.75 * 0.75)))
    assert (upward(app, points, glass=False) == 1).all()
    roof(app, Material("black", transmission=1), y=4)
    assert (upward(app, points, glass=False) == 0).all()


def test_a_proxy_casts_on_all_but_its_own_model(app):
    row = app.world.hierarchy.rows[roof(app, None, ProxyMesh(Mesh.box(4)))]
    assert upward(app, [(1.5, 2.1, 0)] * 2, own_rows=np.array([row, -1]))[:, 0].tolist() == [1, 0]


def test_poses_cast(app, sun):
    plane = Mesh.plane(2)
    slider = Mesh(plane.positions, plane.triangles, morph_positions=[[(5, 0, 0)] * len(plane.positions)])
    app.spawn(Transform((0, 2, 0)), Model(slider), ShadowCaster(), morph := Morph([0]))
    for weight in (0, 1, 0):
        morph.weights[0] = weight
        assert app.lighting.at_points([(0, 0, 0), (5, 0, 0)]) == pytest.approx([weight, 1 - weight])


def test_edges_are_exact_far_from_the_origin_and_from_each_other(app):
    rays, places = Rays(app.world), [np.array([x, 0, 3e6]) for x in (1e7, -1e7)]
    for place in places:
        app.spawn(Transform(np.add(place, (0, 2, 0))), Model(Mesh.plane(2)), ShadowCaster())
    for place in places:
        assert upward(app, place + np.array([(0.999, 0, 0), (1.001, 0, 0)]), rays)[:, 0].tolist() == [0, 1]


def test_a_moving_caster_that_is_scaled_flat_still_casts(app, sun):
    app.spawn(place := Transform((0, 2, 0)), Model(Mesh.box()), ShadowCaster())
    app.lighting.at((0, 0, 0))
    place.scale = (2, 0, 2)
    assert app.lighting.at_points([(0.9, 0, 0), (1.1, 0, 0)]) == pytest.approx([0, 1])
    place.scale = 0
    assert app.lighting.at((0.1, 0, 0)) == pytest.approx(1)


def test_after_any_changes_it_answers_as_a_fresh_one_does(app):
    random, rays = np.random.default_rng(4), Rays(app.world)
    materials = [Material(), Material(texture=Texture(HALF_CLEAR)), Material((1, 0.5, 0.2), transmission=0.9)]

    def anywhere():
        return random.uniform(-5, 5, 3), random.uniform(0, 360, 3), random.uniform(0.5, 2, 3) * random.choice([1, -1])

    def spawn():
        model = Model([Mesh.box(), Mesh.torus(segments=8)][random.integers(2)], materials[random.integers(3)])
        return app.spawn(Transform(*anywhere()), model, ShadowCaster())

    entities = [spawn() for _ in range(60)]
    for _ in range(25):
        moved = app.get(entities[random.integers(60)], Transform)
        moved.position, moved.rotation, moved.scale = anywhere()
        app.get(entities[random.integers(60)], Model).material = materials[random.integers(3)]
        app.destroy(entities.pop(random.integers(60)))
        entities.append(spawn())
        points = random.uniform(-6, 6, (500, 3))
        followed, fresh = upward(app, points, rays), upward(app, points)
        assert 0.1 < fresh.mean() < 0.9
        assert (np.abs(followed - fresh) > 1e-3).any(axis=1).sum() <= 1
