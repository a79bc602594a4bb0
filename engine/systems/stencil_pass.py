"""Counts each hard volume light's shadows in the stencil buffer, and keeps the answer as one bit of a mask."""

from engine.gpu.objects import Framebuffer
from engine.gpu.state import ADD, State, Stencil
from engine.render.frame import HARD_MASKS_A_LAYER, Frame, LightVolumes, Mask
from engine.render.systems import DrawingSystem, Stage
from engine.shadows.volumes.draws import VolumeDrawer, each_sample

# Passes where the count is not zero, and zeroes it for the next light.
_FROM_STENCIL = State(stencil=Stencil("NOTEQUAL", ("ZERO", "ZERO"), ("ZERO", "ZERO")), blend=ADD)


class StencilPassSystem(DrawingSystem):
    """Reads `volumes` and the scene's depth. Writes `hard_masks`."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._drawer = VolumeDrawer(stage)

    def process(self, frame: Frame) -> None:
        hard = [volumes for volumes in frame.volumes if volumes.settings.softening == "none" and volumes.draws]
        if not hard:
            return
        scene = frame.targets.scene
        layers = scene.masks("hard", -(-len(hard) // HARD_MASKS_A_LAYER))
        for place, volumes in enumerate(hard):
            layer, bit = divmod(place, HARD_MASKS_A_LAYER)
            if bit == 0:
                self.device.draw_to(layers[layer])
                self.device.clear((0, 0, 0, 0))
            mask = frame.hard_masks[volumes.light.number] = Mask(layer, bit // 8, 1 << bit % 8)
            self._drawer.count(volumes, scene, in_stencil=not volumes.may_overflow)
            self._resolve(frame, volumes, layers[layer], mask)
        self.device.bind("hard_masks" if scene.samples == 1 else "hard_sample_masks", layers[0].colors[0])

    def _resolve(self, frame: Frame, volumes: LightVolumes, layer: Framebuffer, mask: Mask) -> None:
        device, scene, from_float = self.device, frame.targets.scene, volumes.may_overflow
        samples = scene.samples if from_float else 1
        program = device.use("common/screen.vert", "volumes/resolve.frag", FLOAT_COUNT=from_float, SAMPLES=samples > 1)
        bit = tuple(mask.bit / 255 * (channel == mask.channel) for channel in range(4))
        program.set(bit=bit, parity=volumes.settings.counting == "xor")
        if from_float:
            device.bind("source" if samples == 1 else "sample_counts", scene.count.colors[0])
        device.draw_to(layer, volumes.scissor)
        for _ in each_sample(device, program, samples):
            device.fill(State(blend=ADD) if from_float else _FROM_STENCIL)
