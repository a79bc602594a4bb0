"""The list of features, and the scenery that they share."""

import math

import numpy as np

import engine
from engine import Collider, LightSource, Mesh, Model, ShadowCaster, Transform

FEATURES = {}
"""By name: the function, and its small and large size."""
CRATE = Mesh.box(0.5)


def sizes(small, large):
    def register(feature):
        FEATURES[feature.__name__] = feature, small, large
        return feature

    return register


def stage(app, feature, count):
    """A floor and a sun, under a camera that drifts."""
    app.camera = app.spawn(eye := Transform((0, 22, 36), (-33, 0, 0)), engine.Camera())
    app.spawn(Transform((0, -1, 0)), Model(Mesh.box((80, 2, 80))), Collider())
    app.spawn(Transform(rotation=(-50, 30, 0)), LightSource.sun())
    app.on_update(lambda dt: setattr(eye, "z", 36 + 3 * math.sin(app.time.now)))
    feature(app, count)


def spread(count, height=0.25):
    """Evenly over a disc, as a sunflower's seeds are."""
    angles, radii = 2.4 * np.arange(count), 22 * np.sqrt((np.arange(count) + 0.5) / count)
    return np.c_[radii * np.cos(angles), np.full(count, height), radii * np.sin(angles)]


def props(app, count, *more, mesh=CRATE, material=None):
    return app.spawn_many(spread(count), Model(mesh, material), ShadowCaster(), *more)


def each_frame(app, things, change, kind=None):
    """Call `change(thing, seconds)` for each of the things, or for each one's component of that kind."""
    things = [app.get(entity, kind) for entity in things] if kind else things

    @app.on_update
    def update(dt):
        now = app.time.now
        for thing in things:
            change(thing, now)


def bobbing(app, entities):
    each_frame(app, entities, lambda one, now: setattr(one, "y", 1 + math.sin(now) / 2), Transform)


def lamplit(app, count, preset):
    bobbing(app, props(app, 300)[::10])
    return app.spawn_many(spread(count, 3), LightSource.point(range=8, shadows=engine.PRESETS[preset]))
