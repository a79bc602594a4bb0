"""Reads the G-buffer back, for rays on the CPU to start from."""

from typing import NamedTuple

import numpy as np

from engine.geometry.arrays import Floats, Ints, length, normalized
from engine.gpu.objects import RGBA32F, Framebuffer, Image
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.model_draws import MOST_OWNERS, owners
from engine.render.records import GBuffer
from engine.world.extraction import PROXIED

_UNPACK = Shader("common/gbuffer_unpack.frag")
_LIFT = 0.02  # Pixels. The rasteriser snaps vertices, so what it saw is not quite on the true surface.


class Surfaces(NamedTuple):
    """The surfaces that pixels show."""

    pixels: Ints
    origins: Floats
    normals: Floats
    own_rows: Ints


def visible_surfaces(frame: Frame) -> Surfaces:
    device, (width, height) = frame.device, frame.size
    unpacked = Framebuffer(device.objects, Image(device.objects, frame.size, RGBA32F))
    device.bind("gbuffer", frame[GBuffer].target.color)
    device.draw_to(unpacked)
    device.use(_UNPACK)
    device.fill(RenderState())
    surfaces = unpacked.read().reshape(-1, 4)
    pixels = (surfaces[:, 3] >= 0).nonzero()[0]
    depths, scaled = surfaces[pixels, 3].astype(float), surfaces[pixels, :3].astype(float)
    screen = (np.column_stack([pixels % width, pixels // width]) + 0.5) / (width, height) * 2 - 1
    normals = normalized(scaled)
    origins = frame.view.points(screen, depths) + normals * (_LIFT * frame.view.pixel_size(depths[:, None]))
    proxied, row_of = (frame.drawables.flags & PROXIED).nonzero()[0], np.full(MOST_OWNERS + 1, -1)
    row_of[owners(proxied)] = proxied
    return Surfaces(pixels, origins, normals, row_of[np.rint(length(scaled)).astype(int) - 1])
