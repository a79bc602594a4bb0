"""`gnomon bench`."""

import json
import math
import statistics
import time
from argparse import Namespace
from collections.abc import Callable

from PIL import Image

from engine import App, Transform
from engine.cli.output import Progress, check_picture_path, save_picture
from engine.cli.staging import stage

WARM_UP = 3


def run(options: Namespace) -> None:
    if options.output:
        check_picture_path(options.output)
    started = time.perf_counter()
    with App(size=options.size, headless=True) as app:
        stage(app, options)
        move = mover(app, options.move) if options.move else lambda frame: None
        loaded = time.perf_counter() - started
        times = time_frames(app, options.frames, move)
        stats = app.renderer.stats
        figures = {
            "ms_per_frame": round(statistics.median(times[WARM_UP:]), 3),
            "slowest_ms": round(max(times[WARM_UP:]), 3),
            "first_frame_s": round(loaded + times[0] / 1000, 3),
            "gl_calls": stats.gl_calls,
            "draws": stats.draws,
            "casters": stats.casters,
            "frames": options.frames,
            "renderer": app.renderer.driver.renderer,
        }
        if options.output:
            save_picture(Image.fromarray(app.renderer.pixels()), options.output)
    print(json.dumps(figures))


def mover(app: App, name: str) -> Callable[[int], None]:
    """Moves each node of that name one at a time, as a beginner would, and the camera too."""
    app.find(name)
    bobbing = [(transform := app.get(entity, Transform), transform.y) for entity in app.world.named(name)]
    camera = app.get(app.camera or 0, Transform)
    rest = camera.x

    def move(frame: int) -> None:
        for index, (transform, height) in enumerate(bobbing):
            transform.y = height + 0.2 * math.sin(0.1 * frame + index)
        camera.x = rest + 0.5 * math.sin(0.05 * frame)

    return move


def time_frames(app: App, frames: int, move: Callable[[int], None]) -> list[float]:
    """Milliseconds for each whole frame, `WARM_UP` first: the moves, a step, the drawing and the wait for it."""
    times, progress = [], Progress("bench")
    for frame in range(WARM_UP + frames):
        started = time.perf_counter()
        move(frame)
        app.step()
        app.draw()
        app.renderer.finish()
        times.append(1000 * (time.perf_counter() - started))
        progress(frame / (WARM_UP + frames), "timing frames")
    return times
