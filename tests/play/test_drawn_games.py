import gc

import numpy as np
import pytest

from engine import (
    App,
    Bar,
    Body,
    Button,
    Camera,
    Character,
    Collider,
    FollowCamera,
    Image,
    LightSource,
    Material,
    Menu,
    Mesh,
    Model,
    Panel,
    Particles,
    ProxyMesh,
    ShadowCaster,
    ShadowVolumes,
    Skin,
    Sky,
    Text,
    Texture,
    Transform,
    UsageError,
)


def darken(app):
    app.graphics.sky = Sky(zenith="black", horizon="black", ground="black")
    app.spawn(Transform((0, 0, 5)), Camera.orthographic(9))
    return app


@pytest.fixture
def dark(app):
    return darken(app)


def extent(app):
    """Left, top, right and bottom of all that is not black."""
    rows, columns = (app.screenshot().max(axis=2) > 40).nonzero()
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def test_widgets_keep_their_anchors_and_scale_with_the_window(dark):
    dark.spawn(Panel((400, 200), color="red", corner=0, anchor="bottom_right", offset=(-40, -80)))
    assert extent(dark) == (210, 110, 310, 160)
    dark.size = (640, 480)
    assert extent(dark) == (420, 340, 620, 440)
    assert dark.screenshot()[400, 500].tolist() == [255, 0, 0]


def test_layers_bars_and_images(dark):
    pixels = np.array([[(255, 0, 0)], [(0, 0, 255)]], np.uint8)
    dark.spawn(Image(Texture(pixels, smooth=False), size=(80, 80), layer=1))
    dark.spawn(bar := Bar(0.25, size=(1280, 40), color="lime"))
    picture = dark.screenshot()
    seen = [picture[y, x].tolist() for y, x in ((86, 160), (94, 160), (90, 70), (90, 90))]
    assert seen == [[255, 0, 0], [0, 0, 255], [0, 255, 0], [0, 0, 0]]
    bar.value = 7
    assert dark.screenshot()[[90, 86], [310, 160]].tolist() == [[0, 255, 0], [255, 0, 0]]


def test_text_is_shown_as_written_and_follows_changes(dark):
    entity = dark.spawn(text := Text("a", size=60, anchor="left"))
    widths = []
    for text.text in ("a", "<b>a</b>", "{bold True}a{0}"):
        widths.append(extent(dark)[2])
    assert 3 * widths[0] < widths[1] < widths[2]
    text.text = ""
    assert dark.screenshot().max() < 5
    text.text = "a"
    dark.destroy(entity)
    assert dark.screenshot().max() < 5


def test_a_pinned_widget_follows_its_entity_and_hides_behind_the_camera(dark):
    dark.spawn(place := Transform((2, 1, 0)), Panel((40, 40), color="white", corner=0, anchor="world"))
    assert extent(dark) == (195, 65, 205, 75)
    place.z = 9
    assert dark.screenshot().max() < 5


def test_two_apps_draw_their_own_interfaces(dark):
    with darken(App(size=(160, 90), headless=True)) as other:
        dark.spawn(Text("one", size=90, anchor="top_left"))
        other.spawn(Text("two", size=90, anchor="bottom_right"))
        first, second = extent(dark), extent(other)
        assert first[2] < 160 and second[0] > 80
        assert (extent(dark), extent(other)) == (first, second)
    assert extent(dark) == first


def test_stats_are_shown_and_hidden(dark):
    dark.show_stats = True
    dark.step()
    assert extent(dark)[2] > 290
    dark.show_stats = False
    assert dark.screenshot().max() < 5


def test_particles_are_drawn(dark):
    dark.spawn(Transform((4, 0, 0)), Particles.puff(1, size=2, speed=0, variety=0, additive=True))
    dark.step()
    assert extent(dark) == pytest.approx((220, 70, 260, 110), abs=5)


def test_the_picture_is_interpolated_and_the_game_is_not(dark):
    dark.spawn(place := Transform(), Model(Mesh.box(), Material("white", unlit=True)))
    dark.time.fixed_dt = 1
    dark.on_fixed_update(lambda dt: setattr(place, "x", place.x + 4))
    lefts = []
    for _ in range(4):
        dark.step(0.25)
        lefts.append(extent(dark)[0])
        assert place.x == 4
    assert lefts == [170, 190, 210, 230]
    dark.step(0.25)
    place.x = 0
    assert extent(dark)[0] == 150


