"""Ray-traced shadows and ambient occlusion: the truth, at seconds a frame."""

from engine import (
    AmbientOcclusion,
    App,
    Camera,
    LightSource,
    Material,
    Mesh,
    Model,
    OrbitCamera,
    ShadowCaster,
    TracedShadows,
    Transform,
)

app = App("Traced shadows", size=(640, 360))
app.spawn(Transform((0.8, 5.6, 5.4)).looking_at((0.8, 0.5, 1)), Camera(), OrbitCamera((0.8, 0.5, 1)))
app.spawn(Model(Mesh.plane(60), Material("#e8dcc4")))
app.spawn(Transform((-2.2, 1.2, 0)), Model(Mesh.box((0.5, 2.4, 0.5)), Material("#d9734e")), ShadowCaster())
app.spawn(Transform((-0.2, 1.8, 0), (0, 0, 10)), Model(Mesh.torus(), Material("#4e8fd9")), ShadowCaster())
app.spawn(Transform((2.6, 0.7, 0)), Model(Mesh.sphere(0.7), Material("#e0b84c")), ShadowCaster())
app.spawn(Transform().looking_at((0.6, -0.8, 0.6)), LightSource.sun(shadows=TracedShadows(rays=32), source_radius=4))
app.graphics.ambient_occlusion = AmbientOcclusion(traced=True)

app.run()
