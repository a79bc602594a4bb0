"""Where boxes lie on the screen."""

import numpy as np

from engine.geometry.arrays import Bools, Floats, Ints, box_corners
from engine.render.frame import Frame


def screen_rects(frame: Frame, boxes: Floats) -> tuple[Ints, Bools]:
    """The pixels that each box may cover, and whether there are any."""
    view, size = frame.view, np.array(frame.size)
    corners = box_corners(boxes)
    in_view = (corners @ view.planes[:, :3].T + view.planes[:, 3]).max(axis=1).min(axis=1) >= 0
    local = (corners - view.eye) @ view.axes.T
    screen, depth = local[..., :2] / view.lens.half_size, -local[..., 2:]
    if view.lens.perspective:
        screen = screen / np.maximum(depth, 1e-30)
    pixels = (screen.clip(-2, 2) + 1) * (size / 2)
    rects = np.hstack([(pixels.min(axis=1) - 1).clip(0, size), (pixels.max(axis=1) + 2).clip(0, size)]).astype(int)
    if view.lens.perspective:
        rects[depth.min(axis=(1, 2)) <= 0] = frame.whole_screen
    return rects, in_view & (rects[:, :2] < rects[:, 2:]).all(axis=1)
