"""Several cameras, and layers."""

from pathlib import Path

import numpy as np
import pytest
from scenery import (
    BASIC,
    EVERY,
    KINDS,
    at,
    caster,
    drawn,
    eye,
    floor,
    light,
    linear,
    over,
    props,
    ring_texture,
    visibility,
)

from engine import (
    PRESETS,
    Camera,
    Image,
    Layers,
    LightSource,
    Material,
    Mesh,
    Model,
    Name,
    Particles,
    PostEffect,
    RenderTexture,
    ShadowCaster,
    Sky,
    Transform,
    UsageError,
)

PLACES = (0, 5, 8), (-7, 3, -4)
HALVES = (0, 0, 0.5, 1), (0.5, 0, 0.5, 1)
BLACK = {"zenith": "black", "horizon": "black", "ground": "black"}


def scene(app, shadows):
    floor(app)
    light(app, shadows, intensity=1, source_radius=2)
    light(app, shadows, "point", (-1, 4, 2), range=12)
    return app.get(props(app)[0], Transform)


def played(app, mover):
    for _ in range(3):
        mover.z += 0.2
        picture = drawn(app)
    return picture


@over({name: how for name, how in PRESETS.items() if name not in ("off", "traced")})
def test_each_half_of_a_split_screen_is_what_its_camera_alone_would_show(new_app, shadows):
    halves = []
    for place in PLACES:
        eye(alone := new_app((120, 160)), place)
        halves.append(played(alone, scene(alone, shadows)))
    app = new_app()
    for place, viewport in zip(PLACES, HALVES, strict=True):
        eye(app, place, camera=Camera(viewport=viewport))
    assert np.array_equal(played(app, scene(app, shadows)), np.hstack(halves))


def test_views_keep_their_own_caches(app):
    scene(app, PRESETS["map"])
    for place, viewport in zip(PLACES, HALVES, strict=True):
        eye(app, place, camera=Camera(viewport=viewport))
    counts = []
    for _ in range(4):
        app.draw()
        counts.append(app.renderer.stats.casters)
    assert counts[0] > counts[2] == counts[3] == 0


def test_a_minimap_lies_over_the_main_view_and_other_plain_cameras_stay_unused(app):
    app.graphics.sky = Sky(**BLACK)
    app.spawn(Transform((0, -5, 0)), Model(Mesh.plane(50), Material("red", unlit=True)))
    minimap = eye(app, (0, 9, 0), camera=Camera(viewport=(0.75, 0, 0.25, 0.25)))
    eye(app, (0, 0, 0), (0, 1, 0))
    eye(app, (0, 9, 0))
    is_red = app.screenshot()[..., 0] > 100
    assert is_red[:40, 180:].all()
    assert is_red.sum() == 40 * 60
    assert app.project((0, 0, 0), camera=minimap) == pytest.approx((210, 20))
    assert app.ray((210, 20))[1] == pytest.approx((0, -1, 0))
    assert app.ray((120, 80))[1] == pytest.approx((0, 1, 0))
    app.get(minimap, Camera).active = False
    assert not app.screenshot().any()


@over(EVERY)
def test_a_render_texture_holds_its_camera_s_picture_upright_in_the_same_frame(new_app, shadows):
    eye(alone := new_app((320, 180)))
    scene(alone, shadows)
    scene(app := new_app((320, 180)), shadows)
    eye(app, (0, 50, 0), (0, 60, 0))
    eye(app, camera=Camera(target=(feed := RenderTexture((320, 180)))))
    app.spawn(Image(feed, size=(1280, 720)))
    assert np.abs(app.screenshot().astype(int) - alone.screenshot()).max() <= 1


def test_a_monitor_shows_the_feed_and_may_see_itself(app):
    app.graphics.sky = Sky(zenith=(0, 0, 0.5), horizon=(0, 0, 0.5), ground=(0.5, 0, 0))
    eye(app, (0, 0, 3), camera=Camera.orthographic(2))
    eye(app, (0, 0, 9), camera=Camera(target=(feed := RenderTexture((64, 64)))))
    app.spawn(Transform(rotation=(90, 0, 0)), Model(Mesh.plane(2), Material("white", texture=feed, unlit=True)))
    for _ in range(2):
        picture = linear(app.screenshot())
        assert at(app, picture, (0, 0.8, 0)) == pytest.approx((0, 0, 0.5), abs=0.01)
        assert at(app, picture, (0, -0.8, 0)) == pytest.approx((0.5, 0, 0), abs=0.01)


