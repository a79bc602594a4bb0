import sys
from types import SimpleNamespace

import pytest

from engine import App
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
