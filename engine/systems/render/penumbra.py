"""Soft shadow volumes: blurred on the screen, or with penumbra wedges."""

from engine.gpu.program import Shader
from engine.gpu.state import ADD, RenderState
from engine.render.frame import Frame
from engine.render.records import DepthPrepass, GBuffer, PosedVertices
from engine.render.systems import RenderSystem
from engine.shadows.masks import SoftMasks, blur_into_mask, fill_mask
from engine.shadows.volumes.draws import WEDGE_CORNERS, VolumeDrawer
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
    drawer.count(volumes, single, in_stencil=False)
    has_wedges = settings.softening == "wedge" and frame.lights.size[number] > 0
    for sides in volumes.draws if has_wedges else ():
        if not sides.is_caps:
            wedges = sides._replace(corners=WEDGE_CORNERS)
            drawer.use(wedges, "volumes/wedge.frag", WEDGES=1)
            drawer.submit(wedges, _WEDGES)
    device.use(_COVERAGE, WEDGES=has_wedges).set(parity=settings.counting == "xor")
    device.bind("source", single.count.color)
    mask = frame[SoftMasks].lights[number]
    if settings.softening == "wedge":
        return fill_mask(frame, mask, volumes.scissor)
    device.draw_to(single.scratch)
    device.clear((1, 1, 1, 1))
    device.draw_to(single.scratch, volumes.scissor)
    device.fill(RenderState())
    blur_into_mask(frame, mask, world_radius=settings.blur)
