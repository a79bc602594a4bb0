"""Holds every test to OpenGL 3.3, fails any that makes the driver report an error, and validates their shaders."""

import ctypes
import os
import shutil
import subprocess

import esper
import glsl
import numpy as np
import pytest

os.environ |= {"MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330", "GNOMON_GL_DEBUG": "1"}
# The workers inherit these. They fill the cores already, and glibc would fault in every app's images page by page.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "LP_NUM_THREADS": "0"}
os.environ |= {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 30)}
# Most shaders here draw a few small pictures, so optimising them costs more than it saves.
os.environ["GALLIVM_PERF"] = "nopt"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each of the programs that tests start would compile the engine.

import spare_windows

from engine import App
from engine.gpu import device, program, pyglet_options, window  # noqa: F401
from engine.gpu.api import gl

pytest.register_assert_rewrite("scenery")

_driver_errors = []
_variants = {}
_callbacks = []


def _listen_to_driver():
    def heard(source, kind, number, severity, length, message, user):
        is_ours = source != gl.GL_DEBUG_SOURCE_SHADER_COMPILER  # A shader that is refused raises for itself.
        if kind in (gl.GL_DEBUG_TYPE_ERROR, gl.GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR) and is_ours:
            _driver_errors.append(ctypes.string_at(message, length).decode())

    _callbacks[:] = _callbacks or [gl.GLDEBUGPROC(heard)]
    gl.glEnable(gl.GL_DEBUG_OUTPUT)
    gl.glEnable(gl.GL_DEBUG_OUTPUT_SYNCHRONOUS)
    gl.glDebugMessageCallback(_callbacks[0], None)


@pytest.fixture(autouse=True)
def watch_the_driver(monkeypatch):
    open_device, build_program = device.Device.__init__, program.Program.__init__

    def opened(self, driver):
        import pyglet.gl

        open_device(self, driver)
        if pyglet.gl.current_context.get_info().have_extension("GL_KHR_debug"):  # macOS has only glGetError.
            _listen_to_driver()

    def built(self, objects, variant, slot_of):
        build_program(self, objects, variant, slot_of)
        _variants[variant] = [one.name for one in self.inputs]

    monkeypatch.setattr(device.Device, "__init__", opened)
    monkeypatch.setattr(program.Program, "__init__", built)
    _driver_errors.clear()
    yield
    assert not _driver_errors


@pytest.fixture(autouse=True)
def reuse_hidden_windows(monkeypatch):
    monkeypatch.setattr(window, "open_window", spare_windows.lend)
    monkeypatch.setattr(program.Program, "_link", spare_windows.link_once)


@pytest.fixture
def display():
    """The name of an X server of the test's own."""
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@pytest.fixture
def new_app():
    """Makes small headless apps, with the default anti-aliasing, and closes them afterwards.

    The sky's shadows take a moment for each new world, so they are left to the tests that look at them. Tests
    that only compare two pictures can do with less `shadow_detail`, as filling maps is most of a small frame.
    """
    apps = []

    def make(size=(240, 160), samples=4, sky_shadows=False, shadow_detail=1):
        apps.append(app := App(size=size, headless=True))
        app.graphics.samples, app.graphics.sky.shadows, app.graphics.shadow_detail = samples, sky_shadows, shadow_detail
        return app

    yield make
    for app in apps:
        app.close()


@pytest.fixture
def app(new_app):
    return new_app()


@pytest.fixture
def own_world():
    """An esper world that no `App` has, as a program of the user's own would have."""
    before = esper.current_world
    esper.switch_world("own")
    yield
    esper.switch_world(before)
    esper.delete_world("own")


@pytest.fixture
def dice(request):
    """Random numbers, seeded by an indirect parameter."""
    return np.random.default_rng(getattr(request, "param", 0))


@pytest.fixture(scope="session", autouse=True)
def validate_shaders(tmp_path_factory):
    """As each process ends, since it knows only the variants that its own tests have used."""
    yield
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    if glsl.CAN_VALIDATE:
        assert not glsl.complaints(_variants, folder)[:3]
