"""Draws a light's volumes: into the stencil, into a float count, or as a pass's own fragment shader likes."""

from collections.abc import Iterator
from functools import cache

from engine.gpu.device import Device
from engine.gpu.layouts import InstanceLayout, Layout, UniformBlock
from engine.gpu.program import Program, Shader
from engine.gpu.state import ADD, NO_CHANNELS, RenderState, Stencil
from engine.render.frame import Frame
from engine.render.model_draws import bind_poses
from engine.render.records import DepthPrepass, GBuffer
from engine.render.targets import Attachments
from engine.shadows.volumes.indices import corner_count
from engine.shadows.volumes.records import ExtrudedVolumes, LightVolumes, VolumeDraw
from engine.shadows.volumes.silhouettes import TWICE
from engine.shadows.volumes.styles import BENT, BY_PROXY, UNSEEN, ZFAIL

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
    casting_side="int",  # As in `styles.py`.
)

# A near cap lies in its caster's surface, and must lose the depth test there. It is drawn from the same vertices but
# in another order, so it is sunk by just the error of snapping them: a small part of a pixel's slope.
_CAP_OFFSET = (1 / 128, 8.0)
_MANY_QUADS = 1500
"""With fewer that count twice, filling them twice costs less than the draws that would save it."""
_ADD_ONE = RenderState(stencil=Stencil(front=("KEEP", "INCR_WRAP")), channels=NO_CHANNELS)
_NO_COLOR = Shader("volumes/count.frag")


def _depth_state(test: str, zfail: bool, is_caps: bool) -> RenderState:
    """Z-fail must count all that lies beyond the far plane. Z-pass must count nothing before the near one."""
    return RenderState(depth=test, depth_clamp=zfail, depth_offset=_CAP_OFFSET if is_caps else None)


@cache
def _stencil_state(zfail: bool, is_caps: bool, xor: bool) -> RenderState:
    """Z-pass counts the faces in front of a surface, entering up; z-fail counts those behind it, leaving up."""
    up, down = ("INVERT", "INVERT") if xor else ("INCR_WRAP", "DECR_WRAP")
    stencil = (
        Stencil(front=(down, "KEEP"), back=(up, "KEEP")) if zfail else Stencil("ALWAYS", ("KEEP", up), ("KEEP", down))
    )
    return _depth_state("LESS", zfail, is_caps)._replace(stencil=stencil, channels=NO_CHANNELS)


@cache
def _float_state(zfail: bool, is_caps: bool) -> RenderState:
    return _depth_state("GEQUAL" if zfail else "LESS", zfail, is_caps)._replace(blend=ADD)


@cache
def _by_twos(state: RenderState, way: str) -> RenderState:
    """For only the faces that count that `way`, with the count's lowest bit held.

    While that bit is 0, a decrement borrows from the next; while it is 1, an increment carries. So each steps by two.
    """
    assert state.stencil
    cull = "BACK" if way in state.stencil.front else "FRONT"
    return state._replace(cull=cull, stencil=state.stencil._replace(write_mask=0xFE))


def _quads(draw: VolumeDraw) -> int:
    """About how many it extrudes."""
    return draw.piece_count if draw.chunks is None else len(draw.chunks) * draw.piece_count // 4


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
        self._programs: dict[object, Program] = {}
        bind_poses(frame)
        self._device.bind("caster_table", volumes.caster_table)
        self._device.bind("gbuffer", gbuffer and gbuffer.target.color)
        frame[DepthPrepass].bind(self._device)
        if frame.waits:  # So that it is ready when it is first needed.
            self._device.use(_NO_COLOR)

    def begin(self, volumes: LightVolumes) -> None:
        self._device.set_block(VOLUME.name, volumes.block)

    def count_in_floats(self, volumes: LightVolumes, targets: Attachments) -> None:
        """Leave at each sample of `targets.count` the number of volumes that it is in."""
        self.begin(volumes)
        self._device.draw_to(targets.count, volumes.scissor)
        self._device.clear((0, 0, 0, 0))
        for draw in volumes.draws:
            self._count(draw, _float_state(bool(draw.style & ZFAIL), draw.is_caps), targets)

    def count_in_stencil(self, volumes: LightVolumes, targets: Attachments) -> int:
        """The same in the stencil, which must be clear. Returns the number that stands for no volumes: 0 or 1."""
        self.begin(volumes)
        self._device.draw_to(targets.depth_only, volumes.scissor)
        xor = volumes.settings.counting == "xor"
        draws = [(draw, _stencil_state(bool(draw.style & ZFAIL), draw.is_caps, xor)) for draw in volumes.draws]
        doubles = [] if xor else [pair for pair in draws if pair[0].kind == TWICE]  # Two leave a parity as it was.
        by_twos = sum(_quads(draw) for draw, _ in doubles) > _MANY_QUADS
        if by_twos:
            for draw, state in doubles:
                self._count(draw, _by_twos(state, "DECR_WRAP"), targets)
            self._device.use(_NO_COLOR)
            self._device.fill(_ADD_ONE)
        for draw, state in reversed(doubles):  # The last one's program and chunks are still in place.
            self._count(draw, _by_twos(state, "INCR_WRAP") if by_twos else state, targets, 1 if by_twos else 2)
        for draw, state in draws:
            if draw.kind != TWICE:
                self._count(draw, state, targets)
        return int(by_twos)

    def _count(self, draw: VolumeDraw, state: RenderState, targets: Attachments, copies: int = 1) -> None:
        device, samples = self._device, targets.samples if draw.style & BY_PROXY else 1
        program = self.use(draw, SAMPLES=samples * (samples > 1))
        if not state.stencil:
            step = float(-draw.multiplicity if draw.style & ZFAIL else draw.multiplicity)
            program.set(front_and_back=(step, -step))
        for _ in each_sample(device, program, samples):
            self.submit(draw, state, copies)

    def use(self, draw: VolumeDraw, fragment: str | None = None, /, **defines: int) -> Program:
        """Choose the program for a draw, with another fragment stage if one is given, and bind its pieces."""
        device, variant = self._device, (draw.shader, draw.style, draw.triangles, fragment, *defines.items())
        device.bind("pieces", draw.pieces)
        if program := self._programs.get(variant):
            device.use_again(program)
        else:
            shader = draw.shader._replace(fragment=fragment) if fragment else draw.shader
            own = _defines(draw.style & (BENT | BY_PROXY), draw.is_caps, draw.triangles)
            program = self._programs[variant] = device.use(shader, **own, **defines)
        if draw.is_caps:
            program.set(is_seen=not draw.style & UNSEEN)
        return program

    def submit(self, draw: VolumeDraw, state: RenderState, copies: int = 1) -> None:
        device, triangles = self._device, draw.triangles * copies
        device.set_state(state)
        if draw.chunks is None:
            assert draw.ranges
            (firsts, counts), array = draw.ranges, self._indices.array(triangles, draw.piece_count)
            device.draw_ranges(array, firsts * len(triangles), counts * len(triangles))
        elif draw.shader.geometry:
            array = self._indices.array(triangles, 1, draw.kind)
            for _ in range(copies):
                device.draw_generated(array, draw.piece_count, draw.chunks, points=True)
        else:
            array = self._indices.array(triangles, draw.piece_count, draw.kind)
            array.instances.keep(draw.chunks)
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