def from_below(app, **camera):
    app.graphics.sky.ambient = 0
    eye(app, (0, 1, 0), camera=Camera.orthographic(6, **camera))
    return floor(app)


@over(EVERY)
@pytest.mark.parametrize("kind", KINDS)
def test_only_a_light_s_caster_layers_cast_in_the_picture_and_in_queries(new_app, shadows, kind):
    from_below(app := new_app((96, 64)))
    app.graphics.view = "visibility"
    materials = Material(), Material(texture=ring_texture()), Material("blue", transmission=1)
    group = app.spawn(Layers("props"))
    for x, material in zip((-1.5, 0, 1.5), materials, strict=True):
        caster(app, Mesh.plane(1.2), (x, 2, 0), material=material, parent=group)
    entity = light(app, shadows, kind, (0, 40, 0))
    lamp, points = app.get(entity, LightSource), [(-1.5, 0.01, 0), (0.42, 0.01, 0), (1.5, 0.01, 0)]
    for lamp.caster_layers, is_lit in (("default", True), (("props", "other"), False), ((), True), (None, False)):
        seen = drawn(app, 3)[..., 0] / 255
        assert [at(app, seen, point) > 0.9 for point in points] == [is_lit] * 3
        assert (app.lighting.at_points(points, entity, falloff=False) > 0.9).tolist() == [is_lit] * 3
    assert [app.lighting.between(points[0], (0, 40, 0), caster_layers=names) for names in ("props", "default")] == [
        0,
        1,
    ]


@over(EVERY)
def test_a_caster_that_a_camera_does_not_see_still_casts_in_its_view(app, shadows):
    eye(app, camera=Camera(layers="default"))
    floor(app)
    app.add(caster(app, Mesh.box(2), (0, 2, 0), material=Material("red", unlit=True)), Layers("body"))
    light(app, shadows, at=(0, 1, 0))
    seen = visibility(app)
    assert [round(at(app, seen, point)) for point in ((0, 0, 0), (2, 0, 0), (0, 2.5, 0), (0, 2, 1))] == [0, 1, 1, 1]


@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize("kind", KINDS)
def test_a_light_lights_only_its_layers(new_app, samples, kind):
    from_below(app := new_app(samples=samples))
    app.spawn(Transform((-1, 0.1, 0)), Model(Mesh.plane(1)), Layers("hero"))
    app.spawn(Transform((1, 0.1, 0)), Model(Mesh.plane(1)), Layers("hero", "default"))
    lamp = app.get(light(app, None, kind, (0, 3, 0)), LightSource)
    for lamp.layers, expected in (("hero", [1, 0, 1]), ("default", [0, 1, 1]), (None, [1, 1, 1])):
        picture = app.screenshot()
        assert [at(app, picture, (x, 0, 0)).max() > 0 for x in (-1, 0, 1)] == expected
        assert [app.lighting.at((0, 1, 0), layers=names) > 0 for names in ("hero", "default")] == expected[:2]


def test_layers_pass_down_to_whatever_is_carried_until_it_is_dropped(app):
    app.graphics.sky = Sky(**BLACK)
    eye(app, (0, 0, 5), camera=Camera(layers="held"))
    hand = app.spawn(layers := Layers("held"))
    root = app.spawn(place := Transform())
    app.spawn(Transform(parent=root), Model(Mesh.box(), Material(unlit=True)))
    for place.parent, layers.names, is_seen in (
        (None, "held", 0),
        (hand, "held", 1),
        (hand, "gone", 0),
        (None, "held", 0),
    ):
        assert app.screenshot().any() == is_seen
    for parent, is_seen in ((None, False), (hand, True)):
        app.spawn(Transform(parent=parent), Particles(burst=20, glow=2))
        app.step()
        assert app.screenshot().any() == is_seen


@over(EVERY)
@pytest.mark.parametrize("samples", [1, 4])
def test_a_held_thing_is_drawn_over_a_wall_that_it_enters_and_takes_the_world_s_shadows(new_app, shadows, samples):
    head = eye(app := new_app(samples=samples), (0, 0, 0), (0, 0, -1), Camera(layers="default"))
    app.graphics.sky.ambient = 0
    app.spawn(Transform(parent=head), Camera(layers="held", overlay=True))
    app.spawn(Transform((0, 0, -1)), Model(Mesh.box((9, 9, 0.1)), Material((0.5, 0, 0), unlit=True)))
    app.spawn(Transform((0, 0, -2), (90, 0, 0)), Model(Mesh.plane(1), Material((0, 1, 0))), Layers("held"))
    caster(app, Mesh.box((2, 2, 0.1)), (1, 0, 3))
    light(app, shadows, at=(0, 0, 1), intensity=1.5)
    picture = linear(app.screenshot())
    assert at(app, picture, (-0.25, 0, -2)) == pytest.approx((0, 0.48, 0), abs=0.04)
    assert at(app, picture, (0.25, 0, -2)) == pytest.approx((0, 0, 0), abs=0.01)
    assert at(app, picture, (-1, 0, -2)) == pytest.approx((0.5, 0, 0), abs=0.01)


