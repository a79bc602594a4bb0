"""The sky's light is kept out by casters, as formulas and traced paths say."""

import time
from types import SimpleNamespace

import numpy as np
import pytest
from scenery import at, caster, eye, floor, linear, ring_texture

from engine import Camera, Fog, GnomonError, GnomonWarning, Material, Mesh, Model, Particles, ShadowCaster, Transform
from engine.shadows.sky import clipmap
from engine.shadows.sky.blockers import Blockers, Candidates
from engine.systems.render import sky_shadow


@pytest.fixture
def app(new_app):
    return new_app(sky_shadows=True)


def shares(app, wait=True):
    before, app.graphics.view = app.graphics.view, "sky"
    app.draw()
    picture = app.screenshot() if wait else app.renderer.pixels()
    app.graphics.view = before
    return linear(picture[..., 0])


def hall(app, thickness=0.1, place=None, near=0.1):
    """Seen from inside, on a floor that does not cast. Returns its far wall."""
    root = app.spawn(place or Transform())
    app.spawn(Transform((1, 1.6, 4), parent=root).looking_at((0, 1.2, -5)), Camera(fov=70, near=near))
    app.spawn(Transform(parent=root), Model(Mesh.plane(60)))
    parts = [((0, 3, 0), (6, thickness, 10))] + [((3 * side, 1.5, 0), (thickness, 3, 10)) for side in (1, -1)]
    parts += [((0, 1.5, 5 * side), (6, 3, thickness)) for side in (1, -1)]
    return [caster(app, Mesh.box(), middle, scale=size, parent=root) for middle, size in parts][-1]


@pytest.mark.parametrize("thickness", [0.001, 0.3])
@pytest.mark.parametrize(
    ("position", "yaw", "scale"),
    [
        ((0, 0, 0), 0, 1),
        ((0.3, 0, 0.6), 27, 1),
        ((0, 0, 0), 45, 1),
        ((9e4, 70, -3e4), 0, 1),
        ((0, 0, 0), 0, 0.01),
        ((0, 0, 0), 0, 100),
    ],
)
def test_a_sealed_hall_is_dark(app, thickness, position, yaw, scale):
    hall(app, thickness, Transform(position, (0, yaw, 0), scale), near=0.1 * scale)
    assert (shares(app) > 0.01).mean() < 1e-4


@pytest.mark.parametrize("dice", range(10), indirect=True)
def test_no_sliver_of_light_shows_where_walls_and_a_roof_meet_aslant(app, dice):
    root = app.get(hall(app, place=Transform(dice.random(3), (0, dice.choice([0, dice.uniform(0, 90)]), 0))), Transform)
    caster(app, Mesh.box((7, 0.1, 10)), (0, 2.4, 0), (0, 0, dice.uniform(-9, 9)), parent=root.parent)
    assert (shares(app) > 0.01).mean() < 1e-4


def tent(app, dice, is_open=False):
    """Of any width and height, anywhere among the probes, on a floor that may cast. Returns its root."""
    root = app.spawn(Transform(dice.random(3), (0, dice.choice([0, dice.uniform(0, 90)]), 0)))
    app.spawn(Transform(parent=root), Model(Mesh.plane(40)), *[ShadowCaster()] * dice.integers(2))
    width, height = dice.uniform((1.6, 2), (3.5, 3.2))
    corners = [(across, up, along) for along in (3, -3) for across, up in ((-width, 0), (0, height), (width, 0))]
    faces = [(0, 1, 2), (0, 1, 4), (0, 4, 3), (1, 2, 5), (1, 5, 4), (3, 4, 5)][is_open:]
    caster(app, Mesh(corners, faces), (0, 0, 0), material=Material(double_sided=True), parent=root)
    return root


