"""`gnomon render`."""

from argparse import Namespace

from PIL import Image

from engine import App
from engine.cli.output import Progress, check_picture_path, save_picture
from engine.cli.staging import stage


def run(options: Namespace) -> None:
    check_picture_path(options.output)
    with App(size=options.size, headless=True) as app:
        stage(app, options)
        app.renderer.progress = Progress(options.output)
        save_picture(Image.fromarray(app.screenshot()), options.output)
