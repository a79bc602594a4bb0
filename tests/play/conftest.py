import sys
from types import SimpleNamespace

import pytest

from engine import App, Collider, Mesh, Model, Transform
from engine.play.input.gamepads import Gamepads


@pytest.fixture
def app():
    with App(size=(320, 180), headless=True) as app:
        yield app


@pytest.fixture
def pads(app, monkeypatch):
    """pyglet's input package cannot be imported without a display."""
    monkeypatch.setitem(sys.modules, "pyglet.input", SimpleNamespace(DeviceException=OSError))
    return Gamepads(app.input)


@pytest.fixture(params=[Collider.box, Collider.mesh])
def any_ground(app, request):
    return app.spawn(Model(Mesh.plane(60)), request.param())


@pytest.fixture
def ground(app):
    return app.spawn(Transform((0, -0.5, 0)), Collider.box((60, 1, 60)))
