"""Maps seal thin walls, and hold still under a turning sun and a changing set of lamps."""

import numpy as np
import pytest
from ray_truth import near_edges, trace
from scenery import BASIC, at, caster, eye, floor, light, linear, over, visibility

from engine import PRESETS, Camera, LightSource, Material, Mesh, Model, ShadowMaps, Sky, Transform
from engine.render.systems import RenderSystem
from engine.shadows.maps.records import ShadowAtlas

MAPS = {name: PRESETS[name] for name in ("hard", "map", "vsm", "pcss")}
NIGHT = {"zenith": "black", "horizon": "black", "ground": "black", "ambient": 0}


class AtlasWatcher(RenderSystem):
    reads = (ShadowAtlas,)

    def __init__(self):
        self.seals = []

    def process(self, frame):
        self.seals.append(frame[ShadowAtlas].has_thin_casters)


def box(place, size):
    return Mesh.box(size).transformed(Transform(place).matrix)


def room(app, thickness):
    walls = [box((4 * side, 1.25, 0), (thickness, 2.5, 12)) for side in (-1, 1)]
    walls += [box((0, 1.25, 6 * side), (8, 2.5, thickness)) for side in (-1, 1)]
    caster(app, Mesh.merged([*walls, box((0, 2.5, 0), (8 + thickness, thickness, 12 + thickness))]), (0, 0, 0))
    return floor(app, 60)


@over(MAPS)
@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize(
    ("kind", "source"),
    [("sun", (3, 4, -2)), ("sun", (-1, 0.3, -1)), ("sun", (1, 1, 0)), ("sun", (0, 1, 0)), ("point", (9, 7, -9))],
)
def test_no_light_gets_through_a_wall_of_a_millimetre(new_app, shadows, samples, kind, source):
    eye(app := new_app(samples=samples), (0.3, 1.3, 5), (0, 1.2, -6), Camera(fov=50))
    room(app, 0.001)
    app.graphics.sky = Sky(**NIGHT)
    light(app, shadows, kind, source, intensity=3 if kind == "sun" else 600)
    assert (app.screenshot()[6:-6, 6:-6].max(axis=2) > 30).sum() <= 2


@over(BASIC)
@pytest.mark.parametrize("samples", [1, 4])
@pytest.mark.parametrize(
    "fields", [{}, {"transmission": 0.5}, {"color": (1, 1, 1, 0.6)}], ids=["solid", "glass", "water"]
)
def test_no_floor_is_lit_under_a_thin_wall_however_low_the_sun(new_app, shadows, samples, fields):
    eye(app := new_app(samples=samples), (0.3, 1.3, 1), (4, 0, -6), Camera(fov=50))
    app.get(room(app, 0.001), Model).material = Material(**fields)
    app.graphics.sky = Sky(**NIGHT)
    sun = app.get(light(app, shadows, intensity=3), Transform)
    for source in [(3, 4, -2), (0, 1, 0), (1, 0.3, -1), (1, 0.02, 0), (1, 0.02, -0.6)]:
        sun.position = source
        sun.look_at((0, 0, 0))
        assert (app.screenshot()[6:-6, 6:-6].max(axis=2) > 12).sum() <= 2, source


@pytest.mark.parametrize("alpha", [1, 0.95], ids=["ground", "water"])
def test_posts_are_not_taken_for_walls_under_a_low_sun(new_app, alpha):
    eye(app := new_app((400, 240)), (0, 5, 14))
    ground = app.spawn(Model(Mesh.plane(200), Material((1, 1, 1, alpha))))
    posts = [box((x, 0, z), (0.25, 2, 0.25)) for x in range(-8, 9, 2) for z in (-12, -6, 0, 5)]
    caster(app, Mesh.merged([*posts, box((0, 0.8, -3), (14, 0.15, 1.5))]), (0, 0, 0))
    caster(app, Mesh.box((1, 1, 0.002)), (-12, 0.5, -9))
    light(app, PRESETS["map"], at=(0.4, 0.15, -1))
    truth = trace(app, least_cosine=0.005)
    clear = (truth.entity == ground) & truth.lit & ~near_edges(2, truth.lit)
    assert clear.sum() > 10_000 and (visibility(app)[clear] < 0.5).sum() <= 5


@pytest.mark.parametrize("arrival", ["spawned", "squashed", "undermined"])
def test_walls_are_sealed_from_when_the_first_thin_one_comes(app, arrival):
    eye(app)
    floor(app)
    block = app.get(caster(app, Mesh.box(2)), Transform)
    light(app, PRESETS["map"])
    app.renderer.systems.add(watcher := AtlasWatcher())
    app.draw()
    caster(app, Mesh.sphere(0.5, 8), (3, 1, 0))
    app.draw()
    assert watcher.seals == [False, False]
    if arrival == "spawned":
        caster(app, Mesh.box((4, 2, 0.01)), (0, 1, -3))
    elif arrival == "squashed":
        block.scale = 1, 1, 0.005
    else:  # The floor becomes a roof.
        app.spawn(Transform((0, -3, 0)), Model(Mesh.box()))
    app.draw()
    assert watcher.seals[-1]


