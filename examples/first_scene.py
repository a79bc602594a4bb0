"""A sun on soft shadow maps, a lamp on shadow volumes, and a ring that casts through a proxy."""

from engine import App, Camera, LightSource, Mesh, Model, ProxyMesh, ShadowCaster, ShadowMaps, ShadowVolumes, Transform

app = App("Courtyard")
app.spawn(Transform((0, 5, 9)).looking_at((0, 0, 0)), Camera())
app.spawn(Transform(), Model(Mesh.plane(20)))
ring = app.spawn(Transform((0, 1, 0)), Model(Mesh.torus()), ShadowCaster(), ProxyMesh.simplified(300))
app.spawn(Transform().looking_at((-1, -2, -1)), LightSource.sun(shadows=ShadowMaps(filter="pcss")))
app.spawn(Transform((2, 3, 0)), LightSource.point(range=12, shadows=ShadowVolumes()))


@app.on_update
def spin(dt: float) -> None:
    app.get(ring, Transform).rotate_y(40 * dt)


app.run()
