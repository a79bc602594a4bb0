"""Draws a light's volumes: into the stencil, into a float count, or as a pass's own fragment shader likes."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from engine.gpu.device import Device
from engine.gpu.objects import VertexArray
from engine.gpu.program import Program
from engine.gpu.state import ADD, NO_CHANNELS, State, Stencil
from engine.render.frame import LightVolumes, VolumeDraw
from engine.render.systems import Stage
from engine.render.targets import Layers
from engine.shadows.volumes.silhouettes import BOTH_SIDES

SIDE_CORNERS, LID_CORNERS, CAP_CORNERS, WEDGE_CORNERS = 6, 3, 6, 24

# A near cap lies in its caster's surface, and must lose the depth test there. It is drawn from the same vertices but
# in another order, so it is sunk by just the error of snapping them: a small part of a pixel's slope.
_CAP_OFFSET = (1 / 128, 8.0)


@cache
def _counting_state(zfail: bool, is_caps: bool, xor: bool, in_stencil: bool) -> State:
    """Z-pass counts the faces in front of a surface, entering up; z-fail counts those behind it, leaving up."""
    state = State(depth="LESS", depth_clamp=True, depth_offset=_CAP_OFFSET if is_caps else None)
    if not in_stencil:
        return state._replace(depth="GEQUAL" if zfail else "LESS", blend=ADD)
    up, down = ("INVERT", "INVERT") if xor else ("INCR_WRAP", "DECR_WRAP")
    stencil = (
        Stencil(front=(down, "KEEP"), back=(up, "KEEP")) if zfail else Stencil("ALWAYS", ("KEEP", up), ("KEEP", down))
    )
    return state._replace(stencil=stencil, channels=NO_CHANNELS)


def each_sample(device: Device, program: Program, samples: int) -> Iterator[None]:
    """Repeat a draw for each sample alone: OpenGL 3.3 cannot shade per sample."""
    for sample in range(samples):
        if samples > 1:
            device.only_sample(sample)
            program.set(only_sample=sample)
        yield
    if samples > 1:
        device.only_sample(None)


class VolumeDrawer:
    def __init__(self, stage: Stage) -> None:
        self._device = stage.device
        self._rows = VertexArray(self._device.names, 1, instance_width=1)

    def count(self, volumes: LightVolumes, layers: Layers, in_stencil: bool) -> None:
        """Leave, at each sample, the number of volumes that its surface is in: in the stencil, or in `layers.count`."""
        device = self._device
        device.set_block("Volume", volumes.block)
        device.draw_to(layers.depth_only if in_stencil else layers.count, volumes.scissor)
        if not in_stencil:
            device.clear((0, 0, 0, 0))
        for draw in volumes.draws:
            zfail, samples = draw.casters.zfail, layers.samples if draw.casters.proxied else 1
            program = self.use(draw, "volumes/count.frag", SAMPLES=samples > 1)
            program.set(front_and_back=(-1.0, 1.0) if zfail else (1.0, -1.0))
            state = _counting_state(zfail, draw.is_caps, volumes.settings.counting == "xor", in_stencil)
            for _ in each_sample(device, program, samples):
                self.submit(draw, state)

    def use(self, draw: VolumeDraw, fragment: str, **defines: int) -> Program:
        """Choose the program for a draw, and bind what it reads."""
        casters, device = draw.casters, self._device
        program = device.use(
            *draw.shaders,
            fragment,
            user_code=None,
            CORNERS_EACH=draw.corners,
            CAPS=draw.is_caps,
            POSED=casters.posed,
            OWNER=casters.proxied,
            **defines,
        )
        device.bind("pieces", draw.pieces)
        if casters.mesh:
            program.set(casting_side=casters.side, first_position=draw.piece_count)
        return program

    def submit(self, draw: VolumeDraw, state: State) -> None:
        device, casters = self._device, draw.casters
        by_geometry = len(draw.shaders) == 2
        device.set_state(state)
        if draw.instances is None:
            firsts, counts = casters.ranges or (np.array([0]), np.array([draw.piece_count]))
            device.draw_ranges(firsts * draw.corners, counts * draw.corners)
        elif by_geometry:
            device.draw_generated(self._rows, draw.piece_count, draw.instances, points=True)
        else:
            copies = 2 if casters.side == BOTH_SIDES and not draw.is_caps else 1
            device.draw_generated(self._rows, draw.piece_count * draw.corners * copies, draw.instances)