@pytest.mark.parametrize("slant", [0.01, 0.03, 0.08])
def test_a_sun_that_grazes_a_wall_does_not_get_through_the_roof(app, slant):
    eye(app, (0.3, 1.3, 5), (-4, 1.6, -4), Camera(fov=50))
    room(app, 0.5)
    light(app, PRESETS["map"], at=(slant, 1, 0.6))
    assert visibility(app)[trace(app, least_cosine=0.005).judged].max() < 0.02


def test_the_foot_of_a_thin_wall_is_lit_outside(app):
    eye(app, (9, 2, 4), (4, 0, 0))
    room(app, 0.001)
    light(app, PRESETS["map"], at=(3, 4, 1))
    truth = trace(app)
    assert visibility(app)[truth.judged & ~near_edges(3, truth.lit & truth.judged)].min() > 0.95


@pytest.mark.parametrize("place", [(0, 0, 0), (700, 40, -300)])
@pytest.mark.parametrize("source", [(-0.5, 0.9, -0.8), (-1, 0.2, 0.01)])
@pytest.mark.parametrize("lens", [{}, {"height": 5}], ids=str)
def test_shadows_glide_under_a_turning_sun(app, place, source, lens):
    eye(app, np.add(place, (1, 1.7, 4)), place, Camera(**lens))
    floor(app, casts=False, at=place)
    rails = [box((i / 4 - 1, 0.6, -0.4), (0.03, 1.2, 0.03)) for i in range(9)]
    caster(app, Mesh.merged(rails), place, (0, 30, 0))
    sun, frames = app.get(light(app, PRESETS["map"], at=source), Transform), []
    for _ in range(25):
        sun.rotate((0.6, 0.6, -0.5), 0.008)
        frames.append(visibility(app))
    assert np.abs(np.diff(frames, axis=0)).sum() < 2.2 * np.abs(frames[-1] - frames[0]).sum()


def avenue(app, place):
    """Posts from near the eye to far away, so that every cascade has some. Returns the sun."""
    eye(app, np.add(place, (0, 3, 5)), np.add(place, (0, 0, -12)))
    floor(app, 200, casts=False, at=place)
    for step in range(14):
        caster(app, Mesh.box((0.5, 3, 0.5)), np.add(place, (3 * (-1) ** step, 1.5, 2 - 1.4**step)))
    return app.get(light(app, PRESETS["map"], at=(-1, 0.8, 0.3)), Transform)


@pytest.mark.parametrize("place", [(0, 0, 0), (700, 40, -300)])
@pytest.mark.parametrize("has_mover", [False, True])
def test_far_cascades_lag_behind_a_turning_sun_unseen(new_app, place, has_mover):
    sun, casters = avenue(app := new_app((480, 270)), place), {True: 0, False: 0}
    mover = app.get(caster(app, Mesh.sphere(0.5), np.add(place, (0, 1, -9))), Transform)
    app.graphics.view = "visibility"
    for app.graphics.savings.cached_maps in casters:
        for _ in range(23):
            sun.rotate_y(0.012)
            mover.x += 0.01 * has_mover
            app.draw()
            casters[app.graphics.savings.cached_maps] += app.renderer.stats.casters
        seen, truth = app.renderer.pixels()[..., 0] / 255, trace(app)
        clear_of_edges = truth.judged & ~near_edges(2, truth.lit & truth.judged)
        assert (np.abs(seen - truth.lit)[clear_of_edges] > 0.25).mean() < 5e-4
        assert (np.abs(seen - visibility(app)) > 0.35).sum() <= 3  # One texel of the filter's three.
    assert casters[True] < 0.6 * casters[False]


def test_cascades_catch_up_with_a_sun_that_has_stopped(app):
    sun = avenue(app, (0, 0, 0))
    for frame in range(40):
        if frame < 25:
            sun.rotate_y(0.012)
        app.draw()
    assert np.abs(app.renderer.pixels().astype(int) - app.screenshot()).max() <= 1


def test_neither_far_lamps_nor_a_turn_of_the_camera_change_a_near_lamp_s_shadow(app, dice):
    place = app.get(eye(app, (1, 2.2, 4), (0, 0.5, 0)), Transform)
    floor(app, 100)
    caster(app, Mesh.torus(), (0, 0.8, 0), (60, 0, 0))
    near = light(app, PRESETS["map"], "point", (-2, 2.5, -2), range=12)
    before = visibility(app, near)
    for _ in range(40):
        light(app, PRESETS["map"], "point", (dice.uniform(-15, 15), 2.5, dice.choice([-1, 1]) * 25), range=12)
    assert (np.abs(visibility(app, near) - before) > 0.1).sum() <= 3
    for _ in range(4):
        place.rotate_y(90)
        after = visibility(app, near)
    assert (np.abs(after - before) > 0.1).sum() <= 3


