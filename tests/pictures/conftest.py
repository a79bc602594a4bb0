import pytest

from engine import App

pytest.register_assert_rewrite("scenery")


@pytest.fixture
def new_app():
    """Makes small headless apps, with the default anti-aliasing, and closes them afterwards."""
    apps = []

    def make(size=(240, 160), samples=4):
        apps.append(app := App(size=size, headless=True))
        app.graphics.samples = samples
        return app

    yield make
    for app in apps:
        app.close()


@pytest.fixture
def app(new_app):
    return new_app()
