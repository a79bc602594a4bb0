"""The viewer's files, which are loaded again when they change."""

from argparse import Namespace
from pathlib import Path

from engine import App, Camera
from engine.assets.files import Stamp, stamp
from engine.assets.reading import read
from engine.cli.output import Progress
from engine.cli.staging import add_what_is_missing, load_files, model_box


class WatchedFiles:
    def __init__(self, app: App, options: Namespace) -> None:
        self._app, self._options = app, options
        self._complete(self._load(options))

    def _load(self, options: Namespace) -> list[int]:
        """The stamps are taken first, so that a file that is written while it loads is loaded again."""
        descriptions = [read(path, options.root, Progress(path)) for path in options.files]
        self._stamps: dict[Path, Stamp] = {path: then for one in descriptions for path, then in one.stamps.items()}
        return load_files(self._app, options)

    def _complete(self, roots: list[int]) -> None:
        self.box = model_box(self._app)
        """Around the models, without the ground that is added for them."""
        self._entities = roots + add_what_is_missing(self._app, self.box)

    def have_changed(self) -> bool:
        """Whether they, or the textures and buffers that they name, have been written since it was last asked."""
        before, self._stamps = self._stamps, {path: stamp(path) for path in self._stamps}
        return before != self._stamps

    def reload(self, eye: int) -> None:
        """A file that is broken, or still being written, raises and leaves the old one on show."""
        app = self._app
        roots = self._load(Namespace(**{**vars(self._options), "clip": None, "time": None}))
        for entity in self._entities:
            app.destroy(entity)
        lens = app.remove(eye, Camera)  # Or the files would seem to have a camera, and get no ground.
        try:
            self._complete(roots)
        finally:
            app.add(eye, lens)
