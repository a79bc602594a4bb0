import pytest

from engine import App


@pytest.fixture
def app():
    with App(size=(320, 180), headless=True) as app:
        yield app
