"""The benchmarks' levels, at tiny sizes. Nothing is timed."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.features import FEATURES, stage
from benchmarks.games import GAMES
from engine import App, Transform


@pytest.mark.parametrize("name", GAMES)
def test_a_game_is_laid_out_by_its_seed_and_its_camera_moves(name):
    def places(seed):
        with App(headless=True) as app:
            GAMES[name](app, np.random.default_rng(seed), 0.02)
            eyes = [(app.step(), app.get(app.camera, Transform).position.tolist())[1] for _ in range(2)]
            assert eyes[0] != eyes[1]
            return [transform.position.tolist() for _, transform in app.each(Transform)]

    assert places(1) == places(1) != places(2)


def test_every_feature_runs_and_is_drawn():
    with App(size=(64, 36), headless=True) as app:
        for name, (feature, _, _) in FEATURES.items():
            app.switch_scene(stage, app, feature, 2)
            app.run(frames=15)
            assert app.screenshot().std() > 0, name


def test_pythonpath_chooses_the_engine_that_is_measured(tmp_path):
    (tmp_path / "engine.py").write_text("raise SystemExit('the other engine')")
    words, environment = [sys.executable, "-m", "benchmarks.run", "-h"], os.environ | {"PYTHONPATH": str(tmp_path)}
    run = subprocess.run(words, cwd=Path(__file__).parents[1], env=environment, capture_output=True, text=True)
    assert "the other engine" in run.stderr
