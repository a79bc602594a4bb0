"""Soft shadow volumes: blurred on the screen, or with penumbra wedges."""

from engine.gpu.program import Shader
from engine.gpu.state import ADD, RenderState
from engine.render.frame import Frame
from engine.render.records import DepthPrepass, GBuffer, PosedVertices
from engine.render.systems import RenderSystem
from engine.shadows.masks import SoftMasks, blur_scratch, fill_mask
from engine.shadows.volumes.draws import VolumeDrawer
from engine.shadows.volumes.indices import WEDGE
from engine.shadows.volumes.records import ExtrudedVolumes, LightVolumes

_COVERAGE = Shader("volumes/coverage.frag")
# A wedge's far faces cover each pixel once, wherever the eye is, and lie behind every surface that is inside it.
_WEDGES = RenderState(depth="GEQUAL", depth_clamp=True, cull="FRONT", blend=ADD)


class PenumbraSystem(RenderSystem):
    """Fills the masks of the lights whose volumes are softened."""

    reads, may_read, writes = (DepthPrepass, SoftMasks), (ExtrudedVolumes, GBuffer, PosedVertices), (SoftMasks,)

    def process(self, frame: Frame) -> None:
        if extruded := frame.get(ExtrudedVolumes):
            drawer = VolumeDrawer(frame, extruded)
            for volumes in extruded.lights:
                if volumes.settings.softening != "none":
                    _soften(frame, drawer, volumes)


def _soften(frame: Frame, drawer: VolumeDrawer, volumes: LightVolumes) -> None:
    device, single, settings, number = frame.device, frame.targets.single, volumes.settings, volumes.light.number
    mask, has_wedges = frame[SoftMasks].lights[number], settings.softening == "wedge" and frame.lights.size[number] > 0
    drawer.count_in_floats(volumes, single)
    if has_wedges:
        _add_wedges(frame, drawer, volumes)
    device.use(_COVERAGE, WEDGES=has_wedges).set(parity=settings.counting == "xor")
    device.bind("source", single.count.color)
    if settings.softening == "wedge":
        return fill_mask(frame, mask, volumes.scissor)
    _fill_scratch(frame, volumes, outside=1)
    blur_scratch(frame, mask, world_radius=settings.blur)


def _add_wedges(frame: Frame, drawer: VolumeDrawer, volumes: LightVolumes) -> None:
    """Leave what `volumes/coverage.frag` reads of them bound."""
    device, single = frame.device, frame.targets.single
    device.draw_to(single.wedge_sums, volumes.scissor)
    device.clear((0, 0, 0, 0))
    for sides in volumes.draws:
        if not sides.is_caps:
            wedges = sides._replace(triangles=WEDGE)
            drawer.use(wedges, "volumes/wedge.frag", WEDGES=1).set(multiplicity=sides.multiplicity)
            drawer.submit(wedges, _WEDGES)
    device.use(_COVERAGE, WEDGES=1, OVERLAP=1)
    device.bind("source", single.count.color)
    device.bind("wedge_sums", single.wedge_sums.color)
    _fill_scratch(frame, volumes, outside=0)
    blur_scratch(frame, None, pixels=2.0)
    device.bind("wedge_overlap", single.scratch.color)


def _fill_scratch(frame: Frame, volumes: LightVolumes, outside: float) -> None:
    device, scratch = frame.device, frame.targets.single.scratch
    device.draw_to(scratch)
    device.clear((outside,) * 4)
    device.draw_to(scratch, volumes.scissor)
    device.fill(RenderState())