@pytest.mark.parametrize("name", ["pcss", "wedge"])
@pytest.mark.parametrize("source", [(1, 2, 0), (-1, 2, 0), (0, 2, 1), (0, 1, -1), (0, 1, 0)])
def test_penumbrae_keep_their_width_with_the_sun_along_the_axes(app, name, source):
    eye(app, (0, 4, 6))
    ground = floor(app, casts=False)
    caster(app, Mesh.box((1.5, 0.1, 1.5)), (0, 1.5, 0))
    sun, areas = app.get(light(app, None, at=source, source_radius=4), LightSource), []
    on_ground = trace(app).entity == ground
    for sun.shadows in (PRESETS[name], PRESETS["traced"]):
        areas.append((0.5 - np.abs(visibility(app) - 0.5))[on_ground].sum())
    assert areas[0] == pytest.approx(areas[1], rel=0.15)


@over(MAPS | {"wide": ShadowMaps(width=9)})
@pytest.mark.parametrize("gap", [0.002, 0.02])
def test_a_lamp_right_against_a_wall_draws_no_bands(app, shadows, gap):
    eye(app, (0, 0, 3))
    app.graphics.sky = Sky(**NIGHT)
    caster(app, Mesh.box((12, 8, 0.5)), (0, 0, -0.25), material=Material("white"))
    lamp = app.get(light(app, None, "point", (0, 0, gap), intensity=20, range=14), LightSource)
    bare, lamp.shadows = app.screenshot().astype(int), shadows
    assert np.abs(app.screenshot() - bare).max() <= 4


@over(BASIC)
@pytest.mark.parametrize("kind", ["sun", "point"])
@pytest.mark.parametrize("mesh", [Mesh.cylinder(0.8, 2, 8), Mesh.cylinder(0.8, 2, 6), Mesh.sphere(1, 10)], ids=repr)
def test_hiding_saw_teeth_leaves_coarse_shapes_their_light(app, shadows, kind, mesh):
    eye(app, (0, 0, 6))
    app.graphics.sky = Sky(**NIGHT)
    caster(app, mesh, (0, 0, 0), material=Material("white"))
    source = app.get(light(app, None, kind, (4, 16, 4), intensity=2 if kind == "sun" else 500), LightSource)
    bare, source.shadows = linear(app.screenshot()).sum(), shadows
    assert linear(app.screenshot()).sum() > 0.8 * bare


@over(BASIC)
@pytest.mark.parametrize("kind", ["sun", "spot"])
@pytest.mark.parametrize("alpha", [0.9, 1], ids=["glass", "no caster"])
def test_a_surface_between_panes_takes_only_the_tints_above_it(app, shadows, kind, alpha):
    eye(app, (0, 2.4, 5), (0, 1.5, 0))
    app.graphics.sky = Sky(**NIGHT)
    floor(app)
    for y, color in ((3, (1, 1, 0)), (0.8, (0, 1, 1))):
        caster(app, Mesh.box((2.6, 0.03, 2)), (0, y, 0), material=Material(color, transmission=1))
    app.spawn(Transform((0, 1.8, 0)), Model(Mesh.sphere(0.4), Material((1, 1, 1, alpha))))
    light(app, shadows, kind, (0, 8, 0), intensity=1.5 if kind == "sun" else 50)
    picture = linear(app.screenshot())
    between, beneath = at(app, picture, (0, 2.1, 0.26)), at(app, picture, (0, 0, 0.7))
    assert between / between[1] == pytest.approx((1, 1, 0), abs=0.08)
    assert beneath / beneath[1] == pytest.approx((0, 1, 0), abs=0.08)


@pytest.mark.parametrize("radius", [0.1, 0.22])
def test_wedges_come_near_rays_for_a_lamp_in_a_cage(app, radius):
    eye(app, (0, 3.5, 5))
    floor(app)
    bars = [box((0.15 * np.cos(turn), 0, 0.15 * np.sin(turn)), (0.04, 0.3, 0.04)) for turn in np.arange(8) * np.pi / 4]
    caster(app, Mesh.merged([*bars, Mesh.torus(0.15, 0.02, 12), box((0, -0.3, 0), (0.12, 0.3, 0.12))]), (0, 1.5, 0))
    lamp = app.get(light(app, PRESETS["traced"], "point", (0, 1.62, 0), source_radius=radius), LightSource)
    truth, lamp.shadows = visibility(app), PRESETS["wedge"]
    assert (np.abs(visibility(app) - truth) > 0.25).mean() < 0.02


def test_penumbrae_that_lie_on_each_other_are_no_darker_than_one(app):
    eye(app, (0, 6, 7))
    floor(app)
    caster(app, Mesh.box((2, 0.01, 2)), (0, 2, 0))
    light(app, PRESETS["wedge"], at=(0, 1, 0), source_radius=8)
    caster(app, Mesh.box((2, 0.01, 2)), (0, 2.02, 0))
    assert at(app, visibility(app), (1, 0, 0)) == pytest.approx(0.5, abs=0.12)
