"""Where boxes lie on the screen."""

import numpy as np

from engine.geometry.arrays import Floats, box_corners
from engine.gpu.device import Rect
from engine.render.frame import Frame


def screen_rects(frame: Frame, boxes: Floats) -> list[Rect | None]:
    """The pixels that each of (n, 2, 3) boxes may cover, if there are any."""
    weights, (width, height) = frame.view.lens.pixels_and_planes.dot(frame.view.view_from_world), frame.size
    corners = box_corners(boxes).dot(weights[:, :3].T) + weights[:, 3]
    corners[..., :2] /= np.maximum(corners[..., 2:3], 1e-30)
    rects: list[Rect | None] = []
    for low, high in zip(corners[..., :3].min(axis=1).tolist(), corners.max(axis=1).tolist(), strict=True):
        left, bottom = int(max(low[0] - 1, 0)), int(max(low[1] - 1, 0))
        right, top = int(min(high[0] + 2, width)), int(min(high[1] + 2, height))
        if min(high[3:]) < 0:
            rects.append(None)
        elif low[2] <= 0:  # It reaches behind the eye.
            rects.append(frame.whole_screen)
        else:
            rects.append((left, bottom, right, top) if left < right and bottom < top else None)
    return rects
