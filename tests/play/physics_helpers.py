"""What the tests of physics share."""

import pytest

from engine import (
    Character,
    Transform,
)


def near(expected, by=0.03):
    return pytest.approx(expected, abs=by)


def place(app, entity):
    return tuple(app.get(entity, Transform).world_position)


def record(app, *kinds):
    events = []
    for kind in kinds:
        app.on(kind)(events.append)
    return events


def walker(app, position=(0, 0, 0), **fields):
    entity = app.spawn(Transform(position), character := Character(**fields))
    return entity, character
