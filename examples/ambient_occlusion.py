"""Ambient occlusion darkens the sky's light where things crowd each other. There is no other light here."""

from engine import AmbientOcclusion, App, Camera, Material, Mesh, Model, OrbitCamera, ShadowCaster, Transform

app = App("Ambient occlusion")
app.spawn(Transform((1.5, 2.8, 3.6)).looking_at((0, 0.6, 0)), Camera(), OrbitCamera((0, 0.6, 0)))
app.spawn(Model(Mesh.plane(60), Material("#e8dcc4")))
for x, y, z in ((-1.1, 0.5, 0), (0, 0.5, -0.4), (1.1, 0.5, 0), (-0.5, 1.5, -0.2)):
    app.spawn(Transform((x, y, z), (0, 20 * x, 0)), Model(Mesh.box()), ShadowCaster())
app.spawn(Transform((0, 0.45, 0.9)), Model(Mesh.sphere(0.45)), ShadowCaster())
app.graphics.sky.ambient = 1.6
app.graphics.ambient_occlusion = AmbientOcclusion(radius=1.2)

app.run()
