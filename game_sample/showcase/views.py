"""Pictures of the courtyard, drawn with no window."""

from collections.abc import Iterator
from pathlib import Path

from engine import App, Camera, Transform
from game_sample.art.shapes import Triple
from game_sample.quality import Quality
from game_sample.showcase.courtyard import build_courtyard

VIEWS: dict[str, tuple[Triple, Triple]] = {
    "hall": ((1.8, 2.4, 23.25), (-5, 1.55, 16.1)),
    "courtyard": ((7.7, 3.3, 5.2), (-2, 1.0, -0.25)),
    "stained-glass": ((0.6, 2.4, 2.4), (-7, 0.9, -0.6)),
    "grille": ((4.6, 2.4, 0.2), (1, 1, -7.5)),
    "lantern": ((3.6, 3.4, 7.8), (-1.2, 0.3, 4.2)),
}
"""Where the camera stands, and what it looks at. The first is the best."""


def _stage(app: App, quality: str) -> int:
    build_courtyard(app)
    Quality(app, quality).apply()
    app.run(seconds=1)
    return app.spawn(Camera(fov=53))


def _shoot(app: App, camera: int, view: str, path: Path) -> None:
    eye, target = VIEWS[view]
    app.add(camera, Transform(eye).looking_at(target))
    app.step(0)  # The air suits itself to where the camera is.
    app.screenshot(path)


def save_best_view(path: Path, size: tuple[int, int], quality: str = "high") -> None:
    with App(size=size, headless=True) as app:
        _shoot(app, _stage(app, quality), "hall", path)


def save_tour(folder: Path, size: tuple[int, int], quality: str = "high") -> Iterator[Path]:
    """Draw each view, and yield its file."""
    with App(size=size, headless=True) as app:
        camera = _stage(app, quality)
        folder.mkdir(exist_ok=True)
        for number, view in enumerate(VIEWS, 1):
            _shoot(app, camera, view, path := folder / f"{number}-{view}.png")
            yield path
