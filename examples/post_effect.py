"""A post effect: ink lines where depth jumps, and a vignette."""

from engine import App, Camera, LightSource, Material, Mesh, Model, PostEffect, ShadowCaster, Transform

INK = """
uniform float vignette;

vec3 effect(vec2 uv) {
    vec2 step = 1.5 / screen_size;
    // Across a plane, one over depth changes evenly, so this is zero but at an edge.
    float around = 1.0 / depth_at(uv + step) + 1.0 / depth_at(uv - step)
                 + 1.0 / depth_at(uv + step * vec2(1, -1)) + 1.0 / depth_at(uv - step * vec2(1, -1));
    float edge = smoothstep(0.004, 0.012, abs(around - 4.0 / depth_at(uv)));
    return light_at(uv) * (1.0 - edge) * (1.0 - vignette * dot(uv - 0.5, uv - 0.5));
}
"""

app = App("Post effect")
app.renderer.systems.add(PostEffect(INK, vignette=1.4))
app.spawn(Transform((0, 3, 5)).looking_at((0, 0.8, 0)), Camera())
app.spawn(Model(Mesh.plane(60), Material("#e8dcc4")))
app.spawn(Transform((-1.3, 1, 0), (60, 30, 0)), Model(Mesh.torus(), Material("#4e8fd9")), ShadowCaster())
app.spawn(Transform((1.3, 0.9, 0), (0, 30, 0)), Model(Mesh.box((1, 1.8, 1)), Material("#d9734e")), ShadowCaster())
app.spawn(Transform().looking_at((-2, -2, -1)), LightSource.sun())
app.run()
