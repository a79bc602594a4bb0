"""A camera that draws to a texture, which a monitor shows, and the interface too."""

import math

from engine import (
    App,
    Camera,
    Image,
    LightSource,
    Material,
    Mesh,
    Model,
    PostEffect,
    RenderTexture,
    ShadowCaster,
    Transform,
)

GRAIN = """
vec3 effect(vec2 uv) {
    float lines = 0.85 + 0.15 * sin(uv.y * 200.0 + time * 6.0);
    return dot(light_at(uv), vec3(0.3, 0.6, 0.1)) * vec3(0.6, 1.3, 0.8) * lines;
}
"""

app = App("Security monitor")
app.spawn(Transform((1.5, 2, 5)).looking_at((0, 1.2, 0)), Camera())
app.spawn(Model(Mesh.plane(60), Material("#c9bfa8")))
app.spawn(Transform().looking_at((-2, -2, -1)), LightSource.sun(intensity=2))
app.spawn(intruder := Transform((0, 0.9, 0)), Model(Mesh.capsule(0.35, 1.8), Material("#d9734e")), ShadowCaster())
app.spawn(Transform((3, 0.5, -4), (0, 25, 0)), Model(Mesh.box(), Material("#4e8fd9")), ShadowCaster())

feed = RenderTexture((384, 256))
watcher = app.spawn(Transform((6, 4, 0)).looking_at((2, 0.5, -3)), Camera(40, target=feed))
app.renderer.systems.add(PostEffect(GRAIN, camera=watcher))
case = app.spawn(
    Transform((-1.2, 1.4, 1), (0, 25, 0)), Model(Mesh.box((2.6, 1.8, 0.2)), Material("#333")), ShadowCaster()
)
app.spawn(
    Transform((0, 0, 0.11), (90, 0, 0), parent=case), Model(Mesh.plane((2.4, 1.6)), Material(texture=feed, unlit=True))
)
app.spawn(Image(feed, size=(240, 160), anchor="top_right", offset=(-20, 20)))


@app.on_update
def prowl(dt):
    intruder.position = 2 + math.sin(app.time.now), 0.9, -3 + math.cos(app.time.now)


app.run()
