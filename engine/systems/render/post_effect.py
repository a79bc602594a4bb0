"""A game's own full-screen effect."""

import re
from typing import Any

from engine.assets.material import Texture
from engine.core import checks
from engine.core.errors import UsageError, suggestion
from engine.gpu.objects import Framebuffer
from engine.gpu.program import Shader
from engine.gpu.state import RenderState
from engine.render.frame import Frame
from engine.render.records import LinearLight
from engine.render.systems import RenderSystem

_EFFECT = Shader("post/effect.frag")


class _Output:
    def __init__(self, frame: Frame) -> None:
        self.target: Framebuffer | None = None


class PostEffect(RenderSystem):
    """Changes the picture's linear light, before the tone map and the bloom. Give it to `renderer.systems.add`.

    Args:
        code: GLSL that defines `vec3 effect(vec2 uv)`. It can call `vec3 light_at(vec2 uv)`, where 1 is white, and
            `float depth_at(vec2 uv)`, in units, and read `time` and `screen_size`. (0, 0) is the bottom left.
        camera: the one camera entity whose picture it changes; None for all.
        uniforms: values for the uniforms that the code declares: numbers, vectors or `Texture`s.
    """

    reads = writes = (LinearLight,)

    def __init__(self, code: str, *, camera: int | None = None, **uniforms: Any) -> None:
        if not re.search(r"\bvec3\s+effect\s*\(", checks.instance(str)("a PostEffect's code", code)):
            raise UsageError("a PostEffect's code must define vec3 effect(vec2 uv)")
        self._code, self._camera = code, checks.optional(checks.entity)("a PostEffect's camera", camera)
        self._declared = re.findall(r"\w+", " ".join(re.findall(r"\buniform\s+\w+\s+([^;]*)", code)))
        self._values: dict[str, Any] = {}
        self.set(**uniforms)

    def set(self, **uniforms: Any) -> None:
        """Change uniforms, from the next frame on."""
        for name in uniforms.keys() - self._declared:
            raise UsageError(f"this PostEffect declares no uniform {name!r}: {suggestion(name, self._declared)}")
        self._values |= uniforms

    def process(self, frame: Frame) -> None:
        if self._camera not in (None, frame.base_camera):
            return
        light, device, output = frame[LinearLight], frame.device, frame.cache(_Output)
        if output.target is None or output.target.size != frame.size:
            output.target = device.framebuffer(frame.size)
        device.use(_EFFECT, self._code).set(**self._values)
        for name, value in self._values.items():
            if isinstance(value, Texture):
                frame.textures.bind_as(name, value)
        device.bind("picture", light.target.color)
        device.bind("view_depth", light.depth)
        device.draw_to(output.target)
        device.fill(RenderState())
        frame.put(light._replace(target=output.target))
