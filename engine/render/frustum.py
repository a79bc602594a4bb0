"""Frustum culling that carries its answers over from frame to frame."""

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, length
from engine.geometry.viewpoint import Viewpoint
from engine.render.frame import Frame
from engine.world.extraction import Drawables

_FRAMES = 12
"""For which a loose frustum is meant to last."""
_MOST_TILT, _MOST_NEAR_PLANES = 0.05, 8
"""How far a plane may open: in radians, and as a distance."""
_MANY = 2000
"""Among fewer rows, testing all is quicker than finding those that have changed."""


class LooseFrustum:
    """A camera's planes, opened on the sides that it is moving to. They stay as they are while they hold its view, so
    that a camera that walks does not cull, sort and upload everything again in each frame.
    """

    def __init__(self, frame: Frame) -> None:
        self._view, self._planes, self._until = frame.view, frame.view.planes, 0

    def follow(self, frame: Frame) -> Floats:
        """The same array for as long as it holds."""
        view, last, self._view = frame.view, self._view, frame.view
        has_expired = frame.number >= self._until
        if frame.waits or (view is last and has_expired):
            self._planes, self._until = view.planes, 0
        elif has_expired or (view is not last and min(self._planes.dot(view.corners).ravel().tolist()) < -1e-12):
            self._planes, self._until = _opened(view, last), frame.number + _FRAMES
        return self._planes


def _opened(view: Viewpoint, last: Viewpoint) -> Floats:
    """Each plane goes on as it has since the `last` frame, and by a little more in case the camera swerves."""
    planes = view.lens.planes.copy()
    gained = -planes.dot(last.view_from_world).dot(view.corners).reshape(-1, 2, 4).min(axis=2)
    gained = np.maximum(gained, 0.2 * np.abs(gained).max(axis=0))
    # The near corners say how far the view has gone through a plane, and the far ones how far it has turned.
    shift, tilt = np.minimum(_FRAMES * gained, (_MOST_NEAR_PLANES * view.lens.near, _MOST_TILT)).T
    planes[:, 2] -= tilt
    planes[:, 3] += shift
    opened: Floats = (planes / length(planes[:, :3])[:, None]).dot(view.view_from_world)
    return opened


class KeptTests:
    """`Bounds.inside`, for which only the rows that have changed are tested again while the tests stay the same."""

    def __init__(self) -> None:
        self._rows: Ints | None = None
        self._tests, self._revision = b"", -1
        self._inside: Bools = np.zeros(0, bool)

    def inside(self, drawables: Drawables, rows: Ints, tests: Floats) -> Bools:
        """The very same array if the answers are. The rows must rise."""
        is_known = rows is self._rows and tests.tobytes() == self._tests
        has_moved = drawables.revision != self._revision
        if is_known and has_moved and len(rows) > _MANY:
            places = (drawables.changed_at.take(rows) > self._revision).nonzero()[0]
            found = drawables.bounds_of(rows.take(places)).inside(tests)
            if found.tobytes() != self._inside.take(places, axis=-1).tobytes():
                self._inside = self._inside.copy()
                self._inside[..., places] = found
        elif has_moved or not is_known:
            if 2 * len(rows) > len(drawables):  # Then gathering them saves nothing.
                found = drawables.bounds.inside(tests).take(rows, axis=-1)
            else:
                found = drawables.bounds_of(rows).inside(tests)
            if not is_known or found.tobytes() != self._inside.tobytes():
                self._inside = found
        self._rows, self._tests, self._revision = rows, tests.tobytes(), drawables.revision
        return self._inside
