"""A caster's style, which says in one integer how its volume is extruded, capped and counted.

It is the bits below; then the level of detail that the caster casts from; and then the number of its draw key.
"""

from typing import Any

from engine.geometry.lod import LEVEL_BITS

ZFAIL = 1
CAPPED = 2
FROM_FAR_SIDE, FROM_NEAR_SIDE = 4, 8  # Only those triangles of a solid cast.
BENT = 16  # Its vertices are read from `PosedVertices`.
BY_PROXY = 32
UNSEEN = 64  # The camera does not draw the surface that casts, so that hides no cap.
MESH_SHIFT, KEY_SHIFT = 7, 7 + LEVEL_BITS

FAR_SIDE, BOTH_SIDES, NEAR_SIDE = -1, 0, 1
"""Which of a caster's triangles cast, as the light sees them."""


def side_of(style: Any) -> Any:
    """Of one, or of an array."""
    return NEAR_SIDE * (style & FROM_NEAR_SIDE != 0) + FAR_SIDE * (style & FROM_FAR_SIDE != 0)
