"""What the commands write: pictures, and news of slow work."""

import io
import sys
import time
from pathlib import Path

from PIL import Image

from engine.assets.files import write_atomically
from engine.core.errors import UsageError

_PATIENCE = 2.0


def check_picture_path(path: Path) -> str:
    """The format that `path` asks for. Call it before slow work, so that a mistake costs nothing."""
    kind = Image.registered_extensions().get(path.suffix.lower())
    if kind not in Image.SAVE:
        raise UsageError(f"cannot write {path}: end its name in .png or .jpg")
    if not path.absolute().parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}, so make it first")
    return str(kind)


def save_picture(picture: Image.Image, path: Path) -> None:
    """A file that is already there is kept unless the new one is complete."""
    encoded = io.BytesIO()
    try:
        picture.save(encoded, check_picture_path(path))
        write_atomically(path, encoded.getvalue())
    except OSError as error:
        raise UsageError(f"cannot write {path} ({error.strerror or error}): choose another file") from None


class Progress:
    """Says what is being done, once the work has gone on for long enough to wonder."""

    def __init__(self, subject: object) -> None:
        self._subject, self._next = subject, time.monotonic() + _PATIENCE

    def __call__(self, share: float, doing: str) -> None:
        if time.monotonic() >= self._next:
            print(f"{self._subject}: {share:.0%}, {doing}", file=sys.stderr, flush=True)
            self._next = time.monotonic() + _PATIENCE / 2
