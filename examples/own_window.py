"""Shadows in an esper and pyglet program of your own, with no App."""

import esper
import pyglet

from engine import Camera, LightSource, Mesh, Model, Renderer, ShadowCaster, ShadowVolumes, Transform

window = pyglet.window.Window(960, 540)
esper.create_entity(Transform((0, 4, 6)).looking_at((0, 0, 0)), Camera())
esper.create_entity(Transform(), Model(Mesh.plane(20)))
esper.create_entity(Transform((0, 1, 0)), Model(Mesh.torus()), ShadowCaster())
esper.create_entity(Transform((2, 4, 0)), LightSource.point(shadows=ShadowVolumes()))
renderer = Renderer(window)
label = pyglet.text.Label("Mine", x=10, y=10)


class Tumble(esper.Processor):
    def process(self, dt):
        for _, (transform, _) in esper.get_components(Transform, ShadowCaster):
            transform.rotate_x(40 * dt)


@window.event
def on_draw():
    renderer.draw()
    label.draw()


esper.add_processor(Tumble())
pyglet.clock.schedule_interval(esper.process, 1 / 60)
pyglet.app.run()
