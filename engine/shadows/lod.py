"""Chooses the level of detail that each dense caster's shadow is drawn from."""

from collections.abc import Callable, Iterator

import numpy as np

from engine.geometry.arrays import Floats, Ints, groups
from engine.geometry.lod import Lod
from engine.geometry.mesh import Mesh
from engine.render.frame import Frame
from engine.render.studies import may_use_lods
from engine.world.draw_keys import DrawKey
from engine.world.extraction import DOUBLE_SIDED


def lods_of(frame: Frame, key: DrawKey) -> list[Lod]:
    """Those that it can cast from in this frame."""
    study = may_use_lods(key) and frame.graphics.savings.detail_levels and frame.meshes.studies.done.get(key.mesh)
    return (study and study.lods) or []


def by_lod(
    frame: Frame, key: DrawKey, rows: Ints, tolerance: Callable[[], Floats]
) -> Iterator[tuple[Mesh, Ints | slice]]:
    """Each mesh to cast with, and its places in `rows`: the coarsest that is within each row's world `tolerance`."""
    if not (lods := lods_of(frame, key)):
        yield key.mesh, slice(None)
        return
    allowed = tolerance() / (frame.drawables.stretch.take(rows) + 1e-30)
    if not key.mesh.topology.solid:  # A level lies behind the surface, so it would shadow a back that can be seen.
        allowed[frame.drawables.flags[rows] & DOUBLE_SIDED != 0] = -1
    chosen = np.array([lod.error for lod in lods]).searchsorted(allowed)
    for number, places in groups(chosen, np.arange(len(rows))):
        yield lods[number - 1].mesh if number else key.mesh, places
