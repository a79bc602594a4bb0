"""`gnomon view`: its keys, its camera, its words and its reloading."""

from pathlib import Path

import numpy as np
import pytest
from slab_level import save_level

from engine import (
    App,
    Camera,
    FlyCamera,
    GnomonError,
    LightSource,
    Mesh,
    Model,
    OrbitCamera,
    ShadowCaster,
    ShadowVolumes,
    Text,
    Transform,
    preset_name,
)
from engine.cli import view_files
from engine.cli.arguments import parser
from engine.cli.view import Viewer
from engine.shadows import embree


def test_the_viewer_answers_its_keys_and_reloads(tmp_path, level):
    with App(size=(80, 80), headless=True) as app:
        Viewer(app, parser().parse_args(["view", level, "--shadows", "off"]))

        def press(keys):
            for key in keys:
                app.input.tap(key)
                app.run(frames=2)

        def slab():
            return app.get(app.find("slab {0} <b>"), Transform)

        press("txzvf")
        assert {light.shadows for _, light in app.each(LightSource)} == {
            ShadowVolumes(extrusion="cpu", counting="zpass")
        }
        assert app.graphics.view == "visibility"
        assert not app.has(app.camera, OrbitCamera)
        press("lt")
        assert len({light.shadows for _, light in app.each(LightSource)}) == 2

        (tmp_path / "level.glb").write_bytes(b"half written")
        app.run(seconds=1)
        assert slab().x == 0
        save_level(tmp_path / "level.glb", slab_x=-2)
        app.run(seconds=1)
        assert slab().x == -2
        press("n")
        app.run(seconds=0.5)
        assert slab().x > 1
        assert app.screenshot().shape == (80, 80, 3)


@pytest.fixture
def app():
    with App(size=(320, 180), headless=True) as app:
        yield app


def view(app, *words):
    Viewer(app, parser().parse_args(["view", *words]))
    app.step()


def tap(app, *keys):
    for key in keys:
        app.input.press(key)
        app.input.release(key)
        app.step()


def said(app):
    return "\n".join(text.text for _, text in app.each(Text) if text.visible)


def presets(app):
    return [preset_name(light.shadows) for _, light in app.each(LightSource)]


def save_town(path, scale=1):
    """A wide plain, with a tower that lifts the middle of its box far above the street."""
    with App(headless=True) as app:
        town = app.spawn(Transform(scale=scale))
        app.spawn(Transform(parent=town), Model(Mesh.plane(2000)), ShadowCaster())
        app.spawn(Transform((-900, 100, -900), parent=town), Model(Mesh.box((9, 200, 9))), ShadowCaster())
        app.save(path)
    return str(path)


def test_the_viewer_zooms_to_the_street_under_the_pointer_and_back(app, tmp_path):
    view(app, save_town(tmp_path / "town.glb"))
    eye, lens = app.get(app.camera, Transform), app.get(app.camera, Camera)
    start, far, street = eye.position.copy(), lens.far, (300, 0, 200)
    app.input.move_mouse(app.project(street))
    for _ in range(26):
        app.input.turn_wheel(2)
        app.step()
    assert np.linalg.norm(eye.position - street) < 8
    assert 0 < 10 * lens.near < eye.y
    assert 2000 < lens.far < far
    tap(app, "f")
    assert 0.5 < app.get(app.camera, FlyCamera).speed < 5
    tap(app, "r")
    assert eye.position == pytest.approx(start)
    assert lens.far == pytest.approx(far)


def test_the_viewer_zooms_with_no_embreex(app, tmp_path, monkeypatch):
    def refuse():
        raise GnomonError("pip install embreex")

    monkeypatch.setattr(embree, "require_embree", refuse)
    view(app, save_town(tmp_path / "town.glb"), "--sky-shadows", "off")
    eye = app.get(app.camera, Transform)
    height = eye.y
    app.input.move_mouse((160, 100))
    app.input.turn_wheel(2)
    app.run(frames=2)
    assert eye.y < height


def test_a_file_that_is_written_while_it_loads_is_loaded_again(app, level, tmp_path, monkeypatch):
    newer, load_files = [save_level(tmp_path / "newer.glb", slab_x=-2)], view_files.load_files

    def load_and_be_overtaken(*given):
        roots = load_files(*given)
        if newer:
            Path(newer.pop()).replace(level)
        return roots

    monkeypatch.setattr(view_files, "load_files", load_and_be_overtaken)
    view(app, level)
    app.run(seconds=1)
    assert app.get(app.find("slab {0} <b>"), Transform).x == -2


def test_a_reload_reframes_only_a_model_whose_size_changed_greatly(app, tmp_path):
    view(app, save_town(tmp_path / "town.glb"))
    eye = app.get(app.camera, Transform)
    start = eye.position.copy()
    for scale, moved in ((1.2, 1), (0.01, 0.01)):
        save_town(tmp_path / "town.glb", scale)
        app.run(seconds=1)
        assert eye.position == pytest.approx(start * moved)


def test_a_reload_keeps_the_chosen_light_and_its_technique(app, level):
    view(app, level)
    tap(app, "l", "l", "t")
    save_level(level, slab_x=1)
    app.run(seconds=1)
    assert "Reloaded" in said(app)
    assert app.graphics.view_light == app.find("lamp")
    assert presets(app) == ["map", "vsm"]


def test_t_skips_tracing_and_a_quick_shift_reverses_it(app, level):
    view(app, level, "--shadows", "pcss")
    tap(app, "t")
    assert presets(app) == ["off", "off"]
    app.input.press("shift")
    app.input.press("t")
    app.input.release()
    app.step()
    assert presets(app) == ["pcss", "pcss"]


def test_g_says_so_then_traces_once_and_holds_the_picture(app, level, monkeypatch):
    view(app, level, "--shadows", "off")
    plain, drawn, screenshot = app.screenshot(), [], app.screenshot
    monkeypatch.setattr(app, "screenshot", lambda: drawn.append(presets(app)) or screenshot())
    tap(app, "g")
    assert "Tracing..." in said(app) and not drawn
    app.run(frames=5)
    assert drawn == [["traced", "traced"]]
    assert presets(app) == ["off", "off"]
    tap(app, "h")
    assert screenshot()[90, 160].sum() < screenshot()[90, 100].sum() - 100
    tap(app, "h", "g")
    assert (screenshot() == plain).all()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("x", "no extrusion to change: press T"),
        ("z", "no counting to change: press T"),
        ("ttk", "no width to change"),
        ("p", "no proxies"),
        ("vvv", "a light with shadow volumes"),
        ("o", "Occlusion: on"),
        ("f", "Flying"),
        (["space"], "Paused"),
    ],
)
def test_the_viewer_tells_its_state_and_why_nothing_happened(app, level, keys, words):
    view(app, level)
    assert words not in said(app)
    tap(app, *keys)
    assert words in said(app)


def test_the_viewer_s_words_have_a_dark_backing_and_its_problems_a_red_one(app, level):
    view(app, level)
    tap(app, "x")
    picture = app.screenshot().astype(int)
    assert picture[8, 30].max() < 70
    assert picture[-8, 30, 0] > picture[-8, 30, 1] + 100
    assert all(text.size * 320 / 1280 >= 13 for _, text in app.each(Text))
