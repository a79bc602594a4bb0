"""The manual's code runs as written, its links lead somewhere, and its reference is the code's."""

import re
import runpy
from pathlib import Path

import esper
import numpy as np
import pytest
from PIL import Image
from scenery import window_pixels

from engine import App

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_of(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture
def screenshot(tmp_path, monkeypatch, own_world):
    """Where `app.run()`, or `pyglet.app.run()`, leaves its picture, in an empty folder."""
    import pyglet.app

    def draw_once():
        (window,) = set(pyglet.app.windows) - older_windows
        window.switch_to()
        pyglet.event.EventDispatcher.dispatch_event(window, "on_draw")
        Image.fromarray(window_pixels(window)).save("shot.png")
        window.close()
        pyglet.clock.unschedule(esper.process)

    older_windows = set(pyglet.app.windows)
    monkeypatch.setattr(pyglet.app, "run", draw_once)
    monkeypatch.setattr(App.__init__, "__defaults__", ("Gnomon", (640, 360), False))  # A quarter of the pixels.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GNOMON_FRAMES", "5")
    monkeypatch.setenv("GNOMON_SCREENSHOT", str(tmp_path / "shot.png"))
    return tmp_path / "shot.png"


def shows_a_scene(path):
    return np.array(Image.open(path)).std(axis=(0, 1)).min() > 5


@pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page)], ids=lambda page: page.name)
def test_a_page_s_code_runs_in_order(page, screenshot):
    names = {"__name__": "__main__"}
    for block in blocks_of(page):
        exec(compile(block, str(page), "exec"), names)
    assert screenshot.exists() == any("app.run()" in block for block in blocks_of(page))
    assert not screenshot.exists() or shows_a_scene(screenshot)


@pytest.mark.parametrize("example", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.name)
def test_an_example_runs_and_draws(example, screenshot):
    runpy.run_path(str(example), run_name="__main__")
    assert shows_a_scene(screenshot)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in re.findall(r"\]\((?!http)([^)#]*)(#([^)]*))?\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_api_reference_is_up_to_date():
    written = runpy.run_path(str(ROOT / "docs" / "api_reference.py"))["api_reference"]()
    assert (ROOT / "docs" / "api.md").read_text(encoding="utf-8") == written, "run: python docs/redraw.py api"
