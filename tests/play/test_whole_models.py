"""Children, and hiding and tinting all that an entity carries."""

import numpy as np
import pytest
from scenery import at, caster, drawn, eye, floor, light

from engine import App, Camera, Material, Mesh, Model, Name, ProxyMesh, ShadowMaps, Transform


def family(app):
    root = app.spawn()
    arm = app.spawn(Transform(parent=root), Model(Mesh.box()))
    sword = app.spawn(Transform(parent=arm), Model(Mesh.box()))
    return root, arm, sword, app.spawn(Transform(parent=root), Model(Mesh.box(), visible=False))


def shown(app):
    return {entity for entity, model in app.each(Model) if model.visible}


def test_children(app):
    root, arm, sword, spare = family(app)
    assert (app.children(root), app.children(sword)) == ([arm, spare], [])
    assert app.children(root, recursive=True) == [arm, sword, spare]


def test_showing_undoes_only_its_own_hiding(app):
    root, arm, sword, spare = family(app)
    for call, entity, expected in [
        (app.hide, root, set()),
        (app.hide, root, set()),
        (app.show, root, {arm, sword}),
        (app.hide, root, set()),
        (app.hide, sword, set()),
        (app.show, arm, set()),
        (app.show, root, {arm}),
        (app.show, sword, {arm, sword}),
        (app.show, spare, {arm, sword, spare}),
    ]:
        call(entity)
        assert shown(app) == expected


def test_a_part_that_was_dropped_while_hidden_can_be_shown(app):
    root, _, sword, _ = family(app)
    app.hide(root)
    app.get(sword, Transform).parent = None
    app.show(sword)
    assert shown(app) == {sword}


def test_a_tint_shows_on_one_of_two_models_of_one_material_and_is_saved(app, tmp_path):
    def colors(app):
        return (app.screenshot()[90, [110, 210]] > 100).tolist()

    mesh, material = Mesh.box(2), Material("yellow", unlit=True)
    app.spawn(Transform((0, 0, 5)), Camera.orthographic(6))
    roots = [app.spawn(Transform((x, 0, 0))) for x in (-1.7, 1.7)]
    for root in roots:
        app.spawn(Transform(parent=root), Model(mesh, material))
    yellow, green = [True, True, False], [False, True, False]
    assert colors(app) == [yellow, yellow]
    app.tint(roots[0], "cyan")
    assert colors(app) == [green, yellow]
    app.save(tmp_path / "world.glb")
    app.tint(roots[0])
    assert colors(app) == [yellow, yellow]
    with App(size=app.size, headless=True) as later:
        later.load(tmp_path / "world.glb")
        assert colors(later) == [green, yellow]


@pytest.mark.parametrize("is_hidden_too", [False, True])
def test_hiding_is_undone_after_a_save_as_before_it(app, tmp_path, is_hidden_too):
    for name, entity in zip(("root", "arm", "sword", "spare"), parts := family(app), strict=True):
        app.add(entity, Name(name))
    app.hide(parts[0])
    if is_hidden_too:
        app.hide(parts[2])
    app.save(tmp_path / "world.glb")
    app.destroy(parts[0])
    app.load(tmp_path / "world.glb")
    assert not shown(app)
    app.show(app.find("root"))
    assert shown(app) == {app.find(name) for name in (["arm"] if is_hidden_too else ["arm", "sword"])}


@pytest.mark.parametrize("proxies", [[], [ProxyMesh.simplified(50)]], ids=["plain", "simplified"])
def test_a_tint_s_alpha_fades_a_model_and_its_shadow(app, proxies):
    app.graphics.sky.ambient = 0
    eye(app)
    floor(app)
    light(app, ShadowMaps(), at=(1, 1, 0))
    empty = drawn(app)
    app.add(ball := caster(app, Mesh.sphere(1), (0, 3, 0)), *proxies)
    app.tween(app.get(ball, Model), 2, tint="#ffffff00")
    lit, seen = [], []
    for _ in range(3):
        lit.append(float(app.lighting.at_points([(-3, 0.01, 0)])[0]))
        seen.append(int(at(app, picture := drawn(app), (-3, 0, 0))[0]))
        app.run(seconds=1.01)
    assert lit[0] == 0 < lit[1] < lit[2]
    assert seen[0] == 0 < seen[1] < seen[2]
    assert np.abs(picture.astype(int) - empty).max() <= 2
