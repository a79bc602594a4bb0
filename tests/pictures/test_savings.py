"""What the engine culls, shares or simplifies to save time does not show in the picture."""

import numpy as np
import pytest
from fresh_world import fresh_picture
from ray_truth import near_edges, trace
from scenery import BASIC, KINDS, caster, drawn, eye, floor, light, over, visibility, yard

from engine import (
    PRESETS,
    Camera,
    Material,
    Mesh,
    Model,
    ProxyMesh,
    Savings,
    ShadowCaster,
    ShadowMaps,
    Transform,
)
from engine.geometry.lod import levels_of_detail
from engine.shadows.maps import cache, planning
from engine.shadows.maps.cascades import fit_cascades


@over(BASIC)
@pytest.mark.parametrize("saving", [name for name in Savings.field_checks if name != "detail_levels"])
def test_no_saving_changes_a_pixel(new_app, shadows, saving):
    pictures = []
    for is_on in (True, False):
        # A shorter side rounds otherwise, which shows in the odd sample that lies on a shadow's very edge.
        (box, *_), _ = yard(app := new_app(samples=1 if saving == "short_volumes" else 4), shadows)
        setattr(app.graphics.savings, saving, is_on)
        for x in range(-12, 13, 4):
            caster(app, Mesh.box((0.5, 3, 0.5)), (x, 1.5, 5 - abs(x)), (0, 10 * x + 5, 0))
            light(app, shadows, "spot" if x % 8 else "point", (x + 1, 4, 1), (x, 0, 0), range=6)
        for _ in range(4):
            app.get(box, Transform).y += 0.1
            app.get(next(app.each(Camera))[0], Transform).x += 0.05
            picture = drawn(app)
        pictures.append(picture)
    assert np.array_equal(*pictures)


def scattered_field(app, shadows, seed):
    """Posts and floating balls across several cascades, under a sun at any height. Returns them and the eye."""
    dice = np.random.default_rng(seed)
    floor(app, 120)
    spots = dice.uniform((-25, 0, -50), (25, 4, 10), (300, 3))
    things = app.spawn_many(spots[:150], Model(Mesh.box((0.3, 4, 0.3))), ShadowCaster())
    things += app.spawn_many(spots[150:], Model(Mesh.sphere(0.5, 8)), ShadowCaster())
    light(app, shadows, at=dice.uniform((-5, 0.5, -5), (5, 5, 5)))
    return app.transforms(things), app.get(eye(app, (0, dice.uniform(1, 9), 8), (0, 0, -6)), Transform)


def casters_with_and_without_culling(new_app, build):
    """Of a frame in which all that `build` returns is moving. The two pictures must be the same."""
    pictures, casters = [], []
    for is_on in (True, False):
        things = build(app := new_app())
        app.graphics.savings.culling, app.graphics.view = is_on, "visibility"
        for _ in range(3):
            things.positions += 0.01
            seen = drawn(app)
        pictures.append(seen)
        casters.append(app.renderer.stats.casters)
    assert np.array_equal(*pictures)
    return casters


@over({"map": PRESETS["map"], "wide": ShadowMaps(width=9, normal_bias=20, detail=0.25)})
@pytest.mark.parametrize("seed", range(4))
def test_movers_are_drawn_only_in_the_cascades_that_show_their_shadows(new_app, shadows, seed):
    culled, whole = casters_with_and_without_culling(new_app, lambda app: scattered_field(app, shadows, seed)[0])
    assert culled < 0.7 * whole


@pytest.mark.parametrize("seed", range(3))
def test_a_lamp_draws_only_the_movers_whose_shadows_may_be_seen(new_app, seed):
    def build(app):
        dice = np.random.default_rng(seed)
        eye(app, (0, 6, 3), (0, 0, -1))
        floor(app, 60)
        spots = dice.uniform((-12, 0.3, -12), (12, 2.5, 12), (400, 3))
        light(app, PRESETS["map"], "point", dice.uniform((-8, 3, -4), (8, 4, 4)), range=25)
        return app.transforms(app.spawn_many(spots, Model(Mesh.box(0.5)), ShadowCaster()))

    culled, whole = casters_with_and_without_culling(new_app, build)
    assert culled < 200 < whole


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("change", ["zoom", "resize"])
def test_a_lens_that_alone_widens_finds_the_shadows_that_were_left_out(new_app, kind, change):
    camera = (app := new_app((60, 100))).get(eye(app, (0, 8, 3), camera=Camera(fov=40)), Camera)
    floor(app, 40)
    things = app.transforms([caster(app, Mesh.box(0.8), (x, 1, 0)) for x in (-5, -3, 0, 3, 5)])
    light(app, PRESETS["map"], kind, (0, 6, 0.5), **({} if kind == "sun" else {"range": 12, "intensity": 60}))
    for _ in range(4):
        things.positions += 0.01
        app.draw()
    drawn(app, 2)
    camera.fov, app.size = (90, app.size) if change == "zoom" else (camera.fov, (240, 100))
    assert np.abs(drawn(app).astype(int) - fresh_picture(new_app, app)).max() < 40  # A lamp keeps its size.


