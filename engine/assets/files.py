"""The one way that readers reach the disk, and the one way that they fail."""

import errno
import os
import stat
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeAlias

from engine.assets import limits
from engine.core.errors import GnomonError, LoadError

PathLike: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[float, str], None]
"""Told the share of the work that is done, from 0 to 1, and what is being done."""
Stamp: TypeAlias = tuple[int, int, int] | None


class Fault(Exception):
    """What is wrong with a file, and perhaps the cure. `reporting` adds the file's name."""

    def __init__(self, cause: str, cure: str = "export it again") -> None:
        super().__init__(cause)
        self.cause, self.cure = cause, cure


class Unreachable(Fault):
    """A file that is not there, or that the model may not read. A model can do without its textures."""


def one_line(text: str) -> str:
    """Names from a file can hold line breaks and terminal codes."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


@contextmanager
def reporting(path: PathLike) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise LoadError(one_line(f"{os.fspath(path)}: {fault.cause[:400]}: {fault.cure}")) from None
    except MemoryError:
        cure = "close other programs, or make it smaller"
        raise LoadError(one_line(f"{os.fspath(path)}: there is not enough memory to read it: {cure}")) from None


def stamp(path: Path) -> Stamp:
    """Differs once the file has been written, made or removed."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def read_bytes(path: Path, called: str = "it") -> bytes:
    try:
        status = path.stat()  # From Python 3.14, `exists` denies a file in a folder that may not be read.
        if not stat.S_ISREG(status.st_mode):
            raise Unreachable(f"{called} is not a file", "check the name and the folder")
        if status.st_size > limits.FILE_BYTES:
            raise Fault(f"{called} is over the limit of {limits.FILE_BYTES >> 30} GiB", "split it up")
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        raise Unreachable(f"{called} does not exist", "check the name and the folder") from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise Unreachable(f"{called} cannot be read ({reason})", "check its name and permissions") from None


def write_atomically(path: PathLike, data: bytes) -> None:
    """Whatever goes wrong, the file holds either all of its old bytes or all of the new."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        mode = stat.S_IMODE(target.stat().st_mode) if target.is_file() else None
        if mode is not None and not (mode & 0o222 and os.access(target, os.W_OK)):  # Renaming would not ask.
            raise PermissionError(errno.EACCES, "it is read-only")
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if mode is not None:
                with suppress(OSError):  # Not every disk keeps permissions.
                    draft.chmod(mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        cure = "check that its folder exists and has room, and that both can be written"
        raise GnomonError(one_line(f"{os.fspath(path)}: it cannot be written ({error.strerror}): {cure}")) from None


def _folded(name: str) -> str:
    """macOS stores an accent apart from its letter."""
    return unicodedata.normalize("NFD", name).casefold()


class Source:
    """A model's file and the files beside it, with a record of what reading them has cost and found."""

    def __init__(self, path: Path, root: Path | None = None, progress: Progress | None = None) -> None:
        self.path = path
        self._folder = path.parent.resolve()
        self._roots = [self._folder, *([root.resolve()] if root else [])]
        self.progress: Progress = progress or (lambda share, doing: None)
        self.stamps: dict[Path, Stamp] = {}
        self.warnings: list[str] = []
        self.file_bytes = self.image_bytes = self.array_bytes = 0

    def read(self) -> bytes:
        """The model's own file."""
        self.stamps[self.path.absolute()] = stamp(self.path)
        if not (data := read_bytes(self.path)):
            raise Fault("it is empty")
        self.file_bytes += len(data)
        return data

    def beside(self, name: str) -> bytes:
        """A file that the model names, as Windows would find it: with either slash, and in any case."""
        relative = Path(name.replace("\\", "/"))
        try:
            # A path from its author's machine means nothing here, but the file often travels beside the model.
            places = [place for tried in (relative, Path(relative.name)) if (place := self._locate(tried))]
            self.stamps.update({place: stamp(place) for place in places})
            found = next((place for place in places if place.is_file()), None)
        except (OSError, ValueError, RuntimeError):
            raise Unreachable(f"{name!r:.100} is not a usable file name") from None
        if found:
            data = read_bytes(found, repr(name))
            self.file_bytes += len(data)
            return data
        if len(places) < 2:
            raise Unreachable(f"{name!r} is outside the model's folder", "pass a root that holds both, or move it in")
        raise Unreachable(f"{name!r} is missing", "put it beside the model")

    def _locate(self, relative: Path) -> Path | None:
        """None if it lies outside. That is decided before the disk is asked, as a path can name a network share."""
        path = Path(os.path.normpath(self._folder / relative))
        top = next((root for root in self._roots if path.is_relative_to(root)), None)
        if top is None:
            return None
        for part in path.relative_to(top).parts:
            alike = () if (top / part).exists() or not top.is_dir() else sorted(top.iterdir())
            top = next((entry for entry in alike if _folded(entry.name) == _folded(part)), top / part)
        return top if any(top.resolve().is_relative_to(root) for root in self._roots) else None

    def spend(self, size: int) -> None:
        """Call before making `size` bytes of meshes or keys."""
        self.array_bytes += size
        if self.array_bytes > limits.FREE_BYTES + limits.EXPANSION * self.file_bytes:
            raise Fault(f"it unpacks to more than the limit of {limits.EXPANSION} times its own size")
        self._check_total()

    def spend_on_image(self, size: int) -> None:
        """A blank image rightly unpacks to thousands of times its size."""
        self.image_bytes += size
        self._check_total()

    def _check_total(self) -> None:
        if self.array_bytes + self.image_bytes > limits.DECODED_BYTES:
            raise Fault(f"it unpacks to more than the limit of {limits.DECODED_BYTES >> 30} GiB", "split it up")

    def warn(self, message: str) -> None:
        if (line := one_line(message)) not in self.warnings:
            self.warnings.append(line)
