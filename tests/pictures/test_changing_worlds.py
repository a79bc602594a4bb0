"""Whatever a game changes, and whatever the engine keeps or skips, a frame is that of a fresh world."""

import copy
import gc
import random
import tracemalloc

import esper
import numpy as np
import pytest
from ray_truth import near_edges, trace
from scenery import BASIC, KINDS, caster, drawn, eye, floor, light, over, ring_texture, visibility, yard

from engine import (
    PRESETS,
    Animator,
    Camera,
    Clip,
    LightSource,
    Material,
    Mesh,
    Model,
    ProxyMesh,
    Savings,
    ShadowCaster,
    ShadowMaps,
    Track,
    Transform,
)
from engine.geometry.lod import levels_of_detail
from engine.shadows.maps import cache, planning
from engine.shadows.maps.cascades import fit_cascades
from engine.world import mobility

RING = ring_texture()
CACHING = {name: PRESETS[name] for name in ("volume", "map", "vsm", "wedge")}


def fresh_picture(new_app, app):
    """The first frame of a new app that holds copies of the same components."""
    twin, twins = new_app(app.size, app.graphics.samples, shadow_detail=app.graphics.shadow_detail), {}
    for entity, transform in app.each(Transform):
        parts = [copy.deepcopy(part) for part in app.world.components(entity).values() if type(part) in COPIED]
        twins[entity] = twin.spawn(Transform(transform.position, transform.rotation, transform.scale), *parts)
    for entity, transform in app.each(Transform):
        twin.get(twins[entity], Transform).parent = twins.get(transform.parent)
    with twin:
        return twin.screenshot()


COPIED = (Camera, Model, LightSource, ShadowCaster, ProxyMesh)


def nudge(app, entity, sun):
    app.get(entity, Transform).position[0] += 1


def animate(app, entity, sun):
    app.add(entity, Animator([Clip("hop", [Track(entity, "position", [0, 1], [(0, 1, 0), (0, 3, 2)])])]).play("hop"))
    app.step(0.5)


CHANGES = {
    "hide": lambda app, e, sun: setattr(app.get(e, Model), "visible", False),
    "destroy": lambda app, e, sun: app.destroy(e),
    "destroy through esper": lambda app, e, sun: esper.delete_entity(e),
    "stop casting": lambda app, e, sun: esper.remove_component(e, ShadowCaster),
    "move": lambda app, e, sun: setattr(app.get(e, Transform), "position", (0, 2, 2)),
    "move in place": nudge,
    "re-parent": lambda app, e, sun: setattr(app.get(e, Transform), "parent", app.spawn(Transform((1, 1, 1)))),
    "animate": animate,
    "swap mesh": lambda app, e, sun: setattr(app.get(e, Model), "mesh", Mesh.cone(0.6, 2, 9)),
    "replace model": lambda app, e, sun: esper.add_component(e, Model(Mesh.sphere(1, 10))),
    "add proxy": lambda app, e, sun: app.add(e, ProxyMesh(Mesh.box(2))),
    "recolour": lambda app, e, sun: setattr(app.get(e, Model).material, "color", "red"),
    "tint": lambda app, e, sun: app.tint(e, "blue"),
    "cut out": lambda app, e, sun: setattr(app.get(e, Model).material, "texture", RING),
    "turn to glass": lambda app, e, sun: setattr(app.get(e, Model).material, "transmission", 1),
    "spawn": lambda app, e, sun: caster(app, Mesh.box(), (0, 1, 3)),
    "technique": lambda app, e, sun: setattr(app.get(sun, LightSource), "shadows", PRESETS["hard"]),
    "light kind": lambda app, e, sun: setattr(app.get(sun, LightSource), "kind", "point"),
    "turn light": lambda app, e, sun: app.get(sun, Transform).rotate_y(30),
    "remove light": lambda app, e, sun: app.remove(sun, LightSource),
}


@over(CACHING)
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES.keys())
def test_the_frame_after_a_change_is_a_fresh_world_s(new_app, shadows, change):
    (box, *_), sun = yard(app := new_app(shadow_detail=0.35), shadows)
    before = drawn(app, 3)
    change(app, box, sun)
    after = drawn(app)
    assert not np.array_equal(after, before)
    assert np.array_equal(after, fresh_picture(new_app, app))


@over(CACHING)
@pytest.mark.parametrize("mesh", [Mesh.capsule(), Mesh.sphere(1)], ids=["capsule", "sphere"])
def test_a_screenshot_waits_for_the_study_of_a_new_mesh(new_app, shadows, mesh):
    (box, *_), _ = yard(app := new_app(shadow_detail=0.35), shadows)
    drawn(app, 3)
    app.get(box, Model).mesh = mesh
    assert np.array_equal(app.screenshot(), fresh_picture(new_app, app))


