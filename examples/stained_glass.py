"""Glass throws its colour, under volumes as under maps."""

from engine import App, Camera, LightSource, Material, Mesh, Model, OrbitCamera, ShadowCaster, ShadowVolumes, Transform

app = App("Stained glass")
app.spawn(Transform((0.8, 5.6, 5.4)).looking_at((0.8, 0.5, 1)), Camera(), OrbitCamera((0.8, 0.5, 1)))
app.spawn(Model(Mesh.plane(60), Material("#e8dcc4")))
for x, color in ((-2, "#ff3020"), (0, "#30e050"), (2, "#3070ff")):
    glass = Material(color, transmission=1, roughness=0.1, double_sided=True)
    pane = app.spawn(Transform((x, 1.4, 0), (90, 0, 0)), Model(Mesh.cylinder(0.8, 0.02), glass), ShadowCaster())
    app.spawn(Transform(parent=pane), Model(Mesh.torus(0.85, 0.1), Material("#30343c")), ShadowCaster())
app.spawn(Transform().looking_at((0.6, -0.8, 0.6)), LightSource.sun(shadows=ShadowVolumes()))

app.run()
