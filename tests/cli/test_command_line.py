"""The `gnomon` command, run as people run it."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from engine import (
    PRESETS,
    Animator,
    App,
    Camera,
    Clip,
    FlyCamera,
    GnomonError,
    LightSource,
    Material,
    Mesh,
    Model,
    Name,
    OrbitCamera,
    ShadowCaster,
    ShadowVolumes,
    Text,
    Track,
    Transform,
    preset_name,
)
from engine.cli import arguments, main, view_files
from engine.cli.arguments import parser
from engine.cli.view import Viewer
from engine.shadows import embree


def save_level(path, slab_x=0):
    """A slab, two wide, over a floor that is seen from under it. Its clip slides it three to the right."""
    with App(headless=True) as app:
        app.spawn(Transform((0, 1, 0), (-90, 0, 0)), Camera.orthographic(8), Name("eye"))
        app.spawn(Model(Mesh.plane(20)), ShadowCaster())
        slab = app.spawn(Transform((slab_x, 2, 0)), Model(Mesh.box((2, 0.1, 2))), ShadowCaster(), Name("slab {0} <b>"))
        app.add(slab, Animator([Clip("slide", [Track(slab, "position", [0, 1], [(0, 2, 0), (3, 2, 0)])])]))
        app.spawn(Transform(rotation=(-90, 0, 0)), LightSource.sun(source_radius=0), Name("noon"))
        app.spawn(Transform((0, 4, 0)), LightSource.point(source_radius=0), Name("lamp"))
        app.save(path)
    return str(path)


@pytest.fixture
def level(tmp_path):
    return save_level(tmp_path / "level.glb")


def render(tmp_path, *words):
    assert main(["render", *words, "--size", "80x80", "-o", str(tmp_path / "out.png")]) == 0
    return np.array(Image.open(tmp_path / "out.png"))


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize(("light", "width"), [("noon", 20), ("lamp", 41)])
def test_render_shows_one_light_s_visibility_under_each_preset(tmp_path, level, preset, light, width):
    seen = render(tmp_path, level, "--shadows", preset, "--view", "visibility", "--light", light, "--camera", "eye")
    assert (seen[40, :, 0] < 128).sum() == pytest.approx(0 if preset == "off" else width, abs=1)


def test_render_poses_a_still(tmp_path, level):
    seen = render(tmp_path, level, "--view", "visibility", "--clip", "slide", "--time", "0.5")
    assert (seen[40, :, 0] < 128).nonzero()[0].mean() == pytest.approx(39.5 + 15, abs=1)


def test_set_reaches_a_technique_s_fields(tmp_path, level):
    words = level, "--view", "visibility", "--shadows", "map", "--set", "detail=0.0625", "--set"
    narrow, wide = (render(tmp_path, *words, f"width={width}") for width in (1, 9))
    assert len(np.unique(wide)) > len(np.unique(narrow))


def test_a_bare_model_is_framed_whole_on_a_ground_with_its_shadow(tmp_path):
    with App(headless=True) as app:
        app.spawn(Transform((500, 30, -70)), Model(Mesh.box((4, 9, 4)), Material("red")), ShadowCaster())
        app.save(model := tmp_path / "model.glb")
    picture = render(tmp_path, str(model)).astype(int)
    rows, columns = (picture[..., 0] > picture[..., 1] + 40).nonzero()
    assert 0 < rows.min() < 15
    assert 65 < rows.max() < 79
    assert 0 < columns.min() < columns.max() < 79
    assert (picture.sum(axis=2) < render(tmp_path, str(model), "--shadows", "off").sum(axis=2) - 100).sum() > 50


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--camera", "eyes"], "did you mean 'eye'"),
        (["--view", "visibility", "--light", "moon"], "did you mean 'noon'"),
        (["--clip", "slid"], "did you mean 'slide'"),
        (["--set", "widht=3"], "did you mean 'width'"),
        (["--shadows", "wedge", "--counting", "xor"], "xor"),
        (["--view", "stencil"], "--shadows volume"),
        (["--exposure", "-1"], "above 0"),
        (["--size", "99999x10"], "largest"),
        (["-o", "nowhere/out.png"], "no folder"),
        (["-o", "out.txt"], ".png"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_the_old_picture(tmp_path, level, capsys, monkeypatch, words, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out.png").write_bytes(b"old")
    assert main(["render", level, "-o", "out.png", *words]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line
    assert (tmp_path / "out.png").read_bytes() == b"old"


def run_alone(*words, **environment):
    kept = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    return subprocess.run(
        [sys.executable, "-m", "engine.cli", *words], capture_output=True, text=True, env=kept | environment
    )


@pytest.mark.parametrize("contents", [None, b"glTF\x02\x00"])
def test_a_missing_or_broken_file_is_named(tmp_path, contents):
    if contents:
        (tmp_path / "bad.glb").write_bytes(contents)
    result = run_alone("render", str(tmp_path / "bad.glb"), "-o", str(tmp_path / "out.png"))
    (line,) = result.stderr.splitlines()
    assert (result.returncode, "bad.glb" in line) == (1, True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be without a display or a driver")
def test_no_opengl_and_no_display_each_name_their_cure(tmp_path, level):
    nothing = {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    for result, cure in (
        (run_alone("render", level, "-o", str(tmp_path / "out.png"), **nothing), "install"),
        (run_alone("view", level), "DISPLAY"),
        (run_alone("view", level), "GNOMON_FRAMES=60 GNOMON_SCREENSHOT="),
    ):
        (line,) = result.stderr.splitlines()
        assert (result.returncode, cure in line) == (1, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe in another way")
def test_a_reader_that_stops_early_causes_no_traceback(level):
    words = [sys.executable, "-m", "engine.cli", "info", level]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_bench_moves_things_and_ends_with_json(tmp_path, level, capsys):
    words = "--size", "80x80", "--frames", "10", "--view", "visibility", "-o", str(tmp_path / "last.png")
    assert main(["bench", level, "--move", "slab {0} <b>", *words]) == 0
    figures = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert figures["ms_per_frame"] > 0
    assert figures["gl_calls"] > figures["draws"] > 0
    shadow = (np.array(Image.open(tmp_path / "last.png"))[40, :, 0] < 128).nonzero()[0]
    assert shadow.mean() == pytest.approx(39.5 - 10 * 0.5 * np.sin(0.05 * 12), abs=0.6)


def test_compare_scores_every_technique(tmp_path, level, capsys):
    assert main(["compare", level, "--size", "64x64", "-o", str(tmp_path / "sheet.png")]) == 0
    scores = {line.split()[0]: float(line.split()[1][:-1]) for line in capsys.readouterr().out.splitlines()[:-1]}
    assert scores.keys() == PRESETS.keys() - {"off", "traced"}
    assert scores["volume"] == 0
    assert max(scores.values()) < 8
    assert Image.open(tmp_path / "sheet.png").height > 64 * len(scores)


def test_compare_holds_one_pose(tmp_path, level, capsys):
    words = "--clip", "slide", "--time", "0.3", "--size", "64x64", "-o", str(tmp_path / "sheet.png")
    assert main(["compare", level, *words]) == 0
    scores = [float(line.split()[1][:-1]) for line in capsys.readouterr().out.splitlines()[:-1]]
    assert max(scores) < 8


def test_info_gives_the_size_and_bounds(tmp_path, capsys):
    with App(headless=True) as app:
        carrier = app.spawn(Transform((10, 0, 0), (0, 90, 0), 2))
        app.spawn(Transform((0, 1, 0), parent=carrier), Model(Mesh.box((1, 2, 3))))
        app.save(tmp_path / "box.glb")
    assert main(["info", str(tmp_path / "box.glb")]) == 0
    assert "Size: 6 x 4 x 2, from (7, 0, -1) to (13, 4, 1)" in capsys.readouterr().out


def test_info_lists_names_as_they_are(level, capsys):
    assert main(["info", level]) == 0
    said = capsys.readouterr().out
    assert all(name in said for name in ("eye", "noon", "lamp", "slide", "slab {0} <b>"))


def test_commands_run_from_a_checkout_that_is_not_installed(level, monkeypatch):
    monkeypatch.setattr(arguments, "DISTRIBUTION", "gnomon-never-installed")
    assert main(["info", level]) == 0


@pytest.mark.parametrize(("platform", "line"), [("win32", 'cd "my game"'), ("linux", "cd 'my game'")])
def test_new_quotes_its_folder_as_the_machine_s_shell_does(tmp_path, monkeypatch, capsys, platform, line):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("engine.cli.new.sys", SimpleNamespace(platform=platform))
    assert main(["new", "my game"]) == 0
    assert line in capsys.readouterr().out


def test_the_doctor_finds_all_well(capsys):
    assert main(["doctor"]) == 0
    report = capsys.readouterr().out
    assert report.count(" ok\n") == 25 and "ms a frame" in report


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