def test_drawing_without_a_camera_says_how_to_add_one(app):
    with pytest.raises(UsageError, match="no active Camera"):
        app.screenshot()


@pytest.mark.parametrize("make_light", [LightSource.sun, LightSource.point, LightSource.spot])
def test_light_queries_agree_with_the_picture(app, make_light):
    app.size, app.graphics.samples, app.graphics.view = (480, 270), 1, "visibility"
    app.spawn(Transform((0, 9, 9)).looking_at((0, 0, 0)), Camera())
    light = app.spawn(Transform((-3, 7, -2)).looking_at((0, 0, 0)), make_light(shadows=ShadowVolumes()))
    app.spawn(Model(Mesh.plane(60)), Collider.mesh())
    random = np.random.default_rng(2)

    def aloft():
        return Transform(random.uniform((-3, 1.2, -3), (2, 2.5, 2)), random.uniform(0, 60, 3))

    for mesh in (Mesh.box(), Mesh.torus(), Mesh.cone(), Mesh.cylinder()) * 3:
        app.spawn(aloft(), Model(mesh), ShadowCaster(), Collider.mesh())
    holes, box = np.full((32, 32, 4), 255, np.uint8), Mesh.box()
    holes[8:24, 8:24, 3] = 0
    joints = np.outer(box.positions[:, 1] > 0, (1, 1, 1, 1))
    limb = Mesh(box.positions, box.triangles, joints=joints, weights=np.ones(joints.shape))
    for mesh, material, *more in [
        (Mesh.sphere(), None, ProxyMesh(Mesh.box(1.5))),
        (Mesh.plane(2), Material(texture=Texture(holes))),
        (limb, None, Skin([app.spawn(Transform((3, y, 0))) for y in (1, 3)], [np.eye(4)] * 2)),
    ]:  # Hidden, since their colliders could not tell what is seen.
        app.spawn(aloft(), Model(mesh, material, visible=False), ShadowCaster(when_hidden=True), *more)

    pixels = random.integers((80, 60), (400, 220), (3000, 2))
    hits = [app.pick(pixel + 0.5) for pixel in pixels]
    points, normals = np.array([hit.point for hit in hits]), np.array([hit.normal for hit in hits])
    toward = (-3, 7, -2) - points * (app.get(light, LightSource).kind != "sun")
    faces_light = (normals * toward).sum(axis=1) > 0.1 * np.linalg.norm(toward, axis=1)
    reached = app.lighting.at_points(points + 1e-3 * normals, light, falloff=False)[faces_light] > 0.5
    drawn = app.screenshot()[pixels[:, 1], pixels[:, 0], 0][faces_light] > 127
    assert 0.05 < 1 - drawn.mean() < 0.9
    assert (reached == drawn).mean() >= 0.995


def test_switching_scenes_leaves_nothing_behind(app):
    app.size = (64, 36)

    def level():
        app.spawn(Transform().looking_at((-1, -2, -1)), LightSource.sun())
        app.spawn(Model(Mesh.plane(9).transformed(np.eye(4))), ShadowCaster(), Collider.mesh())
        app.spawn(Camera(), FollowCamera(app.spawn(Character(), Particles(burst=9))))
        app.spawn(Transform((2, 1, 0)), Model(Mesh.box()), ShadowCaster(), Body())
        app.spawn(Text("a"), Bar(), Image(np.zeros((8, 8, 3), np.uint8)), Menu([Button("b")]))
        app.on_update(lambda dt: app.lighting.at((0, 1, 0)))

    def objects_after(switches):
        for _ in range(switches):
            app.switch_scene(level)
            app.run(frames=2)
            app.draw()
        gc.collect()
        return len(gc.get_objects())

    settled = objects_after(10)
    assert objects_after(40) - settled < 40


@pytest.mark.parametrize("anchor", ["top_left", "center", "bottom_right"])
def test_a_text_s_background_fits_round_its_words(dark, anchor):
    offset = {"top_left": (80, 80), "center": (0, 0), "bottom_right": (-80, -80)}[anchor]
    dark.spawn(text := Text("two\nlines here", size=72, anchor=anchor, offset=offset))
    words = np.array(extent(dark))
    text.background = "red"
    margins = (extent(dark) - words) * (-1, -1, 1, 1)
    assert (margins >= 4).all() and (margins <= 14).all()
    text.text = ""
    assert not dark.screenshot().any()
