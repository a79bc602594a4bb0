"""A render system of your own: a soft dark disc on the ground under each entity that has a Blob."""

import math
from dataclasses import dataclass

import esper

from engine import (
    App,
    Blend,
    Camera,
    LightSource,
    Material,
    Mesh,
    Model,
    OpaqueSystem,
    RenderState,
    RenderSystem,
    SceneColor,
    Shader,
    Transform,
)

VERTEX = """
#include "common/frame.glsl"
layout(location = 0) in vec3 corner;
layout(location = 5) in vec4 disc;  // Its middle and its radius.
out vec2 offset;
void main() {
    offset = 2.0 * corner.xz;
    gl_Position = clip_from_world * vec4(disc.xyz + 2.0 * corner * disc.w, 1.0);
}
"""
FRAGMENT = """
in vec2 offset;
out vec4 kept;
void main() { kept = vec4(mix(0.25, 1.0, smoothstep(0.2, 1.0, length(offset)))); }
"""


@dataclass
class Blob:
    radius: float


class BlobShadows(RenderSystem):
    reads = writes = (SceneColor,)

    def process(self, frame):
        discs = []
        for _, (transform, blob) in esper.get_components(Transform, Blob):
            x, height, z = transform.world_position
            discs.append([*((x, 0.01, z) - frame.origin), blob.radius / (1 + 0.3 * height)])
        frame.device.draw_to(frame[SceneColor].target)
        frame.device.use(Shader(FRAGMENT, VERTEX))
        frame.device.set_state(RenderState(depth="LESS", blend=Blend("DST_COLOR", "ZERO"), srgb=True))
        frame.meshes.draw(Mesh.plane(), discs)


app = App("Blob shadows")
app.renderer.systems.add(BlobShadows(), after=OpaqueSystem)
app.spawn(Transform((0, 3, 6)).looking_at((0, 0.8, 0)), Camera())
app.spawn(Model(Mesh.plane(60), Material("#e8dcc4")))
app.spawn(Transform().looking_at((-1, -3, -2)), LightSource.sun(intensity=2, shadows=None))
for x, color in ((-2, "#d9734e"), (0, "#e0b84c"), (2, "#4e8fd9")):
    app.spawn(Transform((x, 0.5, 0)), Model(Mesh.sphere(), Material(color)), Blob(1))


@app.on_update
def bounce(dt):
    for _, transform, _ in app.each(Transform, Blob):
        transform.y = 0.5 + 1.6 * abs(math.sin(2 * app.time.now + 0.5 * transform.x))


app.run()
