"""Soft shadow volumes: blurred on the screen, or with penumbra wedges."""

from engine.gpu.state import ADD, State
from engine.render.frame import Frame, LightVolumes
from engine.render.light_table import source_size
from engine.render.systems import DrawingSystem, Stage
from engine.shadows.soft_masks import blur_into_mask, fill_mask
from engine.shadows.volumes.draws import WEDGE_CORNERS, VolumeDrawer

# A wedge's far faces cover each pixel once, wherever the eye is, and lie behind every surface that is inside it.
_WEDGES = State(depth="GEQUAL", depth_clamp=True, cull="FRONT", blend=ADD)


class PenumbraSystem(DrawingSystem):
    """Reads `volumes` and the single-sample surface. Fills those lights' `soft_masks`."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._drawer = VolumeDrawer(stage)

    def process(self, frame: Frame) -> None:
        device, layers = self.device, frame.targets.single
        for volumes in frame.volumes:
            settings, number = volumes.settings, volumes.light.number
            if settings.softening == "none":
                continue
            self._drawer.count(volumes, layers, in_stencil=False)
            has_wedges = settings.softening == "wedge" and source_size(frame, number) > 0
            if has_wedges:
                self._add_wedges(volumes)
            device.use("common/screen.vert", "volumes/coverage.frag", WEDGES=has_wedges).set(parity=settings.counting == "xor")
            device.bind("source", layers.count.colors[0])
            if settings.softening == "wedge":
                fill_mask(device, frame, frame.soft_masks[number], volumes.scissor)
            else:
                device.draw_to(layers.scratch)
                device.clear((1, 1, 1, 1))
                device.draw_to(layers.scratch, volumes.scissor)
                device.fill(State())
                blur_into_mask(device, frame, frame.soft_masks[number], world_radius=settings.blur)

    def _add_wedges(self, volumes: LightVolumes) -> None:
        for sides in volumes.draws:
            if not sides.is_caps:
                wedges = sides._replace(corners=WEDGE_CORNERS)
                self._drawer.use(wedges, "volumes/wedge.frag", WEDGES=1)
                self._drawer.submit(wedges, _WEDGES)
