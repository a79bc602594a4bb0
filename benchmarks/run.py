"""Measures the engine's speed: `python benchmarks/run.py [frames] [scale] [churn] [hitches] [queries]`.

Each figure comes from a process of its own. "Host" figures set GALLIUM_NOOP=1, under which Mesa checks every call and
draws nothing; other drivers ignore it. Memory is measured on Linux and macOS only.
"""

import json
import os
import statistics
import subprocess
import sys
import time

import numpy as np
from levels import LEVELS

from engine import PRESETS, App, LightSource, Mesh, Model, ShadowCaster, Transform
from engine.cli.bench import WARM_UP, mover, time_frames

TECHNIQUES = ("map", "volume")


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
    times = time_frames(app, frames, move)
    figures = statistics.median(times[WARM_UP:]), built + times[0] / 1000, _peak_megabytes()
    return [*figures, app.renderer.stats.gl_calls]


def time_churn(app, preset):
    """What it adds to the crowd's frame to destroy its 100 oldest crates and spawn 100 more."""
    move, box, dice = _level(app, "crowd", preset), Mesh.box(), np.random.default_rng(2)
    crates = sorted(set(app.world.all(ShadowCaster)) - set(app.world.named("mover")))[1:]

    def churn(frame):
        move(frame)
        for place in dice.uniform((-120, 1, -120), (120, 1, 120), (100, 3)).tolist():
            app.destroy(crates.pop(0))
            crates.append(app.spawn(Transform(place), Model(box), ShadowCaster()))

    quiet, churning = (statistics.median(time_frames(app, 80, work)[WARM_UP:]) for work in (move, churn))
    return [quiet, churning - quiet]


def _measured(function, *arguments, host=False):
    words = [sys.executable, __file__, "--child", json.dumps([function.__name__, *arguments])]
    environment = os.environ | ({"GALLIUM_NOOP": "1"} if host else {})
    return json.loads(subprocess.run(words, env=environment, check=True, stdout=subprocess.PIPE).stdout)


def frames():
    print("| Level | Shadows | Frame, ms | Host, ms | First frame, s | MB | GL calls |\n|---|---|--:|--:|--:|--:|--:|")
    for name in LEVELS:
        for preset in TECHNIQUES:
            ms, first, megabytes, calls = _measured(time_level, name, preset, 1, 20)
            host = _measured(time_level, name, preset, 1, 200, host=True)[0]
            print(f"| {name} | {preset} | {ms:.0f} | {host:.1f} | {first:.1f} | {megabytes:.0f} | {calls} |", flush=True)


def scale():
    print("| Ten times the | Shadows | Frame | Host | First frame | Memory | GL calls |\n|---|---|--:|--:|--:|--:|--:|")
    for name, grown in (("crowd", "entities"), ("lamps", "lights"), ("statues", "triangles")):
        for preset in TECHNIQUES:
            small, large = (np.array(_measured(time_level, name, preset, factor, 7)) for factor in (1, 10))
            hosts = [_measured(time_level, name, preset, factor, 40, host=True)[0] for factor in (1, 10)]
            ms, first, memory, _ = large / small
            growths = " | ".join(f"x{growth:.1f}" for growth in (ms, hosts[1] / hosts[0], first, memory))
            print(f"| {grown} | {preset} | {growths} | {small[3]:.0f} to {large[3]:.0f} |", flush=True)


def churn():
    for preset in TECHNIQUES:
        quiet, added = _measured(time_churn, preset, host=True)
        print(f"{preset}: spawning and destroying 100 a frame adds {added:.1f} ms to {quiet:.1f} ms of host time")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        name, *arguments = json.loads(sys.argv[2])
        with App(headless=True) as app:
            print(json.dumps(globals()[name](app, *arguments)))
    else:
        for part in (frames, scale, churn):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
                print()
