"""Whatever a game changes, the next frame is that of a fresh world."""

import random

import esper
import numpy as np
import pytest
from fresh_world import fresh_picture
from scenery import KINDS, caster, drawn, eye, floor, light, over, ring_texture, yard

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
    ShadowCaster,
    Track,
    Transform,
)
from engine.world import mobility

RING = ring_texture()
CACHING = {name: PRESETS[name] for name in ("volume", "map", "vsm", "wedge")}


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
