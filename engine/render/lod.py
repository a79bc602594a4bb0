"""Chooses the level of detail that each dense mesh is drawn or casts from."""

from collections.abc import Callable, Iterator

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, groups
from engine.geometry.bounds import Bounds
from engine.geometry.lod import Lod
from engine.geometry.mesh import Mesh
from engine.render.frame import Frame
from engine.render.studies import may_use_lods
from engine.world.draw_keys import DrawKey
from engine.world.extraction import DOUBLE_SIDED


def lods_of(frame: Frame, key: DrawKey) -> list[Lod]:
    """Those that it can use in this frame."""
    studies = frame.meshes.studies
    if not (studies.lod_version and frame.graphics.savings.detail_levels and may_use_lods(key)):
        return []
    study = studies.done.get(key.mesh)
    return (study and study.lods) or []


def levels_within(frame: Frame, key: DrawKey, rows: Ints, tolerance: Floats, drawn: bool = False) -> Ints:
    """For each row, the coarsest level that is within its `tolerance` in the world. Level 0 is the mesh itself.

    For one that is to be `drawn`, that is the size of a pixel.
    """
    allowed = tolerance / (frame.drawables.stretch.take(rows) + 1e-30)
    if not key.mesh.topology.solid:  # Levels lie to one side of each other, so they would shadow a back that is seen.
        allowed[frame.drawables.flags[rows] & DOUBLE_SIDED != 0] = -1
    return np.array([lod.least_pixel if drawn else lod.error for lod in lods_of(frame, key)]).searchsorted(allowed)


def choose_levels(
    frame: Frame,
    rows: Ints,
    numbers: Ints,
    with_lods: Bools,
    tolerance: Callable[[Bounds], Floats],
    drawn: bool = False,
) -> Ints:
    """The same for rows of any keys, which have those `numbers`. `with_lods` says by key which have levels."""
    drawables, levels, dense = frame.drawables, np.zeros(len(rows), np.intp), with_lods.take(numbers).nonzero()[0]
    allowed = tolerance(drawables.bounds[rows.take(dense)])
    for number, places in groups(numbers.take(dense), np.arange(len(dense))):
        own = dense.take(places)
        levels[own] = levels_within(frame, drawables.keys[number], rows.take(own), allowed.take(places), drawn)
    return levels


def by_lod(frame: Frame, key: DrawKey, rows: Ints, tolerance: Floats) -> Iterator[tuple[Mesh, Ints]]:
    """Each mesh to cast with, and its places in `rows`."""
    meshes = key.mesh, *(lod.mesh for lod in lods_of(frame, key))
    for level, places in groups(levels_within(frame, key, rows, tolerance), np.arange(len(rows))):
        yield meshes[level], places
