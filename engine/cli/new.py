"""`gnomon new`: writes a small game to start from."""

import json
import re
import shlex
import subprocess
import sys
from argparse import Namespace
from importlib import metadata, resources
from pathlib import Path
from string import Template

from engine.cli.arguments import DISTRIBUTION
from engine.core.errors import UsageError

_FILES = ("game.py", "test_game.py", "pyproject.toml", "README.md")


def run(options: Namespace) -> None:
    create(options.folder)
    print(f"Wrote a game to {options.folder}. To play it, and then test it:\n")
    print(f"  cd {_quoted(str(options.folder))}\n  python game.py\n  pip install pytest\n  pytest")


def _quoted(word: str) -> str:
    """Windows' command prompt knows only double quotes."""
    return subprocess.list2cmdline([word]) if sys.platform == "win32" else shlex.quote(word)


def create(folder: Path) -> None:
    """Write the game into `folder`, which is made if need be. If any of its files is there already, none is written."""
    if taken := [name for name in _FILES if (folder / name).is_symlink() or (folder / name).exists()]:
        raise UsageError(f"{folder / taken[0]} is already there, and nothing is overwritten: choose another name")
    title = " ".join(re.sub(r"[_-]", " ", folder.resolve().name).split()).title() or "Game"
    values = {
        "title": title,
        "quoted_title": json.dumps(title, ensure_ascii=False),
        "project": re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-") or "game",
        "dependencies": json.dumps(_dependencies()),
    }
    templates = resources.files("engine.cli") / "templates"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in _FILES:
            text = Template((templates / f"{name}.template").read_text("utf-8")).substitute(values)
            with (folder / name).open("x", encoding="utf-8") as file:
                file.write(text)
    except OSError as error:
        raise UsageError(f"cannot write the game to {folder}: {error.strerror}") from None


def _dependencies() -> list[str]:
    """The engine, from where it was installed. It is on no index, so its bare name might fetch a stranger's package."""
    try:
        origin = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return []
    if control := origin.get("vcs_info"):
        return [f"{DISTRIBUTION} @ {control['vcs']}+{origin['url']}@{control['commit_id']}"]
    return [f"{DISTRIBUTION} @ {origin['url']}"] if origin else []
