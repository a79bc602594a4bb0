"""What `SkyShadowSystem` hands on."""

from typing import NamedTuple

from engine.gpu.device import Device
from engine.gpu.objects import Image


class SkyShadows(NamedTuple):
    """A record: how much of the sky's light reaches each place. There is none while the sky is unshadowed."""

    table: Image | None
    """Every level's cells; None if nothing has yet stood above the ground."""
    levels: bytes
    """How many there are and whether there is ground; and then a `SkyLevel` for each, from the eye."""
    at_eye: Image | None
    """One texel: the root of the share at the camera."""
    on_screen: Image | None = None
    """What `sky/screen.frag` writes, for deferred surfaces."""
    traced: Image | None = None
    """The root of the share at each pixel, if `Sky.traced` is on."""


def bind_sky(device: Device, sky: SkyShadows, is_opaque: bool) -> dict[str, int]:
    """For `sky/shadows.glsl`, whose defines it returns. Its `sky_levels` are still to be set."""
    traced = sky.traced if is_opaque else None
    device.bind("sky_table", traced or sky.table)
    device.bind("sky_on_screen", sky.on_screen)
    device.bind("sky_at_eye", sky.at_eye)
    return {"SKY_SHADOWS": 1, "OPEN_SKY": sky.table is None, "TRACED_SKY": traced is not None}
