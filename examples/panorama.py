"""A panorama lights the scene and shows in metals. Give it an .hdr file of your own, or it paints one."""

import sys

import numpy as np

from engine import App, Camera, Material, Mesh, Model, OrbitCamera, Panorama, Sky, Transform


def painted() -> Panorama:
    """The window shows a quarter of its width, so it needs thousands of pixels to look sharp."""
    down = np.linspace(0, 1, 2048, dtype=np.float32)[:, None, None]
    around = np.linspace(0, 2 * np.pi, 4096, dtype=np.float32)[:, None]
    blue, glow, earth = np.array([(0.03, 0.1, 0.4), (1.2, 0.45, 0.05), (0.12, 0.07, 0.09)], np.float32)
    sky = blue + np.exp(14 * (down - 0.5)) * glow * (1.2 + np.cos(around - 2.6))
    moon = ((0.03 - np.hypot(around - 3.5, np.pi * (down - 0.42))) * 600).clip(0, 1)
    ridge = 0.48 + 0.02 * np.sin(7 * around) + 0.008 * np.sin(19 * around)
    land = ((down - ridge) * 1500).clip(0, 1)
    return Panorama(land * (earth * (2 * down) ** 2) + (1 - land) * (sky + 18 * moon))


files = [name for name in sys.argv[1:] if name.endswith(".hdr")]
app = App("Panorama")
app.graphics.sky = Sky(panorama=Panorama.load(files[0]) if files else painted(), ambient=1)
app.spawn(Transform((0, 0.3, 6)).looking_at((0, 0, 0)), Camera(), OrbitCamera((0, 0, 0)))
for place, roughness in enumerate((0, 0.25, 0.5)):
    app.spawn(Transform((2 * place - 3, -0.5, 0)), Model(Mesh.sphere(0.9), Material(metallic=1, roughness=roughness)))
app.spawn(Transform((3, -0.5, 0)), Model(Mesh.sphere(0.9), Material("white")))

app.run()
