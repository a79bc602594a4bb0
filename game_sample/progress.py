"""What is remembered from one run to the next."""

import itertools
import json
import math
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from engine import CONTROLS
from game_sample.controls import BINDINGS
from game_sample.quality import CHOICES

VERSION = 2


@dataclass(frozen=True)
class Record:
    """The best that has been done in a level."""

    seconds: float
    unseen: bool


def default_folder() -> Path:
    return Path(os.environ.get("GNOMON_SAMPLE_DATA") or user_data_path("gnomon-sample", appauthor=False))


class Progress:
    """Reads its file at once. Trouble with the file never stops the game: it is told in `notice`."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "progress.json"
        self.quality, self.volume, self.music = "auto", 1.0, 1.0
        self.bindings: dict[str, tuple[str, ...]] = {}
        """Of the actions that the player has changed."""
        self.records: dict[str, Record] = {}
        self.notice = ""
        self._may_write = True
        try:
            self._load()
        except OSError as error:
            self._stop_saving(f"cannot be read ({error.strerror})")

    def record_win(self, level: str, seconds: float, unseen: bool) -> None:
        best = self.records.get(level, Record(math.inf, False))
        self.records[level] = Record(min(round(seconds, 1), best.seconds), unseen or best.unseen)
        self.save()

    def save(self) -> None:
        """Write beside the file and then rename, so that a crash leaves the old one whole."""
        if not self._may_write:
            return
        levels = {name: asdict(record) for name, record in self.records.items()}
        options = {"quality": self.quality, "volume": self.volume, "music": self.music, "bindings": self.bindings}
        saved = {"version": VERSION, **options, "levels": levels}
        draft = self.path.with_suffix(f".{os.getpid()}.tmp")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            try:
                with draft.open("w", encoding="utf-8") as file:
                    json.dump(saved, file, indent=2)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(self.path)
                self.notice = ""
            finally:
                draft.unlink(missing_ok=True)
        except OSError as error:
            self.notice = f"Progress could not be saved to {self.path} ({error.strerror})."

    def _load(self) -> None:
        try:
            saved = json.loads(self.path.read_bytes())
            if saved["version"] > VERSION:
                self._stop_saving("is from a newer version of the game")
            else:
                self._take(_upgraded(saved))
        except (FileNotFoundError, NotADirectoryError):
            return
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            names = (self.path.with_name(f"progress.damaged-{number}.json") for number in itertools.count(1))
            aside = self.path.rename(next(name for name in names if not name.exists()))
            self.notice = f"Your progress file was damaged, and has been kept as {aside}."

    def _take(self, saved: Any) -> None:
        """All of it, or none."""
        records = {name: Record(**fields) for name, fields in saved["levels"].items()}
        bindings = {action: tuple(controls) for action, controls in saved["bindings"].items()}
        is_sound = (
            saved["quality"] in CHOICES
            and all(0 <= saved[name] <= 1 for name in ("volume", "music"))
            and all(0 <= record.seconds < 1e9 and isinstance(record.unseen, bool) for record in records.values())
            and all(action in BINDINGS and its and set(its) <= set(CONTROLS) for action, its in bindings.items())
        )
        if not is_sound:
            raise ValueError("a saved value is out of range")
        self.quality, self.volume, self.music = saved["quality"], float(saved["volume"]), float(saved["music"])
        self.records, self.bindings = records, bindings

    def _stop_saving(self, reason: str) -> None:
        self._may_write = False
        self.notice = f"{self.path} {reason}, so it is left alone and progress will not be saved."


def _upgraded(saved: Any) -> Any:
    """Version 1 had no volume or bindings, and its music was on or off."""
    if saved["version"] == 1:
        return saved | {"volume": 1.0, "music": {True: 1.0, False: 0.0}[saved["music"]], "bindings": {}}
    return saved
