"""Fog scatters the sun between columns and through stained glass, and a spot projects rings."""

import numpy as np

from engine import App, Camera, Fog, LightSource, Material, Mesh, Model, OrbitCamera, ShadowCaster, Texture, Transform

app = App("Light shafts")
app.graphics.fog = Fog(distance=40, color="#101420", scattering=3)
app.graphics.sky.ambient = 0.12
app.spawn(Transform((2, 1.8, 9)).looking_at((-1, 2.4, 0)), Camera(), OrbitCamera((-1, 2.4, 0)))

stone = Material("#d8ccb8")
blocks = [((0, -0.1, 0), (12, 0.2, 26)), ((0, 6, 0), (11, 2, 26)), ((0, 3, -9), (12, 6, 1)), ((5, 3, 0), (1, 6, 26))]
blocks += [((-5, 1, 0), (0.4, 2, 26)), *(((-5, 3, z), (0.4, 6, 1.7)) for z in range(-9, 13, 3))]
for place, size in blocks:
    app.spawn(Transform(place), Model(Mesh.box(size), stone), ShadowCaster())
for z, color in ((-4.5, "#ff5030"), (1.5, "#40a0ff")):
    glass = Material(color, transmission=1, roughness=0.1)
    app.spawn(Transform((-5, 3.5, z)), Model(Mesh.box((0.05, 3, 1.3)), glass), ShadowCaster())
app.spawn(Transform().looking_at((1, -0.6, 0.15)), LightSource.sun(color="#ffe8c8", intensity=7))

radius = np.hypot(*np.mgrid[-1:1:128j, -1:1:128j])
rings = Texture(np.dstack([np.uint8(128 + 127 * np.cos(16 * radius))] * 3))
torch = LightSource.spot(color="#a0ffc0", intensity=70, angle=22, range=12, texture=rings)
app.spawn(Transform((3, 4.5, -2)).looking_at((2, 2, -8.5)), torch)

app.run()
