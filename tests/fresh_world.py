"""The picture that a world would give with no history."""

import copy

from engine import (
    Camera,
    LightSource,
    Model,
    ProxyMesh,
    ShadowCaster,
    Transform,
)

COPIED = (Camera, Model, LightSource, ShadowCaster, ProxyMesh)


def fresh_picture(new_app, app):
    """The first frame of a new app that holds copies of the same components."""
    twin, twins = new_app(app.size, app.graphics.samples, shadow_detail=app.graphics.shadow_detail), {}
    for entity, transform in app.each(Transform):
        parts = [copy.deepcopy(part) for part in app.world.components(entity).values() if type(part) in COPIED]
        twins[entity] = twin.spawn(Transform(transform.position, transform.rotation, transform.scale), *parts)
    for entity, transform in app.each(Transform):
        twin.get(twins[entity], Transform).parent = twins.get(transform.parent)
    with twin:
        return twin.screenshot()
