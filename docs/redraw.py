"""Redraws every picture in docs/images and rewrites docs/api.md: `python docs/redraw.py`."""

import os
import re
import runpy
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from api_reference import api_reference
from PIL import Image, ImageDraw, ImageFont

from engine import App, Camera, LightSource, Material, Mesh, Model, ProxyMesh, ShadowCaster, ShadowVolumes, Transform
from engine.cli import main as gnomon

DOCS = Path(__file__).resolve().parent
IMAGES = DOCS / "images"
TILE = (480, 270)


def sheet(name, tiles, columns):
    """One picture of captioned tiles."""
    rows = -(-len(tiles) // columns)
    picture = Image.new("RGB", (columns * TILE[0], rows * TILE[1]))
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(17)
    for place, (caption, tile) in enumerate(tiles.items()):
        left, top = place % columns * TILE[0], place // columns * TILE[1]
        picture.paste(tile.resize(TILE, Image.Resampling.LANCZOS), (left, top))
        pen.text((left + 8, top + 5), caption, "white", font, stroke_width=2, stroke_fill="black")
    picture.save(IMAGES / f"{name}.jpg", quality=90)


def picture_of(run):
    """What a program shows after half a second."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(GNOMON_FRAMES="30", GNOMON_SCREENSHOT="shot.png")
        run()
        del os.environ["GNOMON_FRAMES"], os.environ["GNOMON_SCREENSHOT"]
        return Image.open("shot.png").copy()


def examples():
    for path in sorted((DOCS.parent / "examples").glob("*.py")):
        if any(f"images/{path.stem}.jpg" in page.read_text(encoding="utf-8") for page in DOCS.glob("*.md")):
            picture = picture_of(lambda path=path: runpy.run_path(str(path), run_name="__main__"))
            picture.resize((640, 360), Image.Resampling.LANCZOS).save(IMAGES / f"{path.stem}.jpg", quality=90)


def tutorial():
    blocks = re.findall(r"^```python\n(.*?)^```", (DOCS / "tutorial.md").read_text(encoding="utf-8"), re.M | re.S)
    picture_of(lambda: exec("\n".join(blocks), {"__name__": "__main__"})).save(IMAGES / "tutorial.png")


def yard(app):
    """Returns the lamp."""
    app.spawn(Transform((0, 4.5, 6)).looking_at((0, 0.5, 0.7)), Camera())
    app.spawn(Model(Mesh.plane(60), Material("#e8dcc4")))
    app.spawn(Transform((-2, 1.2, 0)), Model(Mesh.box((0.6, 2.4, 0.6)), Material("#d9734e")), ShadowCaster())
    app.spawn(Transform((0.2, 1.9, -1), (40, 0, 20)), Model(Mesh.torus(), Material("#4e8fd9")), ShadowCaster())
    ball = Model(Mesh.sphere(0.7), Material("#e0b84c"))
    app.spawn(Transform((1, 0.9, 0.4)), ball, ShadowCaster(), ProxyMesh.simplified(80))
    app.spawn(Transform((-1, 6, -4)), lamp := LightSource.point(intensity=150, range=25, shadows=ShadowVolumes()))
    return lamp


def views():
    with App(size=(720, 405), headless=True) as app:
        yard(app)
        lamp, _ = next(app.each(LightSource))
        app.spawn(Transform().looking_at((2, -1, -1)), LightSource.sun(intensity=0.6))
        tiles = {}
        for view in (
            "volumes",
            "silhouettes",
            "stencil",
            "overdraw",
            "cascades",
            "atlas",
            "proxies",
            "visibility",
            "ao",
        ):
            app.graphics.view, app.graphics.view_light = view, None if view == "cascades" else lamp
            tiles[view] = Image.fromarray(app.screenshot())
    sheet("views", tiles, 3)


def counting():
    tiles = {}
    with App(size=(720, 405), headless=True) as app:
        lamp = yard(app)
        for method in ("auto", "xor"):
            lamp.shadows = ShadowVolumes(counting=method)
            tiles[f"{method}: shadows overlap"] = Image.fromarray(app.screenshot())
        app.spawn(Transform((-0.1, 4.65, 5)), Model(Mesh.sphere(0.15), visible=False), ShadowCaster(when_hidden=True))
        for method in ("auto", "zpass"):
            lamp.shadows = ShadowVolumes(counting=method)
            tiles[f"{method}: the eye is in a shadow"] = Image.fromarray(app.screenshot())
    sheet("counting", tiles, 2)


def comparison():
    with tempfile.TemporaryDirectory() as folder, App(headless=True) as app:
        yard(app).source_radius = 0.4
        app.save(level := Path(folder) / "yard.glb")
        gnomon(["compare", str(level), "--size", "320x180", "-o", str(IMAGES / "comparison.jpg")])


def sample():
    sys.path.insert(0, str(DOCS.parent))
    from tests.sample.pictures import record

    record(IMAGES)


def api():
    (DOCS / "api.md").write_text(api_reference(), encoding="utf-8")


if __name__ == "__main__":
    for part in (api, examples, tutorial, views, counting, comparison, sample):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            print(part.__name__, flush=True)
            part()
