"""Alpha-tested cards cast their holes. A volume light sends them to a map, unless they are to be skipped."""

import numpy as np

from engine import (
    App,
    Camera,
    LightSource,
    Material,
    Mesh,
    Model,
    OrbitCamera,
    ShadowCaster,
    ShadowVolumes,
    Texture,
    Transform,
)

app = App("Foliage")
app.spawn(Transform((0.8, 5.6, 5.4)).looking_at((0.8, 0.5, 1)), Camera(), OrbitCamera((0.8, 0.5, 1)))
app.spawn(Model(Mesh.plane(60), Material("#e8dcc4")))
x, y = np.meshgrid(*[np.linspace(-1, 1, 256)] * 2)
pixels = np.full((256, 256, 4), (90, 170, 70, 0), np.uint8)
pixels[np.hypot(x, y) < np.abs(np.sin(3.5 * np.arctan2(y, x))), 3] = 255
leaves = Material("white", texture=Texture(pixels), double_sided=True)
app.spawn(Transform((-1.8, 1.6, 0)), Model(Mesh.plane(2.4), leaves), ShadowCaster())
app.spawn(Transform((1.8, 1.6, 0)), Model(Mesh.plane(2.4), leaves), ShadowCaster(cutouts="skip"))
app.spawn(Transform().looking_at((0.6, -0.8, 0.6)), LightSource.sun(shadows=ShadowVolumes()))

app.run()
