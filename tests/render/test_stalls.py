"""A steady frame does nothing that makes a GPU's driver wait."""

import numpy as np
import pytest
from scenery import BASIC, caster, eye, floor, light, over

from engine import PRESETS, Camera, Material, Mesh, Transform
from engine.gpu.objects import Buffer, GLObject, Image
from engine.shadows.volumes import tables


@pytest.fixture
def calls_of(monkeypatch):
    """Starts a list of the arguments of each later call of a method."""

    def watch(owner, name):
        calls, method = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, **named: calls.append(given) or method(*given, **named))
        return calls

    return watch


def two_families(app):
    """Of small meshes that all differ, so that each is drawn from the one pool."""
    materials = Material(), Material(unlit=True)
    return [caster(app, Mesh.box(0.5 + i / 50), (i - 5, 1, 0), material=materials[i % 2]) for i in range(10)]


@over(BASIC)
def test_moving_things_make_no_objects_and_rewrite_no_table_within_a_frame(app, calls_of, shadows):
    eye(app)
    floor(app)
    light(app, shadows)
    movers = [*two_families(app), caster(app, Mesh.box(), (0, 1, 2), material=Material(transmission=1))]

    def step():
        for entity in movers:
            app.get(entity, Transform).rotate_y(0.01)
        app.draw()

    for _ in range(6):
        step()
    made, written = calls_of(GLObject, "__init__"), calls_of(Image, "write")
    for _ in range(3):
        written.clear()
        step()
        places = [(image, first_row) for image, _, first_row in written]
        assert len(set(places)) == len(places) > 0
    assert not made


def test_two_cameras_share_the_tables_of_volumes(app, calls_of):
    for left in (0, 0.5):
        eye(app, camera=Camera(viewport=(left, 0, 0.5, 1)))
    two_families(app)
    light(app, PRESETS["volume"])
    app.draw()
    held = calls_of(tables.PieceTables, "hold")
    app.draw()
    own, pages = held[0][0], held[0][0].pages
    app.draw()
    assert own.pages is pages


def test_volumes_take_indices_for_their_pieces_and_not_for_their_tables(app, calls_of):
    eye(app)
    caster(app, Mesh.box())
    light(app, PRESETS["wedge"], source_radius=0.1)
    buffers = calls_of(Buffer, "__init__")
    app.draw()
    assert 0 < sum(given[-1].nbytes for given in buffers if isinstance(given[-1], np.ndarray)) < 1e6
