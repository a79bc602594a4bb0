"""The small level that the command line's tests are given."""

from engine import (
    Animator,
    App,
    Camera,
    Clip,
    LightSource,
    Mesh,
    Model,
    Name,
    ShadowCaster,
    Track,
    Transform,
)


def save_level(path, slab_x=0):
    """A slab, two wide, over a floor that is seen from under it. Its clip slides it three to the right."""
    with App(headless=True) as app:
        app.spawn(Transform((0, 1, 0), (-90, 0, 0)), Camera.orthographic(8), Name("eye"))
        app.spawn(Model(Mesh.plane(20)), ShadowCaster())
        slab = app.spawn(Transform((slab_x, 2, 0)), Model(Mesh.box((2, 0.1, 2))), ShadowCaster(), Name("slab {0} <b>"))
        app.add(slab, Animator([Clip("slide", [Track(slab, "position", [0, 1], [(0, 2, 0), (3, 2, 0)])])]))
        app.spawn(Transform(rotation=(-90, 0, 0)), LightSource.sun(source_radius=0), Name("noon"))
        app.spawn(Transform((0, 4, 0)), LightSource.point(source_radius=0), Name("lamp"))
        app.save(path)
    return str(path)
