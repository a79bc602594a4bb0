"""Draws the sky. Well below the horizon it is all one colour, which a clear gives for less than a shader does."""

import math

from engine.core import srgb
from engine.gpu.device import Device
from engine.gpu.state import State
from engine.render.frame import Frame

_GROUND, _GROUND_IN_FOG = -0.07, -0.3  # The heights at which `lighting/sky.frag` has turned wholly to ground.
_KNEE = 0.6  # As in `post/tone_map.glsl`, which leaves darker colours as they are.


def clear_to_ground(device: Device, frame: Frame, depth: bool) -> int:
    """Clear the picture, and return how many of its rows, from the bottom, then need no `draw_sky`."""
    color = [float(channel) * frame.graphics.exposure for channel in frame.graphics.sky.ground]
    # OpenGL 3.3 does not promise that a clear is encoded as sRGB.
    device.clear((*map(srgb.encoded, color), 0), depth)
    view = frame.view
    if max(color) > _KNEE or not view.lens.perspective:
        return 0
    (across, up), (right_y, up_y, back_y) = view.lens.half_size.tolist(), view.axes[:, 1].tolist()
    highest = (_GROUND_IN_FOG if frame.graphics.fog else _GROUND) * math.hypot(1, across, up)
    # How far the middle row's higher end is below that, and how much the rows rise from there to the top.
    margin, rise = highest + back_y - abs(right_y) * across, up_y * up
    share = 1 if margin >= abs(rise) else max(0.5 + 0.5 * margin / rise, 0) if rise > 0 else 0
    return int(share * frame.targets.size[1])


def draw_sky(device: Device, frame: Frame, first_row: int) -> None:
    """Wherever nothing else has been drawn."""
    picture = frame.targets.scene.picture
    if first_row < picture.size[1]:
        device.draw_to(picture, (0, first_row, *picture.size))
        device.use("common/screen_rays.vert", "lighting/sky.frag", SKY=1, FOG=frame.graphics.fog is not None)
        device.fill(State(depth="LEQUAL"))
        device.draw_to(picture)
