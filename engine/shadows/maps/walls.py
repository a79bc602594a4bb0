"""Whether any caster could be a thin wall. If none could, shaders are spared `maps/walls.glsl`."""

from collections.abc import Callable

import numpy as np

from engine.geometry.mesh import Mesh
from engine.world.extraction import CUTOUT, DOUBLE_SIDED, POSED, TRANSLUCENT, Drawables

_THIN = 1 / 12
"""Of a caster's radius."""


def has_thin_casters(drawables: Drawables, is_known: Callable[[Mesh], bool]) -> bool:
    """The ground does not count: a flat slab with nothing beneath it. Nor does a mesh that is not yet known."""
    rows = drawables.caster_rows[drawables.flags[drawables.caster_rows] & (CUTOUT | TRANSLUCENT | POSED) == 0]
    numbers, which = np.unique(drawables.shadow_key[rows], return_inverse=True)
    if not len(rows) or not len(drawables.drawn_rows):
        return False
    meshes = [drawables.keys[number].mesh for number in numbers.tolist()]
    bounds, drawn = drawables.bounds[rows], drawables.bounds[drawables.drawn_rows]
    is_lowest = bounds.center[1] - bounds.half[1] <= (drawn.center[1] + drawn.half[1]).min()
    is_slab = np.array([len(mesh.triangles) <= 12 for mesh in meshes])[which] & (bounds.half[1] < _THIN * bounds.radius)
    is_seen_inside = drawables.flags[rows] & DOUBLE_SIDED != 0
    squashing = np.abs(np.linalg.det(drawables.world_from_mesh[rows])) / (drawables.stretch[rows] ** 2 + 1e-300)
    thickness = np.array([mesh.topology.thickness if is_known(mesh) else 1e30 for mesh in meshes])[which] * squashing
    thickness[is_seen_inside] = 0
    return bool(((thickness < _THIN * bounds.radius) & ~(is_slab & is_lowest)).any())
