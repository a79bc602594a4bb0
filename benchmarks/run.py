"""Measures the engine's speed: `python -m benchmarks.run [frames] [scale] [churn] [hitches] [queries]`.

Each figure is the best of three processes. "Host" figures set GALLIUM_NOOP=1, under which Mesa checks every call and
draws nothing; other drivers ignore it. Memory is measured on Linux and macOS only.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.levels import LEVELS
from engine import PRESETS, App, LightSource, Mesh, Model, ShadowCaster, Transform
from engine.cli.bench import WARM_UP, mover, time_frames
from game_sample.game import Game
from game_sample.progress import Progress
from tests.sample.routes import WINNING, play

ROUNDS = 3
TECHNIQUES = ("map", "volume")
# With its own thread, Mesa 22's do-nothing driver crashes on the interface's buffer updates.
_HOST_ONLY = {"GALLIUM_NOOP": "1", "GALLIUM_THREAD": "0"}


def _level(app, name, preset, factor=1):
    LEVELS[name](app, factor)
    app.graphics.samples = 1
    for _, light in app.each(LightSource):
        light.shadows = PRESETS[preset]
    return mover(app, "mover")


def _peak_megabytes():
    if sys.platform == "win32":
        return float("nan")
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1024)


def time_level(app, name, preset, factor, frames):
    started = time.perf_counter()
    move = _level(app, name, preset, factor)
    built = time.perf_counter() - started
    calls = []

    def count_and_move(frame):
        calls.append(app.renderer.stats.gl_calls)
        move(frame)

    times = time_frames(app, frames, count_and_move)
    figures = statistics.median(times[WARM_UP:]), built + times[0] / 1000, _peak_megabytes()
    return [*figures, statistics.median(calls[WARM_UP:])]


def time_churn(app, preset):
    """What it adds to the crowd's frame to destroy its 100 oldest crates and spawn 100 more."""
    move, box, dice = _level(app, "crowd", preset), Mesh.box(), np.random.default_rng(2)
    crates = sorted(set(app.world.all(ShadowCaster)) - set(app.world.named("mover")))[1:]

    def churn(frame):
        move(frame)
        for place in dice.uniform((-120, 1, -120), (120, 1, 120), (100, 3)).tolist():
            app.destroy(crates.pop(0))
            crates.append(app.spawn(Transform(place), Model(box), ShadowCaster()))

    # They take turns, so that a machine whose speed wanders treats both alike.
    rounds = [[statistics.median(time_frames(app, 50, work)[25:]) for work in (move, churn)] for _ in range(8)]
    quiet, churning = np.min(rounds, axis=0)
    return [quiet, churning - quiet]


def _sample_game(app, folder):
    return Game(app, Progress(Path(folder)), "high")


def time_play(app, level):
    """The median and the 99th percentile of the frames of a winning run."""
    with tempfile.TemporaryDirectory() as folder:
        (game := _sample_game(app, folder)).play(level)
        app.step()
        app.draw()
        moments = [time.perf_counter()]
        for _ in play(app, game.heist, WINNING[game.heist.level.key], 1 / 30):
            app.draw()
            app.renderer.finish()
            moments.append(time.perf_counter())
    return np.percentile(1000 * np.diff(moments), (50, 99)).tolist()


def time_queries(app, place):
    """100 points under 8 lights, asked just after a step, so that the world must first be brought up to date."""
    with tempfile.TemporaryDirectory() as folder:
        game, dice, times = _sample_game(app, folder), np.random.default_rng(0), []
        if place == "storehouse":
            game.play(1)
            points = dice.uniform((2, 0.2, 2), (26, 1, 18), (100, 3))
        else:
            game.visit_showcase()
            points = dice.uniform((-8, 0.2, -8), (8, 1.6, 8), (100, 3))
        for index in range(8 - app.count(LightSource)):
            app.spawn(Transform((3 * index - 6, 2.5, 4 - 2 * index)), LightSource.point(range=9))
        for _ in range(300):
            app.step()
            started = time.perf_counter()
            app.lighting.at_points(points)
            times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def _measured(function, *arguments, host=False):
    words = [sys.executable, "-m", "benchmarks.run", "--child", json.dumps([function.__name__, *arguments])]
    environment = os.environ | (_HOST_ONLY if host else {})
    runs = (subprocess.run(words, env=environment, check=True, stdout=subprocess.PIPE) for _ in range(ROUNDS))
    return np.min([json.loads(run.stdout) for run in runs], axis=0)


def frames():
    print("| Level | Shadows | Frame, ms | Host, ms | First frame, s | MB | GL calls |\n|---|---|--:|--:|--:|--:|--:|")
    for name in LEVELS:
        for preset in TECHNIQUES:
            ms, first, megabytes, calls = _measured(time_level, name, preset, 1, 20)
            host = _measured(time_level, name, preset, 1, 200, host=True)[0]
            print(
                f"| {name} | {preset} | {ms:.0f} | {host:.1f} | {first:.1f} | {megabytes:.0f} | {calls:.0f} |",
                flush=True,
            )


def scale():
    print("| Ten times the | Shadows | Frame | Host | First frame | Memory | GL calls |\n|---|---|--:|--:|--:|--:|--:|")
    for name, grown in (("crowd", "entities"), ("lamps", "lights"), ("statues", "triangles")):
        for preset in TECHNIQUES:
            small, large = (_measured(time_level, name, preset, factor, 3) for factor in (1, 10))
            few, many = (_measured(time_level, name, preset, factor, 40, host=True) for factor in (1, 10))
            ms, first, memory, _ = large / small
            growths = " | ".join(f"x{growth:.1f}" for growth in (ms, many[0] / few[0], first, memory))
            print(f"| {grown} | {preset} | {growths} | {few[3]:.0f} to {many[3]:.0f} |", flush=True)


def churn():
    for preset in TECHNIQUES:
        quiet, added = _measured(time_churn, preset, host=True)
        print(f"{preset}: spawning and destroying 100 a frame adds {added:.1f} ms to {quiet:.1f} ms of host time")


def hitches():
    for level in range(3):
        median, slow = _measured(time_play, level, host=True)
        print(f"level {level + 1}: the median host frame takes {median:.1f} ms, and the slowest in 100 {slow:.1f} ms")


def queries():
    for place in ("storehouse", "courtyard"):
        print(f"{place}: 100 points under 8 lights take {_measured(time_queries, place):.2f} ms")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        name, *arguments = json.loads(sys.argv[2])
        with App(headless=True) as app:
            print(json.dumps(globals()[name](app, *arguments)))
    else:
        for part in (frames, scale, churn, hitches, queries):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
                print()