@pytest.mark.parametrize("frames_before", [1, 3], ids=["new tiles", "paused movers"])
def test_a_camera_that_alone_moves_finds_the_shadows_that_were_left_out(new_app, monkeypatch, frames_before):
    fits = []  # The first is used throughout, so that the tiles outlast the turn.
    monkeypatch.setattr(planning, "fit_cascades", lambda *given: fits.append(fit_cascades(*given)) or fits[0])
    things, camera = scattered_field(app := new_app(), ShadowMaps(detail=0.25), 0)
    for _ in range(frames_before):
        things.positions += 0.01
        app.draw()
    camera.rotate_y(20)
    assert np.array_equal(drawn(app), fresh_picture(new_app, app))


@pytest.mark.parametrize("seed", range(4))
def test_a_shared_material_looks_as_a_model_s_own_does(app, seed):
    *color, metallic, roughness = np.random.default_rng(seed).random(5).tolist()
    eye(app, (0, 1, 3), (0, 1, 0))
    light(app, None, at=(1, 2, 3))
    ball = Mesh.sphere(1)
    caster(app, ball, material=Material(color, metallic=metallic, roughness=roughness))
    shared = app.screenshot()
    caster(app, ball, (0, 1, 20), material=Material("red"))  # Behind the eye, but the two now differ.
    assert np.array_equal(app.screenshot(), shared)


@pytest.mark.parametrize("texels", [0, 1 << 30], ids=["footprints", "whole tiles"])
@pytest.mark.parametrize("kind", KINDS)
def test_movers_leave_no_trail_however_they_are_rubbed_out(new_app, monkeypatch, kind, texels):
    monkeypatch.setattr(cache, "_TEXELS_A_FOOTPRINT", texels)
    (box, ring, _), _ = yard(app := new_app(), PRESETS["map"], kind)
    app.add(ring, ProxyMesh(Mesh.torus(segments=8)))
    for _ in range(5):
        app.draw()
        app.get(box, Transform).z += 0.3
        app.get(ring, Transform).rotate_x(15)
    assert np.array_equal(drawn(app), fresh_picture(new_app, app))


def boulder():
    ball = Mesh.sphere(1, 300)
    x, y, z = ball.positions.T
    return Mesh(ball.positions * (1 + 0.08 * np.sin(6 * x) * np.sin(5 * y) * np.sin(7 * z))[:, None], ball.triangles)


@over(BASIC)
@pytest.mark.parametrize("kind", ["sun", "point"])
def test_detail_levels_change_no_pixel_further_than_one_from_an_edge(new_app, shadows, kind):
    eye(app := new_app((480, 270)))
    floor(app)
    mesh = boulder()
    for x in (-2.5, 0, 2.5):
        caster(app, mesh, (x, 1.5, -x), (x * 20, 0, 0))
    light(app, shadows, kind, (6, 9, 3))
    coarse, app.graphics.savings.detail_levels = visibility(app), False
    full = visibility(app)
    assert levels_of_detail(mesh)[0].error < 0.01
    assert not np.array_equal(coarse, full)
    facing = trace(app).judged
    assert not (facing & (np.abs(coarse - full) > 0.02) & ~near_edges(1, full)).any()


@over(BASIC)
def test_gl_calls_do_not_grow_with_entities(new_app, shadows):
    calls = []
    for count in (3000, 30_000):
        yard(app := new_app((64, 48)), shadows)
        spots = np.random.default_rng(0).uniform(-12, 12, (count, 3)) * (1, 0, 1) + (0, 0.2, 0)
        movers = app.transforms(app.spawn_many(spots, Model(Mesh.box(0.05)), ShadowCaster())[:50])
        for _ in range(4):
            movers.positions += 0.01
            app.draw()
        calls.append(app.renderer.stats.gl_calls)
    assert calls[1] <= calls[0] < 200
