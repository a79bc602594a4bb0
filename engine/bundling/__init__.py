"""Tells PyInstaller about the parts of the engine that it cannot find by reading imports."""

from pathlib import Path

_ENGINE = Path(__file__).parent.parent
# A game needs neither the command line nor this package.
_LEFT_OUT = ("cli", "bundling")


def hook_folders() -> list[str]:
    """PyInstaller calls this through the `pyinstaller40` entry point."""
    return [str(Path(__file__).parent)]


def modules() -> list[str]:
    """All that a game may use. File readers are imported by name, when first needed."""
    paths = (path.relative_to(_ENGINE).with_suffix("").parts for path in _ENGINE.rglob("*.py"))
    names = (".".join(("engine", *parts)) for parts in paths if parts[0] not in _LEFT_OUT)
    return sorted(name.removesuffix(".__init__") for name in names)


def data_files() -> list[tuple[str, str]]:
    """Each folder of data, and its place in the bundle."""
    return [(str(_ENGINE / "shaders"), "engine/shaders")]
