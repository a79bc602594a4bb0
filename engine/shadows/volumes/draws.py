"""Draws a light's volumes: into the stencil, into a float count, or as a pass's own fragment shader likes."""

from collections.abc import Iterator
from functools import cache

from engine.gpu.device import Device
from engine.gpu.layouts import InstanceLayout, Layout, UniformBlock
from engine.gpu.program import Program
from engine.gpu.state import ADD, NO_CHANNELS, RenderState, Stencil
from engine.render.frame import Frame
from engine.render.model_draws import bind_poses
from engine.render.records import DepthPrepass, GBuffer
from engine.render.targets import Attachments
from engine.shadows.volumes.indices import corner_count
from engine.shadows.volumes.records import ExtrudedVolumes, LightVolumes, VolumeDraw
from engine.shadows.volumes.selection import BENT, BY_PROXY, ZFAIL

VOLUME = UniformBlock(
    "Volume",
    light="vec4",  # A lamp's position and 1, or the way to a sun and 0.
    end_plane="vec4",  # No receiver lies beyond it; zero to extrude without end.
    light_range="float",  # Zero for none.
    light_size="float",
    far_w="float",  # Zero puts far ends at infinity, which an orthographic view cannot show.
    scene_size="float",
)
CASTER = Layout(
    "Caster",
    world_from_mesh="mat3x4",
    center="vec3",
    radius="float",
    top="float",
    first_posed="int",
    owner="float",
    handedness="float",  # -1 if it is mirrored.
)
CHUNK = InstanceLayout(
    "Chunk",
    row="float",
    first_piece="int",
    first_position="int",
    casting_side="int",  # As in `silhouettes.py`.
)

# A near cap lies in its caster's surface, and must lose the depth test there. It is drawn from the same vertices but
# in another order, so it is sunk by just the error of snapping them: a small part of a pixel's slope.
_CAP_OFFSET = (1 / 128, 8.0)


@cache
def _counting_state(zfail: bool, is_caps: bool, xor: bool, in_stencil: bool) -> RenderState:
    """Z-pass counts the faces in front of a surface, entering up; z-fail counts those behind it, leaving up."""
    state = RenderState(depth="LESS", depth_clamp=True, depth_offset=_CAP_OFFSET if is_caps else None)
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
            device.only_samples(1 << sample)
            program.set(only_sample=sample)
        yield
    if samples > 1:
        device.only_samples(None)


class VolumeDrawer:
    """Binds what volumes read, for one system's draws."""

    def __init__(self, frame: Frame, volumes: ExtrudedVolumes) -> None:
        self._device, self._indices, gbuffer = frame.device, volumes.indices, frame.get(GBuffer)
        bind_poses(frame)
        self._device.bind("caster_table", volumes.caster_table)
        self._device.bind("gbuffer", gbuffer and gbuffer.target.color)
        self._device.bind("sample_gbuffer", frame[DepthPrepass].samples)

    def begin(self, volumes: LightVolumes) -> None:
        self._device.set_block(VOLUME.name, volumes.block)

    def count(self, volumes: LightVolumes, targets: Attachments, in_stencil: bool) -> None:
        """Leave at each sample the number of volumes that it is in: in the stencil, or in `targets.count`."""
        device = self._device
        self.begin(volumes)
        device.draw_to(targets.depth_only if in_stencil else targets.count, volumes.scissor)
        if not in_stencil:
            device.clear((0, 0, 0, 0))
        for draw in volumes.draws:
            zfail, samples = bool(draw.style & ZFAIL), targets.samples if draw.style & BY_PROXY else 1
            program = self.use(draw, SAMPLES=samples * (samples > 1))
            if not in_stencil:
                program.set(front_and_back=(-1.0, 1.0) if zfail else (1.0, -1.0))
            state = _counting_state(zfail, draw.is_caps, volumes.settings.counting == "xor", in_stencil)
            for _ in each_sample(device, program, samples):
                self.submit(draw, state)

    def use(self, draw: VolumeDraw, fragment: str | None = None, /, **defines: int) -> Program:
        """Choose the program for a draw, with another fragment stage if one is given, and bind its pieces."""
        shader = draw.shader._replace(fragment=fragment) if fragment else draw.shader
        self._device.bind("pieces", draw.pieces)
        return self._device.use(
            shader, **_defines(draw.style & (BENT | BY_PROXY), draw.is_caps, draw.triangles), **defines
        )

    def submit(self, draw: VolumeDraw, state: RenderState) -> None:
        device, triangles = self._device, draw.triangles * draw.copies
        device.set_state(state)
        if draw.chunks is None:
            assert draw.ranges
            (firsts, counts), array = draw.ranges, self._indices.array(triangles, draw.piece_count, 0)
            device.draw_ranges(array, firsts * len(triangles), counts * len(triangles))
        elif draw.shader.geometry:
            device.draw_generated(self._indices.array(triangles, 1, 1), draw.piece_count, draw.chunks, points=True)
        else:
            array = self._indices.array(triangles, draw.piece_count, 1)
            device.draw_indexed(array, draw.piece_count * len(triangles), draw.chunks)


@cache
def _defines(style: int, is_caps: bool, triangles: tuple[int, ...]) -> dict[str, int | str]:
    return {
        "CORNERS_EACH": corner_count(triangles),
        "TRIANGLES": ", ".join(map(str, triangles)),
        "CAPS": is_caps,
        "POSED": bool(style & BENT),
        "OWNER": bool(style & BY_PROXY),
    }
