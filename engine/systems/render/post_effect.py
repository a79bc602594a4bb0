"""A game's own full-screen effect."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from engine.assets.material import Texture
from engine.components.camera import Camera
from engine.core import checks
from engine.core.errors import UsageError, suggestion
from engine.gpu.objects import Framebuffer
from engine.gpu.program import Shader, without_comments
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
            `float depth_at(vec2 uv)`, in units, and read `time` and `screen_size`. (0, 0) is the top left.
        camera: the one camera entity whose picture it changes; None for all that draw in the window.
        uniforms: values for the uniforms that the code declares: numbers, vectors or `Texture`s.
    """

    reads = writes = (LinearLight,)

    def __init__(self, code: str, *, camera: int | None = None, **uniforms: Any) -> None:
        if not re.search(r"\bvec3\s+effect\s*\(", checks.instance(str)("a PostEffect's code", code)):
            raise UsageError("a PostEffect's code must define vec3 effect(vec2 uv)")
        self._code, self._camera = code, checks.optional(checks.entity)("a PostEffect's camera", camera)
        self._uniforms = dict(_uniforms_of(code))
        self._values: dict[str, Any] = {}
        self.set(**uniforms)

    def set(self, **uniforms: Any) -> None:
        """Change uniforms, from the next frame on."""
        for name, value in uniforms.items():
            if name not in self._uniforms:
                raise UsageError(f"this PostEffect declares no uniform {name!r}: {suggestion(name, self._uniforms)}")
            if self._uniforms[name].kind == "sampler2D":
                checks.instance(Texture)(f"the uniform {name}", value)
        self._values |= uniforms

    def process(self, frame: Frame) -> None:
        if not self._applies_to(frame):
            return
        for name, uniform in self._uniforms.items():
            if name not in self._values and not uniform.has_default:
                raise UsageError(f"a PostEffect's uniform {name} has no value: give it one, as {name}=...")
        light, device, output = frame[LinearLight], frame.device, frame.cache(_Output)
        if output.target is None or output.target.size != frame.size:
            output.target = device.framebuffer(frame.size)
        # Effects that set the same uniforms can share a program. Others would get each other's values for defaults.
        device.use(_EFFECT, f"{self._code}\n// Sets {sorted(self._values)}").set(**self._values)
        for name, value in self._values.items():
            if isinstance(value, Texture):
                frame.textures.bind_as(name, value)
        device.bind("picture", light.target.color)
        device.bind("view_depth", light.depth)
        device.draw_to(output.target)
        device.fill(RenderState())
        frame.put(light._replace(target=output.target))

    def _applies_to(self, frame: Frame) -> bool:
        cameras = frame.world.all(Camera)
        if self._camera is None:
            return cameras[frame.base_camera].target is None
        if self._camera in cameras and cameras[self._camera].overlay:
            cure = "give it the camera that the overlay draws over"
            raise UsageError(f"a PostEffect changes a whole picture, so its camera cannot be an overlay: {cure}")
        return bool(self._camera == frame.base_camera)


class _Uniform(NamedTuple):
    kind: str
    has_default: bool


def _uniforms_of(code: str) -> Iterator[tuple[str, _Uniform]]:
    for kind, names in re.findall(r"\buniform\s+(\w+)\s+([^;]*)", without_comments(code)):
        for name, equals in re.findall(r"(\w+)[^,=]*(=?)[^,]*", re.sub(r"(?s)\(.*?\)+", "", names)):
            yield name, _Uniform(kind, bool(equals))
