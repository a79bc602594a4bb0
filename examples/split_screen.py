"""Two players, on WASD and the arrows, and a map that alone shows their markers."""

from engine import App, Camera, Layers, LightSource, Material, Mesh, Model, ShadowCaster, Transform

app = App("Split screen")
app.spawn(Model(Mesh.plane(60), Material("#b9c99a")))
app.spawn(Transform().looking_at((-2, -2, -1)), LightSource.sun(caster_layers="default"))
pillars = [(x, 1.5, z) for x in range(-9, 10, 6) for z in range(-9, 10, 6)]
app.spawn_many(pillars, Model(Mesh.cylinder(0.5, 3), Material("ivory")), ShadowCaster())

players = []
for side, color in enumerate(("#d9734e", "#4e8fd9")):
    body = Model(Mesh.capsule(0.4, 1.6), Material(color))
    player = app.spawn(place := Transform((side * 2 - 1, 0.8, 2 - side * 7), (0, 180 * side, 0)), body, ShadowCaster())
    app.spawn(Transform((0, 4, 0), parent=player), Model(Mesh.sphere(1), Material(color, unlit=True)), Layers("map"))
    eye = Transform((0, 2.2, 5), (-18, 0, 0), parent=player)
    app.spawn(eye, Camera(viewport=(side / 2, 0, 0.5, 1), layers="default"))
    players.append(place)
app.spawn(Transform((0, 30, 0), (-90, 0, 0)), Camera.orthographic(24, viewport=(0.42, 0.02, 0.16, 0.28)))


@app.on_update
def walk(dt):
    for place, (left, right, back, ahead) in zip(players, ("adsw", ("left", "right", "down", "up")), strict=True):
        place.yaw -= 120 * dt * app.input.axis(left, right)
        place.position += place.forward * 4 * dt * app.input.axis(back, ahead)


app.run()
