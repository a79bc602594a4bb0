"""Whether any caster could be a thin wall. If none could, shaders are spared `maps/walls.glsl`."""

import numpy as np

from engine.geometry.arrays import Bools, Ints, columns_of, determinants
from engine.render.frame import Frame
from engine.world.extraction import CUTOUT, DOUBLE_SIDED, POSED, TRANSLUCENT, Drawables
from engine.world.mobility import Mobility

_THIN = 1 / 12
"""Of a caster's radius."""


class ThinCasters:
    """Looks at each caster as it arrives or changes. The ground does not count: a flat slab with nothing beneath it."""

    def __init__(self) -> None:
        self._found = False
        self._key: object = None
        self._revision = self._known_meshes = -1
        self._ground: Ints = np.zeros(0, np.intp)

    def are_there(self, frame: Frame, mobility: Mobility) -> bool:
        """Once there has been one it stays true, so that shaders are not compiled back and forth."""
        drawables, known_meshes = frame.drawables, frame.meshes.studies.version
        if self._found or (key := (drawables.structure, mobility.version, known_meshes)) == self._key:
            return self._found
        is_new = drawables.changed_at > (self._revision if known_meshes == self._known_meshes else -1)
        is_new[self._ground] = True
        self._key, self._revision, self._known_meshes = key, drawables.revision, known_meshes
        rows = drawables.caster_rows[is_new.take(drawables.caster_rows)]
        rows = rows[drawables.flags.take(rows) & (CUTOUT | TRANSLUCENT | POSED) == 0]
        is_thin, is_slab = _shapes(frame, rows)
        self._ground = rows[is_thin & is_slab]
        self._found = bool((is_thin > is_slab).any()) or not _are_lowest(drawables, self._ground)
        return self._found


def _shapes(frame: Frame, rows: Ints) -> tuple[Bools, Bools]:
    """Which are thin, and which are level slabs. A mesh that is not yet known counts as thick."""
    drawables, knows = frame.drawables, frame.meshes.studies.knows
    numbers, which = np.unique(drawables.shadow_key.take(rows), return_inverse=True)
    meshes = [drawables.keys[number].mesh for number in numbers.tolist()]
    volumes = np.abs(determinants(columns_of(drawables.world_from_mesh.take(rows, axis=0))[:, :3]))
    thickness = np.array([mesh.topology.thickness if knows(mesh) else 1e30 for mesh in meshes])[which]
    thickness *= volumes / (drawables.stretch.take(rows) ** 2 + 1e-300)
    thickness[drawables.flags.take(rows) & DOUBLE_SIDED != 0] = 0  # Its inside can be seen.
    bounds, is_plain = drawables.bounds[rows], np.array([len(mesh.triangles) <= 12 for mesh in meshes], bool)[which]
    return thickness < _THIN * bounds.radius, is_plain & (bounds.half[1] < _THIN * bounds.radius)


def _are_lowest(drawables: Drawables, rows: Ints) -> bool:
    own, drawn = drawables.bounds[rows], drawables.bounds_of(drawables.drawn_rows)
    return bool(
        (own.center[1] - own.half[1]).max(initial=-np.inf) <= (drawn.center[1] + drawn.half[1]).min(initial=np.inf)
    )
