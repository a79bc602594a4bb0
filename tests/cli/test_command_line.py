"""The `gnomon` command, run as people run it."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from engine import (
    PRESETS,
    App,
    Material,
    Mesh,
    Model,
    ShadowCaster,
    Transform,
)
from engine.cli import arguments, main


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
    assert report.count(" ok\n") == 26 and "ms a frame" in report
