"""Works out what shadows and levels of detail need to know of large meshes, without holding up a frame.

A mesh that is there when a scene starts is studied then. A later one is studied on a thread once it has lasted a while,
so that one which is made anew each frame never is. Until then it casts in full, from both sides.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple
from weakref import WeakKeyDictionary

from engine.geometry.arrays import Floats
from engine.geometry.lod import DENSE, Lod, levels_of_detail
from engine.geometry.mesh import Mesh
from engine.geometry.shading import packed_lean
from engine.world.draw_keys import DrawKey
from engine.world.mobility import SETTLING_FRAMES

SMALL_MESH = 300
"""Meshes of no more triangles take so little study that it is done when it is needed."""


class Study(NamedTuple):
    lean: Floats | None
    lods: list[Lod] | None
    """None if nothing has asked for them."""


def may_use_lods(key: DrawKey) -> bool:
    return len(key.mesh.triangles) > DENSE and not (key.has_holes or key.transparent or key.deformed or key.proxied)


def _study(mesh: Mesh, with_lods: bool) -> Study:
    _ = mesh.topology.thickness  # The mesh keeps it.
    return Study(None if mesh.normals is None else packed_lean(mesh), levels_of_detail(mesh) if with_lods else None)


class Studies:
    def __init__(self) -> None:
        self.done: WeakKeyDictionary[Mesh, Study] = WeakKeyDictionary()
        self.version = 0
        """Counts those that have been finished."""
        self.lod_version = 0
        """The same, for those with levels of detail."""
        self._waiting: dict[Mesh, tuple[bool, int]] = {}
        """Whether each needs levels of detail, and the frame in which it came."""
        self._running: dict[Mesh, Future[Study]] = {}
        self._thread = ThreadPoolExecutor(1, "gnomon-meshes")

    def knows(self, mesh: Mesh) -> bool:
        """Whether its topology can be had at once."""
        return len(mesh.triangles) <= SMALL_MESH or mesh in self.done

    def follow(self, keys: Iterable[DrawKey], frame: int, wants_lods: bool) -> None:
        """Give it the keys of all that casts or is dense, whenever those change."""
        old, self._waiting = self._waiting, {}
        for key in keys:
            if len((mesh := key.mesh).triangles) > SMALL_MESH:
                with_lods = wants_lods and (may_use_lods(key) or self._waiting.get(mesh, (False,))[0])
                study = self.done.get(mesh)
                if not study or (with_lods and study.lods is None):
                    self._waiting[mesh] = with_lods, old.get(mesh, (0, frame))[1]

    def advance(self, frame: int, wait: bool, progress: Callable[[float, str], None]) -> list[Mesh]:
        """Returns the meshes whose studies have just been finished."""
        for mesh, (with_lods, since) in self._waiting.items():
            if mesh not in self._running and (wait or frame - since >= SETTLING_FRAMES):
                self._running[mesh] = self._thread.submit(_study, mesh, with_lods)
        finished = [mesh for mesh, running in self._running.items() if wait or running.done()]
        for place, mesh in enumerate(finished):
            if wait:
                progress(place / len(finished), "preparing meshes")
            self._waiting.pop(mesh, None)
            lean, lods = self.done[mesh] = self._running.pop(mesh).result()
            self.done |= {lod.drawn: Study(None if lean is None else lean[lod.sources], []) for lod in lods or ()}
            self.version += 1
            self.lod_version += bool(lods)
        return finished

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
