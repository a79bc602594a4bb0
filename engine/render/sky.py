"""Draws the sky."""

import math

from engine.core import srgb
from engine.gpu.layouts import constants
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.lighting import color_defines
from engine.render.records import SceneColor
from engine.render.sky_inputs import sky_inputs

# Heights, as sines: the middle and the width of the band where the ground meets the sky, and how far fog spreads.
_HORIZON, _HORIZON_WIDTH, _FOG_HEIGHT = -0.03, 0.08, 0.3
constants("Horizon", HORIZON=_HORIZON, HORIZON_WIDTH=_HORIZON_WIDTH, FOG_HEIGHT=_FOG_HEIGHT)
_KNEE = 0.6
"""The tone map leaves darker colours as they are."""
constants("ToneMap", KNEE=_KNEE)

_SKY = Shader("lighting/sky.frag", "common/screen_rays.vert")


def clear_to_ground(frame: Frame, scene: SceneColor) -> int:
    """Clear the picture, and return how many of its rows, from the bottom, then need no `draw_sky`.

    Well below the horizon the sky is all one colour, which a software driver clears to faster than it can shade.
    """
    color, view = [float(channel) * frame.graphics.exposure for channel in frame.graphics.sky.ground], frame.view
    # OpenGL 3.3 does not promise that a clear is encoded as sRGB.
    frame.device.clear((*(color if scene.is_linear else map(srgb.encoded, color)), 0))
    is_plain = not (frame.graphics.sky.follows_sun or frame.graphics.sky.panorama)
    if not (is_plain and frame.device.is_software) or max(color) > _KNEE or not view.lens.perspective:
        return 0
    (across, up), (right_y, up_y, back_y) = view.lens.half_size.tolist(), view.axes[:, 1].tolist()
    highest = (-_FOG_HEIGHT if frame.graphics.fog else _HORIZON - _HORIZON_WIDTH / 2) * math.hypot(1, across, up)
    # `margin`: how far below `highest` the screen's middle row looks. `rise`: how much higher its top row looks.
    margin, rise = highest + back_y - abs(right_y) * across, up_y * up
    share = 1 if margin >= abs(rise) else max(0.5 + 0.5 * margin / rise, 0) if rise > 0 else 0
    return int(share * frame.size[1])


def draw_sky(frame: Frame, scene: SceneColor, first_row: int) -> None:
    """Wherever nothing else has been drawn."""
    if first_row < frame.size[1]:
        device, defines, sky = frame.device, color_defines(frame, scene), sky_inputs(frame.graphics, frame.lights)
        device.draw_to(scene.target, (0, first_row, *frame.size))
        device.use(_SKY, FOG=frame.graphics.fog is not None, **defines, **sky.defines).set(**sky.uniforms)
        device.fill(RenderState(depth="LEQUAL", srgb=not defines["ENCODE_SRGB"]))
        device.draw_to(scene.target)