@pytest.mark.parametrize("dice", range(6), indirect=True)
def test_a_closed_tent_is_dark_up_to_its_ridge_and_bright_outside(app, dice):
    place = Transform((0, 1.1, 2.5), parent=tent(app, dice)).looking_at((0, 1.1, 0))
    app.spawn(place, Camera(fov=100))
    assert (shares(app) > 0.01).mean() < 1e-4
    place.position = 5, 3, 7
    place.look_at((0, 0, 0))
    assert shares(app)[app.size[1] // 2 :].min() > 0.4  # A wall on open ground gets three quarters.


@pytest.mark.parametrize("dice", range(3), indirect=True)
def test_an_open_tent_seen_from_brighter_light_is_as_traced_paths_say(app, dice):
    app.size = 80, 60
    app.spawn(Transform((0, 1, 4), parent=tent(app, dice, is_open=True)), Camera(fov=50))
    probed = shares(app)
    app.graphics.sky.traced = True
    assert (probed > shares(app) + 0.3).mean() < 0.005


@pytest.mark.parametrize("segments", [12, 24])
def test_a_double_sided_dome_is_as_bright_outside_as_a_solid_one(app, segments):
    eye(app, (6, 3, 2), (0, 1, 0))
    floor(app, casts=False)
    caster(app, Mesh.sphere(2.8, segments), (0.2, 0, 0.3), material=(material := Material()))
    solid, material.double_sided = shares(app), True
    assert np.abs(shares(app) - solid).max() < 0.15


def test_no_nook_reaches_out_through_a_faceted_dome(app):
    view = app.get(eye(app, (6, 2, 0), (0, 1, 0), Camera(fov=55)), Transform)
    floor(app, 50, casts=False)
    caster(app, Mesh.sphere(3, 12), (0.2, 0, 0.3), material=Material(double_sided=True))
    for angle in np.radians(range(0, 360, 30)):
        view.position = 6 * np.cos(angle), 2, 6 * np.sin(angle)
        view.look_at((0, 1, 0))
        assert shares(app).min() > 0.05, angle


def test_a_far_near_plane_alone_does_not_make_the_world_large(app):
    eye(app, (0, 12, 8), (0, 0, 0), Camera(near=1, far=60))
    app.spawn(Model(Mesh.plane(140)))
    caster(app, Mesh.box((12, 2.6, 0.5)), (0, 1.3, 0))
    x, y = np.int64(app.project((0, 0, 0.6)))
    assert 0.55 < shares(app)[y, x] < 0.85  # The wall hides nearly half the sky, and gives back some.


@pytest.mark.parametrize("height", [2, 4])
def test_the_ground_under_a_round_roof_sees_the_sky_that_the_formula_says(app, height):
    eye(app, (0, 1.5, 6), (0, 0, 0))
    floor(app, 200, casts=False)
    caster(app, Mesh.cylinder(3, 0.05), (0, height, 0))
    hidden = 3**2 / (3**2 + height**2)
    # The roof's underside gives back a half of what it gets from the ground, which gives back a half of its own.
    assert 1 - hidden < at(app, shares(app), (0, 0, 0)) < 1 - 0.7 * hidden + 0.1


def test_probes_traced_paths_and_light_queries_agree_in_an_open_hall(new_app):
    app = new_app((96, 64), sky_shadows=True)
    app.destroy(hall(app))
    probed, app.graphics.sky.traced = shares(app), True
    traced, app.graphics.sky.traced = shares(app), False
    assert np.abs(np.sqrt(probed) - np.sqrt(traced)).mean() < 0.05 < np.sqrt(traced).std()
    ground, lit = linear(app.screenshot()), Material().color[1] / np.pi
    for z in (-4, -2, 0):
        asked = app.lighting.colors([(0, 0.05, z)], sky=True)[0, 1]
        assert at(app, ground, (0, 0, z))[1] == pytest.approx(asked * lit, rel=0.3)
    assert app.lighting.at((0, 1, 0)) == 0


def test_a_cutout_roof_lets_its_share_through_and_one_that_does_not_cast_all(app):
    eye(app, (0, 1.5, 4), (0, 0, 0))
    floor(app, 200, casts=False)
    texture = ring_texture()
    tiles = [Mesh.plane(1).transformed(Transform((x, 0, z)).matrix) for x in range(-15, 16) for z in range(-15, 16)]
    roof = caster(app, Mesh.merged(tiles), (0, 2, 0), material=Material(texture=texture, double_sided=True))
    clear = (texture.pixels[..., 3] == 0).mean()
    assert clear - 0.03 < at(app, shares(app), (0, 0, 0)) < clear + 0.15
    app.remove(roof, ShadowCaster)
    assert at(app, shares(app), (0, 0, 0)) > 0.98


def test_metals_fog_glass_and_smoke_are_dim_in_a_sealed_hall_but_not_black(app):
    hall(app)
    app.graphics.fog = Fog(distance=5)
    caster(app, Mesh.sphere(0.6), (-1, 1, 0), material=Material("white", metallic=1, roughness=0.1))
    app.spawn(Transform((1, 1, 0)), Model(Mesh.box(), Material((1, 1, 1, 0.7))))
    app.spawn(Transform((0, 1, 1)), Particles(burst=50, size=0.5))
    app.step()
    dim, app.graphics.sky.shadows = app.screenshot(), False
    assert dim.max() < 65 and dim.mean() > 15 and app.screenshot().min() > 65


def draw_until(app, is_done):
    deadline = time.monotonic() + 60
    while not is_done(shares(app, wait=False)):
        assert time.monotonic() < deadline


def test_a_door_shows_without_a_wait_and_then_as_in_a_fresh_world(app, new_app):
    door = app.get(hall(app), Transform)
    assert shares(app).max() < 0.01
    door.y = 50
    draw_until(app, lambda seen: at(app, seen, (0, 0, -3)) > 0.1)
    opened, door.y = shares(app), 1.5
    draw_until(app, lambda seen: seen.max() < 0.01)
    fresh = new_app(sky_shadows=True)
    fresh.get(hall(fresh), Transform).y = 50
    assert np.abs(shares(fresh) - opened).max() < 0.01


def test_a_ray_that_runs_along_a_removed_wall_passes_it_in_a_few_steps(app):
    caster(app, Mesh.sphere(1, 128), (9, 0, 0))  # It makes their tree too large to build again.
    wall, blockers, steps = caster(app, Mesh.box((8, 8, 2)), (0, 0, 1)), Blockers(), []
    for at_once in (True, False):
        app.world.sync()
        drawables = app.world.drawables
        blockers.update(Candidates.of(drawables, Candidates.rows_of(drawables, 1)), np.zeros(3), at_once)
        at_once and app.destroy(wall)
    (tree,) = (group._tree for group in blockers._groups)
    run = tree.scene.run
    tree.scene = SimpleNamespace(run=lambda *rays, **options: steps.append(1) or run(*rays, **options))
    assert blockers.cast(np.array([(-3.0, 0, 0)]), np.array([(1, 0, 4e-10)])).distance == pytest.approx([11], abs=0.01)
    assert 2 < len(steps) < 40


def test_probes_follow_the_camera_across_a_wide_level_and_colours_cost_no_rays(app, monkeypatch):
    view = app.get(eye(app, (0, 1.5, 2), (0, 0, 0)), Transform)
    floor(app, 2200, casts=False)
    for x in range(-1000, 1001, 100):
        caster(app, Mesh.box((6, 0.2, 6)), (x, 2.2, 0))
    here, view.x = at(app, shares(app), (0, 0, 0)), 900
    draw_until(app, lambda seen: abs(at(app, seen, (900, 0, 0)) - here) < 0.05)
    assert here < 0.55
    app.screenshot()
    monkeypatch.setattr(clipmap, "trace", lambda *_: pytest.fail("it traced again"))
    app.graphics.sky.zenith = "red"
    app.screenshot()


def test_without_embree_the_sky_is_unshadowed_and_one_warning_says_so(app, monkeypatch):
    def absent():
        raise GnomonError("pip install embreex")

    monkeypatch.setattr(sky_shadow, "require_embree", absent)
    hall(app)
    with pytest.warns(GnomonWarning, match="unshadowed") as heard:
        assert shares(app).min() > 0.99
    assert len(heard) == 1
