"""A proxy casts in place of its model. The right ring's has 60 triangles instead of 2,304."""

from engine import (
    App,
    Camera,
    LightSource,
    Material,
    Mesh,
    Model,
    OrbitCamera,
    ProxyMesh,
    ShadowCaster,
    ShadowVolumes,
    Transform,
)

app = App("Proxies")
app.spawn(Transform((0.8, 5.6, 5.4)).looking_at((0.8, 0.5, 1)), Camera(), OrbitCamera((0.8, 0.5, 1)))
app.spawn(Model(Mesh.plane(60), Material("#e8dcc4")))
ring, gold = Mesh.torus(), Material("#f0c060", metallic=1, roughness=0.3)
app.spawn(Transform((-1.8, 1.6, 0)), Model(ring, gold), ShadowCaster())
app.spawn(Transform((1.2, 1.6, 0)), Model(ring, gold), ShadowCaster(), ProxyMesh.simplified(60))
app.spawn(Transform().looking_at((0.6, -0.8, 0.6)), LightSource.sun(shadows=ShadowVolumes()))

app.run()