def play_at_random(app, dice):
    """One random change to the world."""
    meshes = Mesh.box(), Mesh.sphere(0.6, 10), Mesh.plane(1.5), Mesh.cone(0.5, 1.5, 7)
    things = [entity for entity, _ in app.each(Model)][1:]
    lights = [entity for entity, _ in app.each(LightSource)]
    techniques = [technique for name, technique in PRESETS.items() if name != "traced"]

    def place():
        return dice.uniform(-3, 3), dice.uniform(0.5, 3), dice.uniform(-3, 3)

    action = dice.choice(
        ["spawn"] * 3
        + ["move"] * 3
        + ["destroy", "parent", "hide", "proxy", "look", "resize", "light", "technique", "eye"]
    )
    thing = dice.choice(things) if things else None
    if action == "spawn" or thing is None:
        caster(app, dice.choice(meshes), place(), place(), (dice.choice((1, -1)), 1, 1))
    elif action == "move":
        app.get(thing, Transform).position = place()
    elif action == "destroy":
        app.destroy(thing)
    elif action == "parent":
        others = set(things) - {thing, *app.world.hierarchy.descendants(thing)}
        app.get(thing, Transform).parent = dice.choice([None, *sorted(others)])
    elif action == "hide":
        app.get(thing, Model).visible, app.get(thing, ShadowCaster).when_hidden = (dice.random() < 0.5 for _ in "ab")
    elif action == "proxy":
        app.add(thing, ProxyMesh(dice.choice(meshes), enabled=dice.random() < 0.7))
    elif action == "look":
        app.get(thing, Model).material = dice.choice(
            [Material("teal"), Material(texture=RING), Material((1, 0, 0, 0.5))]
        )
    elif action == "resize":
        app.size, app.graphics.samples = (dice.randint(60, 120), dice.randint(40, 90)), dice.choice((1, 4))
    elif action == "light":
        if len(lights) > 2:
            app.destroy(dice.choice(lights))
        light(app, dice.choice(techniques), dice.choice(KINDS), np.add(place(), (0, 4, 0)), source_radius=0.2)
    elif action == "technique":
        app.get(dice.choice(lights), LightSource).shadows = dice.choice(techniques)
    else:
        camera = app.get(next(app.each(Camera))[0], Transform)
        camera.position = np.multiply(place(), 3)
        camera.look_at((0, 0, 0))


def check_random_play(new_app, monkeypatch, seed, rounds):
    monkeypatch.setattr(mobility, "SETTLING_FRAMES", 2)  # So that things keep coming to rest.
    dice, app = random.Random(seed), new_app((96, 64))
    app.graphics.shadow_detail = 0.25
    eye(app)
    floor(app)
    light(app, PRESETS["map"])
    light(app, PRESETS["volume"], "point", (-2, 5, 1))
    for _ in range(rounds):
        for _ in range(6):
            play_at_random(app, dice)
            for _ in range(dice.randint(0, 3)):
                app.draw()
        kept, fresh = drawn(app), fresh_picture(new_app, app)
        # In play, tiles keep their places and walls stay sealed, which may show in the odd pixel.
        assert (np.abs(kept.astype(int) - fresh).max(axis=2) > 16).sum() <= 2
        assert np.array_equal(app.screenshot(), fresh)


@pytest.mark.parametrize("seed", range(2))
def test_random_play_always_equals_a_fresh_world(new_app, monkeypatch, seed):
    check_random_play(new_app, monkeypatch, seed, 6)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(2, 22))
def test_long_random_play_always_equals_a_fresh_world(new_app, monkeypatch, seed):
    check_random_play(new_app, monkeypatch, seed, 15)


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


@pytest.mark.parametrize("change", ["move", "recolour", "destroy"])
def test_one_pane_s_change_reaches_its_tints_and_leaves_the_others(new_app, change):
    eye(app := new_app(), (0, 9, 9))
    floor(app)
    panes = [caster(app, Mesh.plane(1.5), (x, 1, 0), material=Material("red", transmission=1)) for x in (-4, 4)]
    for x in (-4, 4):
        light(app, PRESETS["map"], "point", (x, 2.5, -1), range=4)
    before = drawn(app, 3)
    if change == "recolour":
        app.get(panes[0], Model).material.color = "blue"
    else:
        CHANGES[change](app, panes[0], None)
    after = drawn(app)
    assert not np.array_equal(after, before)
    assert np.array_equal(after, fresh_picture(new_app, app))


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


def test_two_apps_do_not_disturb_each_other(new_app):
    first, second = new_app(), new_app()
    yard(first, PRESETS["volume"])
    alone = first.screenshot()
    yard(second, PRESETS["map"], "point")
    other = second.screenshot()
    assert np.array_equal(first.screenshot(), alone)
    first.close()
    assert np.array_equal(second.screenshot(), other)


def check_churn(app, frames, scenes):
    """Fails if GL objects or memory grow between the middle of the run and its end."""

    def scene():
        yard(app, PRESETS["map"])
        light(app, PRESETS["volume"], "point", range=9)

    app.graphics.shadow_detail, dice, marks = 1 / 8, random.Random(0), []
    tracemalloc.start()
    for index in range(scenes):
        app.switch_scene(scene)
        spawned = []
        for _ in range(frames // scenes):
            mesh = Mesh(np.array([(0, 0, 0), (1, 0, 0), (0, dice.random(), 1)]), uvs=np.zeros((3, 2)))
            spawned.append(caster(app, mesh, (dice.random(), 1, 0), material=Material(texture=ring_texture(4))))
            if len(spawned) > 3:
                app.destroy(spawned.pop(0))
            app.step()
            app.draw()
        if index in (scenes // 2, scenes - 1):
            gc.collect()
            app.draw()
            marks.append((len(app.renderer._device.objects.live), tracemalloc.get_traced_memory()[0]))
    tracemalloc.stop()
    (objects, memory), (later_objects, later_memory) = marks
    assert later_objects <= objects
    assert later_memory < memory + 200_000


def test_churn_leaks_nothing(new_app):
    check_churn(new_app((32, 24)), 200, 10)


@pytest.mark.soak
def test_long_churn_leaks_nothing(new_app):
    check_churn(new_app((32, 24)), 10_000, 100)
