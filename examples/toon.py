"""A material's own GLSL decides how light looks on it, and still receives every kind of shadow."""

from engine import App, Camera, LightSource, Material, Mesh, Model, OrbitCamera, ShadowCaster, Transform

app = App("Toon shading")
app.spawn(Transform((0.8, 5.6, 5.4)).looking_at((0.8, 0.5, 1)), Camera(), OrbitCamera((0.8, 0.5, 1)))
app.spawn(Model(Mesh.plane(60), Material("#e8dcc4")))
TOON = """
void paint(inout Surface surface) {
    if (dot(surface.normal, surface.to_eye) < 0.3) surface.color = vec3(0.0);  // An inked rim.
}

vec3 shade(Surface surface, vec3 to_light) {
    return surface.color * ceil(max(dot(surface.normal, to_light), 0.0) * 2.0) / 7.0;
}
"""
app.spawn(Transform((-1.3, 1.6, 0), (10, 0, 10)), Model(Mesh.torus(), Material("#4e8fd9", shader=TOON)), ShadowCaster())
app.spawn(Transform((1, 1, 0.5)), Model(Mesh.sphere(1), Material("#e0b84c", shader=TOON)), ShadowCaster())
app.spawn(Transform().looking_at((0.6, -0.8, 0.6)), LightSource.sun())

app.run()
