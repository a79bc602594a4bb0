"""The sky follows the sun, from afternoon through sunset to night and round again."""

import math

from engine import (
    App,
    Camera,
    Fog,
    LightSource,
    Material,
    Mesh,
    Model,
    OrbitCamera,
    ShadowCaster,
    Sky,
    Transform,
    sunlight_color,
)

app = App("Day and night")
app.graphics.sky, app.graphics.fog, app.graphics.bloom = Sky(follows_sun=True, ambient=0.8), Fog(distance=150), 0.4
app.spawn(Transform((0, 1.4, 7)).looking_at((0, 1.6, 0)), Camera(), OrbitCamera((0, 1.6, 0)))
app.spawn(Model(Mesh.plane(2000), Material("#b8a888")))
for x, material in ((-2.4, Material(metallic=1, roughness=0.05)), (0, Material()), (2.4, Material("gold", metallic=1))):
    app.spawn(Transform((x, 0.8, 0)), Model(Mesh.sphere(0.8), material), ShadowCaster())
app.spawn(sun := Transform((0, 0, 0), (-9, 195, 0)), light := LightSource.sun(intensity=4))


@app.on_update
def run_the_day(dt: float) -> None:
    sun.rotate_x(6 * dt)
    light.color = sunlight_color(math.degrees(math.asin(-sun.forward[1])))


app.run()
