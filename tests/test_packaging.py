"""What can be known of an installed or bundled engine without building one."""

import json
import os
import pkgutil
import runpy
import subprocess
import sys
import tomllib
from importlib import resources
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import engine
from engine.assets.reading import READERS

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
OPTIONAL = ("rapier3d", "embreex", "DracoPy")


def run(code, folder, without=()):
    """What a new Python prints, away from the checkout, with no display and with some packages absent."""
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    environment["GNOMON_SAMPLE_DATA"] = str(folder)
    code = f"import sys; sys.modules.update(dict.fromkeys({without!r}))\n{code}"
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_importing_the_engine_loads_no_opengl_and_nothing_heavy(tmp_path):
    loaded = json.loads(run("from engine import *; import json; print(json.dumps(list(sys.modules)))", tmp_path))
    heavy = {
        "pyglet",
        "trimesh",
        "PIL",
        "fast_simplification",
        "mapbox_earcut",
        "meshopt",
        "miniaudio",
        "opengl_basisu",
        *OPTIONAL,
    }
    assert "engine.app" in loaded
    assert not heavy & {name.partition(".")[0] for name in loaded}


@pytest.mark.parametrize(
    ("package", "use"),
    [
        ("rapier3d", "app.spawn(Transform(), Model(Mesh.box()), Body()); app.step()"),
        ("embreex", "app.spawn(Transform(), LightSource.sun(shadows=TracedShadows())); app.screenshot()"),
    ],
)
def test_a_missing_package_names_its_install_command(tmp_path, package, use):
    code = f"""
from engine import *
with App(size=(32, 32), headless=True) as app:
    app.spawn(Transform((0, 0, 5)), Camera())
    app.spawn(Transform(), Model(Mesh.box()), ShadowCaster())
    try:
        {use}
    except GnomonError as error:
        print(error)
"""
    assert run(code, tmp_path, without=(package,)).endswith(f"pip install {package}\n")


@pytest.mark.parametrize(
    ("system", "machine", "no_wheel"),
    [
        ("win32", "AMD64", set()),
        ("darwin", "arm64", set()),
        ("darwin", "x86_64", {"rapier3d"}),
        ("linux", "x86_64", set()),
        ("linux", "aarch64", {"embreex"}),
    ],
)
def test_markers_leave_out_only_what_has_no_wheel(system, machine, no_wheel):
    platform = {"sys_platform": system, "platform_machine": machine}
    needs = map(Requirement, PROJECT["dependencies"])
    assert {need.name for need in needs if need.marker and not need.marker.evaluate(platform)} == no_wheel


def test_the_package_says_that_it_is_typed():
    assert (resources.files("engine") / "py.typed").is_file()


@pytest.fixture
def hook():
    """The names that the hook sets, found the way that PyInstaller finds them."""
    (folder,) = pkgutil.resolve_name(PROJECT["entry-points"]["pyinstaller40"]["hook-dirs"])()
    return runpy.run_path(str(Path(folder) / "hook-engine.py"))


def test_the_hook_lists_every_module_that_is_imported_by_name(hook):
    by_name = {f"engine.assets.{reader}" for reader in READERS.values()}
    real = {module.name for module in pkgutil.walk_packages(engine.__path__, "engine.")}
    assert by_name <= set(hook["hiddenimports"]) <= real | {"engine"}


def test_the_hook_bundles_all_data_that_a_game_reads(hook):
    package = Path(engine.__file__).parent
    data = {path for path in package.rglob("*.*") if path.suffix not in (".py", ".pyc", ".typed", ".template")}
    bundled = {
        package.parent / place / path.relative_to(folder)
        for folder, place in hook["datas"]
        for path in Path(folder).rglob("*.*")
    }
    assert data == bundled
