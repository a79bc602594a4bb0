"""Holds every test to OpenGL 3.3, fails any that makes the driver report an error, and notes the shaders they use."""

import ctypes
import os

import numpy as np
import pytest

os.environ |= {"MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330", "GNOMON_GL_DEBUG": "1"}

from engine.gpu import context, program
from engine.gpu.api import gl

_driver_errors = []
_variants = set()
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
    open_context, build_program = context.Context.__init__, program.Program.__init__

    def opened(self, *arguments, **options):
        open_context(self, *arguments, **options)
        if self.window.context.get_info().have_extension("GL_KHR_debug"):  # macOS has only glGetError.
            _listen_to_driver()

    def built(self, names, variant, slot_of):
        build_program(self, names, variant, slot_of)
        _variants.add(variant)

    monkeypatch.setattr(context.Context, "__init__", opened)
    monkeypatch.setattr(program.Program, "__init__", built)
    _driver_errors.clear()
    yield
    assert not _driver_errors


@pytest.fixture
def dice(request):
    """Random numbers, seeded by an indirect parameter."""
    return np.random.default_rng(getattr(request, "param", 0))


@pytest.fixture
def variants_used():
    return _variants


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: "variants_used" in item.fixturenames)