def test_an_effect_runs_once_over_a_camera_and_its_overlay_and_only_over_its_own(app):
    main = eye(app, (0, 0, 0), (0, 0, -1), Camera(layers="default", viewport=HALVES[0]))
    app.spawn(Camera(layers="held", overlay=True, near=0.01, viewport=HALVES[0]))
    app.spawn(Camera(layers="default", viewport=HALVES[1]))
    app.spawn(Transform((0, 0, -1.05)), Model(Mesh.box((9, 9, 0.1)), Material("black", unlit=True)))
    app.spawn(Transform((0, 0, -3), (90, 0, 0)), Model(Mesh.plane(1), Material("black", unlit=True)), Layers("held"))
    code = "vec3 effect(vec2 uv) { return light_at(uv) + depth_at(uv) / 10.0; }"
    app.renderer.systems.add(PostEffect(code, camera=main))
    assert linear(app.screenshot())[80, [5, 60, 180], 0] == pytest.approx((0.1, 0.3, 0), abs=0.005)


def test_an_overlay_goes_with_the_camera_that_carries_it(app):
    head = eye(app, (0, 0, 0), (0, 0, -1), Camera(layers="default"))
    other = eye(app, (0, 0, 0), (0, 0, -1), Camera(layers="default"))
    app.spawn(Transform(parent=head), Camera(layers="held", overlay=True))
    app.spawn(Transform((0, 0, -3)), Model(Mesh.box(), Material("black", unlit=True)), Layers("held"))
    assert app.screenshot()[80, 120].max() == 0
    app.camera = other
    assert app.screenshot().max(axis=2).min() > 0
    app.get(head, Camera).viewport = HALVES[0]
    assert app.screenshot()[80, [60, 120]].any(axis=1).tolist() == [False, True]


def furnish(app):
    head = eye(app, camera=Camera(layers=("default", "monitors")))
    app.spawn(Transform(parent=head), Camera(layers="held", overlay=True))
    app.spawn(Transform((0.3, 0, -1), parent=app.spawn(Transform(parent=head), Layers("held"))), Model(Mesh.box(0.2)))
    eye(app, (0, 9, 0), camera=Camera(viewport=(0, 0, 0.25, 0.25), layers="default"))
    app.add(eye(app, PLACES[1], camera=Camera(target=(feed := RenderTexture((32, 16), smooth=False)))), Name("watcher"))
    screen = Model(Mesh.plane(3), Material("white", texture=feed, unlit=True))
    app.spawn(Transform((-3, 1, 2)), screen, ShadowCaster(), Layers("monitors", "props"))
    floor(app)
    light(app, BASIC["map"], layers=("default", "held"), caster_layers="default")


@pytest.mark.parametrize("is_stored", [False, True], ids=["saved now", "version 2"])
def test_a_saved_world_keeps_its_views_and_layers(new_app, tmp_path, is_stored):
    furnish(app := new_app())
    app.save(path := tmp_path / "world.gltf")
    path = Path(__file__).parents[1] / "data" / "world_version_2.gltf" if is_stored else path
    first = (later := new_app()).load(path)
    assert np.array_equal(later.screenshot(), app.screenshot())
    feeds = [later.get(later.find("watcher", within=root), Camera).target for root in (first, later.load(path))]
    assert feeds[0] is not feeds[1]


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda app: Camera(viewport=(0, 0, 640, 360)), "shares of the window"),
        (lambda app: Camera(target=ring_texture()), "must be a RenderTexture"),
        (lambda app: Camera(layers=2), "a layer's name"),
        (lambda app: RenderTexture((0, 4)), "each side"),
        (lambda app: app.spawn(Camera(overlay=True, viewport=HALVES[0])), "no camera to draw over"),
        (lambda app: app.spawn(Layers(*map(str, range(24)))), "only 24 layers"),
        (lambda app: setattr(app, "camera", app.spawn(Camera(overlay=True))), "cannot be the main camera"),
    ],
)
def test_what_cannot_be_drawn_is_refused(app, make, said):
    eye(app)
    with pytest.raises(UsageError, match=said):
        make(app)
        app.draw()
