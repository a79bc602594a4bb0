"""`gnomon doctor`: a report on this machine, to paste into a bug."""

import platform
from argparse import Namespace
from statistics import median
from time import perf_counter

import numpy as np

from engine import App, Camera, GnomonError, Graphics, LightSource, Mesh, Model, ShadowCaster, Transform
from engine.cli.arguments import DISTRIBUTION, installed_version
from engine.cli.known_answers import CHECKS, SIZE, Check, window_copy
from engine.gpu.pyglet_options import HAS_DISPLAY

_LIBRARIES = "pyglet", "numpy", "esper", "embreex", "rapier3d"
_LEVEL_SIZE, _MOST_FRAMES, _LONGEST_TIMING = (640, 360), 30, 3.0


def run(options: Namespace) -> int:
    print(f"gnomon {installed_version(DISTRIBUTION)}, Python {platform.python_version()}, {platform.platform()}")
    print(", ".join(f"{name} {installed_version(name)}" for name in _LIBRARIES))
    with App(size=(SIZE, SIZE), headless=True) as app:
        for name, value in app.renderer.driver._asdict().items():
            print(f"OpenGL {name}: {value}")
        failed = sum(_report(app, name, check) for name, check in CHECKS.items())
        print(f"{'a small level':18} {_time_a_level(app)}", flush=True)
    with App("gnomon doctor", (256, 256) if HAS_DISPLAY else (16, 16), headless=not HAS_DISPLAY) as app:
        failed += _report(app, "window", window_copy)
    if not HAS_DISPLAY:
        print("there is no display, so that window was hidden, and games can only run headless")
    print(f"{failed} failed: update the driver, and report this if that does not help" if failed else "all is well")
    return int(failed > 0)


def _report(app: App, name: str, check: Check) -> bool:
    """Returns whether it failed."""
    if name in ("traced", "sky shadows") and installed_version("embreex") == "absent":
        print(f"{name:18} skipped: it needs embreex")
        return False
    faults = [f"{fault} with samples={samples}" for samples in (1, 4) if (fault := _fault(app, check, samples))]
    print(f"{name:18} {'FAILED: ' + '; '.join(faults) if faults else 'ok'}", flush=True)
    return bool(faults)


def _fault(app: App, check: Check, samples: int) -> str | None:
    app.graphics = Graphics(samples=samples)
    try:
        wrong = check(app)
    except GnomonError as error:
        return str(error)
    finally:
        _empty(app)
    return f"{wrong.mean():.1%} of the pixels are wrong" if wrong.any() else None


def _empty(app: App) -> None:
    for entity in list(app.world.entities):
        app.destroy(entity)
    app.switch_scene(lambda: None)


def _time_a_level(app: App) -> str:
    """A hundred pillars under a sun and a lamp that moves, with the default settings."""
    app.graphics, app.size, pillar = Graphics(), _LEVEL_SIZE, Mesh.cylinder(0.4, 3)
    app.spawn(Transform((0, 9, 16), (-30, 0, 0)), Camera())
    app.spawn(Model(Mesh.plane(40)))
    for x, z in np.ndindex(10, 10):
        app.spawn(Transform((2 * x - 9, 1.5, 2 * z - 9)), Model(pillar), ShadowCaster())
    app.spawn(Transform(rotation=(-50, 30, 0)), LightSource.sun())
    app.spawn(lamp := Transform((0, 2, 0)), LightSource.point(range=8))
    seconds: list[float] = []
    try:
        app.warm_up()
        while len(seconds) < _MOST_FRAMES and sum(seconds) < _LONGEST_TIMING:
            start, lamp.position = perf_counter(), (0.1 * len(seconds), 2, 0)
            app.step()
            app.draw()
            app.renderer.finish()
            seconds.append(perf_counter() - start)
    except GnomonError as error:
        return f"was not timed: {error}"
    return f"{1000 * median(seconds):.1f} ms a frame at {_LEVEL_SIZE[0]}x{_LEVEL_SIZE[1]}"
