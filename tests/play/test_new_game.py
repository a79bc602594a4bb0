import os
import subprocess
import sys
import tomllib

import numpy as np
import pytest
from PIL import Image

from engine import UsageError
from engine.cli import main
from engine.cli.new import create


def test_a_new_game_passes_its_test_and_draws(tmp_path, capsys):
    folder = tmp_path / "games" / "coin_hunt"
    assert main(["new", str(folder)]) == 0
    assert "python game.py" in capsys.readouterr().out
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=folder, check=True)
    trial = {**os.environ, "GNOMON_FRAMES": "5", "GNOMON_SCREENSHOT": str(tmp_path / "out.png")}
    subprocess.run([sys.executable, "game.py"], cwd=folder, env=trial, check=True, timeout=120)
    red, green, _ = np.array(Image.open(tmp_path / "out.png"))[360, 640].tolist()
    assert red > 1.3 * green, "the player should be in the middle"


@pytest.mark.parametrize(
    ("name", "project"), [("coin_hunt", "coin-hunt"), ("Zoë's {big} $game", "zo-s-big-game"), ("影", "game")]
)
def test_any_name_gives_valid_files(tmp_path, name, project):
    create(tmp_path / name)
    compile((tmp_path / name / "game.py").read_text("utf-8"), "game.py", "exec")
    settings = tomllib.loads((tmp_path / name / "pyproject.toml").read_text("utf-8"))["project"]
    assert settings["name"] == project
    assert all(" @ " in dependency for dependency in settings["dependencies"])


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(UsageError, match=r"README\.md is already there"):
        create(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("README.md", "mine")]
    with pytest.raises(UsageError, match="cannot write"):
        create(tmp_path / "README.md")
