"""A held torch that its own flame does not shadow, and a sword that neither enters walls nor blacks out the room."""

from engine import (
    App,
    Camera,
    Character,
    Collider,
    FirstPersonCamera,
    Layers,
    LightSource,
    Material,
    Mesh,
    Model,
    ShadowCaster,
    Sky,
    Transform,
)

app = App("First person")
app.graphics.sky = Sky(zenith="#0a0c18", horizon="#181c2c", ground="black", ambient=1)
app.graphics.bloom = 0.6
stone = Material("#b8ab96", roughness=0.9)
app.spawn(Transform((0, -0.5, 0)), Model(Mesh.box((30, 1, 30)), stone), Collider())
app.spawn(Transform((0, 2, -7)), Model(Mesh.box((30, 4, 0.5)), stone), ShadowCaster(), Collider())
pillars = [(x, 2, z) for x in (-2.2, -0.6, 2) for z in (-4.5, -2)]
app.spawn_many(pillars, Model(Mesh.cylinder(0.25, 4), stone), ShadowCaster(), Collider.cylinder(0.25, 4))

head = app.spawn(Camera(layers="default"), FirstPersonCamera(app.spawn(Transform((0, 0, 1.5)), Character())))
app.spawn(Transform(parent=head), Camera(near=0.02, far=5, layers="held", overlay=True))
hands = app.spawn(Transform(parent=head), Layers("held"))  # All that it carries is in that layer too.


def hold(position, mesh, material, rotation=(0, 0, 0)):
    return app.spawn(Transform(position, rotation, parent=hands), Model(mesh, material), ShadowCaster())


hold(
    (0.42, -0.02, -0.85), Mesh.box((0.05, 0.7, 0.012)), Material("#d8dde2", metallic=0.6, roughness=0.4), (-25, -40, 0)
)
hold((0.325, -0.33, -0.737), Mesh.box((0.2, 0.03, 0.03)), Material("#e0b84c"), (-25, -40, 0))
hold((-0.45, -0.35, -0.8), Mesh.cylinder(0.022, 0.5), Material("#7a5230"))
flame = hold((-0.45, -0.04, -0.8), Mesh.capsule(0.04, 0.15), Material("black", emission="#ff9030", emission_strength=8))
app.add(flame, LightSource.point(color="#ffc890", intensity=22, range=16, caster_layers="default", layers="default"))
app.spawn(
    Transform((0.3, 0.2, 0.5), parent=flame),
    LightSource.point(color="#ffc890", intensity=2, layers="held", shadows=None),
)
app.run()
