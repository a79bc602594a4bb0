"""Spawns a file into a world."""

import gc
import inspect
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.assets.files import Fault, PathLike, Progress, one_line, reporting
from engine.assets.reading import read
from engine.core.errors import GnomonWarning, UsageError
from engine.levels.exposure import light_scale
from engine.levels.spawning import Spawner
from engine.world.world import World


def load(
    world: World,
    path: PathLike,
    *,
    root: PathLike | None = None,
    physical_lights: bool = False,
    progress: Progress | None = None,
) -> int:
    """Spawn a glTF, GLB, OBJ, STL or PLY file under one new entity, and return that entity.

    Args:
        world: where to spawn it. If loading fails, the world is left as it was.
        path: the file. Loading it again shares its meshes, images and clips.
        root: a folder that it may read from, besides its own.
        physical_lights: keep its lux and candela, instead of scaling its lights to suit the default exposure.
        progress: called now and then with the share that is done and what is being done.
    """
    report = progress or (lambda share, doing: None)
    with _collector_paused():
        description = read(path, root, progress)
        scale = 1.0 if physical_lights or description.saved else light_scale(description)
        spawner = Spawner(world, description, scale)
        try:
            with reporting(path):
                try:
                    entity = spawner.spawn(Path(path).name, report)
                except UsageError as error:
                    raise Fault(str(error)) from None
            for message in (*description.warnings, *spawner.warnings):
                warn(f"{os.fspath(path)}: {message}")
            report(1.0, "done")
        except BaseException:  # Ctrl-C too, and warnings that were made errors.
            spawner.undo()
            raise
    return entity


def load_level(path: PathLike, *, root: PathLike | None = None, physical_lights: bool = False) -> int:
    """`App.load`, for a program with no `App`: it spawns the file into the current esper world."""
    return load(World.current(), path, root=root, physical_lights=physical_lights)


def warn(message: str) -> None:
    """Warn at the line of the game that called the engine."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("engine."):
        frame, level = frame.f_back, level + 1
    warnings.warn(one_line(message), GnomonWarning, stacklevel=level)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A level is a great many small objects and no garbage, which Python's collector would search again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
