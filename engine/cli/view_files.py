"""The viewer's files, which are loaded again when they change."""

from argparse import Namespace
from pathlib import Path

from engine import App, Camera
from engine.assets.files import Stamp, stamp
from engine.assets.reading import read
from engine.cli.staging import add_what_is_missing, load_files, model_box


class WatchedFiles:
    def __init__(self, app: App, options: Namespace) -> None:
        self._app, self._options = app, options
        self._complete(load_files(app, options))

    def _complete(self, roots: list[int]) -> None:
        self.box = model_box(self._app)
        """Around the models, without the ground that is added for them."""
        self._entities = roots + add_what_is_missing(self._app)
        descriptions = (read(path, self._options.root) for path in self._options.files)
        self._stamps: dict[Path, Stamp] = {path: then for one in descriptions for path, then in one.stamps.items()}

    def have_changed(self) -> bool:
        """Whether they, or the textures and buffers that they name, have been written since it was last asked."""
        before, self._stamps = self._stamps, {path: stamp(path) for path in self._stamps}
        return before != self._stamps

    def reload(self, eye: int) -> None:
        """A file that is broken, or still being written, raises and leaves the old one on show."""
        app = self._app
        roots = load_files(app, Namespace(**{**vars(self._options), "clip": None, "time": None}))
        for entity in self._entities:
            app.destroy(entity)
        lens = app.remove(eye, Camera)  # Or the files would seem to have a camera, and get no ground.
        try:
            self._complete(roots)
        finally:
            app.add(eye, lens)
