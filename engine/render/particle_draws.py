"""Draws particles, all in one call."""

import numpy as np

from engine.assets.material import Texture
from engine.geometry.arrays import Floats
from engine.gpu.layouts import InstanceLayout
from engine.gpu.objects import SRGBA8, Image, Sampler, VertexArray
from engine.gpu.program import Shader
from engine.gpu.state import ADD, OVER, RenderState
from engine.render.frame import Frame
from engine.render.lighting import LightingPass, color_defines
from engine.render.records import DepthPrepass, SceneColor, VisibleSet
from engine.render.textures import premultiplied
from engine.world.billboards import Billboards

_PARTICLE = InstanceLayout(  # A position, and then the rows of `Billboards.looks`.
    "Particle",
    position="vec3",
    diameter="float",
    color="vec4",
    is_additive="float",
    is_lit="float",
    picture="float",
    layers="float",
)
_SHADER = Shader("lighting/particle.frag", "lighting/particle.vert")
_COLOR = RenderState(depth="LESS", blend=OVER, srgb=True, channels=(True, True, True, False))
_GLOW = RenderState(depth="LESS", blend=ADD, channels=(False, False, False, True))
_TEXTURE_SIZE = 256, 256


class ParticleDraws:
    def __init__(self, frame: Frame) -> None:
        objects, clamped = frame.device.objects, dict.fromkeys(("WRAP_S", "WRAP_T"), "CLAMP_TO_EDGE")
        self._array = VertexArray(objects, _PARTICLE.texels)
        self._sampler = Sampler(objects, **clamped, MIN_FILTER="LINEAR_MIPMAP_LINEAR")
        self._textures: tuple[Texture, ...] = ()
        self._image: Image | None = None
        self._instances: Floats

    def prepare(self, frame: Frame, particles: Billboards) -> None:
        """Sort them from far to near."""
        numbers = np.empty((4 * _PARTICLE.texels, particles.looks.shape[1]), np.float32)
        numbers[:3], numbers[3:] = particles.positions - frame.view.eye[:, None], particles.looks
        depths = frame.view.forward.astype(np.float32).dot(numbers[:3])
        # A positive float's bits sort as it does, and sorting them with their places is far quicker than argsort.
        order = np.sort(depths.view(np.int32).astype(np.int64) << 32 | np.arange(len(depths)))[::-1] & 0xFFFFFFFF
        self._instances = np.ascontiguousarray(numbers.T).take(order, axis=0)
        if particles.textures != self._textures:
            self._textures, self._image = particles.textures, _stacked(frame, particles.textures)

    def draw(self, frame: Frame, lighting: LightingPass, **defines: int) -> None:
        device, scene, prepass, samples = frame.device, frame[SceneColor], frame[DepthPrepass], frame.targets.samples
        device.draw_to(scene.target)
        device.bind("particle_textures", self._image, self._sampler)
        prepass.bind(device)
        variant: dict[str, int | str] = {
            "SAMPLES": samples * (samples > 1),
            "SAMPLE_OFFSETS": prepass.sample_offsets,
            **defines,
        }
        variant |= {"TEXTURED": bool(self._textures), **color_defines(frame, scene, is_blended=True)}
        if frame[VisibleSet].lit_particle_box is None:
            device.use(_SHADER, **variant)
        else:
            lighting.use(frame, _SHADER, LIT=1, **variant)
        device.set_state(_COLOR)
        device.draw_generated(self._array, 6, self._instances)
        if frame.graphics.bloom and not scene.is_linear:
            device.use(_SHADER, GLOW=1, **variant)
            device.set_state(_GLOW)
            device.draw_generated(self._array, 6, self._instances)


def _stacked(frame: Frame, textures: tuple[Texture, ...]) -> Image | None:
    """At one size, so that particles of any texture can be sorted together."""
    if not textures:
        return None
    from PIL import Image as Picture

    image = Image(frame.device.objects, _TEXTURE_SIZE, SRGBA8, layers=len(textures))
    for layer, texture in enumerate(textures):
        way = Picture.Resampling.BILINEAR if texture.smooth else Picture.Resampling.NEAREST
        image.write(
            premultiplied(np.asarray(Picture.fromarray(texture.pixels).resize(_TEXTURE_SIZE, way))), layer=layer
        )
    image.make_mipmaps()
    return image
