import pytest

from engine import App
from game_sample.game import Game
from game_sample.progress import Progress


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    """No test touches the player's own progress."""
    monkeypatch.setenv("GNOMON_SAMPLE_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def game(data_folder):
    with App(size=(320, 180), headless=True) as app:
        yield Game(app, Progress(data_folder), "lowest")  # Each scene is drawn as it starts, to warm it up.
