"""Redraws the sample's pictures for the docs."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from engine import App, FollowCamera, Model, Transform
from game_sample.game import Game
from game_sample.progress import Progress
from game_sample.quality import Sways
from game_sample.showcase.views import save_best_view

from .routes import WINNING, play

SCENES = {
    2: (4.2, 8.2, (13, 0, 16)),
    0: (13.6, 16.6, (18, 0, 11)),
    1: (35.4, 38, (17.5, 0, 7)),
}
"""By level: the seconds of its winning route to film, and where the camera looks. A still one keeps the file small."""
STEPS_A_SECOND, STEPS_A_FRAME = 30, 3


def record(folder: Path) -> None:
    save_best_view(folder / "courtyard.png", (1280, 720))
    frames = []
    with tempfile.TemporaryDirectory() as data, App(size=(640, 360), headless=True) as app:
        game = Game(app, Progress(Path(data)), "high")
        for number, scene in SCENES.items():
            game.play(number)
            frames += _in_one_palette(list(_film(app, game.heist, *scene)))
    duration = 1000 * STEPS_A_FRAME // STEPS_A_SECOND
    frames[0].save(folder / "game.gif", save_all=True, append_images=frames[1:], duration=duration, loop=0)


def _film(app, heist, start, end, focus):
    _, rig = next(app.each(FollowCamera))
    rig.target = app.spawn(Transform(focus))
    app.graphics.ambient_occlusion = None  # Its grain, and leaves that sway, would double the file.
    for _, model, _ in app.each(Model, Sways):
        model.material.shader = None
    shown = np.full((*app.size[::-1], 3), -255)
    for step, _ in enumerate(play(app, heist, WINNING[heist.level.key], 1 / STEPS_A_SECOND, limit=end)):
        if heist.seconds >= start and step % STEPS_A_FRAME == 0:
            # A pixel that has hardly changed is left as it was, and so costs nothing.
            pixels = app.screenshot()
            shown = np.where(abs(shown - pixels).max(axis=2, keepdims=True) > 7, pixels, shown)
            yield Image.fromarray(shown.astype(np.uint8))


def _in_one_palette(frames):
    """Colours that stay put from frame to frame neither flicker nor need storing again."""
    width, height = frames[0].size
    sheet = Image.new("RGB", (width, height * len(frames)))
    for number, frame in enumerate(frames):
        sheet.paste(frame, (0, number * height))
    palette = sheet.quantize(200, Image.Quantize.FASTOCTREE)
    return [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]
