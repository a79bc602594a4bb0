"""The last of the three volume systems: the volumes are counted."""

from engine.gpu.objects import Framebuffer
from engine.gpu.program import Shader
from engine.gpu.state import ADD, RenderState, Stencil
from engine.render.frame import Frame
from engine.render.records import DepthPrepass, GBuffer, PosedVertices
from engine.render.systems import RenderSystem
from engine.shadows.masks import MASKS_A_SLICE, Mask, StencilMasks
from engine.shadows.volumes.draws import VolumeDrawer, each_sample
from engine.shadows.volumes.records import ExtrudedVolumes, LightVolumes

_RESOLVE = Shader("volumes/resolve.frag")
# By the count that means lit. It passes where the count is any other, and zeroes all for the next light.
_ZERO = "ZERO", "ZERO"
_FROM_STENCIL = [RenderState(stencil=Stencil("NOTEQUAL", _ZERO, _ZERO, lit, "ZERO"), blend=ADD) for lit in (0, 1)]
_FROM_FLOATS = RenderState(blend=ADD)


class StencilPassSystem(RenderSystem):
    """Counts each hard volume light's shadows in the stencil buffer, and keeps the answer as one bit of a mask."""

    reads, may_read, writes = (DepthPrepass,), (ExtrudedVolumes, GBuffer, PosedVertices), (StencilMasks,)

    def process(self, frame: Frame) -> None:
        volumes = frame.get(ExtrudedVolumes)
        hard = [one for one in volumes.lights if one.settings.softening == "none" and one.draws] if volumes else []
        if not (volumes and hard):
            return
        drawer, scene, masks = VolumeDrawer(frame, volumes), frame.targets.scene, {}
        slices = scene.masks("hard", -(-len(hard) // MASKS_A_SLICE))
        for place, light in enumerate(hard):
            index, bit = divmod(place, MASKS_A_SLICE)
            if bit == 0:
                frame.device.draw_to(slices[index])
                frame.device.clear((0, 0, 0, 0))
            mask = masks[light.light.number] = Mask(index, bit // 8, 1 << bit % 8)
            if light.may_overflow:
                drawer.count_in_floats(light, scene)
                state = _FROM_FLOATS
            else:
                state = _FROM_STENCIL[drawer.count_in_stencil(light, scene)]
            _resolve(frame, light, slices[index], mask, state)
        frame.put(StencilMasks(slices[0].color, masks))


def _resolve(frame: Frame, volumes: LightVolumes, target: Framebuffer, mask: Mask, state: RenderState) -> None:
    device, scene, from_float = frame.device, frame.targets.scene, volumes.may_overflow
    samples = scene.samples if from_float else 1
    program = device.use(_RESOLVE, FLOAT_COUNT=from_float, SAMPLES=samples > 1)
    bit = tuple(mask.bit / 255 * (channel == mask.channel) for channel in range(4))
    program.set(bit=bit, parity=volumes.settings.counting == "xor")
    if from_float:
        device.bind("source" if samples == 1 else "sample_counts", scene.count.color)
    device.draw_to(target, volumes.scissor)
    for _ in each_sample(device, program, samples):
        device.fill(state)
