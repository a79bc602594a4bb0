"""Chooses how finely each dense caster's shadow is drawn."""

from collections.abc import Callable, Iterator

import numpy as np

from engine.geometry.arrays import Floats, Ints, groups
from engine.geometry.lod import DENSE, detail_levels
from engine.geometry.mesh import Mesh
from engine.render.frame import Frame
from engine.world.draw_keys import Look
from engine.world.extraction import DOUBLE_SIDED


def has_levels(frame: Frame, look: Look) -> bool:
    plain = look.alpha == "opaque" and not (look.transmits or look.posed or look.proxied)
    return len(look.mesh.triangles) > DENSE and plain and frame.graphics.savings.detail_levels


def by_detail(
    frame: Frame, look: Look, rows: Ints, tolerance: Callable[[], Floats]
) -> Iterator[tuple[Mesh, Ints | slice]]:
    """Each mesh to cast with, and its places in `rows`: the coarsest that is within each row's world `tolerance`."""
    if not has_levels(frame, look):
        yield look.mesh, slice(None)
        return
    levels = detail_levels(look.mesh)
    allowed = tolerance() / (frame.drawables.stretch.take(rows) + 1e-30)
    if not look.mesh.topology.solid:  # A level lies behind the surface, so it would shadow a back that can be seen.
        allowed[frame.drawables.flags[rows] & DOUBLE_SIDED != 0] = -1
    chosen = np.array([level.error for level in levels]).searchsorted(allowed)
    for number, places in groups(chosen, np.arange(len(rows))):
        yield levels[number - 1].mesh if number else look.mesh, places
