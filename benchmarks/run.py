"""Measures the engine's speed: `python -m benchmarks.run [PART...]`.

Each figure is the best of three processes. "Host" figures set GALLIUM_NOOP=1, under which Mesa checks every call and
draws nothing; other drivers ignore it. Memory is measured on Linux and macOS only. To measure another checkout's
engine, put that checkout in PYTHONPATH.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.features import FEATURES, stage
from benchmarks.games import GAMES
from benchmarks.levels import LEVELS
from engine import PRESETS, App, LightSource, Mesh, Model, ShadowCaster, Transform
from engine.cli.bench import WARM_UP, mover, time_frames
from game_sample.game import Game
from game_sample.progress import Progress
from tests.sample.routes import WINNING, play

ROUNDS = 3
SETTLING = 30
"""Frames that are not timed, in which casters that stand still are found to be static."""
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


def _settled_frames(app, frames, seconds):
    """The mean and the 99th percentile, in milliseconds. Settling and timing are each cut short after `seconds`."""
    app.step()
    app.draw()
    for count in (SETTLING, frames):
        app.renderer.finish()
        moments = [time.perf_counter()]
        while len(moments) <= count and moments[-1] - moments[0] < seconds:
            app.step()
            app.draw()
            app.renderer.finish()
            moments.append(time.perf_counter())
    times = 1000 * np.diff(moments)
    return [times.mean(), np.percentile(times, 99)]


def time_game(app, name, preset, seed, frames, seconds, folder):
    GAMES[name](app, np.random.default_rng(seed))
    for _, light in app.each(LightSource):
        light.shadows = PRESETS[preset]
    figures = _settled_frames(app, frames, seconds)
    if folder:
        app.screenshot(Path(folder, f"{name}_{preset}.png"))
    return figures


def time_feature(app, name, frames, seconds):
    (feature, *sizes), means = FEATURES[name], []
    for size in sizes:
        app.switch_scene(stage, app, feature, size)
        means.append(_settled_frames(app, frames, seconds)[0])
    return means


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


def _measured(options, function, *arguments, host=False):
    words = [sys.executable, "-m", "benchmarks.run", "--child", json.dumps([function.__name__, *arguments])]
    environment = os.environ | (_HOST_ONLY if host else {})
    rounds = range(1 if options.quick else ROUNDS)
    runs = (subprocess.run(words, env=environment, check=True, stdout=subprocess.PIPE) for _ in rounds)
    return np.min([json.loads(run.stdout) for run in runs], axis=0)


def _chosen(names, options):
    return [name for name in names if not options.only or name in options.only]


def games(options):
    print("| Level | Shadows | Frame, ms | Slowest in 100 | Host, ms | Slowest in 100 |\n|---|---|--:|--:|--:|--:|")
    seconds = 2 if options.quick else math.inf
    for name in _chosen(GAMES, options):
        for preset in TECHNIQUES:
            whole = _measured(options, time_game, name, preset, options.seed, 100, seconds, options.keep)
            host = _measured(options, time_game, name, preset, options.seed, 500, seconds / 2, None, host=True)
            print(
                f"| {name} | {preset} | {whole[0]:.0f} | {whole[1]:.0f} | {host[0]:.1f} | {host[1]:.1f} |", flush=True
            )


def features(options):
    print("| Feature | Few | Host, ms | Many | Host, ms |\n|---|--:|--:|--:|--:|")
    limits = (20, 0.2) if options.quick else (120, 3)
    for name in _chosen(FEATURES, options):
        feature, few, many = FEATURES[name]
        try:
            small, large = (f"{ms:.1f}" for ms in _measured(options, time_feature, name, *limits, host=True))
        except subprocess.CalledProcessError:  # Its error has been shown. Another checkout may lack the feature.
            small = large = "failed"
        print(f"| {feature.__doc__} | {few:,} | {small} | {many:,} | {large} |", flush=True)


def frames(options):
    print("| Level | Shadows | Frame, ms | Host, ms | First frame, s | MB | GL calls |\n|---|---|--:|--:|--:|--:|--:|")
    for name in _chosen(LEVELS, options):
        for preset in TECHNIQUES:
            ms, first, megabytes, calls = _measured(options, time_level, name, preset, 1, 20)
            host = _measured(options, time_level, name, preset, 1, 200, host=True)[0]
            print(
                f"| {name} | {preset} | {ms:.0f} | {host:.1f} | {first:.1f} | {megabytes:.0f} | {calls:.0f} |",
                flush=True,
            )


def scale(options):
    print("| Ten times the | Shadows | Frame | Host | First frame | Memory | GL calls |\n|---|---|--:|--:|--:|--:|--:|")
    for name, grown in (("crowd", "entities"), ("lamps", "lights"), ("statues", "triangles")):
        for preset in TECHNIQUES:
            small, large = (_measured(options, time_level, name, preset, factor, 3) for factor in (1, 10))
            few, many = (_measured(options, time_level, name, preset, factor, 40, host=True) for factor in (1, 10))
            ms, first, memory, _ = large / small
            growths = " | ".join(f"x{growth:.1f}" for growth in (ms, many[0] / few[0], first, memory))
            print(f"| {grown} | {preset} | {growths} | {few[3]:.0f} to {many[3]:.0f} |", flush=True)


def churn(options):
    for preset in TECHNIQUES:
        quiet, added = _measured(options, time_churn, preset, host=True)
        print(f"{preset}: spawning and destroying 100 a frame adds {added:.1f} ms to {quiet:.1f} ms of host time")


def hitches(options):
    for level in range(3):
        median, slow = _measured(options, time_play, level, host=True)
        print(f"level {level + 1}: the median host frame takes {median:.1f} ms, and the slowest in 100 {slow:.1f} ms")


def queries(options):
    for place in ("storehouse", "courtyard"):
        print(f"{place}: 100 points under 8 lights take {_measured(options, time_queries, place):.2f} ms")


def main():
    parts = {part.__name__: part for part in (games, features, frames, scale, churn, hitches, queries)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; by default, all")
    parser.add_argument(
        "--quick", action="store_true", help="one process a figure, and few frames of games or features"
    )
    parser.add_argument(
        "--only", nargs="+", choices=[*GAMES, *FEATURES, *LEVELS], metavar="NAME", help="just these rows"
    )
    parser.add_argument("--seed", type=int, default=0, help="lays the games out")
    parser.add_argument("--keep", metavar="FOLDER", help="where to save each game's last frame")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part named {min(unknown)!r}: choose from {', '.join(parts)}")
    if options.keep:
        Path(options.keep).mkdir(parents=True, exist_ok=True)
    for name in options.parts or parts:
        parts[name](options)
        print()


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        name, *arguments = json.loads(sys.argv[2])
        with App(headless=True) as app:
            print(json.dumps(globals()[name](app, *arguments)))
    else:
        main()
