"""`gnomon compare`."""

import statistics
import time
from argparse import Namespace
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from engine import PRESETS, App, LightSource
from engine.cli.bench import WARM_UP, time_frames
from engine.cli.output import Progress, check_picture_path, save_picture
from engine.cli.staging import stage
from engine.components.techniques import SIZED_PRESETS
from engine.geometry.arrays import Bools, Pixels

_LEAST_SEEN = 12
_CAPTION, _GAP = 28, 6


class _Row(NamedTuple):
    name: str
    picture: Pixels
    truth: Pixels
    wrong: Bools
    share: float
    ms: float


def run(options: Namespace) -> None:
    check_picture_path(options.output)
    with App(size=options.size, headless=True) as app:
        stage(app, options)
        rows, traced_ms = _measure(app)
    save_picture(_sheet(rows, traced_ms), options.output)
    for row in rows:
        print(f"{row.name:8} {row.share:7.3%} wrong {row.ms:9.1f} ms")
    print(f"wrote {options.output}")


def _measure(app: App) -> tuple[list[_Row], dict[bool, float]]:
    lights, progress = list(app.world.all(LightSource).values()), Progress("compare")
    app.renderer.progress = progress
    app.time.paused = True  # Timing takes steps, and every row must show the pose that was traced.
    sizes, strengths = [light.source_radius for light in lights], [light.intensity for light in lights]

    def draw(preset: str, sized: bool = True, lit: bool = True) -> Pixels:
        for light, size, strength in zip(lights, sizes, strengths, strict=True):
            light.shadows, light.source_radius, light.intensity = PRESETS[preset], size * sized, strength * lit
        return app.screenshot()

    # All that a shadow could take from each pixel: where that is next to nothing, nothing can be wrong.
    at_stake = _difference(draw("off"), draw("off", lit=False))
    judged = at_stake > 2 * _LEAST_SEEN
    truths, traced_ms = {}, {}
    for sized in (False, True):
        started = time.perf_counter()
        truths[sized] = draw("traced", sized)
        traced_ms[sized] = 1000 * (time.perf_counter() - started)

    rows = []
    names = [name for name in PRESETS if name not in ("off", "traced")]
    for place, name in enumerate(names):
        progress(place / len(names), f"drawing {name}")
        picture, truth = draw(name, name in SIZED_PRESETS), truths[name in SIZED_PRESETS]
        wrong = judged & (_difference(picture, truth) > np.maximum(at_stake / 4, _LEAST_SEEN))
        app.graphics.savings.cached_maps = app.graphics.savings.cached_silhouettes = False  # As if everything moved.
        ms = statistics.median(time_frames(app, 3, lambda frame: None)[WARM_UP:])
        rows.append(_Row(name, picture, truth, wrong, wrong.sum() / max(judged.sum(), 1), ms))
    return rows, traced_ms


def _difference(a: Pixels, b: Pixels) -> Pixels:
    difference: Pixels = np.abs(a.astype(int) - b).max(axis=2)
    return difference


def _sheet(rows: list[_Row], traced_ms: dict[bool, float]) -> Image.Image:
    height, width = rows[0].wrong.shape
    sheet = Image.new("RGB", (3 * (width + _GAP) + _GAP, len(rows) * (height + _CAPTION) + _GAP), "#16181d")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for line, row in enumerate(rows):
        sized = row.name in SIZED_PRESETS
        marked = np.where(row.wrong[..., None], (255, 30, 30), row.picture.mean(axis=2, keepdims=True) * 0.6)
        panels = (
            (f"{row.name}: {row.ms:.1f} ms", row.picture),
            (f"traced, {'soft' if sized else 'hard'}: {traced_ms[sized]:.0f} ms", row.truth),
            (f"{row.share:.2%} of lit pixels wrong", marked.astype(np.uint8)),
        )
        for column, (caption, pixels) in enumerate(panels):
            left, top = _GAP + column * (width + _GAP), line * (height + _CAPTION)
            pen.text((left, top + 6), caption, "white", font)
            sheet.paste(Image.fromarray(pixels), (left, top + _CAPTION))
    return sheet
